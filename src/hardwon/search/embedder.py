"""Turns texts into unit vectors, keeping each so that it is computed once."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hardwon.errors import HardwonError
from hardwon.machine import cache_folder
from hardwon.progress import say, task

if TYPE_CHECKING:
    from fastembed import TextEmbedding

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
# The model reads only the start of a long text, so one is embedded in pieces, which are averaged.
_PIECE_CHARACTERS = 500
_MOST_PIECES = 64
_BATCH = 512
_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "onnx/model.onnx",
)
_lock = threading.Lock()
_loaded: "TextEmbedding | None" = None
_threads: int | None = None

Vectors = NDArray[np.float32]


def embed(texts: Sequence[str], folder: Path) -> Vectors:
    """A row for each text. Vectors are kept in `folder`, which may be deleted at any time."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "vectors.sqlite"
    try:
        return _kept_or_computed(texts, path)
    except (sqlite3.DatabaseError, ValueError):
        say(f"{path.name} was damaged, so its vectors are computed again.")
        path.unlink(missing_ok=True)
        return _kept_or_computed(texts, path)


def _kept_or_computed(texts: Sequence[str], path: Path) -> Vectors:
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    with closing(sqlite3.connect(path, timeout=120)) as kept:
        # A damaged file is made anew, so no item waits for the disk.
        kept.execute("PRAGMA synchronous=OFF")
        kept.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            hashes = [hashlib.sha256(f"{MODEL}\n{text}".encode()).digest() for text in batch]
            marks = ",".join("?" * len(hashes))
            known = dict(kept.execute(f"SELECT hash, vector FROM vectors WHERE hash IN ({marks})", hashes))
            if new := {key: text for key, text in zip(hashes, batch, strict=True) if key not in known}:
                computed = dict(zip(new, map(np.ndarray.tobytes, compute(list(new.values()))), strict=True))
                with kept:
                    kept.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", computed.items())
                known |= computed
            vectors[start : start + _BATCH] = [np.frombuffer(known[key], np.float32) for key in hashes]
    return vectors


def keep_to_one_thread() -> None:
    """For a process that embeds a text at a time: further threads would spin for longer than it takes."""
    global _threads
    _threads = 1


def compute(texts: Sequence[str]) -> Vectors:
    """A row for each text, kept nowhere."""
    pieces = [
        (text[start : start + _PIECE_CHARACTERS], index)
        for index, text in enumerate(texts)
        for start in range(0, len(text) or 1, _PIECE_CHARACTERS)[:_MOST_PIECES]
    ]
    # A batch is padded to its longest text, so like lengths go together.
    pieces.sort(key=lambda piece: len(piece[0]))
    sums = np.zeros((len(texts), DIMENSIONS), np.float32)
    model = load()
    with _lock:
        embedded = model.embed([piece for piece, _ in pieces], batch_size=32)
        for (piece, index), vector in zip(pieces, embedded, strict=True):
            sums[index] += vector * (len(piece) or 1)
    unit: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return unit


def load(download: bool = True) -> "TextEmbedding":
    """The model, loaded once. A copy that is missing or damaged is downloaded, in one attempt."""
    global _loaded
    with _lock:
        try:
            _loaded = _loaded or _from_cache_or_hub(download)
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            raise HardwonError(f"The embedder {MODEL} could not be downloaded or loaded: {cause}.") from error
        return _loaded


def _from_cache_or_hub(download: bool) -> "TextEmbedding":
    # Left to fetch the files, fastembed sleeps between attempts and logs each one.
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    cache = cache_folder() / "embedder"
    cached = [try_to_load_from_cache(MODEL, name, cache) for name in _FILES]
    if complete := all(isinstance(path, str) for path in cached):
        try:
            return _opened(Path(str(cached[0])).parent)
        except Exception:
            if not download:
                raise
    if not download:
        raise FileNotFoundError("a download failed a short while ago, and will be tried again later")
    # The download's own first request has no timeout.
    model_info(MODEL, timeout=10)
    with task("Downloading the embedder"), disable_progress_bars():
        folder = snapshot_download(
            MODEL, cache_dir=cache, allow_patterns=list(_FILES), force_download=complete
        )
    return _opened(Path(folder))


def _opened(folder: Path) -> "TextEmbedding":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if not any(known["model"] == MODEL for known in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=MODEL)
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, normalization=True, sources=source, dim=DIMENSIONS
        )
    return TextEmbedding(
        MODEL, cache_dir=str(cache_folder() / "embedder"), threads=_threads, specific_model_path=str(folder)
    )
