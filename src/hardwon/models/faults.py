"""Reads a provider's failure: what it said, whether to try again, and whether any call can work."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse, ToolCallPart

_FATAL = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelNotFoundError,
    exceptions.ModelQuotaExceededError,
)
_CROWDED = (exceptions.ModelRateLimitError, exceptions.ModelOverloadedError)
_CROWDED_STATUSES = (429, 529)
_FATAL_STATUSES = (401, 402, 404, 405)
_FATAL_CODES = ("invalid_api_key", "model_not_found", "insufficient_quota")
# Finish reasons that pydantic-ai leaves unread: those of vLLM, DeepSeek, Mistral and Gemini.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource", "OTHER")
_CUT_OFF = ("model_length", "repetition")


@dataclass(frozen=True)
class Fault:
    """`rejected` means that the request itself was at fault, so a different one might pass.

    `crowded` means that the server has too many calls, so fewer might pass.
    """

    message: str
    retry: bool = False
    retry_after: float | None = None
    fatal: bool = False
    rejected: bool = False
    too_long: bool = False
    billed: bool = False
    crowded: bool = False


class _FaultError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


async def refuse_false_success(response: httpx2.Response) -> None:
    """Stop a 200 that holds no answer here, since the providers' libraries would lose its words."""
    if response.has_redirect_location:
        # Followed, it would take the key to an address that nobody chose.
        raise _FaultError(Fault(f"redirects to {response.headers['location']}", fatal=True))
    if response.status_code != 200 or "event-stream" in response.headers.get("content-type", ""):
        return
    try:
        body = json.loads(await response.aread())
    except ValueError:
        raise _false_success(f"a body that is not JSON: {response.text or '(empty)'}") from None
    if not isinstance(body, dict) or (body.get("error") and not body.get("choices")):
        raise _false_success(body)
    match body.get("choices"):
        case [{"error": dict(error)}, *_] if error:
            raise _false_success({"error": error})


def finished(response: ModelResponse, *, needs_reason: bool) -> ModelResponse:
    """Raises for a reply that a filter or a failure ended, whose text would pass for a whole answer."""
    details = response.provider_details or {}
    reason = details.get("finish_reason") or details.get("block_reason")
    if response.finish_reason == "content_filter":
        why = _words(details.get("refusal") or reason)
        raise _FaultError(Fault(f"refused to answer, or its filter stopped it: {why}", billed=True))
    if response.finish_reason == "error" or reason in _BROKEN_OFF or (needs_reason and not reason):
        raise _FaultError(Fault(f"broke off its answer: {_words(reason)}", retry=True, billed=True))
    if not response.parts and response.finish_reason is None:
        raise _FaultError(Fault("sent a reply with no answer in it, and no reason", retry=True))
    if reason in _CUT_OFF:
        response.finish_reason = "length"
    match response.finish_reason, response.parts:
        case "length", [*_, ToolCallPart() as call] if isinstance(call.args, dict) or not call.args:
            # Anthropic closes the arguments that it cut off. Left open, they are refused and not run.
            call.args = json.dumps(call.args or {})[:-1]
    return response


def read_fault(error: Exception) -> Fault:
    for cause in _causes(error):
        if isinstance(cause, _FaultError):
            return cause.fault
    if isinstance(error, exceptions.ModelHTTPError):
        status = error.status_code
        # OpenRouter reports an unknown model as a plain 400.
        unknown = "is not a valid model" in _words(error.body)
        fatal = isinstance(error, _FATAL) or status in _FATAL_STATUSES or unknown
        too_long = isinstance(error, exceptions.ModelContextWindowExceededError)
        retry = _is_passing(status) and not fatal and not too_long
        return Fault(
            f"answered {status}: {_words(error.body)}",
            retry=retry,
            crowded=retry and (isinstance(error, _CROWDED) or _is_crowded(status, error.body)),
            retry_after=error.retry_after,
            fatal=fatal,
            rejected=status in (400, 422) and not fatal and not too_long,
            too_long=too_long,
        )
    for cause in _causes(error):
        if isinstance(cause, httpx2.TransportError):
            detail = str(cause) or type(cause).__name__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Fault(f"could not be reached: {detail}", retry=True, fatal=True)
            return Fault(f"dropped the connection: {detail}", retry=True)
    if isinstance(error, exceptions.ModelEmptyResponseError | exceptions.ModelInvalidResponseError):
        return Fault(f"sent a reply with no answer in it: {_words(error.body or str(error))}", retry=True)
    if type(error) is exceptions.ModelAPIError:
        return Fault(f"failed: {error}", retry=True)
    # What is left was raised on this side, often by a library that cannot express the schema.
    return Fault(f"failed: {error or type(error).__name__}", fatal=isinstance(error, _FATAL), rejected=True)


def _false_success(body: object) -> _FaultError:
    error = body.get("error") if isinstance(body, dict) else None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdecimal() and len(code) == 3 else 500
    fatal = status in _FATAL_STATUSES or code in _FATAL_CODES
    fault = Fault(
        f"answered 200 with {'an error: ' if error else ''}{_words(body)}",
        retry=_is_passing(status) and not fatal,
        fatal=fatal,
        rejected=status in (400, 422),
        crowded=_is_crowded(status, body) and not fatal,
    )
    return _FaultError(fault)


def _is_passing(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def _is_crowded(status: int, body: object) -> bool:
    # Ollama says "server busy" when its queue is full. Any other 503 may be a server that is down.
    return status in _CROWDED_STATUSES or (status == 503 and "busy" in _words(body).lower())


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
