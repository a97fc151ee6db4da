"""What a call printed."""

_MOST_BYTES = 100_000


def append(printed: bytearray, chunk: bytes) -> None:
    """Add to the output, keeping only its beginning and its end."""
    printed += chunk
    if len(printed) > _MOST_BYTES:
        printed[_MOST_BYTES // 2 : -_MOST_BYTES // 2] = b"\n[...]\n"
