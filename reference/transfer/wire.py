"""R's native binary serialisation (R Internals, "Serialization Formats"), for vectors and lists."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)
# A quiet NaN whose low word is 1954.
NA_REAL = np.array(0x7FF8_0000_0000_07A2, dtype=np.uint64).view(np.float64)[()]


class Type(IntEnum):
    """R's codes for its types."""

    SYMBOL = 1
    PAIR = 2
    CHARACTERS = 9
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    TEXT = 16
    LIST = 19
    NULL = 254
    REFERENCE = 255


_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _LATIN_1, _UTF_8 = 1 << 8, 1 << 9, 1 << 10, 1 << 14, 1 << 15
_DTYPES = {Type.LOGICAL: np.int32, Type.INTEGER: np.int32, Type.DOUBLE: np.float64}
# The format's version, and the versions of R that wrote it and that can read it.
_HEADER = b"B\n" + struct.pack("=3i", 2, 0x040000, 0x020300)
_ONE, _TWO = struct.Struct("=i"), struct.Struct("=2i")


@dataclass
class Vector:
    """An R vector: an array of numbers, or a list of texts or of other vectors (None is NULL)."""

    type: Type
    items: Any
    attributes: dict[str, "Vector"] = field(default_factory=dict)


def texts(items: Iterable[str | None]) -> Vector:
    """Make a character vector, in which None is NA."""
    return Vector(Type.TEXT, list(items))


def write(vector: Vector | None) -> list[Any]:
    """Serialise a vector as a list of buffers, which share memory with its arrays."""
    buffers: list[Any] = [_HEADER]
    _write(vector, buffers)
    return buffers


def _write(vector: Vector | None, buffers: list[Any]) -> None:
    if vector is None:
        buffers.append(_ONE.pack(Type.NULL))
        return
    flags = _HAS_ATTRIBUTES * bool(vector.attributes) | _IS_OBJECT * ("class" in vector.attributes)
    buffers.append(_TWO.pack(vector.type | flags, len(vector.items)))
    if vector.type == Type.LIST:
        for item in vector.items:
            _write(item, buffers)
    elif vector.type == Type.TEXT:
        buffers.append(b"".join(map(cache(_characters), vector.items)))
    else:
        buffers.append(np.ascontiguousarray(vector.items, dtype=_DTYPES[vector.type]).data)
    for name, value in vector.attributes.items():
        buffers.append(_TWO.pack(Type.PAIR | _HAS_TAG, Type.SYMBOL) + _characters(name))
        _write(value, buffers)
    if vector.attributes:
        _write(None, buffers)


def _characters(text: str | None) -> bytes:
    if text is None:
        return _TWO.pack(Type.CHARACTERS, -1)
    encoded = text.encode()
    return _TWO.pack(Type.CHARACTERS | _UTF_8, len(encoded)) + encoded


def read(payload: bytes) -> Vector | None:
    """Read what R serialised."""
    return _Reader(payload).vector()


class _Reader:
    def __init__(self, payload: bytes) -> None:
        self.payload = payload
        self.position = len(_HEADER)
        self.symbols: list[str] = []

    def integer(self) -> int:
        self.position += 4
        return _ONE.unpack_from(self.payload, self.position - 4)[0]

    def characters(self) -> str | None:
        flags, size = _TWO.unpack_from(self.payload, self.position)
        self.position += 8
        if size < 0:
            return None
        self.position += size
        encoded = self.payload[self.position - size : self.position]
        return encoded.decode("latin-1" if flags & _LATIN_1 else "utf-8", "backslashreplace")

    def symbol(self) -> str:
        flags = self.integer()
        if flags & 0xFF == Type.REFERENCE:
            return self.symbols[(flags >> 8) - 1]
        self.symbols.append(str(self.characters()))
        return self.symbols[-1]

    def vector(self) -> Vector | None:
        flags = self.integer()
        kind = Type(flags & 0xFF)
        if kind == Type.NULL:
            return None
        size = self.integer()
        if kind in _DTYPES:
            vector = Vector(kind, np.frombuffer(self.payload, _DTYPES[kind], size, self.position))
            self.position += vector.items.nbytes
        else:
            item = self.vector if kind == Type.LIST else self.characters
            vector = Vector(kind, [item() for _ in range(size)])
        while flags & _HAS_ATTRIBUTES and self.integer() != Type.NULL:
            name, value = self.symbol(), self.vector()
            if value is not None:
                vector.attributes[name] = value
        return vector
