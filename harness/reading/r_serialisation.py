"""R's serialisation (R Internals, "Serialization Formats"), read as inert data.

R's own reader loads the packages that a file names and restores its promises, so it can run code.
Here functions, environments and bytecode are only stepped over.
"""

import struct
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)


class Type(IntEnum):
    """R's codes for the types that hold data."""

    PAIR = 2
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    TEXT = 16
    LIST = 19
    ALTREP = 238


_SYMBOL, _ENVIRONMENT, _CHARACTERS, _COMPLEX, _EXPRESSION, _BYTECODE = 1, 4, 9, 15, 20, 21
_POINTER, _WEAK_REFERENCE, _RAW, _S4, _REFERENCE = 22, 23, 24, 25, 255
_CELLS = (Type.PAIR, 3, 5, 6, 17)  # Also closures, promises, calls and dots.
_PRIMITIVES = (7, 8)
_NAMED_ENVIRONMENTS = (247, 248, 249)
_CONSTANTS = (241, 242, 250, 251, 252, 253, 254)  # NULL, the global environment and the like.
_CODE_CELLS, _CODE_CELLS_WITH_ATTRIBUTES = (Type.PAIR, 6), (239, 240)
_SHARED_USE, _SHARED_DEFINITION = 243, 244
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN_1, _UTF_8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15

Text = str | bytes | None
"""Bytes where R did not mark the encoding, and None for NA."""


@dataclass(eq=False, slots=True, repr=False)
class RObject:
    """A vector's items; a pair's tag, value and rest; or an ALTREP's class and state."""

    type: int
    items: Any = ()
    attributes: dict[Text, Any] = field(default_factory=dict)


# A step yields the steps that read its parts, since models nest deeper than Python's stack.
_Step = Generator[Any, Any, Any]


def unserialise(content: bytes) -> tuple[Any, str | None]:
    """Return a file's object, or a workspace's by name, and the encoding of unmarked text."""
    is_workspace = content.startswith(b"RD")
    start = content.index(b"\n") + 1 if is_workspace else 0
    form = content[start : start + 2]
    if form in (b"X\n", b"B\n"):
        source: _Binary | _Ascii = _Binary(content, start + 2, ">" if form == b"X\n" else "<")
    elif form in (b"A\n", b"A\r"):
        source = _Ascii(content[start + 2 :])
    else:
        raise ValueError("it was not written by saveRDS or save")
    version, _, _ = (source.integer() for _ in range(3))
    if version not in (2, 3):
        raise ValueError(f"its format has version {version}")
    encoding = source.string(source.integer()).decode() if version == 3 else None
    steps, value = [_Parser(source).item()], None
    while steps:
        try:
            steps.append(steps[-1].send(value))
            value = None
        except StopIteration as finished:
            steps.pop()
            value = finished.value
    return dict(pairs(value)) if is_workspace else value, encoding


def pairs(cell: Any) -> Iterator[tuple[Text, Any]]:
    """Yield the tags and values of a pairlist."""
    while isinstance(cell, RObject) and cell.type == Type.PAIR:
        tag, value, cell = cell.items
        yield tag, value


class _Binary:
    def __init__(self, content: bytes, position: int, order: str) -> None:
        self.content, self.position, self.order = content, position, order
        self.unpack = struct.Struct(f"{order}i").unpack_from

    def integer(self) -> int:
        self.position += 4
        return self.unpack(self.content, self.position - 4)[0]

    def numbers(self, dtype: str, size: int) -> np.ndarray:
        values = np.frombuffer(self.content, self.order + dtype, size, self.position)
        self.position += values.nbytes
        return values

    def string(self, size: int) -> bytes:
        self.position += size
        if size < 0 or self.position > len(self.content):
            raise ValueError("it ends too soon")
        return self.content[self.position - size : self.position]


