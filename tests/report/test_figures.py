import geopandas
import numpy as np
import pytest
from crossing import fit, refusal, study
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from shapely import box

import cldrf
from cldrf.figures.kinds import KINDS
from cldrf.figures.style import colour

DATA = study(400)
FIT = fit(DATA)


@pytest.fixture(autouse=True)
def closed_afterwards():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def crowded():
    """Seven groups with long names. Between dollars, `\\oops` would stop matplotlib."""
    long = r"in $\oops$ at purchasing power, per head of the working-age population"
    data = study(1400).assign(kind=[f"_Region {long} {row % 7}" for row in range(1400)])
    data = data.rename(columns={name: f"{name} {long}" for name in "ytab"})
    return cldrf.fit(data, outcome=f"y {long}", dose=f"t {long}", covariates=list(data)[2:4], groups="kind")


def squares(count):
    names = {"code": [f"R{i}" for i in range(count)], "area": 1.0}
    return geopandas.GeoDataFrame(names, geometry=[box(i, 0, i + 1, 1) for i in range(count)], crs=3035)


def fills(figure):
    return [to_hex(face).upper() for face in figure.axes[0].collections[0].get_facecolor()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS[:-1])
def test_seven_clusters_and_long_names_stay_inside_the_figure(kind, crowded):
    figure = crowded.plot(kind)
    figure.draw_without_rendering()
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height
    assert figure.axes[0].get_position().width > 0.35


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_each_kind_draws_on_given_axes_and_opens_no_figure(kind):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert FIT.plot(kind, right) is figure and right.has_data() and not left.has_data() and not pyplot.get_fignums()


@pytest.mark.parametrize("kind", ["curves", "slopes"])
def test_a_curve_is_solid_exactly_where_it_is_supported(kind):
    result = fit(DATA.assign(t=DATA["t"] + 2 * DATA["kind"]), groups="kind")
    ax = result.plot(kind).axes[0]
    for c in range(2):
        solid, dotted = (line for line in ax.lines if line.get_color() == colour(c))
        table = getattr(result, kind)(dotted.get_xdata()).query("cluster == @c")
        assert solid.get_linestyle() == "-" != dotted.get_linestyle() and not table["supported"].all()
        np.testing.assert_allclose(solid.get_ydata(), table["estimate"].where(table["supported"]))
    assert ax.get_xlabel() == "t" and ax.get_ylabel().endswith("y")


def test_baselines_are_overlaid_under_their_names():
    pooled = cldrf.hirano_imbens(DATA, outcome="y", dose="t", covariates=["a", "b"])
    ax = FIT.plot(baselines={"Pooled": pooled}).axes[0]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), pooled.curves()["estimate"])
    assert "Pooled" in [text.get_text() for text in ax.get_legend().texts]


def test_a_map_colours_each_shape_by_its_row():
    assert fills(FIT.plot("map", boundaries=squares(400))) == list(map(colour, FIT.labels))


def test_a_map_finds_regions_by_name_in_a_file_and_says_what_it_leaves_out(tmp_path):
    squares(3).to_file(tmp_path / "regions.gpkg")
    regions = DATA["kind"].map({0: "R2", 1: "R0"}).mask(DATA.index < 5, "Atlantis")
    with pytest.warns(cldrf.DataWarning, match="1 of 3 regions.*Atlantis"):
        figure = FIT.plot("map", boundaries=tmp_path / "regions.gpkg", regions=regions)
    assert fills(figure) == [colour(1), "#E6E6E6", colour(0)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "pie"}, "curves, slopes"),
        ({"colour": "red"}, "level, baselines"),
        ({"baselines": [FIT]}, "baselines must name"),
        ({"kind": "map"}, "boundaries="),
        ({"kind": "map", "boundaries": "absent.gpkg"}, "no file"),
        ({"kind": "map", "boundaries": __file__}, "no boundaries"),
        ({"kind": "map", "boundaries": squares(3)}, "regions="),
        ({"kind": "map", "boundaries": squares(3), "regions": DATA["t"]}, "none of the regions"),
        ({"kind": "map", "boundaries": squares(3), "regions": DATA["kind"], "key": "id"}, "'code'"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cause(options, cause):
    assert cause in refusal(FIT.plot, **options)
