"""Downloads and converts an embedded model into the cache, where it appears whole or not at all."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars, tqdm

from hardwon import progress
from hardwon.models.convert import check_convertible, convert
from hardwon.models.failure import ModelError
from hardwon.models.model_files import DESCRIPTION_FILES, HubSource, Source, gguf_path


def fetch_gguf(source: Source) -> None:
    """Put the file at `gguf_path(source)`, unless another process does so first."""
    target = gguf_path(source)
    label = source.repo if isinstance(source, HubSource) else source.name
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_file():
                _put_in_place(_build(source, target, label), target)
    except ModelError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        raise ModelError(f"Could not download or convert {label}: {cause}", fatal=True) from error


def _build(source: Source, target: Path, label: str) -> Path:
    if isinstance(source, HubSource) and source.file:
        return _download(source.repo, source.file, local_dir=target.parent / ".download")
    folder = _download_safetensors(source.repo) if isinstance(source, HubSource) else source
    # The name is fixed, so that what a killed conversion left is overwritten and not piled up.
    partial = target.with_suffix(".partial")
    try:
        convert(folder, partial, label)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    return partial


def _put_in_place(whole: Path, target: Path) -> None:
    with whole.open("rb") as file:
        os.fsync(file.fileno())
    whole.replace(target)


def _download_safetensors(repo: str) -> Path:
    index_name = "model.safetensors.index.json"
    with disable_progress_bars():
        # One file first: left to find the revision, a snapshot waits for a silent Hub forever.
        revision = Path(hf_hub_download(repo, "config.json")).parent.name
        folder = Path(
            snapshot_download(repo, revision=revision, allow_patterns=[*DESCRIPTION_FILES, index_name])
        )
    check_convertible(folder, repo)
    index = folder / index_name
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
    for shard in sorted(set(shards)) or ["model.safetensors"]:
        _download(repo, shard, revision=revision)
    return folder


def _download(repo: str, file: str, **options: Any) -> Path:
    with ExitStack() as tasks:

        class Bar(tqdm):
            """Draws nothing, and passes the bytes written on to Hardwon's own progress."""

            def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
                super().__init__(total=total, disable=True)  # type: ignore[no-untyped-call]
                size = f" ({total / 1e6:,.0f} MB)" if total else ""
                self._advance = tasks.enter_context(progress.task(f"Downloading {repo}{size}", total))
                self._advance(initial)

            def update(self, n: float | None = 1) -> None:
                self._advance(n or 0)

            def update_transfer(self, *_: object, **__: object) -> None:
                """Without these two, a Xet download opens a second bar for its network traffic."""

            set_transfer_postfix_str = update_transfer

        return Path(hf_hub_download(repo, file, tqdm_class=Bar, **options))
