\name{install_cldrf}
\alias{install_cldrf}
\title{Install the Python Side}
\description{
Installs the Python package, which does all the computing, into a virtual environment named \code{r-cldrf}. Call it once,
and again to upgrade.
}
\usage{install_cldrf(source, python = NULL, map = FALSE)}
\arguments{
  \item{source}{A wheel, a folder of wheels, a folder of cldrf's sources, or a git URL, which may end in \code{@} and a
    branch or tag. The last two are compiled, which takes a few minutes and a C++20 compiler.}
  \item{python}{The path of a Python 3.14 that was built as a shared library. The environment is then made anew. By default
    one is sought, and if there is none, \code{\link[reticulate]{install_python}} gets it.}
  \item{map}{Whether to add geopandas, for maps.}
}
\details{
Later sessions find the environment by themselves. It comes before an activated environment, and before a \file{.venv} in
the working directory. Only \env{RETICULATE_PYTHON}, \env{RETICULATE_PYTHON_ENV} and
\code{\link[reticulate]{use_python}} override it.

It lies in \code{\link[reticulate]{virtualenv_root}()}, and \code{reticulate::virtualenv_remove("r-cldrf")} removes it.
}
\value{The path of the environment's Python, invisibly.}
\examples{
\dontrun{
install_cldrf("path/to/the/clone")
}
}
