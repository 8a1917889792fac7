# Values on their way to and from Python. The other half is cldrf/r/values.py.

to_python <- function(value, name) {
  if (inherits(value, "cldrf_result")) return(python_of(value))
  if (inherits(value, "cldrf_pickle")) return(unpickled(value))
  if (is.data.frame(value)) return(embedded_table(value))
  if (is.null(value) || inherits(value, "python.builtin.object")) return(value)
  if (is.list(value)) return(lapply(value, to_python, name))
  # reticulate would pass NA on as TRUE, as a large number or as text.
  if (!is.atomic(value) || anyNA(value)) refuse(name, " must be numbers or text, without NA.")
  as.vector(value)
}

embedded_table <- function(columns) {
  # reticulate shares an array's memory with numpy, but makes a Python object of each cell of a vector.
  as_array <- function(cells) `dim<-`(cells, length(cells))
  cells <- lapply(unname(as.list(columns)), function(column) {
    # R's NA is a signalling NaN, on which numpy's arithmetic warns.
    if (!is.factor(column)) return(as_array(if (anyNA(column)) replace(column, is.na(column), NaN) else column))
    list(as_array(as.integer(column)), as.list(enc2utf8(replace(levels(column), is.na(levels(column)), "<NA>"))))
  })
  build <- reticulate::py_get_attr(reticulate::import("cldrf.r.embedded", convert = FALSE), "table")
  build(as.list(enc2utf8(names(columns))), cells)
}

from_python <- function(value) {
  if (length(dim(value)) == 1) return(`dim<-`(value, NULL))
  if (!is.list(value) || is.object(value) || is.null(value[["kind"]])) return(value)
  parts <- lapply(value$parts, from_python)
  switch(value$kind,
    table = with_cluster_factor(list2DF(parts)),
    text = replace(as.character(parts$cells), parts$na, NA),
    record = structure(parts, text = value$text, class = "cldrf_record")
  )
}

# Every number up to the last is a level, so that as.integer() gives it back.
with_cluster_factor <- function(table, count = max(0, as.integer(table[["cluster"]]), na.rm = TRUE)) {
  if (!is.null(table[["cluster"]])) table$cluster <- factor(table$cluster, seq_len(count))
  table
}
