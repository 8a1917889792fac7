# What plot.R draws, as a ggplot.

autoplot.cldrf <- function(object, kind = c("curves", "slopes", "contrast"), doses = NULL, level = 0.95,
                           baselines = NULL, rug = TRUE, reference = NULL, scale = "difference", ...) {
  refuse_unused(...)
  kind <- match.arg(kind)
  drawing <- drawing_of(object, kind, doses, level, baselines, reference, scale)
  table <- drawing$table
  line <- table[!table$point, ]
  band <- ggplot2::aes(ymin = .data$band_lower, ymax = .data$band_upper)
  runs <- ggplot2::aes(ymin = .data$band_lower, ymax = .data$band_upper, group = .data$run)
  ribbon <- function(where, alpha) ggplot2::geom_ribbon(runs, stretches(line, where), colour = NA, alpha = alpha)
  ggplot2::ggplot(table, ggplot2::aes(.data$dose, .data$estimate, colour = .data$cluster, fill = .data$cluster)) +
    list(
      if (drawing$is_ratio) ggplot2::scale_y_log10(),
      if (kind != "curves") ggplot2::geom_hline(yintercept = drawing$no_effect, colour = "grey60"),
      ribbon(line$supported, 0.12),
      ribbon(line$in_range, 0.07),
      ggplot2::geom_line(data = line, linetype = "dotted"),
      ggplot2::geom_line(runs["group"], stretches(line, line$supported), linewidth = 0.8),
      ggplot2::geom_pointrange(band, table[table$point & table$in_range, ], show.legend = FALSE),
      baseline_layer(drawing$others),
      if (rug) ggplot2::geom_rug(ggplot2::aes(.data$dose, colour = .data$cluster), drawing$rug, inherit.aes = FALSE),
      ggplot2::scale_colour_manual(
        NULL, values = drawing$colours, labels = drawing$names, aesthetics = c("colour", "fill"),
        guide = if (object$n_clusters > 1) "legend" else "none"
      ),
      ggplot2::coord_cartesian(ylim = heights(drawing)),
      ggplot2::labs(x = object$names$dose, y = drawing$label, linetype = NULL)
    )
}

autoplot.cldrf_weights <- autoplot.cldrf

# The rows that are `where`, with a `run` for each unbroken stretch of them.
stretches <- function(table, where) cbind(table, run = paste(table$cluster, cumsum(!where), recycle0 = TRUE))[where, ]

baseline_layer <- function(others) {
  Map(function(table, name) {
    lines <- ggplot2::aes(.data$dose, .data$estimate, group = .data$run, linetype = name)
    ggplot2::geom_line(lines, stretches(table, table$supported), inherit.aes = FALSE, colour = "grey30")
  }, others, names(others))
}
