"""An error keeps its place as fields, and rows are numbered as their file does."""

import pickle

import pytest

from rparity.harness import check
from rparity.methods import InputError, poisson


def refusal(*arguments, **options):
    with pytest.raises(InputError) as error:
        check(*arguments, **options)
    return error.value


@pytest.fixture
def titled(tmp_path):
    """A file whose data start in its row 3."""

    def write(frame):
        (tmp_path / "data.csv").write_text("A title\n" + frame.to_csv(index=False))
        return tmp_path / "data.csv"

    return write


def test_a_bad_cell_has_its_source_row_and_column(counts, titled):
    data = counts.assign(y=counts.y.astype(float)).rename(columns={"y": "it's row 1"})
    data.iloc[4, -1] = 2.5
    formula = "`it's row 1` ~ x"
    error = pickle.loads(pickle.dumps(refusal("hurdle", titled(data), formula=formula)))
    assert (error.source, error.row, error.option) == ("data.csv", 7, None)
    assert error.column.strip("`") == "it's row 1"
    assert str(error).startswith("data.csv, row 7: ")
    assert "it's row 1" in str(error)
    in_frame = refusal("hurdle", data, formula=formula)
    assert (in_frame.source, in_frame.row) == (None, 5)


def test_a_bad_option_is_named_and_not_laid_on_the_file(counts, titled):
    assert refusal("hurdle", counts, formula="y ~ x", distr="negbin").option == "distr"
    error = refusal("poisson", titled(counts), formula="y ~ x", python="absent.py:fit")
    assert (error.source, error.option) == (None, "python")


def test_a_cause_numbers_every_row_as_the_file_does(counts, titled):
    def without_two(data, formula):
        fit = poisson(formula, data.drop(index=[4, 9]))
        return {"n": fit.n, "coef": fit.coef, "fitted": fit.fitted}

    report = check("poisson", titled(counts), formula="y ~ x", python=without_two)
    assert "lack row 7, 12." in " ".join(each.text for each in report.causes), str(report)
