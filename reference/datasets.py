"""The data sets that R packages ship."""

import re
from pathlib import Path

import pandas as pd

from .calls import RCall, run
from .environment.pins import PACKAGE_NAME
from .errors import DatasetError, MissingPackage

_NAME = re.compile(rf"({PACKAGE_NAME})::([A-Za-z0-9._]+)")


def load_dataset(name: str) -> pd.DataFrame:
    """Load a data set that an R package ships, installing the package if it is missing.

    Args:
        name: ``"package::name"``.

    Returns:
        A pandas data frame, with factors as Categoricals in R's order of levels.

    Raises:
        DatasetError: No package has a table of that name.

    Example:
        >>> from rparity.reference import load_dataset
        >>> list(load_dataset("datasets::sleep").columns)
        ['extra', 'group', 'ID']
    """
    parts = _NAME.fullmatch(name)
    if not parts:
        raise DatasetError(
            f"{name!r} does not name an R data set. Write package::name, as in pscl::bioChemists."
        )
    code = Path(__file__).with_suffix(".R").read_text("utf-8")
    options = {"package": parts[1], "name": parts[2]}
    try:
        found = run(RCall(code, options=options, preload=True, keep_types=True)).value
    except MissingPackage as missing:
        if missing.package == parts[1]:
            raise DatasetError(f"{name}: {missing}") from None
        raise
    if "problem" in found:
        raise DatasetError(f"{name}: {found['problem']}")
    if found["contrasts"]:
        found["table"].attrs["contrasts"] = found["contrasts"]
    return found["table"]
