"""Rewrite a Python expression from a formula as R's.

Only columns, numbers, operators and a few functions are rewritten, so nothing else reaches R.
"""

import ast
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.rtypes.columns import quote_name

# Nobody means XOR by ^, so R is asked for the power.
_OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.BitXor: "^"},
    **{ast.Mod: "%%", ast.FloorDiv: "%/%", ast.BitAnd: "&", ast.BitOr: "|", ast.USub: "-"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_NUMPY = ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sin", "cos", "floor")
_FUNCTIONS: dict[str, tuple[str, Any]] = {
    **{name: (f"{name}({{}})", getattr(np, name)) for name in _NUMPY},
    "I": ("I({})", lambda x: x),
    "square": ("I({}^2)", np.square),
    "power": ("I({}^{})", np.power),
    "center": ("scale({}, scale = FALSE)", lambda x: x - x.mean()),
}


class NotRewritable(Exception):
    """An expression has no plain form in R."""


@dataclass
class Expression:
    """Python's code for one variable of a model, R's code for it, and the columns that it uses."""

    node: ast.expr
    frame: pd.DataFrame
    columns: list[str] = field(default_factory=list)
    r: str = ""

    def __post_init__(self) -> None:
        code = self._rewritten(self.node)
        self.r = code if self.column or isinstance(self.node, ast.Call) else f"I({code})"

    @property
    def column(self) -> str | None:
        """The column's name, if the expression is only that."""
        node = self.node
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Q" and len(node.args) == 1:
            return node.args[0].value if isinstance(node.args[0], ast.Constant) else None  # type: ignore[return-value]
        return node.id if isinstance(node, ast.Name) else None

    def values(self) -> pd.Series:
        """Evaluate it as Python does, with the usual meaning of each function."""
        functions = {name: function for name, (_, function) in _FUNCTIONS.items()}
        known = {**functions, "np": np, "numpy": np, "Q": self.frame.__getitem__}
        columns = {name: self.frame[name] for name in self.columns}
        with np.errstate(all="ignore"):
            return eval(compile(ast.Expression(self.node), "<formula>", "eval"), known, columns)

    def _rewritten(self, node: ast.expr) -> str:
        def operand(child: ast.expr) -> str:
            simple = isinstance(child, ast.Name | ast.Constant | ast.Call)
            return self._rewritten(child) if simple else f"({self._rewritten(child)})"

        match node:
            case ast.Name(name) | ast.Call(ast.Name("Q"), [ast.Constant(str(name))], []) if (
                name in self.frame
            ):
                self.columns.append(name)
                return quote_name(name)
            case ast.Constant(bool(flag)):
                return str(flag).upper()
            case ast.Constant(int(number) | float(number)) if np.isfinite(number):
                return f"{number:.17g}" if number == round(number) else repr(number)
            case ast.Constant(str(text)) if text.isprintable() and not {'"', "\\"} & set(text):
                return f'"{text}"'
            case ast.UnaryOp(sign, child) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)] + operand(child)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
                type(op) in _OPERATORS
            ):
                return f"{operand(left)} {_OPERATORS[type(op)]} {operand(right)}"
            case ast.Call(
                ast.Name(name) | ast.Attribute(ast.Name("np" | "numpy"), name), arguments, []
            ) if name in _FUNCTIONS and _FUNCTIONS[name][0].count("{}") == len(arguments):
                template = _FUNCTIONS[name][0]
                return template.format(
                    *map(operand if "^" in template else self._rewritten, arguments)
                )
        raise NotRewritable(ast.unparse(node))
