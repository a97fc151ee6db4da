"""Lanes in compiled code: a numba type for several floats that one instruction works on.

numba vectorises no loop that calls ``exp`` or ``log``, and others only when it can prove that
arrays do not overlap. With this type a kernel reads as scalar code and is always vectorised; LLVM
lowers it to whatever the processor has. ``lanes`` says what each function means.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8 if "+avx512f" in binding.get_host_cpu_features().flatten() else 4

# An intrinsic's callers do not pass its first argument, which type checkers cannot know.
_intrinsic: Any = intrinsic

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSED = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{WIDTH}")


class _MaskType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Mask{WIDTH}")


@register_model(_LanesType)
@register_model(_MaskType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: types.Type) -> None:
        flags = ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, kind, _FLOATS if isinstance(kind, _LanesType) else flags)


_LANES, _MASK = _LanesType(), _MaskType()


def _constant(kind: ir.VectorType, value: float) -> ir.Constant:
    return ir.Constant(kind, [value] * WIDTH)


def _as_lanes(context: Any, builder: Any, value: Any, kind: types.Type) -> Any:
    if kind in (_LANES, _MASK):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _constant(ir.VectorType(ir.IntType(32), WIDTH), 0))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a function of a builder and vectors into one that numba can call, numbers allowed."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return lower


def _define(function: Any, result: types.Type, emit: Callable[..., Any]) -> None:
    """Give a binary operator its meaning for lanes, and for lanes with a number."""

    @infer_global(function)
    class Template(AbstractTemplate):
        # Naming the target puts it before numba's own, which are slow to refuse lanes.
        metadata = {"target": "cpu"}  # noqa: RUF012

        def generic(self, args: Any, kws: Any) -> Any:
            known = all(each == _LANES or isinstance(each, types.Number) for each in args)
            return result(*args) if known and _LANES in args else None

    for pair in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
        lower_builtin(function, *pair)(_lowering(emit))


for _name, _opcode in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_function, _LANES, lambda b, x, y, op=_opcode: getattr(b, op)(x, y, flags=_FUSED))
for _function, _sign in ((operator.lt, "<"), (operator.gt, ">"), (operator.eq, "==")):
    _define(_function, _MASK, lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y))
type_callable(operator.neg)(lambda context: lambda x: _LANES if x == _LANES else None)
lower_builtin(operator.neg, _LANES)(_lowering(lambda b, x: b.fneg(x)))


@_intrinsic
def compact(typing: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.none(), lower


@_intrinsic
def splat(typing: Any, number: Any) -> Any:
    return _LANES(number), _lowering(lambda b, x: x)


@_intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _LANES(mask, chosen, otherwise), _lowering(lambda b, m, x, y: b.select(m, x, y))


@_intrinsic
def at_most(typing: Any, values: Any, limit: Any) -> Any:
    return _LANES(values, limit), _lowering(
        lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x)
    )


@_intrinsic
def at_least(typing: Any, values: Any, limit: Any) -> Any:
    return _LANES(values, limit), _lowering(
        lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x)
    )


@_intrinsic
def any_lane(typing: Any, mask: Any) -> Any:
    word = ir.IntType(WIDTH)
    return types.boolean(mask), _lowering(
        lambda b, m: b.icmp_unsigned("!=", b.bitcast(m, word), word(0))
    )


@_intrinsic
def total(typing: Any, values: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        half = WIDTH // 2
        while half:
            order = [(lane + half) % WIDTH for lane in range(WIDTH)]
            turn = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order)
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, turn))
            half //= 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(values), _lowering(emit)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    length = cgutils.unpack_tuple(builder, matrix.shape)[1]
    cell = builder.add(builder.mul(arguments[1], length), arguments[2])
    return builder.bitcast(builder.gep(matrix.data, [cell]), _FLOATS.as_pointer())


_MATRIX = types.float64[:, ::1]


@_intrinsic
def load(typing: Any, matrix: Any, row: Any, start: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _LANES(_MATRIX, types.intp, types.intp), lower


@_intrinsic
def store(typing: Any, matrix: Any, row: Any, start: Any, values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(_MATRIX, types.intp, types.intp, _LANES), lower


@_intrinsic
def polynomial(typing: Any, x: Any, coefficients: Any) -> Any:
    """The terms are taken in pairs, so that the steps overlap."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        power, numbers = arguments[0], cgutils.unpack_tuple(builder, arguments[1])
        terms = [_as_lanes(context, builder, number, types.float64) for number in numbers]
        while len(terms) > 1:
            terms = [
                builder.fadd(low, builder.fmul(high, power, flags=_FUSED), flags=_FUSED)
                for low, high in zip(terms[::2], terms[1::2], strict=False)
            ] + terms[len(terms) - len(terms) % 2 :]
            power = builder.fmul(power, power)
        return terms[0]

    return _LANES(x, coefficients), lower


_ONE, _ROOT_HALF, _FRACTION = 0x3FF << 52, 0x3FE6A09E667F3BCD, (1 << 52) - 1


@_intrinsic
def power_of_two(typing: Any, rounded: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        exponent = builder.shl(builder.bitcast(vector, _BITS), _constant(_BITS, 52))
        return builder.bitcast(builder.add(exponent, _constant(_BITS, _ONE)), _FLOATS)

    return _LANES(rounded), _lowering(emit)


@_intrinsic
def decompose(typing: Any, positive: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.sub(builder.bitcast(arguments[0], _BITS), _constant(_BITS, _ROOT_HALF))
        fraction = builder.and_(bits, _constant(_BITS, _FRACTION))
        mantissa = builder.bitcast(builder.add(fraction, _constant(_BITS, _ROOT_HALF)), _FLOATS)
        exponent = builder.ashr(bits, _constant(_BITS, 52))
        narrow = builder.trunc(exponent, ir.VectorType(ir.IntType(32), WIDTH))
        parts = [mantissa, builder.sitofp(narrow, _FLOATS)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_LANES, 2)(positive), lower
