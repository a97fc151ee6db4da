"""Work on a Dask cluster, with separate worker processes, gives the single machine's result."""

import os
import signal

import pandas as pd
import pytest
from distributed import Client, LocalCluster, SchedulerPlugin

from rparity.cases import simulate
from rparity.harness import find_cases, run_cases
from rparity.methods import cluster_stability, count_search, count_validation, grm_bayes


class Watcher(SchedulerPlugin):
    """Counts finished tasks, and can kill the worker that finishes the third."""

    def __init__(self, victims=None):
        self.victims, self.finished, self.killed = victims, 0, None

    def transition(self, key, start, finish, *args, worker=None, **details):
        if (start, finish) == ("processing", "memory"):
            self.finished += 1
            if self.victims and self.finished == 3:
                self.killed = self.victims[worker]
                os.kill(self.killed, signal.SIGKILL)


@pytest.fixture(scope="module")
def cluster():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster:
        yield cluster


def on_cluster(cluster, run, *, kill=False):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        watcher = Watcher(client.run(os.getpid) if kill else None)
        cluster.scheduler.add_plugin(watcher, name="watcher")
        try:
            result = run()
        finally:
            cluster.scheduler.remove_plugin("watcher")
    assert watcher.finished > (3 if kill else 1)
    assert bool(watcher.killed) == kill
    return result


def search():
    data = simulate("caries")
    formula = f"dmft ~ {' + '.join(data.columns.drop('dmft')[:10])}"
    result = count_search(
        formula, data, types=["negbin", "zip", "hurdle_negbin"], strategy="enumerate"
    )
    return pd.concat([result.best, result.importance])


def validation():
    model = {"method": "hurdle", "formula": "dmft ~ age + motivation"}
    return count_validation(
        simulate("caries"), model=model, bootstraps=100, repeats=10
    ).corrected.to_frame()


def stability():
    data = simulate("diet", n=20_000).loc[:, "potatoes":"nuts"]
    return cluster_stability(data, k=3, bootstraps=100, seed=1).jaccard.to_frame()


def chains():
    data = simulate("quality-of-life", n=100)
    items = ["q1_12", "q2_12", "q3_12", "q4_12"]
    return grm_bayes(data, items=items, draws=100, warmup=100, chains=2, seed=1).posterior


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize("run", [search, validation, stability, chains])
def test_the_cluster_gives_the_single_machines_result(cluster, run):
    alone = run()
    # An array may reach a worker in another memory layout, which can change a sum's last bit.
    pd.testing.assert_frame_equal(on_cluster(cluster, run), alone, rtol=1e-13, atol=0)


def test_a_batch_of_cases_runs_on_the_cluster(cluster):
    cases = find_cases(["builtin:printed/diet-exclusions", "builtin:printed/beverage-windows"])

    def run():
        return [outcome.report.to_dict() for outcome in run_cases(cases, jobs=None)]

    alone = [outcome.report.to_dict() for outcome in run_cases(cases)]
    assert on_cluster(cluster, run) == alone


def test_a_cases_paths_start_where_it_was_found_not_at_the_worker(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("x\n1\n2\n")
    (tmp_path / "rows.py").write_text("def count(data): return {'n': len([*open('d.csv')]) - 1}")
    (tmp_path / "rows.toml").write_text(
        'data = "d.csv"\npython = "rows.py:count"\nr = "function(data) list(n = nrow(data))"'
    )
    (case,) = find_cases(["rows.toml"])
    with Client(cluster):
        (outcome,) = run_cases([case], "record", jobs=None)
    assert (outcome.report.verdict, outcome.report.case.folder) == ("agree", case.folder)
    assert (tmp_path / "recordings" / "rows.json").exists()


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_a_search_survives_a_worker_that_is_killed_part_way(cluster):
    pd.testing.assert_frame_equal(
        on_cluster(cluster, search, kill=True), search(), check_exact=True
    )
