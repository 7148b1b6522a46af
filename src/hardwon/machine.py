"""Where Hardwon keeps what belongs to the machine and to no workspace."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return _chosen("HARDWON_CACHE_DIR") or platformdirs.user_cache_path("hardwon")


def data_folder() -> Path:
    """Only its user may look inside."""
    folder = _chosen("HARDWON_DATA_DIR") or platformdirs.user_data_path("hardwon")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _chosen(variable: str) -> Path | None:
    return Path(chosen).expanduser().absolute() if (chosen := os.environ.get(variable)) else None
