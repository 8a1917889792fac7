\name{report}
\alias{report}
\title{Write a Report}
\description{
Writes one HTML file with the finding, cautions, figures, checks, a methods paragraph and the call. It loads nothing from
the network, and shows no row of the data.
}
\usage{
report(x, file, baselines = NULL, boundaries = NULL, regions = NULL,
       key = NULL, data = NULL, \dots)
}
\arguments{
  \item{x}{A fit, or independence weights.}
  \item{file}{The path to write.}
  \item{baselines}{A named list of other results, whose curves are overlaid.}
  \item{boundaries}{For a map: the path of a GeoJSON, GeoPackage or shapefile. It needs Python's geopandas.}
  \item{regions}{Each row's region. Without it, the boundaries must have one shape for each row, in order.}
  \item{key}{The boundaries' column of those names. It is found for you if left out.}
  \item{data}{The data of the fit, for one that \code{\link{read_cldrf}} read without them.}
  \item{\dots}{Only for another package's function of this name: see \link{cldrf-package}.}
}
\value{\code{file}, invisibly.}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-3", n = 300)$data)
report(fit, tempfile(fileext = ".html"))
}
