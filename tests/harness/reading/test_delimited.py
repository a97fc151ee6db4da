"""Text files as people save them give the same frame as a clean one."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rparity.harness.reading import read_table
from rparity.methods import InputError
from rparity.methods.core.formula import model_frame

CSV = """dmft,âge (ans),region,income
0,6.25,North,1250.5
3,7.5,São Paulo,980.25
1,8.125,North,-2310.75
0,6.75,None,1500
5,,São Paulo,12000.5
2,9.5,None,860.1
"""
HEADER, *ROWS = CSV.splitlines()
EUROPEAN = CSV.replace(",", ";").replace(".", ",")


def lines(*parts):
    return "\n".join(parts) + "\n"


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("data.csv", content)
    return stream.getvalue()


SAVED = {
    "clean": CSV,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CSV.encode("utf-16-be"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "macOS accents": unicodedata.normalize("NFD", CSV),
    "a no-break space": CSV.replace("São Paulo", "São\u00a0Paulo", 1),
    "no last line end": CSV.strip(),
    "bars": CSV.replace(",", "|"),
    "decimal commas in quotes": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CSV),
    "thousands commas": re.sub(r"(-?\d+)(\d{3}[.\d]*)\n", r'"\1,\2"\n', CSV),
    "thousands points": re.sub(r"(\d)(\d{3}(,\d+)?\n)", r"\1.\2", EUROPEAN),
    "thousands spaces": re.sub(r"(\d)(\d{3}(,\d+)?\n)", "\\1\u202f\\2", EUROPEAN),
    "typographic minus": CSV.replace("-", "\u2212").replace(",980", ",+980"),
    "padded": CSV.replace(",", " ,\u00a0 ").replace("\n", " \n"),
    "quoted after spaces": re.sub(r",([^,\n]*)", r', "\1"', CSV),
    "NA": CSV.replace(",,", ",NA,"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": lines("Survey of children, 2024", "", HEADER, *ROWS),
    "title from a spreadsheet": "Kinder, alle;;;\nStand:;1,5;;\n;;;\n" + EUROPEAN,
    "group names": lines("Outcome,Person,,", HEADER, *ROWS),
    "comments": lines("# made by a script, with, three, commas", HEADER, *ROWS),
    "blank rows": lines("", HEADER, "", *ROWS[:2], "  ", ",,,", *ROWS[2:], "", ",,,"),
    "footnote": lines(HEADER, *ROWS, "", "Source: the school survey"),
    "files joined": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": lines(HEADER, *(row + "," for row in ROWS)),
    "write.csv": lines('"",' + HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1))),
    "write.table": lines(
        '"dmft" "âge (ans)" "region" "income"',
        *(f'"{i}" "' + row.replace(",", '" "') + '"' for i, row in enumerate(ROWS, 1)),
    ),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_this_way_reads_as_the_clean_one(read, clean, way):
    pd.testing.assert_frame_equal(read(SAVED[way]).frame, clean, check_exact=True)


def test_a_zip_archive_of_one_file(read, clean):
    pd.testing.assert_frame_equal(read(zipped(CSV), "data.zip").frame, clean)


def test_the_notes_say_how_it_was_read(read):
    table = read(("Title\n\n" + EUROPEAN.replace("\n3;", "\n\n3;")).encode("cp1252"))
    assert table.notes == (
        "Read as Windows-1252 text, separated by semicolons. "
        "If letters look wrong, set encoding under [read].",
        "The header is in row 3; what is above it was skipped.",
        "Skipped blank row 5.",
        "Numbers have a decimal comma.",
    )
    assert list(map(str, table.columns)) == [
        "dmft: whole number",
        "âge (ans): number, 1 missing",
        "region: text, 3 levels (None, North, São Paulo)",
        "income: number",
    ]
    assert table.lines.tolist() == [4, 6, 7, 8, 9, 10]


def test_a_summary_does_not_show_peoples_names(read):
    assert str(read("name,x\nAda,1\nBo,2\n").columns[0]) == "name: text, 2 levels"


def test_an_accent_far_into_a_windows_file(read):
    table = read(("x,g\n" + "1,a\n" * 100_000 + "2,é\n").encode("cp1252"))
    assert table.frame["g"].iloc[-1] == "é"


def test_none_is_a_category(field, request):
    expected, _ = field("poisson-none-label-read-as-missing")
    folder = request.config.rootpath / "tests/field/poisson-none-label-read-as-missing"
    frame = read_table(folder / "data.csv").frame
    assert (frame == "None").any(axis=None)
    pd.testing.assert_frame_equal(frame, expected)


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_floats_come_back_exactly(read, sep, decimal):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000) * 10.0 ** rng.integers(-300, 300, 3000)
    data = pd.DataFrame({"x": x, "u": rng.random(3000)})
    frame = read(data.to_csv(sep=sep, decimal=decimal, index=False)).frame
    pd.testing.assert_frame_equal(frame, data, check_exact=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
        ("my score\n1\n2\n", {"my score": [1, 2]}),
        ("town name\nNew York\nSan José\n", {"town name": ["New York", "San José"]}),
        ("x   y\n 1  2.5\n10  3.5\n", {"x": [1, 10], "y": [2.5, 3.5]}),
        ("x,y\n1.234,1\n2.500,2\n", {"x": [1.234, 2.5], "y": [1, 2]}),
        ("x;y\n1.234;0,5\n2.500;1\n", {"x": [1234, 2500], "y": [0.5, 1]}),
        ("x;y\n1,234;0,5\n2,500;1\n", {"x": [1.234, 2.5], "y": [0.5, 1]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ('x,g\n1,"a\nb, ""c"""\n2,5" tall\n', {"x": [1, 2], "g": ['a\nb, "c"', '5" tall']}),
        ("sex,ok\nF,TRUE\nF,false\n", {"sex": ["F", "F"], "ok": [True, False]}),
        ("# of teeth,g\n3,a\n4,b\n", {"# of teeth": [3, 4]}),
        ('a,b\n"x, y",u;v\nu;v,"x, y"\n', {"a": ["x, y", "u;v"]}),
        ("kg, dry;m, tall\n1,5;2,5\n3,5;4,5\n", {"kg, dry": [1.5, 3.5]}),
        ("a,b\nyes,no\nno,no\n", {"a": ["yes", "no"], "b": ["no", "no"]}),
        ("1,2,3\n4,2,5\n1,1,2\n", {"1": [4, 1], "2": [2, 1], "3": [5, 2]}),
        ("x,,z\n1,5,2\n3,6,4\n", {"x": [1, 3], "X2": [5, 6], "z": [2, 4]}),
        (",x\nAda,1\nBo,2\n", {"X": ["Ada", "Bo"], "x": [1, 2]}),
        ("id,x\n9007199254740993,1\n7,2\n", {"id": ["9007199254740993", "7"], "x": [1, 2]}),
        ("id,a,b\nP1,1,2\nP2,3,4\nP3,,\n", {"id": ["P1", "P2", "P3"]}),
        ("g,x\na,n/a\nb,2\nc,3\n", {"g": ["a", "b", "c"]}),
        ("x,y,z\n1,,\n2,,\n3,4,5\n", {"x": [1, 2, 3]}),
    ],
)
def test_look_alikes_are_told_apart(read, content, expected):
    assert read(content).frame[list(expected)].to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "message", "setting", "x"),
    [
        ("x;g\n1.234;a\n987;b\n", "row 2: 'x' is 1.234", {"decimal": ","}, [1234, 987]),
        ("x\tg\n1.234\ta\n987\tb\n", "decimals or thousands", {"decimal": "."}, [1.234, 987]),
        ('x,g\n5,a\n"1,234",b\n', "row 3: 'x' is 1,234", {"thousands": ","}, [5, 1234]),
        ('x,v\n1.234,"1,2"\n5,3\n', "row 2: 'x' is 1.234", {"decimal": "."}, [1.234, 5]),
        ("x;v\n1,5;1.2\n2;1.10\n", "decimal mark is unclear", {"decimal": ","}, [1.5, 2]),
        ("x,y\n1,2\n3\n4,5\n", "but this row has 1", {"fill": True}, [1, 3, 4]),
        ("x,g\n1,a\n2,b, c\n3,d\n", "row 3: the table has 2", {"skip": [3]}, [1, 3]),
        ("x,g,z\n1,a,1\n2,b, c,\n3,d,2\n", "but this row has 4", {"skip": [3]}, [1, 3]),
        ("x,n,n\n1,2,3\n", "columns 2, 3 are all named 'n'", {"columns": ["x"]}, [1]),
        ("x,y\nkg,cm\n1,2\n3,4\n", "skip = [2]", {"skip": [2]}, [1, 3]),
        ("a,b\nx,y\n1,2\n3,4\n", "header = 2", {"header": 2}, [1, 3]),
        ("g,x\na,1\nb,2\nTotal,3\n", "row 4: this seems to be a total", {"skip": [4]}, [1, 2]),
        ("g,x\na,1\nb,2\nMean,7\n", "if it is data, skip = []", {"skip": []}, [1, 2, 7]),
        ("x,y\n1,2\n2,5\n4,1\n7,8\n", "total or summary", {"skip": [5]}, [1, 2, 4]),
        ("7,2020\n1,2\n3,4\n", "header = 0", None, None),
        ('x,g\n1,"a\n2,b\n3,c\n', "row 2: a quote is never closed", None, None),
        ('x,g\n1,"a\n2,b\n3,c"\n4,d\n', "row 2: a quote is never closed", None, None),
        ('x,g\n1,a\n2,b\n3,"c\n4,d', "row 4: a quote is never closed", None, None),
        ("x,g\n1,Ѓ\n".encode("cp1251"), "encoding", {"encoding": "cp1251"}, [1]),
        ("", "the file is empty", None, None),
        ("x,y\n", "no rows of data", None, None),
        (bytes(range(256)), "does not seem to be text", None, None),
        (gzip.compress(CSV.encode())[:-9], "may be damaged", None, None),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_doubtful_file_is_refused_until_a_setting_settles_it(read, content, message, setting, x):
    with pytest.raises(InputError, match=rf"^data\.csv.*{re.escape(message)}"):
        read(content)
    if setting:
        assert read(content, **setting).frame["x"].tolist() == x


def test_a_file_without_a_header(read):
    assert read("1.5,a\n2,b\n", header=0).frame.to_dict("list") == {
        "V1": [1.5, 2],
        "V2": ["a", "b"],
    }


def test_a_stray_word_is_noted_and_blocks_only_the_analyses_that_use_it(read):
    content = "Title\ny,x\n" + "".join(f"{i % 3},{i}.5\n" for i in range(200)) + "1,unsure\n"
    table = read(content)
    assert "x was read as text: row 203 is 'unsure'" in table.notes[-1]
    assert len(model_frame("y ~ 1", table.frame).rows) == 201
    with pytest.raises(InputError) as error:
        model_frame("y ~ x", table.frame)
    located = error.value.within(table.name, table.lines)
    assert str(located).startswith("data.csv, row 203: 'x' is 'unsure'")
    assert model_frame("y ~ x", read(content, na="unsure").frame).dropped == 1
    with pytest.raises(InputError, match="row 203: 'x' is 'unsure', but must be a number"):
        read(content, types={"x": "number"})


def test_levels_that_are_spelt_alike_are_noted(read):
    assert "'Yes' and 'yes' are spelt alike" in read("g,x\nYes,1\nyes,2\nno,5\n").notes[-1]


def test_missing_codes_for_all_columns_or_for_one(read):
    content = "x,y,g\n99.0,99,NA\n1,-9,.\n"
    assert read(content, na=[99, "."]).frame.isna().sum().tolist() == [1, 1, 2]
    table = read(content, na={"y": [-9]}, default_na=False)
    assert table.frame.isna().sum().tolist() == [0, 1, 0]
    assert table.notes[-1] == "y: 1 missing by the codes in [read]."


def test_types_override_what_is_inferred(read):
    types = {"zip": "text", "k": "ordered", "g": ["lo", "hi"], "day": "date", "ok": "logical"}
    frame = read("zip,k,g,day,ok\n007,10,hi,1970-01-03,1\n010,9,lo,,0\n", types=types).frame
    assert frame["zip"].tolist() == ["007", "010"]
    assert frame["k"].dtype == pd.CategoricalDtype(["9", "10"], ordered=True)
    assert frame["g"].cat.categories.tolist() == ["lo", "hi"]
    np.testing.assert_array_equal(frame["day"], [2, np.nan])
    assert frame["ok"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("given_settings", "message"),
    [
        ({"seperator": ";"}, "unknown setting 'seperator'"),
        ({"decimals": ","}, "Did you mean 'decimal'?"),
        ({"header": "yes"}, "setting 'header' in [read] is 'yes', but must be a whole number"),
        ({"header": 99}, "no such row"),
        ({"sep": ";;"}, "one character"),
        ({"sheet": 2}, "does not apply to csv"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"encoding": "ascii"}, "row 1: this is not ascii text"),
        ({"types": {"dmft": "numeric"}}, "Did you mean 'number'?"),
        ({"types": {"dfmt": "number"}}, "Did you mean 'dmft'?"),
        ({"types": {"region": ["North"]}}, "row 3: 'region' is 'São Paulo'"),
        ({"types": {"region": "date"}}, "dates such as"),
    ],
)
def test_bad_settings_are_refused(read, given_settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(CSV, **given_settings)


def test_a_missing_file_gets_a_suggestion(read, tmp_path):
    read(CSV, "children.csv")
    with pytest.raises(InputError, match=r"no such file.*Did you mean 'children\.csv'"):
        read_table(tmp_path / "childern.csv")


PIECES = st.sampled_from(
    [*',,,;\t\n\n\n\r" .-0123aé#', "1.234", "1,5", "NA", "TRUE", "Total", "1e999", "\0", "x,y\n"]
)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "header": st.integers(0, 2),
        "fill": st.booleans(),
        "skip": st.lists(st.integers(1, 3), max_size=1),
        "decimal": st.sampled_from(".,"),
        "na": st.sampled_from([1, "a"]),
    },
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=settings().max_examples * 12, suppress_health_check=list(HealthCheck))
@given(st.lists(PIECES, max_size=40).map("".join) | st.binary(max_size=30), SETTINGS)
def test_any_bytes_give_a_table_or_our_own_error(read, content, given_settings):
    with suppress(InputError):
        table = read(content, **given_settings)
        assert len(table.lines) == len(table.frame) > 0
        assert len(table.columns) == table.frame.shape[1]


CELLS = [
    st.integers(-9999, 9999),
    st.floats(-1e6, 1e6).map(lambda x: round(x, 2)),
    st.sampled_from(["a", "b, c", "d;e", 'say "f"', "None", "é g"]),
]


@settings(max_examples=settings().max_examples * 4, suppress_health_check=list(HealthCheck))
@given(st.data(), st.sampled_from([",.", ";,", "\t.", "\t,", ";."]), st.integers(1, 8))
def test_a_written_frame_comes_back_unchanged(read, data, style, rows):
    kinds = data.draw(st.lists(st.sampled_from(CELLS), min_size=2, max_size=5))
    columns = [data.draw(st.lists(kind, min_size=rows, max_size=rows)) for kind in kinds]
    frame = pd.DataFrame({f"v {place}": column for place, column in enumerate(columns)})
    table = read(frame.to_csv(sep=style[0], decimal=style[1], index=False), skip=[])
    assert table.frame.to_dict("list") == frame.to_dict("list")
