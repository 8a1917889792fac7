"""The regressor that `adjust` gives or names."""

from typing import Any

from cldrf.errors import InputError


def regressor_of(adjust: Any) -> tuple[Any, str]:
    """With its name, by which a fit remembers it."""
    from sklearn.base import is_regressor
    from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

    if adjust == "boosting":
        return HistGradientBoostingRegressor(max_iter=300, max_depth=4, early_stopping=True), adjust
    if adjust == "forest":
        return RandomForestRegressor(min_samples_leaf=5, max_features=0.5), adjust
    if isinstance(adjust, type) or not (hasattr(adjust, "__sklearn_tags__") and is_regressor(adjust)):
        raise InputError(
            f"adjust must be a word or a scikit-learn regressor, such as RandomForestRegressor(), not {adjust!r:.60}. "
            "A yes/no outcome takes a regressor too."
        )
    return adjust, " ".join(repr(adjust).split())
