"""Traces, as a collector on loopback receives them."""

import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from pad_model import Partner

from hardwon import tracing
from hardwon.scratchpad.writer import prompt_version


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append((self.path, self.headers["Authorization"], body))
            server.keys[self.path] = self.headers["x-team-key"]
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                server.spans += [span for scope in resource.scope_spans for span in scope.spans]
            self.send_response(server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.spans, server.keys, server.status = [], [], {}, 200
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def attributes(span):
    return {one.key: one.value.string_value for one in span.attributes}


@pytest.mark.parametrize(("content", "status"), [("true", 200), ("false", 500)])
def test_a_turn_is_one_trace_and_a_failing_collector_fails_nothing(
    project, model, collector, content, status
):
    Partner(model)
    collector.status = status
    keys = {"LANGFUSE_PUBLIC_KEY": "pk", "LANGFUSE_SECRET_KEY": "sk", "LANGFUSE_TRACE_CONTENT": content}
    on = {"LANGFUSE_ENABLED": "true", "LANGFUSE_BASE_URL": collector.url, **keys}
    assert project.start("pad", "A private thought", "--thread", "t1", **on).wait() == 0
    assert collector.posts[0][:2] == (
        "/api/public/otel/v1/traces",
        f"Basic {base64.b64encode(b'pk:sk').decode()}",
    )
    assert len({span.trace_id for span in collector.spans}) == 1
    assert {span.name for span in collector.spans} == {
        "scratchpad",
        "interpret",
        "chat compat:fake",
        "jot",
        "grounding",
    }
    for told in map(attributes, collector.spans):
        assert (told["session.id"], told["user.id"], told["langfuse.version"]) == (
            "t1",
            "local",
            prompt_version(),
        )
    assert any(b"private" in body for *_, body in collector.posts) == (content == "true")


def test_langfuse_is_found_by_its_older_setting_and_gets_no_other_key(
    own_environment, collector, monkeypatch
):
    os.environ |= {"LANGFUSE_ENABLED": "1", "LANGFUSE_PUBLIC_KEY": "pk", "LANGFUSE_SECRET_KEY": "sk"}
    os.environ |= dict.fromkeys(["LANGFUSE_HOST", "OTEL_EXPORTER_OTLP_ENDPOINT"], collector.url)
    os.environ["OTEL_EXPORTER_OTLP_HEADERS"] = "x-team-key=hush"
    at_exit, real = [], tracing._tracer_for
    monkeypatch.setattr("atexit.register", lambda *call: at_exit.append(call))
    monkeypatch.setattr(tracing, "_tracer_for", lambda targets: targets)
    assert all(url.startswith(collector.url) for url, _ in tracing._tracer())
    real.__wrapped__(tracing._tracer()).start_span("run").end()
    tracing._send_the_rest(at_exit[-1][1])
    assert collector.keys == {"/api/public/otel/v1/traces": "", "/v1/traces": "hush"}


def test_a_run_is_one_trace_across_its_lanes(project, model, collector):
    model.always({"label": "a"})
    project.triage(for_each={"concurrency": 3})
    assert project.start("run", OTEL_EXPORTER_OTLP_ENDPOINT=collector.url).wait() == 0
    assert sorted(span.name for span in collector.spans) == [*["chat compat:fake"] * 3, "run", "step work"]
    assert len({span.trace_id for span in collector.spans}) == 1 and collector.posts[0][0] == "/v1/traces"
