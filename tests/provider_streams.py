"""A reply as each provider streams it."""

import json
import struct
import zlib


def stream_of(provider, body, pieces, whole):
    """The content type and the bytes. `body` is the same reply as it is when it is not streamed."""
    protocol = {"azure": "openai", "vertex": "google"}.get(provider, provider)
    start, end = _EVENTS.get(protocol, _chat)(body, pieces)
    events = [*start, *end] if whole else start
    if provider == "bedrock":
        return "application/vnd.amazon.eventstream", b"".join(_frame(*event) for event in events)
    return "text/event-stream", "".join(map(_sent_event, events)).encode()


def _sent_event(event):
    if event == "[DONE]":
        return "data: [DONE]\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _frame(kind, payload):
    """A message of Amazon's event stream: lengths, headers and payload, with two checksums."""
    fields = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    data = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + data
    return message + struct.pack(">I", zlib.crc32(message))


def _chat(body, pieces):
    head = body | {"object": "chat.completion.chunk", "usage": None}

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason, "native_finish_reason": reason}
        return head | {"choices": [choice]}

    end = [chunk({}, "stop"), head | {"choices": [], "usage": body["usage"]}, "[DONE]"]
    return [chunk({"content": piece}) for piece in pieces], end


def _openai(body, pieces):
    (message,), place = body["output"], {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    begun = body | {"status": "in_progress", "output": [], "usage": None}
    start = [
        {"type": "response.created", "response": begun},
        {"type": "response.output_item.added", "output_index": 0, "item": message | {"content": []}},
        *({"type": "response.output_text.delta", "delta": piece, **place} for piece in pieces),
    ]
    return start, [
        {"type": "response.output_text.done", "text": "".join(pieces), **place},
        {"type": "response.output_item.done", "output_index": 0, "item": message},
        {"type": "response.completed", "response": body},
    ]


def _anthropic(body, pieces):
    begun = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    start = [
        {"type": "message_start", "message": begun},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
            for piece in pieces
        ),
    ]
    return start, [
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}},
        {"type": "message_stop"},
    ]


def _google(body, pieces):
    def chunk(text, **more):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **more}]}

    head = {"modelVersion": body["modelVersion"]}
    return [head | chunk(piece) for piece in pieces], [body | chunk("", finishReason="STOP")]


def _bedrock(body, pieces):
    start = [
        ("messageStart", {"role": "assistant"}),
        *(("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": piece}}) for piece in pieces),
    ]
    return start, [
        ("contentBlockStop", {"contentBlockIndex": 0}),
        ("messageStop", {"stopReason": "end_turn"}),
        ("metadata", {"usage": body["usage"], "metrics": body["metrics"]}),
    ]


_EVENTS = {"openai": _openai, "anthropic": _anthropic, "google": _google, "bedrock": _bedrock}
