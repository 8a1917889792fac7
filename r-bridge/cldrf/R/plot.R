# Curves are drawn by R, so that they can be restyled and added to. The rest are Python's figures.

plot.cldrf <- function(x, kind = c("curves", "slopes", "contrast", "average_slope", "sensitivity", "selection",
                                   "balance", "overlap", "membership", "profiles", "map"), ...) {
  kind <- match.arg(kind)
  if (kind %in% c("curves", "slopes", "contrast")) plot_curves(x, kind, ...) else plot_figure(x, kind, ...)
}

plot.cldrf_weights <- function(x, kind = c("curves", "slopes", "contrast", "average_slope", "balance"), ...) {
  plot.cldrf(x, match.arg(kind), ...)
}

# All that a figure of curves shows, whichever system draws it.
drawing_of <- function(x, kind, doses, level, baselines, reference, scale) {
  is_contrast <- kind == "contrast"
  if (is_contrast && length(c(doses, baselines))) refuse("A figure of contrasts takes no doses or baselines.")
  is_ratio <- scale != "difference"
  if (!is_contrast && (length(reference) || is_ratio)) refuse('reference and scale need kind = "contrast".')
  doses <- if (length(doses)) sort(doses)
  options <- list(result = x, kind = kind, level = level, doses = doses, reference = reference, scale = scale)
  drawing <- ask(NULL, "r.embedded.drawn", options)
  others <- lapply(checked_baselines(baselines), answer, kind)
  if (!is_contrast && x$n_clusters > 1 && embedded()$holds_pooled(python_of(x))) {
    others <- c(list(`All rows` = answer(x$pooled, kind, list(doses = doses))), others)
  }
  c(drawing, list(
    others = others, is_ratio = is_ratio, no_effect = if (kind != "curves") as.numeric(is_ratio),
    names = cluster_labels(split(drawing$table, drawing$table$cluster)),
    colours = rep_len(embedded()$colours(), x$n_clusters)
  ))
}

plot_curves <- function(x, kind, doses = NULL, level = 0.95, baselines = NULL, col = NULL, legend = "topleft",
                        xlab = x$names$dose, ylab = drawing$label, xlim = NULL, ylim = NULL, lwd = 2, rug = TRUE,
                        reference = NULL, scale = "difference", log = if (drawing$is_ratio) "y" else "", ...) {
  if (isFALSE(legend)) legend <- NULL
  drawing <- drawing_of(x, kind, doses, level, baselines, reference, scale)
  table <- drawing$table
  others <- drawing$others
  clusters <- split(table, table$cluster)
  col <- rep_len(if (is.null(col)) drawing$colours else col, length(clusters))
  rug_height <- rug * min(0.025 * length(clusters), 0.15)
  has_legend_above <- !is.null(legend) && startsWith(legend, "top") && length(c(clusters, others)) > 1
  if (is.null(ylim)) ylim <- widened(heights(drawing), c(-rug_height, 0.15 * has_legend_above), grepl("y", log))
  if (is.null(xlim)) xlim <- range(table$dose)
  graphics::plot(NULL, xlab = xlab, ylab = ylab, xlim = xlim, ylim = ylim, log = log, ...)
  graphics::abline(h = drawing$no_effect, col = "grey60")
  if (rug) draw_rug(drawing$rug, col, rug_height)
  Map(draw_curve, clusters, col, lwd)
  Map(draw_baseline, others, dashes <- rep_len(c("dashed", "dotdash", "longdash", "twodash"), length(others)))
  keys <- rbind(
    data.frame(legend = drawing$names, col, lwd, lty = "solid"),
    if (length(others)) data.frame(legend = names(others), col = "black", lwd = 1, lty = dashes)
  )
  if (!is.null(legend) && nrow(keys) > 1) {
    do.call(graphics::legend, c(legend, keys, ncol = 2 + (nrow(keys) > 4), bty = "n", cex = 0.85))
  }
  invisible(table[setdiff(names(table), c("in_range", "point"))])
}

# With gaps, at which lines() lifts its pen.
solid <- function(table) replace(table$estimate, !table$supported, NA)

