"""Conventions that any method can meet, made to fit the case at hand."""

from collections.abc import Iterator
from itertools import islice

from ...catalogue.declaration import Context, Convention, Method
from ...compare.sides import Comparison
from . import arithmetic, coding, formulas, options, rows


def generic_conventions(
    method: Method | None, context: Context, comparison: Comparison
) -> Iterator[Convention]:
    """Yield the conventions worth trying, the likeliest and cheapest first."""
    yield from arithmetic.divisors(context, comparison)
    yield from arithmetic.parameter_counts(context, comparison)
    yield from arithmetic.other_counts(context)
    yield from arithmetic.lost_tails(comparison)
    yield from formulas.read_as_python(context)
    yield from formulas.missing_terms(context)
    if not method:
        yield from rows.missing_in_r(context, comparison)
    if len(context.data):  # A test result that a program left comes without its data.
        yield from rows.other_rows(context, comparison)
    if method:
        yield from options.ignored_options(method, context)
    yield from coding.other_references(context)
    if method:
        yield from options.other_choices(method, context)
    yield from coding.other_codings(context)
    yield from arithmetic.permutations(context, comparison)
    # Last, since a swapped outcome also negates the estimates, and is the better explanation.
    yield from arithmetic.reparameterisations(context, comparison)


def last_generic_conventions(
    method: Method | None, context: Context, most_reruns: int
) -> Iterator[Convention]:
    """Yield those that take a search of their own to propose."""
    if method and method.has_native and len(context.data):
        yield from rows.one_lost_row(method, context, most_reruns)


def partner_conventions(method: Method | None, context: Context) -> Iterator[Convention]:
    """Yield the few that are common enough to try on top of another."""
    yield from formulas.read_as_python(context)
    yield from islice(coding.other_references(context), 1)
    if method:
        yield from options.ignored_options(method, context)
