# Curves are drawn by R, so that they can be restyled and added to. The checks are Python's figures.

plot.cldrf <- function(x, kind = c("curves", "slopes", "selection", "balance", "overlap", "membership", "profiles",
                                   "map"), ...) {
  kind <- match.arg(kind)
  if (kind %in% c("curves", "slopes")) plot_curves(x, kind, ...) else plot_figure(x, kind, ...)
}

plot.cldrf_weights <- function(x, kind = c("curves", "slopes", "balance"), ...) plot.cldrf(x, match.arg(kind), ...)

outcome_label <- function(x, kind) {
  if (kind == "slopes") return(paste("Slope of", x$names$outcome))
  event <- ask(NULL, "r.embedded.event", list(fit = x))
  if (is.null(event)) x$names$outcome else paste("Share with", x$names$outcome, "=", event)
}

# All that a figure of curves shows, whichever system draws it.
drawing_of <- function(x, kind, doses, level, baselines) {
  doses <- if (length(doses)) sort(doses)
  table <- ask(NULL, "r.embedded.drawn", list(result = x, kind = kind, level = level, doses = doses))
  others <- lapply(checked_baselines(baselines), answer, kind)
  if (x$n_clusters > 1 && embedded()$holds_pooled(python_of(x))) {
    others <- c(list(`All rows` = answer(x$pooled, kind, list(doses = doses))), others)
  }
  list(
    table = table, others = others, rug = ask(NULL, "r.embedded.percentiles", list(result = x)),
    labels = cluster_labels(split(table, table$cluster)), colours = rep_len(embedded()$colours(), x$n_clusters)
  )
}

plot_curves <- function(x, kind, doses = NULL, level = 0.95, baselines = NULL, col = NULL, legend = "topleft",
                        xlab = x$names$dose, ylab = outcome_label(x, kind),
                        xlim = NULL, ylim = NULL, lwd = 2, rug = TRUE, ...) {
  if (isFALSE(legend)) legend <- NULL
  drawing <- drawing_of(x, kind, doses, level, baselines)
  table <- drawing$table
  others <- drawing$others
  clusters <- split(table, table$cluster)
  col <- rep_len(if (is.null(col)) drawing$colours else col, length(clusters))
  rug_height <- rug * min(0.025 * length(clusters), 0.15)
  if (is.null(ylim)) {
    ylim <- heights(table, others, room = !is.null(legend) && startsWith(legend, "top"))
    ylim[1] <- ylim[1] - rug_height * diff(ylim)
  }
  if (is.null(xlim)) xlim <- range(table$dose)
  graphics::plot(NULL, xlab = xlab, ylab = ylab, xlim = xlim, ylim = ylim, ...)
  if (kind == "slopes") graphics::abline(h = 0, col = "grey60")
  if (rug) draw_rug(drawing$rug, col, rug_height)
  Map(draw_curve, clusters, col, lwd)
  Map(draw_baseline, others, dashes <- rep_len(c("dashed", "dotdash", "longdash", "twodash"), length(others)))
  keys <- rbind(
    data.frame(legend = drawing$labels, col, lwd, lty = "solid"),
    if (length(others)) data.frame(legend = names(others), col = "black", lwd = 1, lty = dashes)
  )
  if (!is.null(legend) && nrow(keys) > 1) {
    do.call(graphics::legend, c(legend, keys, ncol = 2 + (nrow(keys) > 4), bty = "n", cex = 0.85))
  }
  invisible(table[setdiff(names(table), c("in_range", "point"))])
}

# With gaps, at which lines() lifts its pen.
solid <- function(table) replace(table$estimate, !table$supported, NA)

# Extrapolation must not flatten the curves. `room` leaves some for the legend.
heights <- function(table, others, room) {
  shown <- if (any(table$in_range)) table[table$in_range, ] else table
  firm <- if (any(table$supported)) table[table$supported, ] else shown
  ends <- range(shown$estimate, firm$band_lower, firm$band_upper, unlist(lapply(others, solid)), na.rm = TRUE)
  ends + c(0, 0.15 * diff(ends) * (room && nlevels(table$cluster) + length(others) > 1))
}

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

plot_figure <- function(x, kind, boundaries = NULL, regions = NULL, key = NULL, data = NULL, dpi = 200, ...) {
  refuse_unused(...)
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  arguments <- list(result = x, kind = kind, path = file, dpi = dpi, data = rows_for(x, data))
  ask(NULL, "r.embedded.draw", c(arguments, map_options(boundaries, regions, key)))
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
