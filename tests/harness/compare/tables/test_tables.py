import datetime as dt
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rparity
from rparity import reference
from rparity.methods.core.errors import InputError

CELLS = {
    "count": st.integers(-3, 3) | st.integers(-(10**9), 10**9),
    "number": st.floats(-1e6, 1e6).filter(lambda x: x == 0 or abs(x) > 1e-4),
    "text": st.sampled_from(["red", "Red", "blue", "é, or so", 'a "b"']),
    "day": st.dates(dt.date(1950, 1, 1), dt.date(2050, 1, 1)).map(
        lambda day: pd.Timestamp(day).as_unit("us")  # pyreadstat writes other units wrongly.
    ),
    "flag": st.booleans(),
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "parquet": pd.DataFrame.to_parquet,
    "feather": pd.DataFrame.to_feather,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: reference.evaluate(
        "function(data, path) saveRDS(data, path)", frame, path=str(path)
    ),
}
few = settings(
    max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 12))
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))
    columns = {}
    for at, kind in enumerate(kinds):
        cells = CELLS[kind] | st.none() if at and kind != "flag" else CELLS[kind]
        column = pd.Series(draw(st.lists(cells, min_size=rows, max_size=rows)))
        columns[f"{kind}{at}"] = column if column.notna().any() else column.astype(float)
    return pd.DataFrame(columns)


def shuffled(frame, seed):
    rows = frame.sample(frac=1, random_state=seed)
    return rows.sample(frac=1, axis=1, random_state=seed).reset_index(drop=True)


def only(a, b, **settings):
    (report,) = rparity.compare(a, b, **settings).reports
    return report


def codes(report):
    return [cause.code for cause in report.causes]


@few
@given(tables(), st.integers(0, 99))
def test_the_order_of_rows_and_columns_is_free(frame, seed):
    report = only(frame, shuffled(frame, seed))
    assert report.verdict == "agree", report


@few
@given(tables(), st.data())
def test_any_changed_cell_differs(tmp_path_factory, frame, data):
    row, name = (data.draw(st.sampled_from(list(axis))) for axis in frame.axes)
    cells = frame[name].astype(object).where(frame[name].notna(), None).to_list()
    old = cells[row]
    near = [old * (1 + 1e-4), old + 1e-3 * (1 + abs(old))] if type(old) in (int, float) else [None]
    new = data.draw(CELLS[name[:-1]] | st.none() | st.sampled_from(near))
    if new == old or (isinstance(new, float) and old and abs(new / old - 1) < 2e-6):
        return
    cells[row] = new
    changed = shuffled(frame.assign(**{name: pd.Series(cells)}), 1)
    assert only(frame, changed).verdict == "differ"
    folder = tmp_path_factory.mktemp("changed")
    frame.to_csv(folder / "a.csv")
    changed.to_csv(folder / "b.csv")
    assert only(folder / "a.csv", folder / "b.csv").verdict == "differ"


@pytest.mark.parametrize("suffix", WRITERS)
@settings(few, max_examples=8)
@given(tables())
def test_a_round_trip_never_differs(tmp_path_factory, suffix, frame):
    path = tmp_path_factory.mktemp("trip") / f"table.{suffix}"
    WRITERS[suffix](frame, path)
    report = only(shuffled(frame, 1), path)
    assert report.verdict == "agree", report


@pytest.fixture
def people():
    """Simulated."""
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "sex": random.choice(["F", "M"], 60),
            "code": [f"P{n:04}" for n in range(7301, 7361)],
            "weight": random.normal(70, 9, 60),
        }
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (pd.Categorical(["a", None]), ["a", ""]),
        (pd.Categorical(["1", "2"]), [1.0, 2.0]),
        (pd.array([True, None]), ["TRUE", None]),
        ([dt.date(2020, 1, 31), None], ["2020-01-31", None]),
        (["2020-01-31T10:00:00Z", None], ["2020-01-31 11:00:00+01:00", None]),
        (pd.to_timedelta([1, 3], unit="D"), [1, 3]),
        (pd.cut([1, 30], [0, 18.5, np.inf]), ["(0,18.5]", "(18.5,Inf]"]),
        (pd.cut([18, 60], [18, 50, 65], include_lowest=True), ["[18,50]", "(50,65]"]),
        (["Intercept", "C(arm)[T.b]"], ["(Intercept)", "armb"]),
        ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
    ],
)
def test_types_match_as_a_person_expects(ours, theirs):
    a, b = pd.DataFrame({"id": [1, 2], "x": ours}), pd.DataFrame({"id": [1, 2], "x": theirs})
    assert only(a, b).verdict == "agree"
    assert only(a, b.assign(id=[2, 1])).verdict == "differ"


