\name{bike_rentals}
\alias{bike_rentals}
\title{Two Years of Bike Rentals}
\description{Each day of 2011 and 2012 in Capital Bikeshare, Washington, DC.}
\usage{bike_rentals()}
\value{
A data frame of 731 days.
  \item{casual_share}{Rides by people without a membership, in percent of all.}
  \item{temperature, humidity, wind, weather}{The day's weather. The temperature is in degrees Celsius.}
  \item{date, season, year, day}{The calendar. \code{day} is \code{"working"}, or \code{"off"} for a weekend or holiday.}
}
\source{
Hadi Fanaee-T (2013), \emph{Bike Sharing}, UCI Machine Learning Repository, doi:10.24432/C5W894, under CC BY 4.0. The
columns were renamed, rescaled and rounded.
}
\examples{
head(bike_rentals())
}
