"""The SQLite file that holds each file's passages, words and vectors."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardwon.errors import InputError
from hardwon.search import files, keywords
from hardwon.search.embedder import DIMENSIONS, Vectors
from hardwon.search.passages import name_of, passages

# Raise it when the schema, the passages, the words or the embedder change.
_VERSION = 1
# A passage's id is its file's id plus its place in the file, so file ids lie this far apart.
STRIDE = files.MAX_FILE_BYTES
# The prefix of its files' paths, a root, and the folders of that root to cover.
Shelf = tuple[str, Path, Sequence[str]]
_SCHEMA = f"""
BEGIN;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL, stamp TEXT, digest BLOB NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, text TEXT NOT NULL, titled TEXT NOT NULL, hash BLOB NOT NULL);
CREATE INDEX passages_by_hash ON passages (hash);
CREATE TABLE vectors (hash BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE VIRTUAL TABLE file_words USING fts5 (words, tokenize = "{keywords.TOKENIZER}");
CREATE VIRTUAL TABLE passage_words USING fts5 (words, tokenize = "{keywords.TOKENIZER}");
PRAGMA user_version = {_VERSION};
COMMIT;
"""

Matches = NDArray[np.void]


class File(NamedTuple):
    id: int
    path: str
    stamp: str | None
    digest: bytes


@contextmanager
def opened(path: Path) -> Iterator["Catalog"]:
    """The caller holds a lock. Raises sqlite3.DatabaseError if the file is damaged or of another version."""
    with closing(sqlite3.connect(path)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version == 0:
            connection.executescript(_SCHEMA)
        elif version != _VERSION:
            raise sqlite3.DatabaseError(f"it is of version {version}")
        yield Catalog(connection)


class Catalog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def refresh(self, shelves: Sequence[Shelf]) -> tuple[list[File], dict[str, str]]:
        """Catch up with the disk. Gives the files in order of id, and by path why others are left out."""
        found, problems = dict[str, tuple[Path, str, str | None]](), dict[str, str]()
        for prefix, root, folders in shelves:
            stamps, left_out = files.scan(root, folders)
            found |= {prefix + name.removeprefix("./"): (root, name, stamp) for name, stamp in stamps.items()}
            problems |= {prefix + name.removeprefix("./"): prefix + why for name, why in left_out.items()}
        known = {row[1]: File(*row) for row in self._db.execute("SELECT * FROM files")}
        last = max((file.id for file in known.values()), default=0)
        current = []
        with self._db:
            for path, (root, name, stamp) in found.items():
                old = known.get(path)
                if old and stamp and stamp == old.stamp:
                    current.append(known.pop(path))
                    continue
                try:
                    text = files.read(root, name.removeprefix("./"))
                except InputError as error:
                    problems[path] = str(error)
                    continue
                digest = _hash(f"{path}\0{text}")
                if old and digest == old.digest:
                    current.append(known.pop(path))
                    if stamp != old.stamp:
                        self._db.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, old.id))
                elif text.strip():
                    last += STRIDE
                    current.append(File(last, path, stamp, digest))
                    self._add(current[-1], text)
            # Last, so that a passage that has only moved keeps its vector.
            for file in known.values():
                self._remove(file)
        return sorted(current), problems

    def _add(self, file: File, text: str) -> None:
        run, name = self._db.execute, name_of(file.path)
        run("INSERT INTO files VALUES (?, ?, ?, ?)", file)
        words = keywords.indexed(f"{name}\n{text}")
        run("INSERT INTO file_words (rowid, words) VALUES (?, ?)", (file.id, words))
        for number, passage in enumerate(passages(file.path, text), file.id):
            row = (number, passage.text, passage.titled, _hash(passage.titled))
            run("INSERT INTO passages VALUES (?, ?, ?, ?)", row)
            words = keywords.indexed(f"{name}\n{passage.headings}\n{passage.text}")
            run("INSERT INTO passage_words (rowid, words) VALUES (?, ?)", (number, words))

    def _remove(self, file: File) -> None:
        hashes = self._db.execute("SELECT hash FROM passages WHERE id BETWEEN ? AND ?", _ids(file)).fetchall()
        for table in ("files", "passages", "file_words", "passage_words"):
            self._db.execute(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", _ids(file))
        self._db.executemany(
            "DELETE FROM vectors WHERE hash = ? "
            "AND NOT EXISTS (SELECT 1 FROM passages WHERE hash = vectors.hash)",
            hashes,
        )

    def matches(self, table: Literal["file_words", "passage_words"], terms: Sequence[str]) -> Matches:
        """The `id` and BM25 `score` of each row that has any of the terms."""
        rows = self._db.execute(
            f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ?",
            (" OR ".join(f'"{term}"' for term in terms),),
        )
        return np.fromiter(rows, [("id", np.int64), ("score", np.float64)])

    def texts(self, file: File) -> list[str]:
        rows = self._db.execute("SELECT text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id", _ids(file))
        if not (texts := [text for (text,) in rows]):
            raise sqlite3.DatabaseError("a file has lost its passages")
        return texts

    def unembedded(self, among: Iterable[File]) -> list[str]:
        query = (
            "SELECT titled FROM passages WHERE id BETWEEN ? AND ? "
            "AND NOT EXISTS (SELECT 1 FROM vectors WHERE hash = passages.hash)"
        )
        return list({text: None for file in among for (text,) in self._db.execute(query, _ids(file))})

    def keep(self, texts: Sequence[str], vectors: Vectors) -> None:
        with self._db:
            rows = zip(map(_hash, texts), map(np.ndarray.tobytes, vectors), strict=True)
            self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def vectors(self, file: File) -> Vectors:
        """A row for each of the file's passages."""
        query = (
            "SELECT vector FROM passages LEFT JOIN vectors USING (hash) WHERE id BETWEEN ? AND ? ORDER BY id"
        )
        rows = [vector for (vector,) in self._db.execute(query, _ids(file))]
        if not rows or any(not isinstance(row, bytes) or len(row) != DIMENSIONS * 4 for row in rows):
            raise sqlite3.DatabaseError("a vector is damaged")
        return np.frombuffer(b"".join(rows), np.float32).reshape(-1, DIMENSIONS)


def _ids(file: File) -> tuple[int, int]:
    return file.id, file.id + STRIDE - 1


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
