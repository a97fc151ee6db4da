"""Five pairs of programs on R's data sets agree as written, and each slip in them is caught."""

# ruff: noqa: E501

import shutil
from pathlib import Path

import pytest

import rparity

PAIRS = Path(__file__).with_name("pairs")
DATA = {
    "births": ["MASS::birthwt"],
    "lung": ["survival::lung"],
    "air": ["datasets::airquality"],
    "transplants": ["survival::jasa"],
    "liver": ["survival::pbc", "survival::pbcseq"],
}
OBJECTS = {"births": 9, "lung": 6, "air": 7, "transplants": 5, "liver": 7}
HALF_UP = "np.floor({} + 0.5)"
# The pair, Python's text and its replacement, the first object to differ, and the slip's cause.
SLIPS = [
    ("births", "raw.age >= 16", "raw.age > 16", "births", "cut-point"),
    ("births", "30, 50])", "30, 50], right=False).cat.codes.map(dict(enumerate(pd.IntervalIndex.from_breaks([0, 20, 25, 30, 50]))))", "births", "cut-point"),
    ("births", "lwt > 130", "lwt >= 130", "births", "cut-point"),
    ("births", "* 0.45359237", "/ 2.2", "births", "factor"),
    ("births", "ftv + 1", "ftv", "births", "shift"),
    ("births", "births.half_lwt.round()", HALF_UP.format("births.half_lwt"), "births", "rounding"),
    ("births", "np.std(x, ddof=1)", "np.std(x)", "table_1", "divisor"),
    ("births", "births.age, ddof=1", "births.age", "var_age", "divisor"),
    ("births", '"white"', '"white "', "births", "case-or-padding"),
    ("births", "np.exp(model.params)", "model.params", "odds", None),
    ("births", ", equal_var=False", "", "welch", None),
    ("births", "bwt ~ lwt + smoke", "bwt ~ lwt", "linear", None),
    ("lung", 'how="left"', 'how="inner"', "patients", "join"),
    ("lung", "merge(sites,", "merge(pd.concat([sites, sites[:1]]),", "patients", "join"),
    ("lung", "status - 1", "status", "patients", "shift"),
    ("lung", "/ 365.25", "/ 365", "patients", "factor"),
    ("lung", '"Female"', '"female"', "patients", "case-or-padding"),
    ("lung", "age >= 65", "age > 65", "patients", "cut-point"),
    ("lung", "age > 70", "age >= 70", "patients", "cut-point"),
    ("lung", '.where(patients["wt.loss"].notna())', "", "patients", "missing-values"),
    ("lung", '= patients["meal.cal"]', '= patients["meal.cal"].fillna(lung["meal.cal"].mean())', "patients", "missing-values"),
    ("lung", ", dropna=False", "", "by_ecog", "missing-group"),
    ("lung", "100 * x.mean()", "x.mean()", "by_sex", "factor"),
    ("lung", "x.std()", "x.std(ddof=0)", "by_sex", "divisor"),
    ("lung", "np.median", "np.mean", "median_time", None),
    ("air", ", include_lowest=True", "", "air", "cut-point"),
    ("air", "Wind >= 8", "Wind > 8", "breezy", "cut-point"),
    ("air", "= air.Ozone\n", "= air.Ozone.fillna(0)\n", "air", "missing-values"),
    ("air", "= air.Ozone\n", "= air.Ozone.ffill()\n", "air", "missing-values"),
    ("air", "1.609344", "1.6", "air", "factor"),
    ("air", "Temp - 32", "Temp - 30", "air", "shift"),
    ("air", "np.round(air.Temp / 2)", HALF_UP.format("air.Temp / 2"), "air", "rounding"),
    ("air", "Temp.std()", "Temp.std(ddof=0)", "air", "divisor"),
    ("air", '"var")', "lambda x: x.var(ddof=0))", "monthly", "divisor"),
    ("air", "air[air.Ozone.notna()]", "air.dropna()", "measured", "rows-used"),
    ("air", ".corr()", '.corr("spearman")', "correlations", None),
    ("transplants", ").dt.days\n", ").dt.days + 1\n", "heart", "shift"),
    ("transplants", "days=30", "days=31", "heart", "shift"),
    ("transplants", "/ 365.25", "/ 365", "heart", "factor"),
    ("transplants", '"Waiting"', '"WAITING "', "heart", "case-or-padding"),
    ("transplants", "= heart.mscore", "= heart.mscore.fillna(heart.mscore.median())", "heart", "missing-values"),
    ("transplants", "<= 15", "< 15", "heart", "cut-point"),
    ("transplants", "age.std()", "age.std(ddof=0)", "sd_age", "divisor"),
    ("liver", 'how="left"', 'how="inner"', "people", "join"),
    ("liver", "labs.merge(people,", "labs.merge(pd.concat([people, people[:3]]),", "visits", "join"),
    ("liver", "np.log(", "np.log10(", "visits", "factor"),
    ("liver", "bili > 2", "bili >= 2", "visits", "cut-point"),
    ("liver", "day + 1", "day", "visits", "shift"),
    ("liver", "= visits.chol", "= visits.chol.fillna(-99)", "visits", "missing-values"),
    ("liver", "albumin * 10", "albumin", "visits", "factor"),
    ("liver", ", dropna=False", "", "enrolled", "missing-group"),
    ("liver", '"Placebo"', '"placebo"', "arms", "case-or-padding"),
]  # fmt: skip
QUICK = ("age >= 65", 'how="left"')


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Return a function that runs a pair once, and gives its folder and its result."""
    done = {}

    def run(name):
        if name not in done:
            folder = tmp_path_factory.mktemp(name)
            for source in DATA[name]:
                data = rparity.load_data(f"r:{source}")
                if "id" not in data:
                    data.insert(0, "id", range(1, len(data) + 1))
                data.to_csv(folder / f"{source.partition('::')[2]}.csv", index=False)
            for path in PAIRS.glob(f"{name}.*"):
                shutil.copy(path, folder)
            done[name] = folder, compare(folder, name, f"{name}.py", "record")
        return done[name]

    return run


def compare(folder, name, script, mode):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return rparity.compare(script, f"{name}.R", mode=mode, recording="left.json")


def in_sweep(*values, unless):
    return pytest.param(*values, marks=[] if unless else [pytest.mark.sweep])


@pytest.mark.parametrize("name", [in_sweep(each, unless=each == "lung") for each in DATA])
def test_a_correct_pair_agrees(recorded, name):
    folder, live = recorded(name)
    for found in (live, compare(folder, name, f"{name}.py", "replay")):
        assert [each.verdict for each in found.reports] == ["agree"] * OBJECTS[name], found
        assert found.ok


@pytest.mark.parametrize(
    ("name", "right", "wrong", "first", "cause"),
    [in_sweep(*each, unless=each[0] == "lung" and each[1] in QUICK) for each in SLIPS],
)
def test_a_slip_is_caught_where_it_is_made(recorded, name, right, wrong, first, cause):
    folder, _ = recorded(name)
    code = (folder / f"{name}.py").read_text()
    assert right in code
    (folder / "slip.py").write_text(code.replace(right, wrong, 1))
    found = compare(folder, name, "slip.py", "replay")
    assert not found.coverage.failure
    assert not found.ok
    assert (found.reports[0].name, found.reports[0].verdict) == (first, "differ"), found
    named = {x.code for each in found.reports for x in each.causes if not x.about_r}
    assert named - {"unexplained"} == {cause} - {None}, found
    assert cause is None or cause in [each.code for each in found.reports[0].causes], found
