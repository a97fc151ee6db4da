"""Which calls are captured, and from which line."""

import inspect
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.stats import circmean, ttest_ind
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rparity.harness.capturing import capture
from rparity.harness.capturing.sampling import FIRST, SAMPLED


def functions(calls):
    return [call.function for call in calls]


def sources(calls):
    return [call.location.source for call in calls]


def test_a_function_is_seen_by_any_name_that_it_had_before_the_watch(capturing, samples):
    local, table = stats.circmean, {"bound": partial(stats.circmean, high=7)}
    with capturing() as calls:
        first = inspect.currentframe().f_lineno + 1
        circmean(samples[0])
        local(samples[0])
        table["bound"](samples[0])
    assert functions(calls) == ["scipy.stats.circmean"] * 3
    assert [call.location.line - first for call in calls] == [0, 1, 2]
    assert calls[0].location.file == __file__


def test_nothing_is_seen_after_the_block_and_the_function_is_as_it_was(capturing, samples):
    before = circmean.__code__, dict(vars(circmean)), circmean.__kwdefaults__
    with capturing() as calls:
        pass
    circmean(samples[0])
    assert calls == []
    assert (circmean.__code__, vars(circmean), circmean.__kwdefaults__) == before


def test_a_librarys_inner_calls_are_not_the_users(capturing, counts):
    with capturing() as calls:
        stats.normaltest(counts.x)
        counts.x.corr(counts.y, method="spearman")
        make_pipeline(LogisticRegression()).fit(counts[["x"]], counts.y > 2)
    assert functions(calls) == ["scipy.stats.normaltest", "sklearn.Pipeline.fit"]


def test_a_call_by_another_installed_package_is_listed_but_not_checked(capturing, samples):
    package = {"__name__": "labtools.tables", "stats": stats}
    code = "def compare(x, y):\n    return stats.ttest_ind(x, y)"
    exec(compile(code, "/lib/site-packages/labtools/tables.py", "exec"), package)
    with capturing() as calls:
        package["compare"](*samples)
    assert sources(calls) == ['package["compare"](*samples)']
    assert "labtools makes this call" in calls[0].question.reason


def test_every_call_that_an_adapter_describes_is_intercepted():
    with capture.intercepting():
        libraries = capture._LIBRARIES[0]
        keys = {
            key for key, (adapter, _) in libraries.describers.calls.items() if adapter.installed
        }
        for key in keys:
            resolve_name(key)
        assert {key for each in libraries._targets.values() for key in each.keys.values()} == keys


def test_a_function_that_the_user_hands_to_pandas_is_the_users(capturing, counts):
    with capturing() as calls:
        counts.groupby("g").x.apply(circmean)
    assert sources(calls) == ['counts.groupby("g").x.apply(circmean)'] * 3


def test_the_users_callback_within_a_librarys_call_is_the_users(capturing, samples):
    def statistic(x):
        return circmean(x)

    with capturing() as calls:
        stats.bootstrap(samples[:1], statistic, n_resamples=5, method="basic", rng=1)
    assert set(functions(calls)) == {"scipy.stats.circmean", "scipy.stats.bootstrap"}
    assert calls[0].location.source == "return circmean(x)"


def test_calls_in_other_threads_are_seen(capturing, samples):
    with capturing() as calls, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda x: stats.circvar(x), samples))
        list(pool.map(circmean, samples))
    assert functions(calls) == ["scipy.stats.circvar"] * 2 + ["scipy.stats.circmean"] * 2
    assert {call.location.file for call in calls} == {__file__}


def test_what_is_no_statistic_makes_no_noise(capturing, counts):
    fit = smf.poisson("y ~ x", counts).fit(disp=0)
    with capturing() as calls:
        stats.norm.cdf(1), stats.t(3).ppf(0.9), stats.poisson.rvs(2), stats.probplot(counts.x)
        sm.datasets.spector.load_pandas(), sm.add_constant(counts.x), smf.ols("y ~ x", counts)
        fit.summary(), fit.bse, fit.resid, fit.predict(), fit.cov_params()
        StandardScaler().fit_transform(counts[["x"]]), train_test_split(counts)
    assert calls == []


