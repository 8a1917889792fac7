"""Gathers the words, tables and figures, and fills the templates. Jinja escapes all text."""

import base64
import io
import os
import warnings
from contextlib import suppress
from typing import Any, cast

import jinja2
import matplotlib

from cldrf import __version__
from cldrf.caller import CALLER, shown
from cldrf.diagnostics import overlap_table, profile_table
from cldrf.diagnostics.balance import BALANCED
from cldrf.errors import InputError
from cldrf.figures.kinds import Subject, new_figure
from cldrf.figures.style import colour
from cldrf.output import replacing
from cldrf.report import methods, words
from cldrf.report.references import cited
from cldrf.result import Curves, Model, slopes, text
from cldrf.result.coefficients import coefficient_table
from cldrf.result.headline import explanation, number
from cldrf.result.readings import beside, readings
from cldrf.result.tables import curve_table
from cldrf.weighting import text as weighting_text

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cldrf.report"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_TEMPLATES.globals["cited"] = cited
_TEMPLATES.filters |= {"number": number, "colour": colour, "shown": shown, "percent": "{:.0%}".format}
# Text stays text, so the reader's fonts draw any script. With a salt, equal fits give equal files.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "cldrf", "text.usetex": False, "text.parse_math": True}
_TABLED_DOSES = 8

type Kinds = dict[str, dict[str, Any]]  # the figures to draw, with their options


def write_report(subject: Subject, path: str | os.PathLike[str], baselines: Any, on_map: dict[str, Any]) -> None:
    curves = subject.curves
    context: dict[str, Any] = {"checks": None, "sensitivity": [], **_summary(curves), **_details(curves)}
    kinds: Kinds = {"curves": {"baselines": baselines}, "slopes": {}} | ({"map": on_map} if on_map else {})
    if subject.has_rows:
        context["checks"] = {"balance": subject.balance(), "limit": BALANCED}
        kinds |= {"balance": {}} if len(context["checks"]["balance"]) else {}
    if isinstance(curves, Model):
        _add_model(curves, subject, context, kinds)
    figures = {kind: _image(subject, kind, options) for kind, options in kinds.items()}
    figures |= _effect_figures(subject, context)
    template = _TEMPLATES.get_template("report.html" if isinstance(curves, Model) else "weights.html")
    page = template.render(context, figures=figures) + "\n"  # Jinja drops the last newline, and R warns without it
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def notebook_html(subject: Subject) -> str:
    figures = {"curves": _image(subject, "curves", {})}
    return _TEMPLATES.get_template("notebook.html").render(_summary(subject.curves), figures=figures)


def _summary(curves: Any) -> dict[str, Any]:
    wording: Any = text if isinstance(curves, Model) else weighting_text
    return {
        "schema": curves.schema,
        "finding": wording.finding(curves),
        "basis": text.basis(curves),
        "readings": readings(curves),
        "clusters": wording.cluster_rows(curves),
        "cautions": wording.cautions(curves),
        "measure": curves.measure,
        "slope_rows": text.slope_rows(curves),
        "slope_meaning": slopes.meaning(curves),
        "variation": slopes.variation(curves),
    }


def _details(curves: Curves) -> dict[str, Any]:
    grid = curves.grid()
    doses = grid if curves.settings.dose_values else grid[:: max(len(grid) // (_TABLED_DOSES - 1), 1)]
    return {
        "effects": words.effects(curves),
        "adjusters": text.adjusters(curves.schema),
        "explanation": explanation(curves),
        "pooled_effect": (pooled := beside(curves)) and words.effects(pooled, "Over all rows together, raising")[0],
        "curves": curve_table(curves, curves.curve, doses, 0.95),
        "method": methods.facts(curves),
        "call": CALLER.get().call or methods.call(curves),
        "version": __version__,
    }


def _add_model(model: Model, subject: Subject, context: dict[str, Any], kinds: Kinds) -> None:
    """The tables and figures that only an outcome model has."""
    context["coefficients"] = coefficient_table(model, 0.95, smooths=False)
    kinds |= {"selection": {}} if len(model.summary.selection) > 1 else {}
    if checks := context["checks"]:
        sums = subject.cluster_sums()
        checks |= {"overlap": overlap_table(model, sums), "profiles": profile_table(model, sums)}
        kinds |= {"overlap": {}} if "balance" in kinds else {}
        kinds |= {"profiles": {}} if model.n_clusters > 1 else {}
        kinds |= {"membership": {}} if model.n_clusters > 1 and model.summary.assignment.estimated else {}


def _effect_figures(subject: Subject, context: dict[str, Any]) -> dict[str, str]:
    """Each is left out, with its words, where it would be refused: as for a fit that was saved without its rows."""
    curves, figures = subject.curves, {}
    if curves.settings.link != "identity":
        with suppress(InputError):
            figures["contrast"] = _image(subject, "contrast", {"scale": "ratio"})
    if context["variation"]:
        with suppress(InputError):
            by = cast(Model, curves).effects.modifiers[0].name
            figures["average_slope"] = _image(subject, "average_slope", {"by": by})
    with suppress(InputError):
        weighed = subject.weighed()
        context["sensitivity"] = [words.sensitivity(weighed, c) for c in range(curves.n_clusters)]
        figures["sensitivity"] = _image(subject, "sensitivity", {})
    return figures


def _image(subject: Subject, kind: str, options: dict[str, Any]) -> str:
    """An SVG as a data address. In an <img>, nothing in it can run or load."""
    svg = io.BytesIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        new_figure(subject, kind, options).savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
