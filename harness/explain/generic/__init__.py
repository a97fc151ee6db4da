"""Conventions that any method can meet, made to fit the case at hand."""

from collections.abc import Iterator

from ...catalogue.declaration import Context, Convention, Method
from ...compare.sides import Comparison
from . import arithmetic, coding, options, rows


def generic_conventions(
    method: Method | None, context: Context, comparison: Comparison
) -> Iterator[Convention]:
    """Yield the conventions worth trying, the likeliest and cheapest first."""
    yield from arithmetic.divisors(context, comparison)
    yield from arithmetic.parameter_counts(context, comparison)
    yield from rows.other_rows(method, context, comparison)
    if method:
        yield from options.ignored_options(method, context)
    yield from coding.other_references(context)
    if method:
        yield from options.other_choices(method, context)
    yield from coding.other_codings(context)
    # Last, since a swapped outcome also negates the estimates, and is the better explanation.
    yield from arithmetic.reparameterisations(context, comparison)
