"""Sizes past which input is refused at once, because it would exhaust the machine."""

from .errors import InputError

FORMULA_CHARACTERS = 100_000
FORMULA_DEPTH = 100
FORMULA_TERMS = 5_000
FACTOR_LEVELS = 2_000
MATRIX_COLUMNS = 5_000
MATRIX_CELLS = 250_000_000
FILE_BYTES = 2_000_000_000
UNPACKED_BYTES = 1_000_000_000
"""The size of a compressed data file after decompression."""
TABLE_COLUMNS = 50_000
TABLE_CELLS = 200_000_000
SHEET_CELLS = 50_000_000
KMEANS_WORK = 2_000_000_000_000
"""Rows times columns times clusters times runs of k-means."""
INDEXED_CLUSTERS = 10_000
"""The clusters that `cluster_indices` compares in pairs."""
CORRELATED_COLUMNS = 4_000
"""The columns of `pca`, `efa` and `retention`."""
FACTOR_WORK = 20_000_000_000
"""Columns cubed times factors in `efa`."""
PARALLEL_ANALYSIS_WORK = 2_000_000_000_000
"""Columns cubed times iterations in `retention`, counting at least 200 columns."""

CFA_VARIABLES = 1_000
"""The observed variables and factors of a confirmatory factor model."""
CFA_PARAMETERS = 4_000
"""The rows of its parameter table, over all groups."""
CFA_FIML_VARIABLES = 100
"""Its observed variables with missing = "fiml", where memory grows as their fourth power."""
CFA_ORDINAL_VARIABLES = 100
"""Its observed variables if any is ordinal, for the same reason."""
CFA_CATEGORIES = 30
"""Those of one ordinal variable."""
COX_EXACT_STEPS = 3_000_000_000
"""With ties = "exact": the sum over event times of rows at risk x events x columns squared."""
SHIFT_PAIRS = 50_000_000
"""The pairs of values behind the interval of a Wilcoxon test."""
HELD_OUT_WORK = 200_000_000_000
"""Rows squared, times columns, times models, in leave-one-out validation."""
NESTED_CELLS = 5_000_000_000
"""Rows squared, times candidates, when selection is repeated without each row."""
RANKED_SUBSETS = 1_100_000
"""The subsets that ``select_by_roc`` ranks."""
WARD_WORK = 10**12
"""Distinct rows squared times columns: a few minutes."""
WARD_ROWS = 500_000
WARD_TABLE_ROWS = 10_000
"""With distances as the data, or ward.D, whose table takes 0.8 GB a copy."""
MULTINOM_PARAMETERS = 3_000
MULTINOM_CELLS = 100_000_000
"""Rows times classes in ``multinom``."""
STEP_WORK = 20_000_000_000_000
"""Rows, times columns squared, times the fits that ``step`` may need to empty its first model."""
GRM_ITEMS = 500
"""The item columns of a graded response model."""
GRM_CATEGORIES = 30
"""The different answers to one item."""
GRM_ANSWERS = 20_000_000
"""Rows times item columns."""
GRM_PARAMETERS = 1_500
GRM_HESSIAN_WORK = 20_000_000_000
"""Answers times parameters in a graded response model."""
MCMC_CHAINS = 64
MCMC_ITERATIONS = 1_000_000
"""``draws`` or ``warmup``, per chain."""
MCMC_CELLS = 20_000_000
"""Draws times chains times parameters."""
MCMC_WORK = 200_000_000_000
"""Iterations times chains times answers."""


def check_limit(size: int, limit: int, what: str, advice: str) -> None:
    """Refuse a size past its limit. ``what`` has ``{}`` where the size belongs."""
    if size > limit:
        # The last pair of braces, since a user's name earlier in the text may hold another.
        before, _, after = what.rpartition("{}")
        raise InputError(f"{before}{size:,}{after}, but the limit is {limit:,}. {advice}")
