"""The regressor that `adjust` gives or names."""

from typing import Any

from cldrf.errors import InputError


def regressor_of(adjust: Any) -> tuple[Any, str]:
    """With its name, by which a fit remembers it."""
    from sklearn.base import is_regressor
    from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

    if isinstance(adjust, str):
        named = {
            "boosting": HistGradientBoostingRegressor(max_iter=300, max_depth=4, early_stopping=True),
            "forest": RandomForestRegressor(min_samples_leaf=5, max_features=0.5),
        }
        return named[adjust], adjust
    name = " ".join(repr(adjust).split())
    if isinstance(adjust, type) or not (hasattr(adjust, "__sklearn_tags__") and is_regressor(adjust)):
        raise InputError(
            f"adjust must be a word or a scikit-learn regressor, such as RandomForestRegressor(), not {name:.60}. "
            "A yes/no outcome takes a regressor too. Columns to adjust for go in covariates."
        )
    return adjust, name
