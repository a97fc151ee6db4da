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
            yield from _methods(value, package)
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
    return name[0] != "_" and "plot" not in name and bool(_STATISTICAL_METHODS.search(name))


def _methods(kind: type, package: str) -> Iterator[tuple[FunctionType, str]]:
    for base in kind.__mro__:
        if str(base.__module__).partition(".")[0] != package:
            continue
        for name, value in vars(base).items():
            if not _is_statistical_method(name):
                continue
            # scikit-learn keeps a method that only some settings offer inside a descriptor.
            function = value if type(value) is FunctionType else getattr(value, "fn", None)
            if function and is_plain_function(function):
                yield function, name
