"""What a user is told before the default model is downloaded."""

from pathlib import Path

from hardwon.models import model_files
from hardwon.models.names import DEFAULT_MODEL, split_name

GB_TO_DOWNLOAD, GB_CONVERTED = 6.2, 1.9
_EARLIER_DEFAULT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def download_notice() -> list[str]:
    repo = split_name(DEFAULT_MODEL)[1]
    lines = [
        f"The embedded model, {repo}, is not here yet. It is a download of {GB_TO_DOWNLOAD} GB, once,"
        f" converted to {GB_CONVERTED} GB in {_file_of(repo).parent}."
        f" After that, `hf cache rm model/{repo}` frees the download."
    ]
    if (earlier := _file_of(_EARLIER_DEFAULT)).is_file():
        lines += [
            f"It replaces {_EARLIER_DEFAULT}. To go on with that, and download nothing,"
            f" set HARDWON_MODEL=local:{_EARLIER_DEFAULT} and start again.",
            f"To remove that, delete {earlier.parent} and run `hf cache rm model/{_EARLIER_DEFAULT}`.",
        ]
    return lines


def _file_of(repo: str) -> Path:
    return model_files.gguf_path(model_files.HubSource(repo, None))
