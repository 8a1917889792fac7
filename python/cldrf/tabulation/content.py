"""What a table of fits says."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cldrf.caller import shown
from cldrf.errors import InputError, refusals_in
from cldrf.fitted import Fit
from cldrf.options import one_of, whole_number
from cldrf.result import Curves, Model
from cldrf.result.contrasts import SCALES, ratio_name
from cldrf.result.headline import some_of
from cldrf.result.readings import ALL_ROWS
from cldrf.tabulation.formats import Table

_MOST_DECIMALS = 15
_EXTRAPOLATED = "†"


def table(
    fits: Mapping[str, Fit],
    doses: Sequence[float] | None = None,
    scale: str = "difference",
    level: float = 0.95,
    digits: int = 3,
) -> Table:
    """Put fits side by side, a column each, for `to_latex`, `to_html` and `to_docx`.

    Args:
        fits: By the names that head their columns.
        doses: Adds the effect of each later dose against the first, below the average slopes.
        scale: Of those effects: "difference", "ratio" or "odds_ratio".
        level: Of the intervals.
        digits: The significant digits of an estimate. It gets more where its standard error would show none.
    """
    if not (isinstance(fits, Mapping) and fits and all(isinstance(fit, Fit) for fit in fits.values())):
        raise InputError('table needs fits of curves by name, as in {"Plain": plain, "Flexible": flexible}.')
    if one_of("scale", scale, SCALES) != "difference" and doses is None:
        raise InputError("A ratio compares doses. Give them too, as in doses=(0, 10).")
    digits = whole_number("digits", digits, 1, _MOST_DECIMALS)
    found = []
    for name, fit in fits.items():
        with refusals_in(f"the column {str(name)!r}"):
            found.append(dict(_estimates(fit, doses, scale, level)))
    quantities = list(dict.fromkeys(quantity for own in found for quantity, _ in own))
    keys = sorted(dict.fromkeys(key for own in found for key in own), key=lambda key: quantities.index(key[0]))
    several = any(who != ALL_ROWS for _, who in keys)
    estimates: list[list[str]] = []
    for key in keys:
        columns = [_cells(own[key], digits) if key in own else [""] * 3 for own in found]
        estimates += map(list, zip([", ".join(key[: 1 + several]), "", ""], *columns, strict=True))
    known = [_facts(fit._curves) for fit in fits.values()]
    facts = [[name, *cells] for name in known[0] if any(cells := [own[name] for own in known])]
    note = f"Standard errors are in parentheses, and {100 * level:g}% intervals in brackets."
    if any(cell.endswith(_EXTRAPOLATED) for _, *cells in estimates for cell in cells):
        note += f" {_EXTRAPOLATED} Extrapolated."
    return Table(["", *map(str, fits)], estimates, facts, note)


def _estimates(fit: Fit, doses: Any, scale: str, level: float) -> Iterator[tuple[tuple[str, str], Any]]:
    """Each line of results, by its quantity and whose it is. All rows together come before their clusters."""
    curves = fit._curves
    names = [f"{curves.schema.groups} {name}" for name in curves.groups]
    names = names or [f"cluster {shown(c)}" for c in range(fit.n_clusters)]
    if fit.n_clusters == 1:
        names = [ALL_ROWS]
    elif isinstance(curves, Model):
        yield from _estimates(fit.pooled, doses, scale, level)
    for _, line in fit.average_slope(level=level).iterrows():
        yield ("Average slope", names[int(line["cluster"])]), line
    if doses is None:
        return
    if len(grid := curves.grid(doses)) < 2:
        raise InputError("doses must be a reference and at least one other, as in (0, 10).")
    kind = {"difference": "effect", "ratio": ratio_name(curves), "odds_ratio": "odds ratio"}[scale].capitalize()
    for _, line in fit.contrast(grid[0], grid[1:], level, scale=scale).iterrows():
        yield (f"{kind}, {line['dose']:.10g} against {grid[0]:.10g}", names[int(line["cluster"])]), line


def _cells(line: Any, digits: int) -> list[str]:
    def place(value: float) -> int:
        return math.floor(math.log10(value)) if 0 < value < math.inf else 0

    size = max(abs(line.estimate), line.se)
    decimals = min(max(digits - 1 - place(size), -place(max(line.se, 1e-6 * size)), 0), _MOST_DECIMALS)
    estimate, se, lower, upper = (
        f"{value:z.{decimals}f}" for value in (line.estimate, line.se, line.lower, line.upper)
    )
    return [estimate + _EXTRAPOLATED * (not line.get("supported", True)), f"({se})", f"[{lower}, {upper}]"]


def _facts(curves: Curves) -> dict[str, str]:
    schema, settings = curves.schema, curves.settings
    adjustment = settings.learner.partition("(")[0] if settings.learner else settings.adjustment
    by_estimator = {"regression": adjustment, "independence_weights": "independence weights"}
    return {
        "Outcome": schema.outcome,
        "Event": schema.event or "",
        "Person-time": schema.person_time or "",
        "Dose": schema.dose,
        "Covariates": schema.formula or some_of(variable.name for variable in schema.variables),
        "Adjustment": by_estimator.get(settings.estimator, "GPS") if schema.variables else "",
        "Link": "" if settings.link == "identity" else settings.link,
        "Fixed effects": ", ".join(schema.fixed_effects),
        "Weights": schema.weights or "",
        "Strata": schema.strata or "",
        "Correlated within": schema.correlation,
        "Imputed tables": str(curves.n_imputations or ""),
        "Observations": f"{curves.n_rows:,}",
    }
