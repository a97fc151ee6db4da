"""The declaration of ``sem``, which has the quantities and conventions of ``cfa``."""

from dataclasses import replace

from .cfa import METHOD as CFA
from .problems import path_problem

METHOD = replace(
    CFA,
    name="sem",
    summary="Structural equation models, path analysis and mediation",
    r_reference="lavaan::sem",
    strategy=path_problem,
)
