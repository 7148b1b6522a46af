"""Which files a folder or a glob stands for. Hidden files, keys and links are never among them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hardwon.errors import InputError, some
from hardwon.guard.paths import NEVER_READ, readable_path
from hardwon.layout import AUTHORED, STORES
from hardwon.plan.workflow import Plan
from hardwon.secret_files import is_secret_entry
from hardwon.sources.documents.formats import SUFFIXES

MAX_FILES = 200_000
_WILDCARD = re.compile(r"[*?\[]")
# Hidden files, and what programs leave beside the documents.
_LITTER = re.compile(r"\.|~\$|(__MACOSX|__pycache__|node_modules|Thumbs\.db|desktop\.ini)$")
# A step may be granted such a file, but a folder's documents go to the model unasked.
_NAMED_AS_SECRET = re.compile(
    r"(secrets?|credentials|passwords?|api[-_]?keys?)\.(txt|md|json|ya?ml)", re.IGNORECASE
)


class Listed(NamedTuple):
    # Its path as the source spells it.
    name: str
    path: Path
    size: int
    modified: int


@dataclass
class Listing:
    files: list[Listed] = field(default_factory=list)
    # The names of what was left out, by the reason.
    left_out: dict[str, list[str]] = field(default_factory=dict)

    def notices(self, source: str) -> list[str]:
        return [f"{source}: left out {why}: {some(names)}." for why, names in self.left_out.items()]


@dataclass(frozen=True)
class Folder:
    """A source of documents: where its search starts, and the pattern for each level below that."""

    path: Path
    name: str
    pattern: tuple[str, ...]
    # The workspace's own files, in case it lies within the folder.
    closed: frozenset[Path]

    @classmethod
    def of(cls, plan: Plan, source: str) -> "Folder | None":
        """None for a source that is a file of rows. A name that exists is never taken for a glob."""
        root, parts = plan.workflow.root, PurePosixPath(source).parts
        path, fixed = readable_path(plan, source), len(parts)
        pattern: tuple[str, ...] = ("**", "*")
        if _WILDCARD.search(source) and not path.exists():
            while _WILDCARD.search(name := str(PurePosixPath(*parts[:fixed]))):
                if (root / os.path.expanduser(name)).is_dir():
                    break
                fixed -= 1
            path, pattern = readable_path(plan, name), tuple(part.lower() for part in parts[fixed:])
        elif not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            return None
        if ".git" in path.parts or ".." in pattern:
            raise InputError(
                f'"{source}" cannot be read: a source is not in .git, and has no ".." after a "*".'
            )
        closed = frozenset(root / name for name in (*NEVER_READ, *STORES, *AUTHORED, "runs"))
        return cls(path, str(PurePosixPath(*parts[:fixed])), pattern, closed)

    def listing(self) -> Listing:
        """In the order of their names."""
        found = Listing()
        if self.path.is_file():
            status = self.path.stat()
            return Listing([Listed(self.name, self.path, status.st_size, status.st_mtime_ns)])
        if not self.path.is_dir():
            raise InputError(f"{self.name} does not exist.")
        for file in self._walk(self.path, PurePosixPath(self.name), {0}, found):
            found.files.append(file)
            if len(found.files) > MAX_FILES:
                raise InputError(f"{self.name} has more than {MAX_FILES:,} documents. Name a part of it.")
        return found

    def _walk(self, folder: Path, name: PurePosixPath, levels: set[int], found: Listing) -> Iterator[Listed]:
        """`levels` are the places in the pattern at which this folder's entries may be."""
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if folder == self.path:
                raise InputError(f"{name} cannot be read: {error.strerror}.") from None
            found.left_out.setdefault("folders that cannot be opened", []).append(str(name))
            return
        for entry in entries:
            path, below = folder / entry.name, self._after(levels, entry.name)
            if _LITTER.match(entry.name) or path in self.closed or not below:
                continue
            shown = name / os.fsencode(entry.name).decode(errors="backslashreplace")
            if is_secret_entry(entry.path) or _NAMED_AS_SECRET.fullmatch(entry.name):
                found.left_out.setdefault("secret files", []).append(str(shown))
            elif entry.is_dir(follow_symlinks=False):
                if deeper := below - {len(self.pattern)}:
                    yield from self._walk(path, shown, deeper, found)
            elif len(self.pattern) not in below and not entry.is_dir():
                continue
            elif why := self._why_not(entry):
                found.left_out.setdefault(why, []).append(str(shown))
            else:
                with suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    yield Listed(str(shown), path, status.st_size, status.st_mtime_ns)

    def _after(self, levels: set[int], name: str) -> set[int]:
        """Where in the pattern a path is after this name. "**" stands for any number of folders."""
        reached = set()
        for level in levels:
            while level < len(self.pattern) and self.pattern[level] == "**":
                reached.add(level)
                level += 1
            if level == len(self.pattern):
                reached.add(level)
            elif fnmatchcase(name.lower(), self.pattern[level]):
                reached.add(level + 1)
        return reached

    def _why_not(self, entry: os.DirEntry[str]) -> str | None:
        suffix = os.path.splitext(entry.name)[1].lower()
        if not entry.is_file(follow_symlinks=False):
            return "links and special files"
        # A glob that names a suffix, as "*.py" does, asks for those files.
        if suffix not in SUFFIXES and not (suffix and self.pattern[-1].endswith(suffix)):
            return "files of a kind that is not read"
        return None