class _Ascii:
    def __init__(self, content: bytes) -> None:
        self.words = iter(content.split())

    def word(self) -> bytes:
        if word := next(self.words, None):
            return word
        raise ValueError("it ends too soon")

    def integer(self) -> int:
        return NA_INTEGER if (word := self.word()) == b"NA" else int(word)

    def double(self) -> float:
        word = self.word().decode()
        return np.nan if word == "NA" else float.fromhex(word) if "x" in word else float(word)

    def numbers(self, dtype: str, size: int) -> np.ndarray:
        read = {"i4": self.integer, "f8": self.double, "u1": lambda: int(self.word(), 16)}[dtype]
        return np.array([read() for _ in range(size)], dtype)

    def string(self, size: int) -> bytes:
        # R's escapes are C's, of which Python lacks only \?.
        escaped = self.word().replace(b"\\?", b"?") if size else b""
        return escaped.decode("unicode_escape").encode("latin-1")


class _Parser:
    def __init__(self, source: _Binary | _Ascii) -> None:
        self.source, self.integer = source, source.integer
        self.references: list[Text] = []

    def item(self) -> _Step:
        flags = self.integer()
        kind = flags & 0xFF
        if kind in _CONSTANTS:
            return None
        if kind == _REFERENCE:
            return self.references[(flags >> 8 or self.integer()) - 1]
        if kind == _SYMBOL:
            self.references.append(self.text(self.integer()))
            return self.references[-1]
        if kind == _CHARACTERS:
            return self.text(flags)
        if kind in (_ENVIRONMENT, *_NAMED_ENVIRONMENTS):
            self.references.append(None)
            self.integer()
            yield from self.items(4 if kind == _ENVIRONMENT else self.integer())
            return None
        if kind in _CELLS:
            if flags & _HAS_ATTRIBUTES:
                yield self.item()
            tag = (yield self.item()) if flags & _HAS_TAG else None
            return RObject(kind, [tag, *(yield from self.items(2))])
        found = RObject(kind, (yield from self.content(kind)))
        if flags & _HAS_ATTRIBUTES or kind == Type.ALTREP:
            found.attributes = dict(pairs((yield self.item())))
        return found

    def items(self, count: int) -> _Step:
        found = []
        for _ in range(count):
            found.append((yield self.item()))
        return found

    def content(self, kind: int) -> _Step:
        if kind in (Type.LOGICAL, Type.INTEGER, Type.DOUBLE):
            return self.source.numbers("f8" if kind == Type.DOUBLE else "i4", self.length())
        if kind == Type.TEXT:
            return [self.text(self.integer()) for _ in range(self.length())]
        if kind in (Type.LIST, _EXPRESSION, Type.ALTREP):
            return (yield from self.items(2 if kind == Type.ALTREP else self.length()))
        if kind in (_POINTER, _WEAK_REFERENCE):
            self.references.append(None)
            yield from self.items(2 if kind == _POINTER else 0)
        elif kind in (_COMPLEX, _RAW):
            self.source.numbers("u1" if kind == _RAW else "f8", self.length() << (kind != _RAW))
        elif kind in _PRIMITIVES:
            self.source.string(self.integer())
        elif kind == _BYTECODE:
            self.integer()
            yield self.bytecode()
        elif kind != _S4:
            raise ValueError(f"it has an object of the unknown type {kind}")
        return ()

    def length(self) -> int:
        if (size := self.integer()) < 0:
            raise ValueError("a vector's length is out of range")
        return size

    def text(self, flags: int) -> Text:
        if (size := self.integer()) == -1:
            return None
        raw = self.source.string(size)
        try:
            # R takes Latin-1 for its superset, Windows-1252.
            return raw.decode(
                "cp1252" if flags & _LATIN_1 else "utf-8" if flags & _UTF_8 else "ascii"
            )
        except UnicodeError:
            return raw.decode("latin-1") if flags & _LATIN_1 else raw

    def bytecode(self) -> _Step:
        yield self.item()
        for _ in range(self.integer()):
            kind = self.integer()
            yield self.bytecode() if kind == _BYTECODE else self.code(kind)

    def code(self, kind: int) -> _Step:
        """Step over a constant of bytecode, whose calls have a notation of their own."""
        if kind in (_SHARED_USE, _SHARED_DEFINITION):
            self.integer()
            if kind == _SHARED_USE:
                return
            kind = self.integer()
        if kind in _CODE_CELLS_WITH_ATTRIBUTES:
            yield self.item()
        yield self.item()
        if kind in (*_CODE_CELLS, *_CODE_CELLS_WITH_ATTRIBUTES):
            for _ in range(2):
                yield self.code(self.integer())
