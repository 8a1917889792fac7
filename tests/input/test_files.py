import gzip

import numpy as np
import pandas as pd
import pytest

from cldrf import DataWarning


def plain(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


SPELLINGS = {
    "plain": plain,
    "decimal commas": lambda table: plain(table, sep=";", decimal=","),
    "quoted decimal commas": lambda table: plain(table, decimal=","),
    "semicolons": lambda table: plain(table, sep=";"),
    "tabs": lambda table: plain(table, sep="\t"),
    "all quoted": lambda table: plain(table, quoting=1),
    "windows": lambda table: "\ufeff" + plain(table).replace("\n", "\r\n"),
    "mixed line ends": lambda table: plain(table).replace("\n", "\r\n", 9),
    "title": lambda table: "Study, wave 2\n\n" + plain(table),
    "padded title": lambda table: "Study,,,,\n,,,,\n" + plain(table),
    "blank lines": lambda table: plain(table).replace("\n", "\n\n  \n", 3),
    "bare separators below": lambda table: plain(table) + ",,,,\n,,\n\n",
    "padded": lambda table: plain(table).replace(",", ", "),
    "re-cased names": lambda table: plain(table.rename(columns=str.upper)),
    "notes": lambda table: plain(table.assign(**{"note, if any": '# a "b",\nc'})),
    "commas in a name": lambda table: plain(table.assign(**{"a,b,c,d,e,f,g,h": 1}), sep=";"),
    "bars": lambda table: plain(table, sep="|"),
    "an inch mark": lambda table: plain(table.assign(note="x")).replace(",x\n", ',5"\n', 1),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "study [1].csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_csv_reads_the_same_however_it_is_spelt(spelling, table, saved, read, assert_holds):
    sample = read(saved(SPELLINGS[spelling](table)))
    assert_holds(sample, table)
    assert sample.n_input == 60


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.parquet", pd.DataFrame.to_parquet),
        ("a.DTA", pd.DataFrame.to_stata),
        ("a.xlsx", lambda table, path: table.to_excel(path, startrow=2, startcol=1)),
        ("a.csv.gz", lambda table, path: path.write_bytes(gzip.compress(plain(table).encode()))),
    ],
)
def test_every_format_reads_the_same_and_is_refused_when_damaged(
    name, write, table, tmp_path, read, refusal, assert_holds
):
    path = tmp_path / name
    table.loc[5, "a"] = np.nan
    write(table, path)
    with pytest.warns(DataWarning):
        assert_holds(read(str(path)), table.dropna())
    path.write_bytes(path.read_bytes()[:300])
    assert "cannot be read" in refusal(path)


@pytest.mark.parametrize("mark", ["", "NA", " n/a ", "#N/A", ".", "..", ":", "NaN", "None"])
def test_the_usual_marks_are_missing_values(mark, table, saved, read):
    table["y"] = table.y.astype(object).where(table.index != 59, mark)
    with pytest.warns(DataWarning):
        assert np.flatnonzero(~read(saved(plain(table))).kept).tolist() == [59]


def test_a_stray_word_is_placed_by_its_line_far_down_a_file(saved, refusal):
    text = 'Title\n\ny,t,a,note\n1,2,3,"two\nlines"\n\n' + "1.5,2.5,3.5,x\n" * 100_000 + "1,2,oops,x\n"
    assert f"'a' has 'oops' at line {text.count(chr(10))}," in refusal(saved(text), covariates="a")


