"""Chooses the files of another project's log, and says why each other file is passed over."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from hardwon.errors import InputError
from hardwon.importers.decision_logs.names import name_of_file
from hardwon.text.reading import read_text

MOST_FILES, MOST_BYTES = 5_000, 10 * 2**20
_MARKDOWN = (".md", ".markdown", ".mdx", ".txt", "")
_OTHER_MARKUP = {".rst": "reStructuredText", ".adoc": "AsciiDoc", ".asciidoc": "AsciiDoc"}
_INDEXES = {"readme", "index", "_index", "toc", "summary", "_sidebar"}
_ABOUT_A_PROJECT = {"changelog", "contributing", "license"}
_IN_A_TEMPLATES_NAME = re.compile(
    r"template|m?adr|decision|record|bare|minimal|short|long|full|nygard|0+|x+|n+|y+|mm|dd|yyyymmdd"
)


def files_in(path: Path) -> list[tuple[Path, PurePosixPath]]:
    """Each file, with its name from the folder that was named. Raises InputError past the limits."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    found, size = [], 0
    for file in _walk(path) if path.is_dir() else [path]:
        found.append((file, PurePosixPath(file.relative_to(path).as_posix() if file != path else file.name)))
        size += file.stat().st_size if file.is_file() and file.suffix.lower() in _MARKDOWN else 0
        if len(found) > MOST_FILES or size > MOST_BYTES:
            raise InputError(
                f"{path} is over the limit of {MOST_FILES:,} files or {MOST_BYTES // 2**20} MiB of text."
                " Import it in parts."
            )
    return found


def text_in(file: Path, name: PurePosixPath, *, is_named: bool) -> str:
    """Raises InputError, with the reason, for a file that is no part of the log."""
    suffix, named = file.suffix.lower(), name_of_file(name)
    if file.is_symlink() and not is_named:
        raise InputError("it is a link. Import what it points to.")
    if suffix in _OTHER_MARKUP:
        raise InputError(f"it is {_OTHER_MARKUP[suffix]}. Convert it to Markdown, such as with pandoc.")
    if suffix not in _MARKDOWN:
        raise InputError("it is not Markdown.")
    words = re.findall(r"[^\W_]+", name.with_suffix("").name.casefold())
    is_called_so = "template" in words and all(map(_IN_A_TEMPLATES_NAME.fullmatch, words))
    if is_called_so or (name.parent.name.casefold() in ("template", "templates") and not named.label):
        raise InputError("it is a template.")
    if not (is_named or named.label or named.date) and name.stem.casefold() in _INDEXES | _ABOUT_A_PROJECT:
        raise InputError("it is an index, a README or the like. If it holds entries, import it by name.")
    return read_text(file, "it")


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    for root, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        links = [name for name in folders if Path(root, name).is_symlink()]
        yield from (Path(root, name) for name in sorted(files + links) if name[0] != ".")
