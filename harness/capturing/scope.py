"""Which of a library's functions and methods are statistical calls."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

# Of these libraries only a part is statistics. Of any other, the whole is.
_PARTS = {"scipy": ("scipy.stats", "scipy.cluster"), "pandas": (), "numpy": ()}
_OTHER_MODULES = re.compile(
    # Data, and the steps that prepare them.
    r"\.(datasets|examples|generate_datasets|model_generation|preprocessing|impute|compose"
    r"|feature_extraction|formula|_split|tsatools|_?pairwise(?<!pingouin.pairwise)"
    # Distributions and random numbers.
    r"|_?distributions?(?<!pingouin.distribution)\w*|\w+_distns|_distn_\w+|_multivariate|_levy_stable"
    r"|_?qmc|_?sampling|families|norms"
    # Display and plumbing.
    r"|graphics|_?plot\w*|iolib|printer|report|_export|_?config|compat|externals|tests|conftest"
    r"|(?<!lifelines.)utils|tools(?!\.eval_measures)|_scorer|wrapper)(\.|$)"
)
_OTHER_FUNCTIONS = re.compile(
    r"(load|read|make|print|set|add|to|show|clone|is|check|test$|summary|dendrogram|datetimes)"
    r"(_|$)|.*plot"
)
# Most methods only hand over what a fit has found. These estimate or test something more.
_STATISTICAL_METHODS = re.compile(
    r"(^|_)(fit|score|compare|forecast|bootstrap|power|solve|assumptions|mediation)(_|$)"
    r"|test|anova|hsd|confint|margeff|robustcov|influence|get_prediction"
)
# These work out a further figure from a result, which the result's own check may have compared.
_FIGURES = re.compile(
    r"(^|_)(ci|cb|se|std|var|pvalues?|quantiles?|percentile|median|criteria|[ab]ic|concordance"
    r"|rsquared|symmetry|homogeneity)(_|$)|conf_int|interval|corr(coef)?$",
    re.IGNORECASE,
)
# Any other cached attribute is a figure too. These are a fit's data, or part of its own table.
_HANDED_OVER = re.compile(
    r"^_|_$|resid|fitted|endog|exog|params|^(nobs|bse|[ptz]values|mu|df|k|scale|demeaned)(_|$)"
)
PROXY = "statsmodels.base.wrapper"
"""A fit of statsmodels' is a proxy from this module, which only passes each request on."""
CACHED = "__get__"
"""Stands for the name of every cached attribute, since all are read through one descriptor."""


def statistical_functions(module: ModuleType) -> Iterator[tuple[FunctionType, str]]:
    """Yield each that a public module offers, with its name. A method's name is its own alone."""
    if "._" in module.__name__ or not _in_scope(module.__name__):
        return
    package = module.__name__.partition(".")[0]
    for name, value in list(vars(module).items()):
        if name.startswith("_") or not (type(value) is FunctionType or isinstance(value, type)):
            continue
        home = str(value.__module__)
        if home.partition(".")[0] != package or not _in_scope(home):
            continue
        if isinstance(value, type):
            yield from statistical_methods(value)
        elif is_plain_function(value) and not _OTHER_FUNCTIONS.match(name):
            yield value, f"{module.__name__ if '._' in home else home}.{name}"


def is_plain_function(value: Any) -> bool:
    """Say whether it is Python code that does its work when it is called."""
    lazy = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    return type(value) is FunctionType and not value.__code__.co_flags & lazy


def is_statistical_object(owner: object) -> bool:
    """Tell a model from a scaler, say, which inherits the same methods."""
    return not _OTHER_MODULES.search(type(owner).__module__)


@cache
def _in_scope(module: str) -> bool:
    package = module.partition(".")[0]
    return module.startswith(_PARTS.get(package, package)) and not _OTHER_MODULES.search(module)


@cache
def _is_statistical_method(name: str) -> bool:
    named = _STATISTICAL_METHODS.search(name) or _FIGURES.search(name)
    return name[0] != "_" and "plot" not in name and bool(named)


def gives_figure(name: str) -> bool:
    """Say whether a method or attribute only works out a figure from a result."""
    return name == CACHED or bool(_FIGURES.search(name) and not _STATISTICAL_METHODS.search(name))


def is_handed_over(name: str) -> bool:
    """Say whether a cached attribute is a fit's data, or part of its own table."""
    return bool(_HANDED_OVER.search(name))


def cached_reader(attribute: Any) -> FunctionType | None:
    """Return the function through which a class's attribute is read, if it is a cached one."""
    reader = vars(type(attribute)).get(CACHED)
    return reader if type(reader) is FunctionType and hasattr(attribute, "fget") else None


def statistical_methods(kind: type) -> Iterator[tuple[FunctionType, str]]:
    """Yield a class's statistical methods and attributes, each with its name."""
    package = str(kind.__module__).partition(".")[0]
    for base in kind.__mro__:
        if str(base.__module__).partition(".")[0] != package:
            continue
        for name, value in vars(base).items():
            if reader := cached_reader(value):
                yield reader, CACHED
                continue
            if not _is_statistical_method(name):
                continue
            # scikit-learn keeps a method that only some settings offer inside a descriptor.
            function: Any = value if type(value) is FunctionType else getattr(value, "fn", None)
            if isinstance(value, property) and gives_figure(name):
                function = value.fget
            if is_plain_function(function) and function.__globals__["__name__"] != PROXY:
                yield function, name
