"""Reads a provider's failure: what it said, whether to try again, and whether any call can work."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.usage import RequestUsage

from hardwon.models.prices import reported_cost

_FATAL = (exceptions.ModelAuthenticationError, exceptions.ModelNotFoundError)
_CROWDED = (exceptions.ModelRateLimitError, exceptions.ModelOverloadedError)
_CROWDED_STATUSES = (429, 529)
_FATAL_STATUSES = (401, 404, 405)
_FATAL_CODES = ("invalid_api_key", "model_not_found")
# The errors of the clouds' own libraries that are left are about credentials or settings.
_SIGNING_IN = ("botocore.exceptions", "google.auth.exceptions")
# Finish reasons that pydantic-ai leaves unread: those of vLLM, DeepSeek, Mistral and Gemini.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource", "OTHER")
_CUT_OFF = ("model_length", "repetition")
# The words for an overflow that pydantic-ai leaves unread, or that come inside a 200.
_TOO_LONG = re.compile(
    r"exceeds? (the )?(available |model's )?context"  # llama.cpp, OpenAI's Responses API
    r"|maximum (context|prompt|model) length"  # vLLM, OpenRouter, Mistral, xAI
    r"|context length of only|input length exceeds"  # LM Studio, Ollama
    r"|(prompt|input) (is )?too long"  # Anthropic and Bedrock behind a gateway
    r"|`inputs` (tokens \+|must have less than)",  # Text Generation Inference
    re.IGNORECASE,
)
# A 403 that is about one request's content, and one that is about the key's credit.
_MODERATED = re.compile(r"flagged|moderation|guardrail|request blocked", re.IGNORECASE)
_KEY_SPENT = re.compile(r"key limit exceeded|budget limit exceeded", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    message: str
    retry: bool = False
    retry_after: float | None = None
    # No other call could work either. `no_credit` is one cause of that.
    fatal: bool = False
    no_credit: bool = False
    # The request itself was at fault, so a different one might pass.
    rejected: bool = False
    too_long: bool = False
    # The provider worked on it, and charges for that. `lost` is what it sent.
    billed: bool = False
    lost: ModelResponse | None = None
    # The server has too many calls, so fewer might pass.
    crowded: bool = False
    # It is how a server fails when it is down, which may last for minutes.
    down: bool = False
    status: int | None = None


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
    except httpx2.TransportError as cause:
        raise broken_off(cause) from None
    except ValueError:
        raise _false_success(f"a body that is not JSON: {response.text or '(empty)'}") from None
    if not isinstance(body, dict) or (body.get("error") and not body.get("choices") and "status" not in body):
        raise _false_success(body)
    match body:
        case {"choices": [{"error": dict(error)}, *_]} | {"error": dict(error), "status": _} if error:
            fault = _false_success({"error": error}).fault
            usage = _usage_in(body)
            if usage.output_tokens or usage.cost:
                fault = replace(fault, billed=True, lost=ModelResponse([], usage=usage))
            raise _FaultError(fault)


def finished(response: ModelResponse, *, needs_reason: bool) -> ModelResponse:
    """Raises for a reply that a filter or a failure ended, whose text would pass for a whole answer."""
    details = response.provider_details or {}
    reason = details.get("finish_reason") or details.get("block_reason")
    if response.finish_reason == "content_filter":
        why = _words(details.get("refusal") or reason)
        message = f"refused to answer, or its filter stopped it: {why}"
        raise _FaultError(Fault(message, billed=True, lost=response))
    if response.finish_reason == "error" or reason in _BROKEN_OFF or (needs_reason and not reason):
        message = f"broke off its answer: {_words(reason)}"
        raise _FaultError(Fault(message, retry=True, billed=True, lost=response))
    if not response.parts and response.finish_reason is None:
        message, billed = "sent a reply with no answer in it, and no reason", response.usage.has_values()
        raise _FaultError(Fault(message, retry=True, billed=billed, lost=response))
    if reason in _CUT_OFF:
        response.finish_reason = "length"
    match response.finish_reason, response.parts:
        case "length", [*_, ToolCallPart() as call] if isinstance(call.args, dict) or not call.args:
            # Anthropic closes the arguments that it cut off. Left open, they are refused and not run.
            call.args = json.dumps(call.args or {})[:-1]
    return response


def broken_off(error: Exception) -> Exception:
    """What to raise for a failure once the answer had begun to arrive."""
    message = f"broke off its answer: {str(error) or type(error).__name__}"
    return _FaultError(Fault(message, retry=True, billed=True))


def read_fault(error: Exception, provider: str) -> Fault:
    for cause in _causes(error):
        if isinstance(cause, _FaultError):
            return cause.fault
    if isinstance(error, exceptions.ModelHTTPError):
        message = f"answered {error.status_code}: {_words(error.body)}"
        fault = _by_status(message, error.status_code, error.body, provider, error)
        return replace(fault, retry_after=error.retry_after)
    for cause in _causes(error):
        if isinstance(cause, httpx2.TransportError):
            unreached = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            return _unconnected(str(cause) or type(cause).__name__, unreached)
    if isinstance(error, exceptions.ModelConnectionError):
        return _unconnected(error.message, error.phase == "connect")
    if isinstance(error, exceptions.ModelEmptyResponseError | exceptions.ModelInvalidResponseError):
        return Fault(f"sent a reply with no answer in it: {_words(error.body or str(error))}", retry=True)
    if isinstance(error, exceptions.ModelContextWindowExceededError) or _TOO_LONG.search(str(error)):
        return Fault(f"failed: {error}", too_long=True)
    if type(error) is exceptions.ModelAPIError or isinstance(error, _CROWDED):
        return Fault(f"failed: {error}", retry=True)
    # What is left was raised on this side, often by a library that cannot express the schema.
    fatal = isinstance(error, _FATAL) or type(error).__module__.startswith(_SIGNING_IN)
    return Fault(f"failed: {error or type(error).__name__}", fatal=fatal, rejected=not fatal)


def _unconnected(detail: str, unreached: bool) -> Fault:
    if unreached:
        return Fault(f"could not be reached: {detail}", retry=True, fatal=True, down=True)
    return Fault(f"dropped the connection: {detail}", retry=True, down=True)


def _by_status(message: str, status: int, body: object, provider: str, error: Exception | None) -> Fault:
    words = _words(body)
    if status == 402 or isinstance(error, exceptions.ModelQuotaExceededError) or _KEY_SPENT.search(words):
        return Fault(message, fatal=True, no_credit=True)
    # OpenRouter answers 401 for a bad key, and 403 only for what a request holds.
    if status == 403 and (provider == "openrouter" or _MODERATED.search(words)):
        return Fault(message)
    # It reports an unknown model as a plain 400, and so does Bedrock.
    unknown = "is not a valid model" in words or "model identifier is invalid" in words
    if isinstance(error, _FATAL) or status in _FATAL_STATUSES or unknown:
        return Fault(message, fatal=True)
    if (
        status == 413
        or isinstance(error, exceptions.ModelContextWindowExceededError)
        or _TOO_LONG.search(words)
    ):
        return Fault(message, too_long=True)
    if not _is_passing(status):
        return Fault(message, rejected=status in (400, 422))
    crowded = isinstance(error, _CROWDED) or _is_crowded(status, body)
    return Fault(message, retry=True, crowded=crowded, down=status != 409, status=status)


def _false_success(body: object) -> _FaultError:
    error = body.get("error") if isinstance(body, dict) else None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    message = f"answered 200 with {'an error: ' if error else ''}{_words(body)}"
    if code.isdecimal() and len(code) == 3:
        return _FaultError(_by_status(message, int(code), body, "", None))
    if code in _FATAL_CODES or code == "insufficient_quota":
        return _FaultError(Fault(message, fatal=True, no_credit=code not in _FATAL_CODES))
    too_long = bool(_TOO_LONG.search(message))
    return _FaultError(Fault(message, retry=not too_long, too_long=too_long))


def _usage_in(body: dict[str, Any]) -> RequestUsage:
    """Of a chat completion or a response that failed, which its library would not read."""
    told = body["usage"] if isinstance(body.get("usage"), dict) else {}
    sent, received = (
        next((told[name] for name in names if isinstance(told.get(name), int)), 0)
        for names in (("prompt_tokens", "input_tokens"), ("completion_tokens", "output_tokens"))
    )
    return RequestUsage(input_tokens=sent, output_tokens=received, cost=reported_cost(told))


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
        for field in ("error", "Error", "message", "Message", "detail"):
            if body.get(field):
                return _words(body[field]) + upstream
    return " ".join(str(body or "(no message)").split())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
