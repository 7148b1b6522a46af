"""OpenTelemetry traces, to Langfuse or any OTLP endpoint. No failure here reaches the caller."""

import atexit
import base64
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hardwon.progress import printable, say
from hardwon.secrecy import redacted

_LONGEST_TEXT, _SECONDS_TO_SEND = 100_000, 3
_NO = ("false", "0", "no", "off")


@dataclass
class Span:
    """With no `inner` span, tracing is off."""

    inner: Any = None
    tracer: Any = None
    # What every span of the trace carries, since Langfuse filters on each one's own attributes.
    shared: dict[str, Any] = field(default_factory=dict)

    def set(self, attributes: dict[str, Any]) -> None:
        if self.inner:
            self.inner.set_attributes(
                {name: value for name, value in attributes.items() if value is not None}
            )

    def input(self, text: str) -> None:
        self.set({"langfuse.observation.input": _content(text)} if self.inner else {})

    def output(self, text: str) -> None:
        self.set({"langfuse.observation.output": _content(text)} if self.inner else {})


_current: ContextVar[Span | None] = ContextVar("span", default=None)
# A lone engine's process drives one run, and its threads begin with no context.
_of_the_process: list[Span] = []


@contextmanager
def trace(
    name: str, text: str, *, user: str | None, session: str, version: str, whole_process: bool = False
) -> Iterator[Span]:
    shared = {"user.id": user, "session.id": session, "langfuse.version": version}
    shared |= {"langfuse.trace.name": name}
    with _opened(name, Span(None, _tracer(), shared | {"langfuse.trace.tags": [name, version]})) as root:
        root.input(text)
        if whole_process:
            _of_the_process.append(root)
        try:
            yield root
        finally:
            if whole_process:
                del _of_the_process[0]


@contextmanager
def span(name: str) -> Iterator[Span]:
    """Part of the trace that is under way, if one is."""
    with _opened(name, _current.get() or next(iter(_of_the_process), Span())) as opened:
        yield opened


def carrier() -> dict[str, Any] | None:
    """The place in the trace that is under way, as JSON, for another thread or machine."""
    current = _current.get()
    if not current or not current.inner:
        return None
    context = current.inner.get_span_context()
    ids = {"trace": hex(context.trace_id), "span": hex(context.span_id), "flags": int(context.trace_flags)}
    return {**ids, "shared": current.shared}


@contextmanager
def continued(place: dict[str, Any] | None) -> Iterator[None]:
    """The block's spans go under a `carrier`."""
    above = None
    if place and (tracer := _tracer()):
        from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags

        context = SpanContext(
            int(place["trace"], 16), int(place["span"], 16), True, TraceFlags(place["flags"])
        )
        above = Span(NonRecordingSpan(context), tracer, place["shared"])
    token = _current.set(above)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def _opened(name: str, parent: Span) -> Iterator[Span]:
    if parent.tracer is None:
        yield parent
        return
    from opentelemetry.context import Context
    from opentelemetry.trace import StatusCode, set_span_in_context

    above = set_span_in_context(parent.inner) if parent.inner else Context()
    opened = Span(parent.tracer.start_span(name, above), parent.tracer, parent.shared)
    opened.set(parent.shared)
    token = _current.set(opened)
    try:
        yield opened
    except BaseException as error:
        opened.inner.set_status(StatusCode.ERROR, f"{type(error).__name__}: {_content(str(error))}")
        raise
    finally:
        _current.reset(token)
        opened.inner.end()


def _content(text: str) -> str:
    is_masked = any(
        os.environ.get(f"{one}_TRACE_CONTENT", "").strip().lower() in _NO for one in ("LANGFUSE", "HARDWON")
    )
    return "[masked]" if is_masked else printable(redacted(text))[:_LONGEST_TEXT]


def _tracer() -> Any:
    setting = os.environ.get
    targets: list[tuple[str, str]] = []
    keys = [setting(f"LANGFUSE_{kind}_KEY", "") for kind in ("PUBLIC", "SECRET")]
    if setting("LANGFUSE_ENABLED", "").strip().lower() not in ("", *_NO) and all(keys):
        base = setting("LANGFUSE_BASE_URL") or setting("LANGFUSE_HOST") or "https://cloud.langfuse.com"
        targets.append((f"{base.rstrip('/')}/api/public/otel/v1/traces", ":".join(keys)))
    if general := setting("OTEL_EXPORTER_OTLP_ENDPOINT"):
        general = f"{general.rstrip('/')}/v1/traces"
    if endpoint := setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or general:
        targets.append((endpoint, ""))
    return _tracer_for(tuple(targets)) if targets else None


@cache
def _tracer_for(targets: tuple[tuple[str, str], ...]) -> Any:
    """A provider of our own, so that a program that embeds Hardwon keeps its global one."""
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.util.re import parse_env_headers

        logging.getLogger("opentelemetry").setLevel(logging.ERROR)
        service = os.environ.get("OTEL_SERVICE_NAME", "hardwon")
        provider = TracerProvider(resource=Resource.create({"service.name": service}), shutdown_on_exit=False)
        # The exporter adds these to every target's headers, and they hold the other collector's key.
        given = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_HEADERS") or os.environ.get(
            "OTEL_EXPORTER_OTLP_HEADERS"
        )
        blanked = dict.fromkeys(parse_env_headers(given, liberal=True), "") if given and targets[1:] else {}
        for endpoint, keys in targets:
            basic = f"Basic {base64.b64encode(keys.encode()).decode()}"
            headers = (
                blanked | {"authorization": basic, "x-langfuse-ingestion-version": "4"} if keys else None
            )
            exporter = OTLPSpanExporter(endpoint, headers=headers, timeout=_SECONDS_TO_SEND)
            provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=500))
        atexit.register(_send_the_rest, provider)
        return provider.get_tracer("hardwon")
    except Exception as error:
        say(f"Tracing is off, because it could not be set up: {error}")
        return None


def _send_the_rest(provider: Any) -> None:
    """A collector that does not answer holds up the exit for a moment at most."""
    with suppress(Exception):
        provider.shutdown()
