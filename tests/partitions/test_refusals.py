"""A Dask frame is refused in the words that its rows in memory would be, and an option before any row is read."""

import numpy as np
import pandas as pd
import pytest
from crossing import fit, refusal, study
from partitioned import cut, watched

import cldrf
from cldrf.cli import main

TABLE = study()
ROW = np.arange(len(TABLE))


def with_cell(name, value, table=TABLE):
    return table.assign(**{name: table[name].where(ROW != 450, value)})


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (with_cell("a", np.inf), {}),
        (with_cell("a", "tall", TABLE.astype({"a": str})), {}),
        (with_cell("y", 1e60), {}),
        (with_cell("w", -2), {"weights": "w"}),
        (TABLE.assign(w=0), {"weights": "w"}),
        (TABLE.assign(b=np.nan), {}),
        (TABLE.assign(t=2.0), {}),
        (TABLE.assign(t=ROW // 300), {}),
        (TABLE.assign(y=ROW // 300), {"clusters": 2}),
        (TABLE.assign(y=np.array(["low", "middle", "high"])[ROW // 200]), {}),
        (with_cell("y", -1, TABLE.assign(y=ROW)), {"link": "log"}),
        (with_cell("y", 2, TABLE.assign(y=ROW % 2)), {"link": "logit"}),
        (TABLE.assign(b=[f"id{row}" for row in ROW]), {}),
        (TABLE.assign(b=(pd.Timestamp("2020-01-01") + pd.to_timedelta(ROW // 9, "D")).strftime("%d/%m/%Y")), {}),
        (TABLE.assign(b=TABLE["b"].mask(ROW % 299 == 1, -99)), {}),
        (TABLE.assign(kind=ROW), {"groups": "kind"}),
        (TABLE.iloc[:0], {}),
        (TABLE.iloc[:4], {}),
        (TABLE, {"dose": "tt"}),
        (TABLE, {"covariates": ["a", "y"]}),
        (TABLE, {"trim": 0.7}),
        (TABLE, {"dose_model": "lognormal"}),
        (TABLE, {"groups": "kind", "clusters": 3}),
    ],
)
def test_bad_input_is_refused_in_the_same_words(table, options):
    assert refusal(fit, cut(table, 300, 400), **options) == refusal(fit, table, **options)


@pytest.mark.parametrize(("value", "dose_model"), [(-1, "sqrt"), (2.5, "poisson"), (1e50, "normal")])
def test_one_bad_dose_is_found_though_the_sample_misses_it(value, dose_model):
    table = study(200_000).assign(t=lambda rows: np.round(np.exp(rows.t)))
    table.loc[123_456, "t"] = value
    assert refusal(fit, cut(table, 100_000), dose_model=dose_model) == refusal(fit, table, dose_model=dose_model)


def test_rows_set_aside_are_counted_in_one_warning():
    table = TABLE.assign(b=TABLE.b.where(ROW > 9), y=TABLE.y.where(ROW < 595))
    with pytest.warns(cldrf.DataWarning) as caught:
        fit(cut(table, 300), clusters=1)
    assert [str(each.message) for each in caught] == [
        "Set aside 15 of 600 rows for a missing value (5 in 'y', 10 in 'b')."
    ]


def test_a_column_of_ids_is_refused_without_gathering_them():
    table = study(30_000).assign(b=[f"id{row}" for row in range(30_000)])
    assert "'b' has 10,000 levels or more" in refusal(fit, cut(table, 15_000))


def test_what_cannot_work_is_refused_by_name_before_a_row_is_read(tmp_path):
    reads = []
    frame = watched(cut(TABLE, 300), lambda: reads.append(1))
    result, roles = fit(frame), {"outcome": "y", "dose": "t"}
    reads.clear()
    refusals = [
        ("fixed_effects must be given by name", refusal(fit, frame, fixed_effects=["unit", np.zeros(3)])),
        ("start", refusal(fit, frame, start="kind")),
        ("encoding", refusal(fit, frame, encoding="cp1252")),
        ("groups", refusal(fit, frame, groups=result)),
        ("groups", refusal(fit, TABLE, groups=result)),
        ("weights", refusal(fit, frame, weights=frame.w)),
        ("covariates", refusal(fit, frame, covariates=frame[["a"]])),
        ("covariates", refusal(fit, frame, covariates=TABLE[["a"]])),
        ("bs()", refusal(fit, frame, covariates="b + bs(a, df=4)")),
        ("C()", refusal(fit, frame, covariates="b + C(a > 0)")),
        ("Series", refusal(fit, frame.y)),
        ("independence_weights", refusal(cldrf.independence_weights, frame, **roles)),
        ("bootstrap", refusal(result.bootstrap)),
        ("bootstrap", refusal(fit(TABLE).bootstrap, data=frame)),
        ("map", refusal(result.plot, "map")),
        ("map", refusal(result.report, tmp_path / "report.html", boundaries="regions.gpkg")),
    ]
    assert [message for name, message in refusals if name not in message or "Dask" not in message] == []
    assert not reads


@pytest.mark.parametrize(("share", "method"), [(0.9, "mixture"), (1, "paper")])
def test_a_frame_that_changes_between_reads_is_refused(share, method):
    seeds, frame = iter(range(10**9)), cut(TABLE, 300)

    def drawn(part):
        shuffled = part.sample(frac=1, random_state=(seed := next(seeds)))
        return shuffled[np.random.default_rng(seed).uniform(size=len(part)) < share]

    assert "read again" in refusal(fit, frame.map_partitions(drawn, meta=frame._meta), method=method)


def test_the_command_refuses_a_damaged_file_in_a_folder_and_results_among_the_data(tmp_path, capsys):
    TABLE.to_parquet(tmp_path / "0.parquet")
    (tmp_path / "1.parquet").write_bytes((tmp_path / "0.parquet").read_bytes()[:-100])
    command = ["fit", str(tmp_path), "--outcome", "y", "--dose", "t"]
    assert main(command) == main([*command, "--out", str(tmp_path / "results")]) == 2
    damaged, inside = capsys.readouterr().err.splitlines()
    assert "cannot be read" in damaged and "1.parquet" in damaged and "--out is inside" in inside