# Extrapolation must not flatten the curves.
heights <- function(drawing) {
  table <- drawing$table
  shown <- if (any(table$in_range)) table[table$in_range, ] else table
  firm <- if (any(table$supported)) table[table$supported, ] else shown
  range(shown$estimate, firm$band_lower, firm$band_upper, unlist(lapply(drawing$others, solid)), na.rm = TRUE)
}

widened <- function(ends, shares, is_log) if (is_log) ends * (ends[2] / ends[1])^shares else ends + shares * diff(ends)

draw_curve <- function(curve, col, lwd) {
  line <- curve[!curve$point, ]
  shade(line, line$supported, grDevices::adjustcolor(col, 0.12))
  shade(line, line$in_range, grDevices::adjustcolor(col, 0.07))
  graphics::lines(line$dose, line$estimate, col = col, lty = 3)
  graphics::lines(line$dose, solid(line), col = col, lwd = lwd)
  alone <- curve[curve$point & curve$in_range, ]
  if (!nrow(alone)) return()
  pale <- grDevices::adjustcolor(col, 0.25)
  graphics::segments(alone$dose, alone$band_lower, y1 = alone$band_upper, col = pale, lwd = 4 * lwd, lend = "butt")
  graphics::points(alone$dose, alone$estimate, type = if (nrow(line)) "p" else "o", pch = 21, col = col,
                   bg = ifelse(alone$supported, col, "white"))
}

# A row for each cluster, with a tick at each percentile of its doses. `height` is their share of the plot.
draw_rug <- function(ticks, col, height) {
  row <- as.integer(ticks$cluster)
  y <- function(rows) graphics::grconvertY(rows * height / max(row), "npc")
  graphics::segments(ticks$dose, y(row - 0.8), y1 = y(row), col = col[row], lwd = 0.7)
}

shade <- function(curve, where, col) {
  for (run in split(curve[where, ], cumsum(!where)[where])) {
    graphics::polygon(c(run$dose, rev(run$dose)), c(run$band_lower, rev(run$band_upper)), col = col, border = NA)
  }
}

draw_baseline <- function(table, lty) {
  for (curve in split(table, table$cluster)) graphics::lines(curve$dose, solid(curve), lty = lty)
}

cluster_labels <- function(clusters) {
  if (!is.null(clusters[[1]]$group)) return(paste0(names(clusters), ": ", lapply(clusters, function(one) one$group[1])))
  if (length(clusters) > 1) paste("Cluster", names(clusters)) else "All rows"
}

checked_baselines <- function(baselines) {
  if (!length(baselines)) return(NULL)
  are_results <- is.list(baselines) && all(vapply(unclass(baselines), has_curves, NA))
  if (!are_results || !rlang::is_named(baselines)) refuse("baselines must name results, as in list(Pooled = result).")
  baselines
}

plot_figure <- function(x, kind, boundaries = NULL, regions = NULL, key = NULL, data = NULL, dpi = 200,
                        by = NULL, at = NULL, level = NULL, cluster = NULL, times = NULL, ...) {
  refuse_unused(...)
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  arguments <- list(result = x, kind = kind, path = file, dpi = dpi, data = rows_for(x, data))
  options <- list(by = covariate_name(by), at = at, level = level, cluster = cluster, times = times)
  ask(NULL, "r.embedded.draw", c(arguments, options, map_options(boundaries, regions, key)))
  draw_image(png::readPNG(file, native = TRUE))
}

draw_image <- function(image) {
  before <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(before))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(image)), c(0, nrow(image)), xaxs = "i", yaxs = "i", asp = 1)
  graphics::rasterImage(image, 0, 0, ncol(image), nrow(image))
}

map_options <- function(boundaries, regions, key) {
  if (is.data.frame(boundaries)) refuse("boundaries must be a file's path. Write an sf table with sf::st_write().")
  if (!is.null(regions)) regions <- as.list(replace(as.character(regions), is.na(regions), "NA"))
  list(boundaries = if (!is.null(boundaries)) as_path(boundaries), regions = regions, key = key)
}