@pytest.mark.parametrize(
    ("text", "doses"),
    [
        ('y,t\n0.5,"1,234"\n1,"2,000"\n', [1234, 2000]),
        ("y;t\n0,5;1,234\n1;2,000\n", [1.234, 2]),
        ("y;t\n0,5;1.234\n1;2.000\n", [1234, 2000]),
        ("y;t\n0.5;1.234\n1;2.000\n", [1.234, 2]),
        ("y;t\n1;1.234,5\n2;−2\u00a0000\n", [1234.5, -2000]),
    ],
)
def test_the_rest_of_a_file_tells_thousands_from_decimals(text, doses, saved, read):
    assert read(saved(text), covariates=()).dose.tolist() == doses


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('y,t\n1,"1,234"\n2,5\n', "decimals or thousands"),
        ("y;t\n1;1.234\n2;5\n", "decimals or thousands"),
        ("y;t;a\n0,5;1.234;0.5\n2;5;1\n", "decimals or thousands"),
        ("y,t\n1,2\n3,4,5\n", "line 3 has 3"),
        ("y,t\n1,2\n3,4\nSource: a survey\n", "line 4 has 1"),
        ('y,t,note\n1,2,a\n2,3,"b\n3,4,c\n', "quote at line 3"),
        ('y,t,"note\n1,2,a\n2,3,5"\n3,4,c\n4,1,d\n', "quote at line 1"),
        ("y,t,t\n1,2,3\n", "2 columns are named 't'"),
        ("y,t\n", "no rows"),
        ("y,t", "no rows"),
        ("", "empty"),
        ("y,t\n" + "1,2\n2,1\n" * 10 + "30,30\n", "line 22, is the total"),
    ],
)
def test_a_doubtful_csv_is_refused_with_its_cause(text, cause, saved, refusal):
    assert cause in refusal(saved(text), covariates=())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("rows_before", [0, 3000])
def test_another_encoding_is_an_option_that_the_refusal_names(encoding, rows_before, saved, read, refusal):
    path = saved("y,t,region\n" + "1,2,Bern\n" * rows_before + "1,2,Bern\n2,3,Zürich\n", encoding)
    assert "encoding=" in refusal(path, covariates="region")
    assert "not known" in refusal(path, encoding="western")
    assert read(path, covariates="region", encoding=encoding).schema.columns == ("region=Zürich",)


def test_long_ids_stay_distinct(table, saved, read):
    path = saved(plain(table.assign(id=[str(10**25 + row) for row in range(60)])))
    assert read(path, correlated_within="id").units.max() == 59


def test_a_sheet_is_an_option_that_the_refusal_names(table, tmp_path, read, refusal, assert_holds):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Notes")
        table.to_excel(book, sheet_name="Data")
        table.assign(a=table.a.astype(object).where(table.index != 4, "oops")).to_excel(book, sheet_name="Raw")
    assert "'Data', 'Raw' with sheet=" in refusal(path)
    assert "no sheet 'Date'" in refusal(path, sheet="Date")
    assert "'oops' at row 6" in refusal(path, sheet=2)
    assert_holds(read(path, sheet="Data"), table)


def test_stata_value_labels_are_categories(table, tmp_path, read):
    labels = {"region": {1: "low", 2: "high"}}
    table.assign(region=np.resize([2, 1], 60)).to_stata(tmp_path / "a.dta", value_labels=labels)
    assert read(tmp_path / "a.dta", covariates="region").schema.columns == ("region=high",)


def test_a_path_that_is_no_file_is_refused(tmp_path, refusal):
    assert "does not exist" in refusal(tmp_path / "absent.csv")
    assert "not a regular file" in refusal(tmp_path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("place", ["first", "last"])
@pytest.mark.parametrize(
    "notes",
    [
        {9: '5" nail', 30: '"never closed'},
        {30: '"opens', 50: 'closes 5"'},
        {30: '"one', 31: '"another'},
        {30: '"one', 40: '"ditto', 45: '"', 46: '"'},
    ],
)
def test_quotes_that_would_swallow_lines_are_refused_by_the_line(notes, place, end, table, saved, refusal):
    lines = plain(table).splitlines()
    cells = ["note", *(notes.get(row, "ok") for row in range(1, 61))]
    pairs = zip(lines, cells, strict=True) if place == "last" else zip(cells, lines, strict=True)
    assert "stray quote at line 31," in refusal(saved("".join(",".join(pair) + end for pair in pairs)))


@pytest.mark.parametrize(
    "note", ["1.0 2.0, " * 300_000, "Doses:\n1, 2, 3\n\nthen, at last, none"], ids=["long", "lines"]
)
def test_a_long_note_or_one_of_several_lines_is_harmless(note, table, saved, read, assert_holds):
    assert_holds(read(saved(plain(table.assign(note=np.where(table.index == 5, note, None))))), table)