def test_the_key_is_found_and_named(people):
    changed = shuffled(people.assign(weight=people.weight.mask(people.index < 7, 1.5)), 1)
    report = only(people, changed)
    assert "Rows were matched on code." in report.alignments
    assert report.quantities["weight"].rows_differing == 7
    assert "weight: 7 of 60 rows differ, such as P73" in str(report)
    assert codes(report) == ["unexplained"]


def test_rows_and_columns_on_one_side_have_their_own_messages(people):
    report = only(people.assign(extra=1)[2:], pd.concat([people, people[5:6]]), key="code")
    assert report.quantities["extra"].problem == "only the first table has this column"
    assert report.quantities["(rows)"].problem == (
        "2 rows are only in the second table; the second table has 1 duplicate key"
    )


def test_a_stated_key_must_be_unique_and_exist(people):
    assert only(people, people, key="sex").verdict == "differ"
    with pytest.raises(InputError, match="the key 'cod' is not a column"):
        only(people, people, key="cod")


@pytest.mark.parametrize(("form", "said"), [("%.2f", "2 decimals"), ("%.3g", "1 decimal")])
def test_a_rounded_file_is_compared_at_its_precision(people, tmp_path, form, said):
    people.to_csv(path := tmp_path / "rounded.csv", float_format=form)
    report = only(people, path)
    assert report.verdict == "agree"
    assert f"weight rounded to {said}" in " ".join(report.alignments)
    assert report.digits < 5
    assert only(people.assign(weight=people.weight + 0.06), path).verdict == "differ"


def test_zeros_that_a_file_writes_count_as_digits(tmp_path):
    (path := tmp_path / "a.csv").write_text("term,x\na,0.50\nb,1.20\n")
    assert only(pd.DataFrame({"term": ["a", "b"], "x": [0.54, 1.23]}), path).verdict == "differ"


def test_padding_in_a_file_differs_unless_it_is_the_files_layout(tmp_path):
    texts = {"a": "1,no\n2,yes\n3,no", "b": "1,no\n2,yes \n3,no", "c": "1, no\n2, yes\n3, no"}
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(f"id,x\n{text}\n")
    assert codes(only(tmp_path / "a.csv", tmp_path / "b.csv")) == ["case-or-padding"]
    assert only(tmp_path / "a.csv", tmp_path / "c.csv").verdict == "agree"


def test_a_boundary_is_found_in_the_measurement_and_not_in_a_running_number():
    a = pd.DataFrame({"id": range(1, 41), "age": range(46, 86)})
    report = only(a.assign(old=a.age > 65), a.assign(old=a.age >= 65))
    assert "age is exactly 65" in report.causes[0].text


def test_medians_that_are_a_half_apart_are_not_called_rounded():
    a = pd.DataFrame({"arm": ["a", "b"], "age": [55.5, 75.5]})
    assert codes(only(a, a.assign(age=[55, 76]))) == ["unexplained"]


def test_a_long_column_is_counted_in_full():
    a = pd.DataFrame({"id": np.arange(5000), "x": np.arange(5000) / 7, "t": "a"})
    b = a.assign(x=a.x.where(a.id < 2000, -a.x) * (1 + 1e-14), t=np.where(a.id < 3500, "a", "A"))
    report = only(a, b[::-1])
    assert [report.quantities[name].rows_differing for name in "xt"] == [3000, 1500]
    assert codes(report) == ["case-or-padding", "unexplained"]


def test_a_tolerance_can_be_set_for_a_column(people):
    near = people.assign(weight=people.weight * (1 + 1e-4))
    assert not only(people, near).ok
    assert only(people, near, tolerance={"table.weight": {"rtol": 1e-3}}).ok
    with pytest.raises(InputError, match="wieght"):
        only(people, near, tolerance={"table.wieght": {"rtol": 1e-3}})


@pytest.mark.parametrize("suffix", ["html", "md", "json", "xml"])
def test_shared_reports_give_counts_only(people, tmp_path, suffix):
    changed = people.assign(weight=people.weight.mask(people.index == 3, 123.25))[:-1]
    found, path = rparity.compare(people, changed), tmp_path / f"report.{suffix}"
    secrets = ["P7304", "123.2", "P7360"]
    found.save(path)
    text = path.read_text()
    assert [each for each in secrets if each in text] == []
    if suffix == "json":
        assert json.loads(text)["cases"][0]["quantities"]["weight"]["rows_differing"] == 1
    else:
        assert "1 of 59 rows differs" in text
    found.save(path, row_level=True)
    assert [each for each in secrets if each in path.read_text()] == secrets


