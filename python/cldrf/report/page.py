"""Gathers the words, tables and figures, and fills the templates. Jinja escapes all text."""

import base64
import io
import os
import warnings
from typing import Any

import jinja2
import matplotlib

from cldrf import __version__
from cldrf.caller import CALLER, shown
from cldrf.diagnostics import balance_table, overlap_table, profile_table
from cldrf.diagnostics.balance import BALANCED
from cldrf.figures.kinds import Subject, new_figure
from cldrf.figures.style import colour
from cldrf.output import replacing
from cldrf.report import methods, words
from cldrf.result import Model, text
from cldrf.result.cautions import cautions
from cldrf.result.coefficients import coefficient_table
from cldrf.result.tables import curve_table

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cldrf.report"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters |= {"number": text.number, "colour": colour, "shown": shown, "percent": "{:.0%}".format}
# Text stays text, so the reader's fonts draw any script. With a salt, equal fits give equal files.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "cldrf", "text.usetex": False, "text.parse_math": True}
_TABLED_DOSES = 8


def write_report(subject: Subject, path: str | os.PathLike[str], baselines: Any, on_map: dict[str, Any]) -> None:
    model = subject.model
    kinds: dict[str, dict[str, Any]] = {"curves": {"baselines": baselines}, "slopes": {}}
    kinds |= {"selection": {}} if len(model.summary.selection) > 1 else {}
    kinds |= {"map": on_map} if on_map else {}
    context: dict[str, Any] = {"checks": None, **_summary(model), **_details(model)}
    if subject.has_rows:
        context["checks"] = checks = _checks(subject)
        context["cautions"] += words.doubts(model, checks["balance"], checks["overlap"])
        kinds |= {"balance": {}, "overlap": {}} if len(checks["balance"]) else {}
        kinds |= {"profiles": {}} if len(model.clusters) > 1 else {}
        kinds |= {"membership": {}} if len(model.clusters) > 1 and model.summary.assignment.mixture else {}
    figures = {kind: _image(subject, kind, options) for kind, options in kinds.items()}
    page = _TEMPLATES.get_template("report.html").render(context, figures=figures)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def notebook_html(subject: Subject) -> str:
    figures = {"curves": _image(subject, "curves", {})}
    return _TEMPLATES.get_template("notebook.html").render(_summary(subject.model), figures=figures)


def _summary(model: Model) -> dict[str, Any]:
    return {
        "schema": model.schema,
        "finding": text.finding(model),
        "basis": text.basis(model),
        "clusters": text.cluster_rows(model),
        "cautions": cautions(model),
    }


def _details(model: Model) -> dict[str, Any]:
    grid = model.grid()
    doses = grid[:: max(len(grid) // (_TABLED_DOSES - 1), 1)]
    return {
        "effects": words.effects(model),
        "curves": curve_table(model, model.curve, doses, 0.95),
        "coefficients": coefficient_table(model, 0.95),
        "method": methods.facts(model),
        "call": CALLER.get().call or methods.call(model),
        "version": __version__,
    }


def _checks(subject: Subject) -> dict[str, Any]:
    model, cluster_sums = subject.model, subject.cluster_sums()
    return {
        "balance": balance_table(model, cluster_sums),
        "overlap": overlap_table(model, cluster_sums),
        "profiles": profile_table(model, cluster_sums),
        "limit": BALANCED,
    }


def _image(subject: Subject, kind: str, options: dict[str, Any]) -> str:
    """An SVG as a data address. In an <img>, nothing in it can run or load."""
    svg = io.BytesIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        new_figure(subject, kind, options).savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
