"""``python -m benchmarks.detection``: planted faults, and comparisons of correct code."""

import math
import sys
from collections import Counter
from itertools import accumulate

import click

from rparity.harness import check

from . import inference_faults, multivariate_faults, porting_faults, regression_faults  # noqa: F401
from .correct import NATIVE, OTHER_LIBRARIES, Correct
from .fault import FAULTS
from .unknown_faults import plant

_RIGHT_CAUSES = 0.8


@click.command()
@click.argument("names", nargs=-1)
@click.option("--faults/--no-faults", default=True, help="Run the planted faults.")
@click.option("--share", type=click.FloatRange(0), default=1.0, help="Of the correct comparisons.")
@click.option("--unknown", type=click.IntRange(0), default=0, help="Mistakes that have no cause.")
@click.option("--seed", type=click.IntRange(0), default=1, help="Of the simulated data.")
@click.option("--verbose", is_flag=True, help="Show the report on each fault without its cause.")
def main(
    names: tuple[str, ...], faults: bool, share: float, unknown: int, seed: int, verbose: bool
) -> None:
    """Run everything, or only the faults and methods that are named.

    The status is 1 if a fault is missed or gets a wrong cause, if under 80% get the right one,
    if correct code gets any verdict but agree, or an unknown mistake any cause.
    """
    known = {x for each in FAULTS for x in (each.method, each.function.__name__)}
    if strange := set(names) - known - {each.method for each in NATIVE}:
        raise click.BadParameter(f"no fault or method is called {', '.join(sorted(strange))}.")
    passed = _run_faults(names, seed, verbose) if faults else True
    for title, kinds in (("rparity's methods", NATIVE), ("other libraries", OTHER_LIBRARIES)):
        passed &= _run_correct(title, kinds, names, share, seed) if share else True
    passed &= _run_unknown(unknown, seed, verbose) if unknown else True
    sys.exit(0 if passed else 1)


def _run_faults(names: tuple[str, ...], seed: int, verbose: bool) -> bool:
    outcomes, families = Counter[str](), Counter[str]()
    for each in FAULTS:
        name = each.function.__name__
        if names and not {name, each.method} & set(names):
            continue
        outcome, report = each.run(seed)
        outcomes[outcome] += 1
        families[each.family] += 1
        named = ", ".join(cause.code for cause in report.causes if not cause.about_r)
        click.echo(f"{outcome:<12} {each.method:<16} {name:<42} {named}")
        if outcome in ("missed", "wrong cause") or (verbose and outcome == "no cause"):
            click.echo(report)
    total, right = outcomes.total(), outcomes["right cause"]
    click.echo(
        f"\n{total} faults ({', '.join(f'{n} {family}' for family, n in families.items())}): "
        f"{total - outcomes['missed']} caught, {right} with the right cause, "
        f"{outcomes['no cause']} unexplained, {outcomes['wrong cause']} with a wrong cause."
    )
    return not (outcomes["missed"] or outcomes["wrong cause"]) and right >= _RIGHT_CAUSES * total


def _run_unknown(times: int, seed: int, verbose: bool) -> bool:
    caught = blamed = 0
    # A mistake can leave a rank or a correlation exactly as it was, and is then not counted.
    for own_seed in range(seed * 10_000, seed * 10_000 + 2 * times + 10):
        report = plant(own_seed)
        named = {x.code for x in report.causes if not x.about_r} - {"unexplained", "boundary"}
        caught += report.verdict == "differ"
        blamed += bool(named)
        if named or verbose:
            click.echo(report)
        if caught == times:
            break
    click.echo(f"{caught} unknown mistakes caught: {blamed} with a false cause.")
    return caught == times and not blamed


def _run_correct(
    title: str, kinds: list[Correct], names: tuple[str, ...], share: float, seed: int
) -> bool:
    verdicts = Counter[str]()
    firsts = accumulate((each.times for each in kinds), initial=seed * 10_000)
    for each, first in zip(kinds, firsts, strict=False):
        times = math.ceil(share * each.times) if not names or each.method in names else 0
        for own_seed in range(first, first + times):
            data = each.simulate(own_seed)
            name = f"seed {own_seed}"
            report = check(each.method, data, python=each.python, name=name, **each.options)
            verdicts[report.verdict] += 1
            if not report.ok:
                click.echo(report)
    click.echo(
        f"{verdicts.total()} comparisons of {title}: {verdicts['agree']} agree, "
        f"{verdicts['inconclusive']} inconclusive, {verdicts['differ']} false alarms, "
        f"{verdicts['error']} errors."
    )
    return verdicts["agree"] == verdicts.total()


if __name__ == "__main__":
    main()
