"""Where an embedded model comes from, and where its GGUF file is kept."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import InputError
from hardwon.machine import cache_folder

MOST_CONTEXT_TOKENS = 8192
DESCRIPTION_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/((?:\w[\w.-]*/)*\w[\w.-]*\.gguf))?")


@dataclass(frozen=True)
class HubSource:
    """A repository of safetensors, or one GGUF file in a repository."""

    repo: str
    file: str | None


Source = HubSource | Path


def parse_source(model: str) -> Source:
    """Read what follows `local:`."""
    path = Path(os.path.expanduser(model))
    if os.path.isfile(path) or os.path.isfile(path / "config.json"):
        return path.resolve()
    if (found := _HUB_NAME.fullmatch(model)) and not found[1].endswith(".gguf"):
        return HubSource(found[1], found[2])
    raise InputError(
        f'Model "local:{model}" is not a GGUF file, a folder with config.json and safetensors, '
        'or a Hugging Face name ("owner/repo" or "owner/repo/file.gguf").'
    )


def gguf_path(source: Source) -> Path:
    """The file to load. It exists only once it is complete."""
    models = cache_folder() / "models"
    if isinstance(source, HubSource):
        return models / source.repo / source.file if source.file else _converted(models / source.repo)
    if source.is_file():
        return source
    # A folder that is trained again must be converted again.
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in model_parts(source)]
    version = hashlib.sha256(repr(files).encode()).hexdigest()[:12]
    return _converted(models / f"{source.name}-{version}")


def _converted(folder: Path) -> Path:
    """A conversion that is there already is used, whatever precision its name may state."""
    return min(folder.glob("converted*.gguf"), default=folder / "converted.gguf")


def model_parts(folder: Path) -> list[Path]:
    """The files that a conversion reads."""
    files = [*(folder / name for name in DESCRIPTION_FILES), *sorted(folder.glob("model*.safetensors"))]
    return [file for file in files if file.is_file()]


def context_tokens(source: Source) -> int:
    """The context that the model is loaded with: its trained size, capped to bound memory."""
    try:
        # gguf's reader takes seconds to parse the vocabulary, which comes after this field.
        with gguf_path(source).open("rb") as file:
            trained = re.search(rb"\.context_length\x04\0\0\0(.{4})", file.read(1 << 16), re.DOTALL)
    except OSError:
        return MOST_CONTEXT_TOKENS
    return min(int.from_bytes(trained[1], "little"), MOST_CONTEXT_TOKENS) if trained else MOST_CONTEXT_TOKENS
