"""Write one of R's formulas for patsy or formulaic.

Both run a formula as Python. So it is built afresh from R's syntax tree, out of known functions,
numbers and plain names, and a column with any other name gets a stand-in.
"""

import re
from collections.abc import Sequence
from keyword import iskeyword

import pandas as pd

from ..methods.core.contrasts import contrasts_of
from ..methods.core.errors import InputError
from ..methods.core.formula import formula_columns, model_frame
from ..methods.core.formula.matrices import matrix_columns
from ..methods.core.formula.syntax import Node, parse
from ..methods.core.formula.terms import Terms, expand, split_parts
from .adapter import Unsupported
from .bases import SPLINES, on_own_columns, spline_arguments, write_contrasts, write_spline
from .script import Script, literal

_NUMPY = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos")
_IN_A_FORMULA = {"I": "I", "scale": "scale", "factor": "C", "as.factor": "C"}
_OPERATORS = {"^": "**", "%%": "%", "%/%": "//"} | {
    each: each for each in ("+", "-", "*", "/", "==", "!=", "<", ">", "<=", ">=", "&", "|")
}
_TAKEN = {"np", "Intercept", "alpha", *_IN_A_FORMULA.values()}
_ADVICE = "Make it a column of the data, or give your own function as python."


class Formula:
    """A case's formula. Making one adds the lines that choose its rows and name its columns."""

    def __init__(
        self,
        script: Script,
        text: str,
        *,
        also: Sequence[str | None] = (),
        parts: int = 1,
        specials: Sequence[str] = (),
        beside: Sequence[str] = (),
    ) -> None:
        """``also`` are columns that the fit is given, and ``beside`` those of ``other_right``."""
        self.script, data = script, script.data
        try:
            self.frame = model_frame(text, data, parts=parts, specials=specials)
        except InputError as error:
            # The input is at fault, not the library.
            raise Unsupported(error.message, column=error.column) from None
        expanded = expand(text, tuple(data.columns), parts, tuple(specials))
        if expanded.response is None:
            script.refuse("a formula with no response", "Write it as in y ~ x.")
        self.response, self.parts = expanded.response, expanded.parts
        self.has_bar = len(split_parts(parse(text)[1])) > 1
        used = list(dict.fromkeys([*formula_columns(text, data), *beside]))
        script.complete_rows([*used, *also])
        self._names = {name: name for name in used}
        self._written: dict[str, str] = {}
        for name in used:
            if (
                not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
                or iskeyword(name)
                or name in _TAKEN
            ):
                self._names[name] = self.new_column(f"data[{literal(name)}]")
                script.renamed[self._names[name]] = name
        # Inside a formula, a column hides a function of the same name.
        hiding = {"np", *_IN_A_FORMULA.values()} & set(data.columns) - set(also)
        if hiding:
            script.add(f"data = data.drop(columns={literal(sorted(hiding))})")

    def new_column(self, code: str) -> str:
        """Add a column to the script's data, and return its name."""
        name = f"column_{len(self.script.lines) + 1}_"
        while name in self.script.data:
            name += "_"
        self.script.add(f"data = data.assign({name}={code})")
        return name

    def name(self, node: Node) -> str:
        """Return the name of a column that holds an expression's value."""
        return self.term(node) if node.kind == "name" else self.new_column(self.value(node))

    def term(self, node: Node) -> str:
        """Write an expression for use inside a formula."""
        return self._code(node, in_formula=True)

    def value(self, node: Node) -> str:
        """Write an expression as code on ``data``."""
        return self._code(node, in_formula=False)

    def right(self, part: int = 0) -> str:
        """Write a right-hand side, without offsets or special terms."""
        return self._right(self.parts[part])

    def other_right(self, text: str) -> str:
        """Write another right-hand side on the same data, such as a random term's."""
        return self._right(expand(f"~ {text}", ()).parts[0])

    def _right(self, terms: Terms) -> str:
        written = [":".join(self._coded(terms.variables[i]) for i in term) for term in terms.terms]
        return " + ".join(written if terms.intercept else ["0", *written]) or "1"

    def whole(self, response: str | None = None) -> str:
        """Write the formula as a quoted argument."""
        if response is None and isinstance(self.frame.response, pd.DataFrame):
            self.script.refuse("a response of several columns", "Check a model for each column.")
        return literal(f"{response or self.term(self.response)} ~ {self.right()}")

    def matrix(self, part: int = 0) -> str:
        """Write the code for a model matrix."""
        self.script.add("import patsy")
        return f"patsy.dmatrix({literal(self.right(part))}, data, return_type='dataframe')"

    def offset(self, part: int = 0) -> str | None:
        """Write the sum of the offsets, which Python's libraries take as an argument."""
        offsets = self.parts[part].offsets
        if offsets:
            self.script.conversions.append("The formula's offset was passed as an argument.")
        return " + ".join(self.value(node.children[0]) for node in offsets) or None

    def no_offset(self, part: int = 0) -> None:
        """Refuse an offset, for a library that takes none."""
        for node in self.parts[part].offsets:
            self.script.refuse(node.label)

    def events(self) -> str:
        """Return the name of a column that holds a binary response as numbers."""
        response, code = self.frame.response, self.value(self.response)
        assert response is not None
        if isinstance(response.dtype, pd.CategoricalDtype):
            first = response.cat.categories[0]
            self.script.conversions.append(f"The response was coded as 0 for {first!r}, else 1.")
            return self.new_column(f"({code}.astype(str) != {literal(first)}).astype(int)")
        if response.dtype == bool:
            return self.new_column(f"({code}).astype(int)")
        return self.name(self.response)

    def binomial_response(self) -> str:
        """Write a binomial response as one column of numbers, or as successes plus failures."""
        if self.response.kind == "name" and (parts := self._matrix_parts(self.response)):
            return " + ".join(map(self._names.__getitem__, parts))
        grouped = self.response.calls("cbind")
        return " + ".join(map(self.name, self.response.children)) if grouped else self.events()

    def survival(self) -> tuple[str | None, str, str | None]:
        """Return the names of the columns of entry, time and status."""
        arguments = self.response.children
        if not self.response.calls("Surv", "survival::Surv") or any(self.response.tags):
            self.script.refuse(self.response.label, "Write Surv(time, status), in that order.")
        times = [self.name(node) for node in arguments[:-1] or arguments]
        status = None
        if len(arguments) > 1:
            status = self.name(arguments[-1])
            if status in self.script.data and self.script.data[status].eq(2).any():
                self.script.conversions.append("A status of 1 or 2 was recoded as 0 or 1.")
                status = self.new_column(f"data[{literal(status)}] - 1")
        return times[0] if len(times) > 1 else None, times[-1], status

    def special(self, function: str) -> list[str]:
        """Return the names of the columns inside the calls of a function such as ``strata``."""
        calls = [node for node in self.parts[0].specials if node.value == function]
        return [self.name(each) for node in calls for each in node.children]

    def _matrix_parts(self, node: Node) -> list[str]:
        return matrix_columns(node.value, self.script.data.columns)

    def _several_columns(self, node: Node) -> str:
        """Write a spline, a matrix or ``C()``, and say what R calls its columns."""
        script = self.script
        if script.library == "lifelines":
            script.refuse(f"{node.label} in a formula", _ADVICE)
        if node.calls(*SPLINES):
            call = spline_arguments(script, node)
            name, size = write_spline(script, call, on_own_columns(script, self.value(call["x"])))
            code = f"{name}({self.name(call['x'])})"
            suffixes = [str(number + 1) * (size > 1) for number in range(size)]
        elif node.calls("C"):
            given = node.children[0]
            inner = given.children[0] if given.calls("factor") and given.tags == ("",) else given
            if inner.kind != "name" or node.tags[0] or not all(x.intercept for x in self.parts):
                script.refuse(f"{node.label} in this formula", _ADVICE)
            used = self.frame.variables[node.label]
            name, suffixes = write_contrasts(script, node, inner.value, used)
            code = f"C({self.term(inner)}, {name})"
        else:
            script.add("import numpy as np")
            parts = self._matrix_parts(node)
            code = f"np.column_stack([{', '.join(map(self._names.__getitem__, parts))}])"
            suffixes = [part.removeprefix(f"{node.value}.") for part in parts]
        script.labels[code] = node.label
        script.labels |= {f"{code}[{j}]": node.label + end for j, end in enumerate(suffixes)}
        return code

    def _coded(self, node: Node) -> str:
        """Write a variable with the contrasts that are stored on it, unless they have lapsed."""
        if node.calls("C", *SPLINES) or (node.kind == "name" and self._matrix_parts(node)):
            if node.label not in self._written:
                self._written[node.label] = self._several_columns(node)
            return self._written[node.label]
        name = (node.children[0] if node.calls("as.factor", "I") else node).value
        stored = contrasts_of(self.script.data, name) if name in self._names else None
        values = self.frame.variables.get(node.value if node.kind == "name" else node.label)
        if stored is None or values is None or values.nunique() < len(stored["levels"]):
            return self.term(node)
        if self.script.library == "lifelines" or node.kind != "name":
            self.script.refuse(f"the contrasts stored on {node.label}", _ADVICE)
        rows = literal(zip(*stored["columns"], strict=True))
        suffixes = literal([f"[{each}]" for each in stored["names"]])
        variable = f"contrasts_{self._names[name]}_"
        line = f"{variable} = patsy.ContrastMatrix({rows}, {suffixes})"
        if line not in self.script.lines:
            self.script.add("import patsy", line)
        return f"C({self.term(node)}, {variable})"

    def _code(self, node: Node, *, in_formula: bool) -> str:
        inner = [self._code(child, in_formula=in_formula) for child in node.children]
        if node.kind == "name" and node.value in self._names:
            name = self._names[node.value]
            return name if in_formula else f"data[{literal(name)}]"
        if node.kind == "number":
            return node.label.rstrip("L")
        if node.kind == "text" and re.fullmatch(r"[\w .-]*", node.value):
            return literal(node.value)
        if node.kind == "group" or (node.calls("I") and not in_formula):
            return f"({inner[0]})"
        if node.kind == "unary" and node.value in "+-":
            return node.value + inner[0]
        if node.kind == "chain" and set(node.tags) <= _OPERATORS.keys():
            # Python's & and | bind more tightly than its comparisons.
            inner = [f"({each})" for each in inner] if node.value in "&|" else inner
            rest = (f" {_OPERATORS[tag]} {x}" for tag, x in zip(node.tags, inner[1:], strict=True))
            return inner[0] + "".join(rest)
        if node.calls("scale") and self.script.data is not self.script.given:
            self.script.refuse(
                f"{node.label} with a subset, which R applies after scaling", _ADVICE
            )
        if node.kind == "call" and node.tags == ("",):
            if node.value in _NUMPY:
                self.script.add("import numpy as np")
                return f"np.{node.value}({inner[0]})"
            if node.value in _IN_A_FORMULA and in_formula:
                caret = node.calls("I") and self._python_reads_caret(node.children[0])
                argument = inner[0].replace(" ** ", " ^ ") if caret else inner[0]
                return f"{_IN_A_FORMULA[node.value]}({argument})"
            if node.calls("factor", "as.factor"):
                return f"{inner[0]}.astype('category')"
        return self.script.refuse(f"{node.label} in a formula", _ADVICE)

    def _python_reads_caret(self, node: Node) -> bool:
        """On whole numbers ``I(x^2)`` runs as typed, as XOR. Rewriting it would hide that trap."""
        if (
            node.tags != ("^",)
            or node.kind != "chain"
            or "^" not in node.source[node.start : node.end]
        ):
            return False
        base, power = node.children
        whole = base.kind == "name" and self.script.data[base.value].dtype.kind in "iu"
        return whole and power.label.isdigit()
