import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, count_search, hurdle

THREE = "dmft ~ age + motivation + gender"


@pytest.fixture(scope="module")
def search(children):
    return count_search(THREE, children, top=3, strategy="enumerate")


def test_each_row_is_the_fit_of_its_formula(search):
    for row in search.best.itertuples():
        fit = search.fit(row.Index)
        assert (row.df, row.boundary) == (fit.df, bool(fit.boundary))
        assert row.value == pytest.approx(getattr(fit, row.criterion), abs=1e-8)


def test_rows_are_ranked_within_type_zero_part_and_criterion(search):
    groups = search.best.groupby(["type", "zero_part", "criterion"])
    assert len(groups) == 20
    for _, rows in groups:
        assert rows["rank"].tolist() == [1, 2, 3]
        assert rows["value"].is_monotonic_increasing


def test_a_search_and_its_winner_survive_pickling(search):
    copy, winner = pickle.loads(pickle.dumps((search, search.fit())))
    assert copy.fit().loglik == winner.loglik
    assert copy.models.equals(search.models)


def test_the_winner_is_the_default_model(search):
    assert search.fit().aic == pytest.approx(search.best.query("criterion == 'aic'")["value"].min())


def test_fewer_extra_zeros_count_as_raising_the_count(search):
    zero = search.effects.query("part == 'zero' and term == 'age' and criterion == 'aic'")
    signs = {row.type: (np.sign(row.estimate), row.effect) for row in zero.itertuples()}
    assert signs["zinb"] == (-1, 1)
    assert signs["hurdle_negbin"] == (1, 1)


def test_inclusion_counts_the_best_models_that_have_a_term(search):
    formulas = search.best.query("criterion == 'bic'")["formula"]
    for term, proportions in search.inclusion.iterrows():
        assert proportions["bic_included"] == pytest.approx(formulas.str.contains(term).mean())
    assert search.inclusion.loc["motivation", "aic_raises"] > 0.5
    assert search.inclusion.loc["gender", "aic_raises"] == 0


def test_the_summary_and_the_figure_name_the_types_and_terms(search):
    assert "hurdle_negbin (same)" in str(search)
    assert (
        search.tables()["Terms in the best models by AIC"]["zinb (same)"]["motivationlow"] == "+|+"
    )
    panels = search.figures()["Model space"].axes
    assert {tick.get_text() for tick in panels[1].get_yticklabels()} == set(search.inclusion.index)


def test_all_models_share_the_complete_rows_the_weights_and_the_offset(children):
    data = children.assign(w=np.arange(459) % 3, t=1 + np.arange(459) % 2)
    data["age"] = data["age"].mask(data.index < 30)
    formula = "dmft ~ age + gender + offset(log(t))"
    search = count_search(formula, data, types="hurdle_poisson", zero_part="same", weights="w")
    empty = search.best[search.best["formula"] == "dmft ~ offset(log(t)) | 1"].iloc[-1]
    fit = hurdle(empty["formula"], data[30:], weights="w")
    assert (search.n, empty["value"]) == (fit.n, pytest.approx(fit.bic))
    assert "Dropped 30" in search.notes[0]


def test_kept_terms_are_in_every_count_part(children):
    search = count_search(THREE, children, types="zip", keep=["gender"])
    assert search.models_considered == 8
    assert search.best["formula"].str.contains(r"gender \|").all()
    assert search.best.query("zero_part == 'intercept'")["formula"].str.endswith("| 1").all()


def test_a_formula_without_candidates_gives_one_model_of_each_type(children):
    search = count_search("dmft ~ 1", children, strategy="enumerate")
    assert (search.models_considered, len(search.best), len(search.inclusion)) == (10, 20, 0)
    assert "Best model" in str(search)
    assert count_search("dmft ~ age", children, keep="age").models_fitted == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "dmft ~ age - 1"}, "has an intercept"),
        ({"formula": "dmft ~ age | gender"}, r"takes no \|"),
        ({"formula": "dmft ~ age:gender + age:snacks"}, "Add age to the formula"),
        ({"keep": ["agee"]}, "Did you mean 'age'"),
        ({"types": []}, "'types' of count_search is empty"),
        ({"types": ["zinbb"]}, "'zinb'"),
        ({"top": 0}, "'top' of count_search is 0"),
        ({"formula": "dmft ~ .", "top": 10**6}, "Lower top"),
    ],
)
def test_bad_options_are_refused(options, message, children):
    with pytest.raises(InputError, match=message):
        count_search(data=children, **{"formula": THREE, **options})


def on_workers(children, jobs):
    formula = "dmft ~ " + " + ".join(children.columns.drop("dmft")[:12])
    return count_search(formula, children, types="zinb", top=3, strategy="enumerate", jobs=jobs)


def assert_same(search, other):
    pd.testing.assert_frame_equal(search.best, other.best, check_exact=True)
    pd.testing.assert_frame_equal(search.importance, other.importance, check_exact=True)


def test_threads_and_a_dask_cluster_give_one_workers_result(children):
    from distributed import Client

    alone = on_workers(children, 1)
    assert_same(on_workers(children, 3), alone)
    with Client(n_workers=2, processes=False, dashboard_address=None, protocol="inproc") as client:
        assert_same(on_workers(children, None), alone)
        assert sum(worker.state.executed_count for worker in client.cluster.workers.values()) > 1


def test_progress_is_shown_only_when_asked_or_on_a_terminal(children, capsys):
    count_search(THREE, children, types="poisson")
    assert capsys.readouterr().err == ""
    count_search(THREE, children, types="poisson", strategy="enumerate", progress=True)
    assert "8 fits" in capsys.readouterr().err


INTERRUPTED = """
import signal, threading
from rparity.cases import simulate
from rparity.methods import count_search
from rparity.methods.counts.search import screening

signal.signal(signal.SIGINT, signal.default_int_handler)
fit, calls = screening.fit_subsets, []

def announcing(*task):
    calls.append(1)
    if threading.current_thread() is not threading.main_thread():
        print("working", flush=True)
    return fit(*task)

screening.fit_subsets, data = announcing, simulate("caries")
try:
    count_search("dmft ~ .", data, strategy="enumerate", jobs=2)
except KeyboardInterrupt:
    print("stopped", len(calls), len(count_search("dmft ~ age", data, jobs=1).best))
"""


def test_ctrl_c_stops_a_search_and_leaves_the_session_usable():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], **pipes) as child:
        assert "working" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        out, errors = child.stdout.read(), child.stderr.read()
    calls, rows = map(int, out.partition("stopped")[2].split()[:2])
    assert (child.returncode, errors, rows) == (0, "", 40)
    assert calls < 20
