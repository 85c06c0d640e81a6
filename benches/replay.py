"""Makes a long trace from a short one, by repeating its ftrace bundles with their times shifted."""

from collections.abc import Iterator
from pathlib import Path

PERIOD_NS = 2_000_000_000
# Bytes to copy, and times to shift. A time is always written in eight bytes, so no length ever changes.
Template = list[bytes | int]


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def padded(value: int, size: int) -> bytes:
    return bytes((value >> 7 * at) & 127 | (128 if at < size - 1 else 0) for at in range(size))


def fields(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each field's number, its value, and all of its bytes."""
    at = 0
    while at < len(data):
        tag, start = varint(data, at)
        number, end = varint(data, start) if tag & 7 in (0, 2) else (0, start + (8 if tag & 7 == 1 else 4))
        if tag & 7 == 2:
            start, end = end, end + number
        yield tag >> 3, data[start:end], data[at:end]
        at = end


def nested(field: int, parts: Template) -> Template:
    size = sum(8 if isinstance(part, int) else len(part) for part in parts)
    return [bytes([field << 3 | 2]) + padded(size, 1 if size < 128 else 4), *parts]


def bundle(data: bytes) -> Template:
    parts: Template = []
    for field, value, whole in fields(data):
        inner: Template = []
        if field == 2:
            for number, time, raw in fields(value):
                inner += [b"\x08", varint(time, 0)[0]] if number == 1 else [raw]
        elif field == 4:
            for number, times, raw in fields(value):
                first, end = varint(times, 0) if number in (1, 7) and times else (0, 0)
                inner += nested(number, [first, times[end:]]) if end else [raw]
        parts += nested(field, inner) if inner else [whole]
    return nested(1, nested(1, parts))


def write(real: bytes, path: Path, size: int) -> None:
    bundles = (value for _, packet, _ in fields(real) for field, value, _ in fields(packet) if field == 1)
    template = [part for data in bundles for part in bundle(data)]
    with path.open("wb") as file:
        file.write(real)
        shift = 0
        while file.tell() < size:
            shift += PERIOD_NS
            file.write(b"".join(padded(part + shift, 8) if isinstance(part, int) else part for part in template))
