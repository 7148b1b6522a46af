"""The AG-UI endpoint: one turn of the Scratchpad, as a stream of that protocol's events."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from typing import Any
from uuid import uuid4

from ag_ui import core as ag
from ag_ui.encoder import EventEncoder
from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.scratchpad.conversation import astream_conversation
from hardwon.scratchpad.threads import Threads
from hardwon.web.access import AGENT
from hardwon.web.people import other_user
from hardwon.web.requests import StrictRoute

Json = dict[str, Any]
router = APIRouter(route_class=StrictRoute, include_in_schema=False)
_STATE = ("artifact", "versions", "head", "derived")
_OPTIONS = ("base_version", "skill_id", "selection", "selection_start")
_CODES: dict[type, str] = {InputError: "bad_input", ConflictError: "conflict"}


@router.post(AGENT)
async def agent(run: ag.RunAgentInput, request: Request) -> StreamingResponse:
    props = _object(run.forwarded_props, "forwardedProps")
    config = _object(props.get("runConfig", props.get("run_config")), "runConfig")
    user = request.user.user or other_user(props.get("user_id", ""))
    if not isinstance(config.get("skill_id"), str | None):
        raise InputError("runConfig.skill_id should be text.")
    options = {name: config[name] for name in _OPTIONS if config.get(name) is not None}
    events, encoder = _events(run, user, options), EventEncoder()
    # The turn is under way before anything is sent, so a client that has gone cannot stop it.
    started = await anext(events)

    async def encoded() -> AsyncIterator[str]:
        yield encoder.encode(started)
        async for event in events:
            yield encoder.encode(event)

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(encoded(), media_type=encoder.get_content_type(), headers=headers)


async def _events(run: ag.RunAgentInput, user: str, options: Json) -> AsyncIterator[ag.BaseEvent]:
    unsent = [ag.RunStartedEvent(thread_id=run.thread_id, run_id=run.run_id)]
    try:
        stored = await asyncio.to_thread(lambda: Threads(user).state(run.thread_id))
        if (message := _message(run, options.get("skill_id"))) is not None:
            turn = astream_conversation(user, run.thread_id, message, **options)
            first = asyncio.ensure_future(anext(turn))
            # With nobody left to read a failure, it is still on the stored message.
            first.add_done_callback(_ignore_failure)
            await asyncio.sleep(0)
        yield unsent.pop()
        yield _snapshot(stored)
        if message is None:
            yield ag.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id)
            return
        reply = _Reply(stored)
        try:
            told = await first
            while told["type"] != "final":
                for event in reply.events(told):
                    yield event
                told = await anext(turn)
        except Exception:
            # The client must not be left with a draft that was never stored.
            for event in reply.ending(stored):
                yield event
            raise
        for event in reply.ending(told):
            yield event
        result = {key: told[key] for key in ("assistant_message", "plan", "head")}
        yield ag.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id, result=result)
    except Exception as error:
        if unsent:
            yield unsent.pop()
        if not (is_named := isinstance(error, HardwonError | OSError)):
            logging.exception("A turn failed")
        why = str(error) if is_named else "The turn failed. The server's log has the cause."
        yield ag.RunErrorEvent(message=why, code=_CODES.get(type(error), "failed"))


class _Reply:
    """Turns the Scratchpad's events into AG-UI's."""

    def __init__(self, state: Json) -> None:
        self._state, self._id, self._is_open = state, uuid4().hex, False

    def events(self, told: Json) -> list[ag.BaseEvent]:
        match told["type"]:
            case "status":
                return [_snapshot(self._state, {"stage": told["stage"], "text": told["text"]})]
            case "artifact" if told["draft"]:
                # A snapshot for each word would send every version again.
                self._state = self._state | {"artifact": told["artifact"]}
                change: Any = {"op": "replace", "path": "/artifact", "value": told["artifact"]}
                return [ag.StateDeltaEvent(delta=[change])]
            case "reply":
                start = (
                    [] if self._is_open else [ag.TextMessageStartEvent(message_id=self._id, role="assistant")]
                )
                self._is_open = True
                return [*start, ag.TextMessageContentEvent(message_id=self._id, delta=told["delta"])]
        return []

    def ending(self, state: Json) -> list[ag.BaseEvent]:
        events: list[ag.BaseEvent] = [ag.TextMessageEndEvent(message_id=self._id)] if self._is_open else []
        if choice := state.get("choice"):
            call = uuid4().hex
            events += [
                ag.ToolCallStartEvent(
                    tool_call_id=call, tool_call_name="request_choice", parent_message_id=self._id
                ),
                ag.ToolCallArgsEvent(tool_call_id=call, delta=json.dumps(choice)),
                ag.ToolCallEndEvent(tool_call_id=call),
            ]
        return [*events, _snapshot(state)]


def _snapshot(state: Json, progress: Json | None = None) -> ag.BaseEvent:
    return ag.StateSnapshotEvent(snapshot={key: state[key] for key in _STATE} | {"progress": progress})


def _message(run: ag.RunAgentInput, skill: str | None) -> str | None:
    """The server has the transcript, so only the last message counts. A tool's result is a choice."""
    last = run.messages[-1] if run.messages else None
    if not isinstance(last, ag.UserMessage | ag.ToolMessage):
        return None if skill is None else f"Build the {skill.replace('_', ' ')}"
    if isinstance(last.content, str):
        return last.content
    texts = [part.text for part in last.content if isinstance(part, ag.TextPart)]
    if len(texts) < len(last.content):
        raise InputError("The Scratchpad takes only text.")
    return "\n".join(texts)


def _object(value: object, name: str) -> Json:
    if not isinstance(value, dict | None):
        raise InputError(f"{name} should be an object.")
    return value or {}


def _ignore_failure(done: asyncio.Future[Any]) -> None:
    """Asking for the exception keeps asyncio from logging it as never retrieved."""
    if not done.cancelled():
        done.exception()
