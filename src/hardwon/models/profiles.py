"""What a model can be relied on to do. Other packages ask about one ability, never about a kind of model."""

import os
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from hardwon.models.names import PROVIDERS, split_name


@dataclass(frozen=True)
class Profile:
    # It can be trusted with a long chain of tool calls. If not, it is given forms to fill in.
    chains_tools: bool = True
    # It can be shown a JSON Schema without copying it into its answer.
    reads_schemas: bool = True
    # It can answer several questions in one reply, and attend to a long prompt.
    takes_batches: bool = True
    # Its own judgement of evidence is worth acting on. If not, code decides, and it only finds words.
    weighs_evidence: bool = True
    # It follows an example far better than a rule.
    needs_examples: bool = False
    # A grammar ends its text at a `maxLength`, even within a word.
    is_cut_at_max_length: bool = False
    # How many items it is given at once, unless the step says.
    concurrency: int = 8
    # It answers one call at a time, so further calls would only wait out their time limits.
    is_serial: bool = False


_EMBEDDED = Profile(
    chains_tools=False,
    reads_schemas=False,
    takes_batches=False,
    weighs_evidence=False,
    needs_examples=True,
    is_cut_at_max_length=True,
    concurrency=1,
    is_serial=True,
)
_HOSTED = Profile()
# A server on this machine often has one slot, and a queue behind it.
_NEARBY = replace(_HOSTED, concurrency=1)


def profile_of(model: str) -> Profile:
    provider = split_name(model)[0]
    if provider == "local":
        return _EMBEDDED
    if provider == "ollama" or (provider == "compat" and not _is_remote(PROVIDERS[provider].url(os.environ))):
        return _NEARBY
    return _HOSTED


def _is_remote(url: str) -> bool:
    """Hosted services use TLS, and a server that people run for themselves seldom does."""
    return urlsplit(url).scheme == "https"
