"""The one way to call a model: blocking, safe from any thread, bounded in time and stoppable."""

import asyncio
import os
import threading
from collections.abc import Sequence
from concurrent import futures
from typing import Protocol

import anyio
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelResponse
from pydantic_ai.usage import RequestUsage

from hardwon import tracing
from hardwon.errors import StoppedError
from hardwon.models import names, prices
from hardwon.models.call import Reply, Request
from hardwon.models.failure import ModelError
from hardwon.models.stated import NOTHING_STATED, Stated

__all__ = ["ModelError", "Reply", "Request", "call_model", "estimate_usd", "prepare"]

_SECONDS_BETWEEN_STOP_CHECKS = 0.1


class _Model(Protocol):
    async def respond(self, request: Request) -> ModelResponse: ...


_models: dict[tuple[str, ...], _Model] = {}
_loading: dict[tuple[str, ...], threading.Lock] = {}
_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()


def prepare(model: str) -> None:
    """Do the slow work that precedes a first call: import, download, convert, load."""
    _model(model)


def call_model(request: Request, stop: threading.Event) -> Reply:
    """Take one turn. Raises ModelError, or StoppedError once `stop` is set."""
    with tracing.span(f"chat {request.model}") as span:
        if span.inner:
            span.set({"langfuse.observation.type": "generation", "gen_ai.request.model": request.model})
            span.input(_as_text(request.messages))
        reply = _called(request, stop)
        if span.inner:
            counts = {
                "input_tokens": reply.input_tokens,
                "output_tokens": reply.output_tokens,
                "cost": reply.usd,
            }
            span.set({f"gen_ai.usage.{name}": count for name, count in counts.items()})
            span.output(_as_text([reply.response]))
        return reply


def _as_text(messages: Sequence[ModelMessage]) -> str:
    parts = (part for message in messages for part in message.parts)
    return "\n\n".join(
        f"{part.part_kind}: {getattr(part, 'content', None) or getattr(part, 'args', '')}" for part in parts
    )


def _called(request: Request, stop: threading.Event) -> Reply:
    if stop.is_set():
        raise StoppedError(f"Stopped before calling {request.model}.")
    model = _model(request.model)
    pending = asyncio.run_coroutine_threadsafe(_respond_in_time(model, request), _event_loop())
    try:
        while not futures.wait([pending], _SECONDS_BETWEEN_STOP_CHECKS).done:
            if stop.is_set():
                raise StoppedError(f"Stopped while waiting for {request.model}.")
        return Reply.to(request, pending.result())
    except futures.CancelledError:
        raise StoppedError("Hardwon is exiting.") from None
    finally:
        pending.cancel()


def estimate_usd(
    model: str, input_tokens: int, output_tokens: int, stated: Stated = NOTHING_STATED
) -> float | None:
    """The price of a call of this size, or None when the model has no known price."""
    return prices.usd(model, RequestUsage(input_tokens=input_tokens, output_tokens=output_tokens), stated)


async def _respond_in_time(model: _Model, request: Request) -> ModelResponse:
    try:
        async with asyncio.timeout(request.seconds):
            return await model.respond(request)
    except TimeoutError:
        # The provider goes on working, and charging, after its caller has left.
        raise ModelError(
            f"{request.model} gave no answer within {round(request.seconds, 1):g} seconds.", billed=True
        ) from None


def _model(name: str) -> _Model:
    # A changed key or address must not be served by the client built for the old one.
    provider = names.PROVIDERS.get(names.split_name(name)[0])
    identity = (
        (name, *(os.environ.get(variable, "") for variable in provider.variables)) if provider else (name,)
    )
    if identity not in _models:
        with _loading.setdefault(identity, threading.Lock()):
            if identity not in _models:
                _models[identity] = _load(name)
    return _models[identity]


def _load(name: str) -> _Model:
    names.check_name(name)
    if missing := names.missing_setting(name, os.environ):
        raise ModelError(missing, fatal=True)
    # Its schema is built on first use, which sixteen lanes would each do for themselves.
    ModelMessagesTypeAdapter.rebuild()
    if names.split_name(name)[0] == "local":
        from hardwon.models.embedded import EmbeddedModel

        return EmbeddedModel(name)
    from hardwon.models.served import ServedModel

    model = ServedModel(name)
    # The price list, and anyio's half for asyncio, would otherwise load while the first calls wait.
    estimate_usd(name, 1, 1)
    asyncio.run_coroutine_threadsafe(anyio.sleep(0), _event_loop()).result()
    return model


def _event_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _loop_lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="model-calls", daemon=True).start()
        return _loop