def test_a_bare_number_says_which_unit_it_took():
    a = pd.DataFrame({"id": [1, 2], "t": [1, 3]})
    report = only(a, a.assign(t=pd.to_timedelta([7, 21], unit="D")))
    assert "the first table's t has no unit, and was taken as weeks." in report.alignments


def test_row_numbers_that_both_sides_share_are_labels():
    a = pd.DataFrame({"age": [50.5, 60.5]}, index=[1, 2])
    assert only(a, a[::-1]).verdict == "agree"
    assert only(a, a.set_axis([2, 1])).verdict == "differ"


def test_a_flag_is_not_a_rounded_probability(people, tmp_path):
    risk = people.assign(weight=people.weight / 140)
    risk.assign(weight=risk.weight > 0.5).to_csv(path := tmp_path / "flag.csv")
    assert codes(only(risk, path)) == ["unexplained"]


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [("day -1", "day 1", 0), ("1.5mg", "15mg", 0), (".5", "5", 0), ("18-65", "X18.65", 1)],
)
def test_a_sign_or_a_decimal_point_is_part_of_a_name(ours, theirs, same):
    assert only(*(pd.DataFrame({"id": [1, 2], x: [3, 4]}) for x in (ours, theirs))).ok == same


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "same"),
    [
        ("change", [3e-15, -1e-15], [1e-16, 2e-15], True),
        ("change", [3e-9, 1e-15], [1e-9, 2e-15], False),
        ("x", [1e-30, 1e-40], [1e-31, 1e-40], False),
        ("p", [1e-15, 0.3], [0, 0.3], False),
        ("p_value", [1e-15, 1e-14], [2e-15, 1e-14], False),
    ],
)
def test_a_zero_is_told_from_a_tiny_value(name, ours, theirs, same):
    a = pd.DataFrame({"arm": ["a", "b"], "age": [50.5, 60.5]})
    assert only(a.assign(**{name: ours}), a.assign(**{name: theirs})).ok == same


def test_a_large_id_does_not_hide_a_difference_in_tiny_values():
    a = pd.DataFrame({"id": [10001, 10002], "molar": [3e-12, 5e-12]})
    assert only(a, a.assign(molar=[9e-12, 4e-11])).verdict == "differ"


def test_flags_that_differ_get_no_false_cause():
    a = pd.DataFrame({"id": range(40), "stage": [1, 2, 3, 4] * 10})
    for ours, theirs in ((a.id > 20, a.id > 30), (a.stage == 4, a.stage.isin([1, 4]))):
        assert codes(only(a.assign(x=ours), a.assign(x=theirs))) == ["unexplained"]


def test_a_missing_group_is_found_after_an_unrelated_difference(tmp_path):
    arms = pd.DataFrame({"id": [1, 2, 3], "arm": [1, 2, None], "x": 1})
    counts = arms.groupby("arm", dropna=False).size().reset_index(name="n")
    for side, tables in {
        "a": (arms, arms[:2], counts[:2]),
        "b": (arms.assign(x=2), arms[:2], counts),
    }.items():
        (tmp_path / side).mkdir()
        for at, table in enumerate(tables):
            table.to_csv(tmp_path / side / f"t{at}.csv", index=False)
    assert codes(rparity.compare(tmp_path / "a", tmp_path / "b").reports[1]) == ["missing-group"]


def test_a_boundary_that_is_one_persons_value_is_not_named():
    born = pd.Series(pd.date_range("1950-03-07", periods=41))
    a = pd.DataFrame({"id": range(41), "born": born})
    report = only(a.assign(old=born > born[20]), a.assign(old=born >= born[20]))
    assert "born is exactly its median" in report.causes[0].text


@pytest.mark.parametrize("suffix", ["html", "md", "json", "xml"])
def test_people_who_head_columns_are_not_named_in_shared_reports(tmp_path, suffix):
    a = pd.DataFrame({"name": ["SMITH", "JONES"], "age": [50, 61], "kg": [70, 82]})
    a, path = a.set_index("name").T, tmp_path / f"report.{suffix}"
    found = rparity.compare(a, a + 1)
    found.save(path)
    assert "SMITH" not in path.read_text()
    assert "SMITH" in str(found)
