"""One turn: store the message, plan, operate, ground, and commit all of the result or none."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from hardwon import tracing
from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.ledger.crash import crash_point
from hardwon.scratchpad import grounding, guardrails, skills, store, transcript
from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.interpret import TurnPlan, interpret, settled
from hardwon.scratchpad.operations import OPERATIONS, Outcome, Task
from hardwon.scratchpad.pad import Pad, clean
from hardwon.scratchpad.settings import LONGEST_MESSAGE, MOST_MEMORIES, MOST_TABS, Settings
from hardwon.scratchpad.store import Address, Rows
from hardwon.scratchpad.writer import Writer, prompt_version

Event = dict[str, Any]
_FIXED = {"publish_request": guardrails.CANNOT_PUBLISH, "disallowed": guardrails.DISALLOWED}
_DOING = {
    "expand": "Expanding",
    "tighten": "Tightening",
    "brainstorm": "Finding angles",
    "critique": "Reading as an editor",
    "chat": "Replying",
    "build": "Building",
}


class Turn:
    """`tell` is given each event but the last, which `take` gives. With no `tell`, nothing is streamed."""

    def __init__(self, settings: Settings, address: Address, tell: Callable[[Event], None] | None) -> None:
        self._settings, self._address, self._writer = settings, address, Writer(settings)
        self._listener, self._said = tell, ""

    def take(self, message: str, base_version: int | None, skill_id: str | None) -> Event:
        if not isinstance(message, str) or not message.strip() or len(message) > LONGEST_MESSAGE:
            raise InputError(f"A message should be text of 1 to {LONGEST_MESSAGE:,} characters.")
        message, address = clean(message).strip(), self._address
        with address.rows(writing=True) as rows:
            is_choice = message in transcript.offered(rows)
            arrived_at, number = rows.head()[0], rows.say("user", message, status="pending", chosen=is_choice)
        about: dict[str, Any] = {"user": address.user, "session": address.thread, "version": prompt_version()}
        try:
            with tracing.trace("scratchpad", message, **about) as span, address.in_turn():
                final = self._in_turn(message, number, is_choice, base_version, arrived_at, skill_id)
                span.output(final["assistant_message"])
                with suppress(HardwonError):
                    transcript.summarize(address, self._writer)
                return final
        except BaseException as error:
            why = str(error) if isinstance(error, HardwonError) else "The turn was interrupted."
            with address.rows(writing=True) as rows:
                is_pending = store.messages.c.details["status"].as_string() == "pending"
                details = {"status": "failed", "error": clean(why), "chosen": is_choice}
                rows.update(store.messages, store.messages.c.id == number, is_pending, details=details)
            raise

    def _in_turn(
        self,
        message: str,
        number: int,
        is_choice: bool,
        base: int | None,
        arrived_at: int,
        skill_id: str | None,
    ) -> Event:
        with self._address.rows() as rows:
            head, pad = rows.head()
            if base is not None and not (type(base) is int and base == arrived_at):
                pad = rows.pad_at(base)
                if head != arrived_at:
                    raise ConflictError(
                        "The pad changed while this waited, so no version was dropped. Send it again."
                    )
                head = base
            given, context = rows.given(), transcript.context(rows, number, self._settings)
            tabs = [one.artifact["body"] for one in rows.all(store.tabs)]
            shown = "\n".join([pad.body, *tabs, *transcript.offered(rows)])
        known = skills.available(self._settings)
        self._status("interpret", "Reading your message")
        with tracing.span("interpret"):
            plan = settled(message, self._settings.guardrails.disallowed_phrases) if not is_choice else None
            if skill_id is not None and not (plan and plan.safety_flag):
                plan = TurnPlan("build", skill_id=skill_id if skill_id in known else None)
            elif is_choice and message in pad.body:
                plan = TurnPlan("expand", message)
            plan = plan or interpret(self._writer, message, pad, known, context)
        said = plan.note if plan.mode == "confirm" else message
        is_note = plan.mode in ("jot", "confirm", "remember")
        is_void = is_choice or plan.safety_flag
        gives = "" if is_void else grounding.vouched(said, shown, [*given, *pad.sources], is_note=is_note)
        given = [*given, gives]
        if plan.safety_flag:
            outcome = Outcome(_FIXED[plan.safety_flag])
        else:
            self._status(plan.mode, _DOING.get(plan.mode, "Writing it down"))
            streams = (self._draft, self._say) if self._listener else (None, None)
            with tracing.span(plan.mode):
                outcome = OPERATIONS[plan.mode](
                    Task(self._writer, plan, message, pad, context, given, known, *streams)
                )
            self._status("grounding", "Checking the claims")
            with tracing.span("grounding"):
                phrases = self._settings.guardrails.disallowed_phrases
                subject = guardrails.without_phrases(plan.subject, phrases)
                # A title has no open questions, so one with an invention is not used.
                subject = "" if unsupported(f"# {subject}", [*given, *pad.sources]) else subject
                outcome = _grounded(_named(outcome, replace(plan, subject=subject), pad), pad, given, known)
        with self._address.rows(writing=True) as rows:
            self._commit(rows, outcome, plan, pad, head)
            details = {"status": "done", "chosen": is_choice} | ({"gives": gives} if gives != message else {})
            rows.update(store.messages, store.messages.c.id == number, details=details)
            state = rows.state()
            crash_point("before-turn-commit")
        self._tell("artifact", artifact=state["artifact"], draft=False)
        self._say(outcome.reply)
        if outcome.choice:
            self._tell("ui_choice", tool="request_choice", **outcome.choice)
        told = {"assistant_message": outcome.reply, "choice": outcome.choice or None, **state}
        return {
            **told,
            "plan": asdict(plan) | {"passages": list(plan.passages)},
            "model_calls": self._writer.calls,
        }

    def _commit(self, rows: Rows, outcome: Outcome, plan: TurnPlan, pad: Pad, head: int) -> None:
        if outcome.pad and outcome.pad != pad:
            rows.keep(outcome.pad, head, plan.mode, self._settings.guardrails.max_scratchpad_versions)
        if outcome.artifact:
            if len(rows.all(store.tabs)) >= MOST_TABS:
                raise InputError(f"A thread may have {MOST_TABS} tabs. Close one first.")
            rows.add(store.tabs, artifact=outcome.artifact | {"version": head})
        if plan.mode == "remember" and plan.note not in (remembered := rows.remembered()):
            if len(remembered) >= MOST_MEMORIES or len(plan.note) > 500:
                raise InputError(f"I can remember {MOST_MEMORIES} things of up to 500 characters each.")
            rows.connection.execute(sa.insert(store.memories).values(user=rows.user, text=plan.note))
        rows.say("assistant", outcome.reply, **({"choice": outcome.choice} if outcome.choice else {}))

    def _status(self, stage: str, text: str) -> None:
        self._tell("status", stage=stage, text=text)

    def _draft(self, pad: Pad) -> None:
        self._tell("artifact", artifact=pad.as_json(), draft=True)

    def _say(self, so_far: str) -> None:
        if so_far.startswith(self._said) and (delta := so_far.removeprefix(self._said)):
            self._said = so_far
            self._tell("reply", delta=delta)

    def _tell(self, kind: str, **fields: Any) -> None:
        if self._listener:
            self._listener({"type": kind, **fields})


def _named(outcome: Outcome, plan: TurnPlan, before: Pad) -> Outcome:
    """A pad gets a title with its first text, and a new one when the subject changes. Its text stays."""
    pad = outcome.pad or before
    is_renamed = plan.subject_changed and bool(before.title) and plan.mode != "build"
    if not is_renamed and (pad.title or not outcome.pad):
        return outcome
    opening = re.split(r"(?<=[.!?:])\s|\n", (plan.note or pad.body).strip(), maxsplit=1)[0]
    title = plan.subject or " ".join(opening.split()[:8]).strip("#*.,:;!? ")
    if not (title := title[:1].upper() + title[1:100]) or title == pad.title:
        return outcome
    renamed = (
        f" The pad is now called \u201c{title.rstrip('?')}\u201d, and keeps what it had."
        if is_renamed
        else ""
    )
    return replace(outcome, pad=replace(pad, title=title), reply=outcome.reply + renamed)


def _grounded(outcome: Outcome, before: Pad, given: list[str], known: dict[str, skills.Skill]) -> Outcome:
    """Every edit and every artifact passes through here."""
    asked = 0
    if outcome.pad and outcome.pad != before:
        pad = grounding.grounded(outcome.pad, given)
        asked = len({*pad.open_questions} - {*outcome.pad.open_questions})
        outcome = replace(outcome, pad=pad)
    if outcome.artifact:
        body = known[outcome.artifact["skill_id"]].without_headings(outcome.artifact["body"])
        own = grounding.questions(body, [*given, *before.sources])
        outcome, asked = replace(outcome, artifact=outcome.artifact | {"open_questions": own}), len(own)
    remark = f" {asked} claim{'s need' if asked > 1 else ' needs'} your confirmation: see the open questions."
    return replace(outcome, reply=outcome.reply + remark) if asked else outcome
