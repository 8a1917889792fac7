\name{results_table}
\alias{results_table}
\alias{write_results}
\alias{toLatex.cldrf_table}
\alias{as.data.frame.cldrf_table}
\title{Fits Side by Side}
\description{
A table for a paper, with a column for each fit: its average slopes, any contrasts, and what was fitted. Names stay text
in every format. To mix in other models, use \code{modelsummary::modelsummary}.
}
\usage{
results_table(fits, doses = NULL, scale = "difference", level = 0.95,
              digits = 3)
write_results(x, file)
\method{toLatex}{cldrf_table}(object, \dots)
\method{as.data.frame}{cldrf_table}(x, row.names = NULL, optional = FALSE, \dots)
}
\arguments{
  \item{fits}{A list of results with curves. Its names head the columns.}
  \item{doses}{Adds the effect of each later dose against the first.}
  \item{scale, level}{As in \code{\link{contrast}}.}
  \item{digits}{The significant digits of an estimate.}
  \item{x, object}{A table.}
  \item{file}{A path that ends in \file{.tex}, \file{.html} or \file{.docx}. LaTeX needs the package booktabs.}
  \item{row.names, optional}{As in \code{\link{as.data.frame}}.}
  \item{\dots}{Not used.}
}
\value{
\code{results_table} gives the table, which prints as text. \code{toLatex} gives its lines of LaTeX,
\code{as.data.frame} its cells, and \code{write_results} gives \code{file}, invisibly.
}
\examples{
flexible <- cldrf(mpg ~ wt | hp, mtcars, clusters = 1)
plain <- update(flexible, terms = "t", adjust = "linear")
both <- results_table(list(Plain = plain, Flexible = flexible), doses = 2:3)
both
toLatex(both)
}
