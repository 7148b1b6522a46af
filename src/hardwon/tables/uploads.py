"""Gives the bytes of an upload a path, for the readers of files."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def uploaded(name: str, content: bytes) -> Iterator[Path]:
    """Of the name, which a browser sent, only the suffix is used."""
    suffix = re.search(r"\.[A-Za-z]{1,8}\Z", name)
    with tempfile.TemporaryDirectory(prefix="hardwon-upload-") as folder:
        path = Path(folder, f"upload{suffix[0] if suffix else ''}")
        path.write_bytes(content)
        yield path
