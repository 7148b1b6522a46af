"""A list that may be too long for memory, kept in a temporary file and read a page at a time."""

import json
import marshal
import os
import struct
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Generic, TypeVar

Value = TypeVar("Value")
IN_A_PAGE = 1000
_BYTES_IN_MEMORY = 2**18
# Before each page: its size in bytes, and how many values it has.
_HEADING = struct.Struct("<QQ")


def in_pages(values: Iterable[Value]) -> Iterator[list[Value]]:
    remaining = iter(values)
    while page := list(islice(remaining, IN_A_PAGE)):
        yield page


class Spool(Generic[Value]):
    """Its values are JSON's, bytes and plain tuples. It can be read many times, and its file goes with it."""

    def __init__(self, values: Iterable[Value] = (), *, file: IO[bytes] | None = None) -> None:
        """A `file` has another spool's `as_bytes`, from where it stands to its end."""
        self._file = file or SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        # Where each page starts, and its size.
        self._places: list[tuple[int, int]] = []
        self._length = 0
        while heading := self._file.read(_HEADING.size):
            size, length = _HEADING.unpack(heading)
            self._note_page(size, length)
            self._file.seek(size, os.SEEK_CUR)
        self.extend(values)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Value]:
        return chain.from_iterable(self.pages())

    def extend(self, values: Iterable[Value]) -> None:
        for page in in_pages(values):
            packed = marshal.dumps(page)
            self._file.seek(0, os.SEEK_END)
            self._file.write(_HEADING.pack(len(packed), len(page)))
            self._note_page(len(packed), len(page))
            self._file.write(packed)

    def pages(self) -> Iterator[list[Value]]:
        for start, size in self._places:
            yield marshal.loads(self._read(start, size))

    def as_bytes(self) -> Iterator[bytes]:
        """Only for another process of the same Python, since the format is not a stable one."""
        for start, size in self._places:
            yield self._read(start - _HEADING.size, _HEADING.size + size)

    def _note_page(self, size: int, length: int) -> None:
        self._places.append((self._file.tell(), size))
        self._length += length

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


def json_text(value: Any) -> str:
    """What a JSON column stores. A spool is the list that it stands for, whose objects are never all made."""
    if not isinstance(value, Spool):
        return json.dumps(value)
    members = ", ".join(json.dumps(page)[1:-1] for page in value.pages())
    return f"[{members}]"
