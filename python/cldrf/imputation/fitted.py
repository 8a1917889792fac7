"""What a list of imputed tables returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cldrf.data.sample import Floats
from cldrf.data.table import is_partitioned, is_path
from cldrf.errors import InputError
from cldrf.fitted import Fit
from cldrf.result import Model, rubin
from cldrf.result.curves import Curves, Estimates
from cldrf.result.imputed import Imputed
from cldrf.result.tables import membership_columns

if TYPE_CHECKING:
    import pandas as pd

    from cldrf.records import BalanceSums


def are_imputed(data: Any) -> bool:
    """A list of rows, as lists or as records, is no list of tables."""
    if not isinstance(data, list | tuple):
        return False
    return all(is_path(each) or hasattr(each, "columns") for each in data)


class ImputedFit(Fit):
    """A `Fit` of several imputed tables. Estimates are pooled by Rubin's rules; memberships and checks are averaged.

    `imputations` has each table's own fit, which numbers its clusters in its own way.
    """

    _curves: Imputed

    def __init__(self, imputations: Sequence[Fit], matches: Sequence[Sequence[int]], counts: Sequence[int]) -> None:
        self.imputations, self._matches, self._counts = list(imputations), matches, counts
        self._first = self.imputations[counts.index(imputations[0].n_clusters)]
        super().__init__(self._of(lambda fit: fit._curves), self._first._handle)

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.imputations)

    @cached_property
    def pooled(self) -> Fit:
        count = len(self.imputations)
        return ImputedFit([fit.pooled for fit in self.imputations], [[0]] * count, [1] * count)

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        return _likeliest(self.membership)

    @cached_property
    def membership(self) -> Floats:
        return _mean(fit.membership[:, list(own)] for fit, own in zip(self.imputations, self._matches, strict=True))

    @cached_property
    def gps(self) -> Floats:
        return _mean(fit.gps for fit in self.imputations)

    def units(self, *, data: Any = None) -> pd.DataFrame:
        tables = [fit.units() for fit in self._with_rows(data).imputations]
        return self._placed(tables, "unit", ["rows"]).astype({"rows": int})

    def predict(self, data: Any, doses: ArrayLike | None = None) -> pd.DataFrame:
        if are_imputed(data) or is_partitioned(data):
            raise InputError("A fit of imputed tables predicts for one table in memory, not a list or a Dask frame.")
        tables = [fit.predict(data, doses).reset_index() for fit in self.imputations]
        return self._placed(tables, "index", ["expected"]).drop(columns="index")

    def test_clusters(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("Rubin's rules cannot pool test_clusters. Run it on each of the fit's imputations.")

    def bootstrap(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("bootstrap cannot repeat the imputation. Run it on each of the fit's imputations.")

    def balance(self, *, data: Any = None) -> pd.DataFrame:
        return self._averaged(Fit.balance, data)

    def overlap(self, *, data: Any = None) -> pd.DataFrame:
        return self._averaged(Fit.overlap, data)

    def profiles(self, *, data: Any = None) -> pd.DataFrame:
        return self._averaged(Fit.profiles, data)

    @cached_property
    def _checked(self) -> Model:
        return self._of(lambda fit: fit._checked)

    @cached_property
    def _described(self) -> Model:
        return self._of(lambda fit: fit._described)

    @cached_property
    def _complete(self) -> Model:
        return self._of(lambda fit: fit._complete)

    @cached_property
    def _sloped(self) -> Curves:
        return self._of(lambda fit: fit._sloped)

    @cached_property
    def _weighed(self) -> Curves:
        return self._of(lambda fit: fit._weighed)

    @cached_property
    def _own_sums(self) -> list[BalanceSums]:
        return self._first._own_sums

    def _slopes_by(self, by: str, at: Any) -> tuple[list[Any], list[Estimates]]:
        values, of_first = self._first._slopes_by(by, at)
        found = [of_first if fit is self._first else fit._slopes_by(by, values)[1] for fit in self.imputations]
        matched = [[each[c] for c in own] for each, own in zip(found, self._matches, strict=True)]
        return values, [rubin.combined(parts) for parts in zip(*matched, strict=True)]

    def _with_rows(self, data: Any) -> ImputedFit:
        if data is None:
            return self
        if not are_imputed(data) or len(data) != len(self.imputations):
            raise InputError(f"data must be the list of the fit's {len(self.imputations)} imputed tables, in order.")
        fits = [fit._with_rows(table) for fit, table in zip(self.imputations, data, strict=True)]
        return ImputedFit(fits, self._matches, self._counts)

    def _of(self, curves: Callable[[Fit], Curves]) -> Imputed:
        return Imputed.of([cast(Model, curves(fit)) for fit in self.imputations], self._matches, self._counts)

    def _averaged(self, check: Callable[[Fit], pd.DataFrame], data: Any) -> pd.DataFrame:
        import pandas as pd

        tables = pd.concat(map(_renumbered, map(check, self._with_rows(data).imputations), self._matches, strict=True))
        keys = ["cluster", *tables.select_dtypes(exclude="number").columns, *{"group"} & set(tables)]
        means = tables.groupby(list(dict.fromkeys(keys)), sort=False, as_index=False).mean()
        return means[tables.columns].sort_values("cluster", kind="stable", ignore_index=True)

    def _placed(self, tables: Sequence[pd.DataFrame], key: str, averaged: list[str]) -> pd.DataFrame:
        """From tables of memberships, with a line for each `key`."""
        import pandas as pd

        names = list(membership_columns(np.empty((0, self.n_clusters))))
        renames: list[Mapping[str, str]] = [
            dict(zip((names[c] for c in own), names, strict=True)) for own in self._matches
        ]
        lines = pd.concat(table.rename(columns=new) for table, new in zip(tables, renames, strict=True))
        how = dict.fromkeys(tables[0].columns.drop(key), "first") | dict.fromkeys([*averaged, *names], "mean")
        table = lines.groupby(key, sort=False, as_index=False).agg(how)
        return table.assign(cluster=_likeliest(table[names].to_numpy()))


def _renumbered(table: pd.DataFrame, own: Sequence[int]) -> pd.DataFrame:
    return table.assign(cluster=np.argsort(own)[table["cluster"]])


def _mean(arrays: Iterable[Floats]) -> Floats:
    """Over the tables that kept each row."""
    total, count = np.zeros(1), np.zeros(1)
    for values in arrays:
        total, count = total + np.nan_to_num(values), count + ~np.isnan(values)
    return np.asarray(total / np.where(count, count, np.nan))


def _likeliest(membership: Floats) -> NDArray[np.int64]:
    return np.where(np.isnan(membership[:, 0]), -1, membership.argmax(axis=1))
