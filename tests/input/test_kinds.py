"""A column keeps its kind, whatever holds it."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from cldrf import DataWarning
from cldrf.data import reread_sample

EPOCH = pd.Timestamp("1970-01-01")
WRITERS = {
    "a.csv": lambda table, path: table.to_csv(path, index=False),
    "a.xlsx": pd.DataFrame.to_excel,
    "a.parquet": pd.DataFrame.to_parquet,
    "ä.dta": pyreadstat.write_dta,
    "a.sav": pyreadstat.write_sav,
    "a.xpt": pyreadstat.write_xport,
}


@pytest.fixture
def labelled(request, tmp_path):
    """Writes a table with value labels, as Stata's or SPSS's."""

    def write(table, **labels):
        path = tmp_path / request.param
        WRITERS[request.param](table, path, variable_value_labels=labels)
        return path

    return write


in_stata_and_spss = pytest.mark.parametrize("labelled", ["ä.dta", "a.sav"], indirect=True)


@pytest.mark.parametrize("name", WRITERS)
def test_every_file_gives_the_frame_s_numbers_with_dates_as_days(name, table, tmp_path, read, design):
    table["day"] = pd.Timestamp("2019-12-25") + pd.to_timedelta(table.age * 9, "D")
    table.loc[4, "day"] = pd.NaT
    WRITERS[name](table, tmp_path / name)
    with pytest.warns(DataWarning, match="1 in 'day'"):
        sample = read(tmp_path / name, covariates=["day", "region"])
    kept = table.dropna()
    np.testing.assert_allclose(sample.outcome, kept.y, rtol=1e-14)
    expected = [18255 + kept.age * 9, kept.region == "north", kept.region == "south"]
    np.testing.assert_array_equal(design(sample), np.column_stack(expected))


@pytest.mark.parametrize(
    "form",
    [
        lambda days: EPOCH + days,
        lambda days: (EPOCH + days).dt.date,
        lambda days: (EPOCH + days).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        lambda days: (EPOCH + days).dt.to_period("D"),
        lambda days: (EPOCH + days).dt.strftime("%Y-%m-%d"),
        lambda days: (EPOCH + days).dt.strftime("%Y/%m/%d %H:%M"),
        lambda days: (EPOCH + days).dt.strftime("%Y-%m-%dT02:00:00+02:00"),
        lambda days: pl.from_pandas(EPOCH + days).cast(pl.Date),
        lambda days: (EPOCH + days).to_numpy().astype("datetime64[D]"),
        lambda days: days,
    ],
)
def test_dates_and_durations_are_days_as_a_dose_or_a_covariate(form, table, read, design):
    days = table.age * 300 - 9000
    column = form(pd.to_timedelta(days, "D"))
    np.testing.assert_array_equal(read(table, dose=column, covariates=()).dose, days)
    np.testing.assert_array_equal(design(read(table, covariates={"day": column}))[:, 0], days)


def test_a_time_of_day_is_a_share_of_it(table, read):
    assert read(table, dose=[datetime.time(6), datetime.time(12)] * 30).dose[:2].tolist() == [0.25, 0.5]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y %H:%M", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y"])
def test_dates_in_another_spelling_are_refused_even_when_they_repeat(spelling, table, refusal):
    table["day"] = (EPOCH + pd.to_timedelta(table.index % 20 * 3, "D")).strftime(spelling)
    assert "dates as in 2024-01-31" in refusal(table, covariates="day")


def test_an_impossible_date_is_refused_by_its_place(table, refusal):
    table["day"] = np.where(table.index == 7, "2021-02-30", "2021-02-28")
    assert "'2021-02-30' at position 7, which is not a date" in refusal(table, covariates="day")


def test_a_date_is_one_level_by_one_name_in_any_container(table, tmp_path, read):
    table["wave"] = pd.to_datetime(np.resize(["2021-06-01", "2020-06-01"], 60))
    table.to_csv(tmp_path / "a.csv")
    for data in (table, tmp_path / "a.csv"):
        assert read(data, groups="wave").schema.group_names == ("2020-06-01", "2021-06-01")
        assert read(data, covariates="C(wave)").schema.columns == ("C(wave)[T.2021-06-01]",)


def test_text_that_is_nearly_all_distinct_is_a_category_only_on_request(table, read, refusal):
    table["name"] = [f"n{row % 40}" for row in range(60)]
    assert "40 distinct values in 60 rows" in refusal(table, covariates="name")
    assert len(read(table, covariates="C(name)").covariates) == 39
    assert len(read(table.astype({"name": "category"}), covariates="name").covariates) == 39


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (["1.1", "1.10", "1.2"], ("1.1", "1.10", "1.2")),
        (["01", "1", "001"], ("001", "01", "1")),
        (["1e3", "1000", "2"], ("1000", "1e3", "2")),
        (["10", "2", "-1"], (-1, 2, 10)),
        (["1.0", "2.0", "2.5"], (1, 2, 2.5)),
        (["True", "False"], (False, True)),
    ],
)
def test_a_file_s_labels_stay_as_typed_unless_they_are_plain_numbers(typed, names, table, tmp_path, read):
    table.assign(g=np.resize(typed, 60)).to_csv(path := tmp_path / "a.csv")
    sample = read(path, groups="g")
    assert sample.schema.group_names == names
    np.testing.assert_array_equal(reread_sample(path, sample.schema).groups, sample.groups)
    assert len(read(path, covariates="C(g)").covariates) == len(names) - 1


@in_stata_and_spss
def test_a_labelled_column_is_a_category_only_if_every_value_has_a_label(labelled, table, read, design):
    table["area"] = np.resize([3, 1, 2, 4], 60)
    path = labelled(
        table, age={int(table.age.max()): "or older"}, area={1: "Hills", 2: "Coast", 3: "Other", 4: "Other"}
    )
    sample = read(path, covariates=["age", "area"])
    assert sample.schema.columns == ("age", "area=Coast", "area=Other (3)", "area=Other (4)")
    np.testing.assert_array_equal(design(sample), np.column_stack([table.age, *(table.area == k for k in (2, 3, 4))]))


@in_stata_and_spss
def test_a_labelled_scale_is_its_codes_unless_its_labels_give_other_numbers(labelled, table, read, refusal):
    table["t"] = np.resize([1, 2, 3, 1], 60)
    scale = labelled(table, t={1: "never", 2: "at times", 3: "often"})
    assert read(scale).dose[:3].tolist() == read(scale, outcome="t", dose="y").outcome[:3].tolist() == [1, 2, 3]
    assert read(labelled(table, t={1: "0", 2: "5", 3: "50"})).dose[:3].tolist() == [0, 5, 50]
    assert "different numbers" in refusal(labelled(table, t={1: "0 mg", 2: "5 mg", 3: "50 mg"}))


def test_values_that_spss_declares_missing_are_missing(table, tmp_path, read):
    table.loc[[2, 5], "age"] = [97, 98]
    pyreadstat.write_sav(table, tmp_path / "a.sav", missing_ranges={"age": [{"lo": 97, "hi": 99}]})
    with pytest.warns(DataWarning):
        assert np.flatnonzero(~read(tmp_path / "a.sav").kept).tolist() == [2, 5]


@pytest.mark.parametrize("levels", [[10, 20, 99], ["low", "high", "middle"]])
def test_parquet_keeps_a_frame_s_categories(levels, table, tmp_path, read):
    table["g"] = pd.Categorical(np.resize(levels[::-1], 60), levels)
    table.to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", covariates="g").schema.columns == tuple(f"g={each}" for each in levels[1:])


def test_parquet_keeps_arrow_s_categories_of_numbers(table, tmp_path, read):
    pq.write_table(
        pa.table({"y": table.y, "t": table.t, "g": pa.array([10, 20, 99] * 20).dictionary_encode()}), tmp_path / "a.pq"
    )
    assert read(tmp_path / "a.pq", covariates="g").schema.columns == ("g=20", "g=99")


@pytest.fixture
def book(table):
    book = openpyxl.Workbook()
    for row in [list(table.columns), *table.to_numpy().tolist()]:
        book.active.append(row)
    return book


def test_a_hidden_sheet_is_read_only_by_name(book, table, tmp_path, read, assert_holds):
    old = book.create_sheet("old", 0)
    for row in [list(table.columns), *table[:20].to_numpy().tolist()]:
        old.append(row)
    book.active, old.sheet_state = 1, "hidden"
    book.save(tmp_path / "a.xlsx")
    assert_holds(read(tmp_path / "a.xlsx"), table)
    assert read(tmp_path / "a.xlsx", sheet="old").n_rows == 20


@pytest.mark.parametrize("serial", [-5, 0, 60, 2958466, 1e10])
def test_an_impossible_date_in_an_unused_column_is_harmless(serial, book, table, tmp_path, read, assert_holds):
    book.active["F1"], book.active["F3"] = "born", serial
    book.active["F3"].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "a.xlsx")
    assert_holds(read(tmp_path / "a.xlsx"), table)


def test_a_cell_that_is_merged_downwards_is_every_row_s_value(book, table, tmp_path, read, assert_holds):
    book.active.merge_cells("E2:E9")
    book.save(tmp_path / "a.xlsx")
    assert_holds(read(tmp_path / "a.xlsx"), table.assign(region=table.region.mask(table.index < 8, "south")))
