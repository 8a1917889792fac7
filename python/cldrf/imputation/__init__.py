"""A list of imputed tables: each is fitted, with one count of clusters, and the fits are pooled by Rubin's rules."""

from cldrf.imputation.fitted import ImputedFit, are_imputed
from cldrf.imputation.tables import fit_each

__all__ = ["ImputedFit", "are_imputed", "fit_each"]