def test_a_further_figure_is_listed_unless_the_results_check_compares_it(capturing, counts):
    with capturing() as calls:
        fit, test = smf.ols("y ~ x", counts).fit(), stats.pearsonr(counts.x, counts.y)
        curve = sm.SurvfuncRight(np.arange(1.0, 41), np.arange(40) < 35)
        fit.conf_int(), fit.rsquared, test.confidence_interval(), curve.quantile_ci(0.5)
        assert len(calls) == 3
        fit.eigenvals, test.confidence_interval(0.9), curve.quantile(0.25)
        weighted = sm.stats.DescrStatsW(counts.x)
        weighted.tconfint_mean(), weighted.std_mean  # The first fills the second's cache.
    listed = [call for call in calls if "no check" in getattr(call.question, "reason", "")]
    names = [function.rpartition(".")[2] for function in functions(listed)]
    assert names == ["eigenvals", "confidence_interval", "quantile", "std_mean"]


def test_the_tests_and_other_intervals_that_a_summary_prints_are_the_users(capturing, counts):
    with capturing() as calls:
        fit = smf.poisson("y ~ x", counts).fit(disp=0)
        fit.summary(), fit.summary2(), fit.t_test("x = 0").summary_frame()
        assert len(calls) == 2
        fit.summary(alpha=0.1)
        sm.stats.CompareMeans.from_data(counts.x, counts.y).summary()
    names = [function.rpartition(".")[2] for function in functions(calls)]
    assert names[2] == "conf_int"
    assert "ttest_ind" in names


def test_a_further_test_of_a_fit_is_a_statistical_call(capturing, counts):
    fit = smf.poisson("y ~ x", counts).fit(disp=0)
    with capturing() as calls:
        fit.get_margeff()
    assert functions(calls) == ["statsmodels.PoissonResults.get_margeff"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_may_do_statistics_is_listed(capturing):
    process = multiprocessing.get_context("fork").Process(target=int)
    with capturing() as calls:
        subprocess.run(["true"])
        subprocess.run([sys.executable, "-Sc", ""])
        process.start()
    process.join()
    assert list(dict.fromkeys(sources(calls))) == [
        'subprocess.run([sys.executable, "-Sc", ""])',
        "process.start()",
    ]
    assert "another process" in calls[0].question.reason


def test_the_question_holds_the_data_and_result_as_they_were_at_the_call(capturing, counts):
    with capturing() as calls:
        fit = smf.poisson("y ~ x", counts).fit(disp=0)
        x, slope = counts.x.copy(), fit.params["x"]
        counts.loc[:, "x"], fit._results.params[:] = 0.0, 0
    question = pickle.loads(calls[0].question)
    pd.testing.assert_series_equal(question.data.x, x)
    assert question.reading.values["coef"]["x"] == slope


def test_a_long_loop_keeps_its_first_calls_and_the_same_spread_sample_each_time(capturing):
    def kept_runs():
        with capturing() as calls:
            for _ in range(1000):
                stats.tiecorrect([1.0, 2.0])
        return sorted({call.slot: call.run for call in calls}.values())

    runs = kept_runs()
    assert len(runs) == FIRST + SAMPLED
    assert runs[:FIRST] == list(range(1, FIRST + 1))
    assert np.median(runs[FIRST:]) > 250
    assert kept_runs() == runs


def test_numbers_typed_into_a_call_are_left_out_of_its_source(capturing):
    with capturing() as calls:
        ttest_ind([61.5, 72.0, 80.25, 66.0], [70, 71, 75, 90, 64], equal_var=False)
    assert sources(calls) == ["ttest_ind([...], [...], equal_var=False)"]
