"""Reads a provider's failure: what it said, whether to try again, and whether any call can work."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import httpx2
from pydantic_ai import exceptions

_FATAL = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelNotFoundError,
    exceptions.ModelQuotaExceededError,
)
_FATAL_STATUSES = (401, 402, 404, 405)
_FATAL_CODES = ("invalid_api_key", "model_not_found", "insufficient_quota")


@dataclass(frozen=True)
class Fault:
    """`rejected` means that the request itself was at fault, so a different one might pass."""

    message: str
    retry: bool = False
    retry_after: float | None = None
    fatal: bool = False
    rejected: bool = False


class _FalseSuccessError(Exception):
    def __init__(self, body: object) -> None:
        self.body = body


async def refuse_false_success(response: httpx2.Response) -> None:
    """Stop a 200 that holds no answer here, since the providers' libraries would lose its words."""
    if response.status_code != 200 or "event-stream" in response.headers.get("content-type", ""):
        return
    try:
        body = json.loads(await response.aread())
    except ValueError:
        raise _FalseSuccessError(f"a body that is not JSON: {response.text or '(empty)'}") from None
    if not isinstance(body, dict) or (body.get("error") and not body.get("choices")):
        raise _FalseSuccessError(body)


def read_fault(error: Exception) -> Fault:
    for cause in _causes(error):
        if isinstance(cause, _FalseSuccessError):
            return _false_success(cause.body)
    if isinstance(error, exceptions.ModelHTTPError):
        status = error.status_code
        # OpenRouter reports an unknown model as a plain 400.
        unknown = "is not a valid model" in _words(error.body)
        fatal = isinstance(error, _FATAL) or status in _FATAL_STATUSES or unknown
        too_long = isinstance(error, exceptions.ModelContextWindowExceededError)
        return Fault(
            f"answered {status}: {_words(error.body)}",
            retry=_is_passing(status) and not fatal and not too_long,
            retry_after=error.retry_after,
            fatal=fatal,
            rejected=status in (400, 422) and not fatal and not too_long,
        )
    for cause in _causes(error):
        if isinstance(cause, httpx2.TransportError):
            detail = str(cause) or type(cause).__name__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Fault(f"could not be reached: {detail}", retry=True, fatal=True)
            return Fault(f"dropped the connection: {detail}", retry=True)
    if isinstance(error, exceptions.ModelEmptyResponseError | exceptions.ModelInvalidResponseError):
        return Fault(f"sent a reply with no answer in it: {_words(error.body or str(error))}", retry=True)
    # What is left was raised on this side, often by a library that cannot express the schema.
    return Fault(f"failed: {error or type(error).__name__}", fatal=isinstance(error, _FATAL), rejected=True)


def _false_success(body: object) -> Fault:
    error = body.get("error") if isinstance(body, dict) else None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdecimal() and len(code) == 3 else 500
    fatal = status in _FATAL_STATUSES or code in _FATAL_CODES
    return Fault(
        f"answered 200 with {'an error: ' if error else ''}{_words(body)}",
        retry=_is_passing(status) and not fatal,
        fatal=fatal,
        rejected=status in (400, 422),
    )


def _is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _words(body: object) -> str:
    """The sentence inside an error body, which providers nest in a few ways."""
    if isinstance(body, dict):
        metadata = body.get("metadata")
        upstream = f" ({metadata['raw']})" if isinstance(metadata, dict) and metadata.get("raw") else ""
        for field in ("error", "message", "detail"):
            if body.get(field):
                return _words(body[field]) + upstream
    return " ".join(str(body or "(no message)").split())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
