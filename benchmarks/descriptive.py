"""Benchmarks of summaries of the data."""

from rparity.cases import simulate

from .benchmark import Benchmark, Workload
from .workloads import WINDOW_MEANS, like_case


def _recruited(seed: int, multiple: int) -> Workload:
    return simulate("caries-recruited", n=558 * multiple, seed=seed), {}


BENCHMARKS = [
    Benchmark(
        "window_means",
        like_case("windows"),
        f"{WINDOW_MEANS}\nfunction(...) {{ window_means(...); NULL }}",
    ),
    Benchmark(
        "missingness",
        _recruited,
        """function(data) {
            complete <- complete.cases(data)
            suppressWarnings(lapply(data, function(x) chisq.test(table(x, complete))))
        }""",
    ),
]
