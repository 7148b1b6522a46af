"""One turn: store the message, plan, operate, ground, and commit all of the result or none."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sa

from hardwon import tracing
from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.ledger.crash import crash_point
from hardwon.scratchpad import grounding, guardrails, offers, skills, store, tabs, transcript
from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.interpret import Message, TurnPlan, interpret, settled, to_remember
from hardwon.scratchpad.offers import Offer
from hardwon.scratchpad.operations import OPERATIONS, Outcome, Task
from hardwon.scratchpad.pad import ASSUMPTION, Pad, clean, title_from
from hardwon.scratchpad.settings import LONGEST_MESSAGE, LONGEST_PAD, MOST_MEMORIES, MOST_TABS, Settings
from hardwon.scratchpad.store import Address, Rows
from hardwon.scratchpad.targets import Selection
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
# For each thread with a turn under way in this process, what its latest turn sets when it ends.
_latest: dict[Address, threading.Event] = {}
_arriving = threading.Lock()


@dataclass(frozen=True)
class Sent:
    """A message and what it was sent with. A failed one keeps all of this, so that it can be sent again."""

    message: str
    base_version: int | None = None
    skill_id: str | None = None
    selection: str | None = None
    selection_start: int = 0

    def checked(self) -> "Sent":
        if (
            not isinstance(self.message, str)
            or not self.message.strip()
            or len(self.message) > LONGEST_MESSAGE
        ):
            raise InputError(f"A message should be text of 1 to {LONGEST_MESSAGE:,} characters.")
        selection = self.selection or ""
        if (
            not isinstance(selection, str)
            or len(selection) > LONGEST_PAD
            or type(self.selection_start) is not int
        ):
            raise InputError("A selection should be text of the pad, and its start a whole number.")
        return replace(self, message=clean(self.message).strip(), selection=clean(selection).strip() or None)

    def details(self) -> dict[str, Any]:
        kept = {name: value for name, value in asdict(self).items() if value and name != "message"}
        return {name: value for name, value in kept.items() if name != "base_version" or type(value) is int}


@dataclass(frozen=True)
class _Start:
    """What a turn begins from. `pad` is version `head`."""

    head: int
    pad: Pad
    evidence: Evidence
    context: str
    is_choice: bool
    offer: Offer | None


class Turn:
    """`tell` is given each event but the last, which `take` gives. With no `tell`, nothing is streamed."""

    def __init__(self, settings: Settings, address: Address, tell: Callable[[Event], None] | None) -> None:
        self._settings, self._address, self._writer = settings, address, Writer(settings)
        self._listener, self._said = tell, ""

    def take(self, sent: Sent) -> Event:
        sent, address = sent.checked(), self._address
        with _in_order(address) as earlier:
            with address.rows(writing=True) as rows:
                details = {"chosen": sent.message in transcript.offered(rows), **sent.details()}
                arrived_at, number = (
                    rows.head()[0],
                    rows.say("user", sent.message, status="pending", **details),
                )
            about: dict[str, Any] = {
                "user": address.user,
                "session": address.thread,
                "version": prompt_version(),
            }
            try:
                earlier.wait()
                with tracing.trace("scratchpad", sent.message, **about) as span, address.in_turn():
                    final = self._in_turn(sent, number, self._start(sent, number, arrived_at))
                    span.output(final["assistant_message"])
                    with suppress(HardwonError):
                        transcript.summarize(address, self._writer)
                    return final
            except BaseException as error:
                why = str(error) if isinstance(error, HardwonError) else "The turn was interrupted."
                with address.rows(writing=True) as rows:
                    is_pending = store.messages.c.details["status"].as_string() == "pending"
                    details |= {"status": "failed", "error": clean(why)}
                    rows.update(store.messages, store.messages.c.id == number, is_pending, details=details)
                raise

    def _start(self, sent: Sent, number: int, arrived_at: int) -> _Start:
        with self._address.rows() as rows:
            (head, pad), base = rows.head(), sent.base_version
            if base is not None and not (type(base) is int and base == arrived_at):
                pad = rows.pad_at(base)
                if head != arrived_at:
                    raise ConflictError(
                        "The pad changed while this waited, so no version was dropped. Send it again."
                    )
                head = base
            context, is_choice = (
                transcript.context(rows, number, self._settings),
                sent.message in transcript.offered(rows),
            )
            return _Start(head, pad, rows.evidence(), context, is_choice, offers.taken_up(rows, sent.message))

    def _in_turn(self, sent: Sent, number: int, start: _Start) -> Event:
        known, pad, offer = skills.available(self._settings), start.pad, start.offer
        message, pad = (
            (offer.note, offers.withdrawn(pad, offer, start.evidence)) if offer else (sent.message, pad)
        )
        self._status("interpret", "Reading your message")
        with tracing.span("interpret"):
            plan = self._planned(sent, start, pad, known)
        if plan.safety_flag:
            outcome = Outcome(_FIXED[plan.safety_flag])
        else:
            self._status(plan.mode, _DOING.get(plan.mode, "Writing it down"))
            selection = Selection(sent.selection, sent.selection_start) if sent.selection else None
            streams = (self._draft, self._say) if self._listener else (None, None)
            if message in start.evidence.shown and not pad.find(message):
                # An angle that has left the pad comes back as the model's.
                pad = grounding.written(pad, pad.followed_by(f"{ASSUMPTION} {message}"), start.evidence)
            task = Task(
                self._writer, plan, message, pad, start.context, start.evidence, known, selection, *streams
            )
            with tracing.span(plan.mode):
                outcome = OPERATIONS[plan.mode](task)
            self._status("grounding", "Checking the claims")
            with tracing.span("grounding"):
                outcome = _named(_grounded(outcome, task, start.is_choice and not offer), task)
        is_offered = plan.other_reading not in (None, "publish")
        made = Offer(plan.note, plan.other_reading == "remember") if is_offered else None
        choice = made.choice if made else outcome.choice
        with self._address.rows(writing=True) as rows:
            self._commit(rows, outcome, plan, start)
            details = {"status": "done", "chosen": start.is_choice, "mode": plan.mode}
            rows.update(store.messages, store.messages.c.id == number, details=details)
            extras = {"choice": choice, "offer": made and asdict(made)}
            rows.say("assistant", outcome.reply, **{name: value for name, value in extras.items() if value})
            state = rows.state()
            crash_point("before-turn-commit")
        self._tell("artifact", artifact=state["artifact"], draft=False)
        self._say(outcome.reply)
        if choice:
            self._tell("ui_choice", tool="request_choice", **choice)
        return {
            "assistant_message": outcome.reply,
            "choice": choice or None,
            **state,
            "plan": asdict(plan) | {"passages": list(plan.passages)},
            "model_calls": self._writer.calls,
        }

    def _planned(self, sent: Sent, start: _Start, pad: Pad, known: dict[str, skills.Skill]) -> TurnPlan:
        if offer := start.offer:
            if offer.is_to_remember:
                return TurnPlan("remember", to_remember(offer.note))
            return interpret(self._writer, Message(offer.note, is_request=True), pad, known, start.context)
        plan = (
            None
            if start.is_choice
            else settled(sent.message, self._settings.guardrails.disallowed_phrases, pad)
        )
        if sent.skill_id is not None and not (plan and plan.safety_flag):
            return TurnPlan("build", skill_id=sent.skill_id if sent.skill_id in known else None)
        if start.is_choice and sent.message in start.evidence.shown:
            return TurnPlan("expand", sent.message)
        message = Message(sent.message, has_selection=bool(sent.selection), is_request=start.is_choice)
        return plan or interpret(self._writer, message, pad, known, start.context)

    def _commit(self, rows: Rows, outcome: Outcome, plan: TurnPlan, start: _Start) -> None:
        if outcome.pad and outcome.pad != start.pad:
            rows.keep(outcome.pad, start.head, plan.mode, self._settings.guardrails.max_scratchpad_versions)
        if outcome.artifact:
            if len(rows.all(store.tabs)) >= MOST_TABS:
                raise InputError(f"A thread may have {MOST_TABS} tabs. Close one first.")
            artifact = outcome.artifact["artifact"] | {"version": start.head}
            rows.add(store.tabs, artifact=artifact, grounds=outcome.artifact["grounds"])
        if plan.mode == "remember" and plan.note not in (remembered := rows.remembered()):
            if len(remembered) >= MOST_MEMORIES or len(plan.note) > 500:
                raise InputError(f"I can remember {MOST_MEMORIES} things of up to 500 characters each.")
            rows.connection.execute(sa.insert(store.memories).values(user=rows.user, text=plan.note))
        tabs.follow(rows, rows.head()[1], start.evidence)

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


@contextmanager
def _in_order(address: Address) -> Iterator[threading.Event]:
    """Gives what to wait for, so that notes sent one upon another land in that order."""
    own, nothing = threading.Event(), threading.Event()
    nothing.set()
    with _arriving:
        earlier, _latest[address] = _latest.get(address, nothing), own
    try:
        yield earlier
    finally:
        with _arriving:
            if _latest.get(address) is own:
                del _latest[address]
        own.set()


def _named(outcome: Outcome, task: Task) -> Outcome:
    """A pad gets a title with its first text, and a new one when the subject changes. Its text stays."""
    plan, pad = task.plan, outcome.pad or task.pad
    is_renamed = plan.subject_changed and bool(task.pad.title) and plan.mode != "build"
    if not is_renamed and (pad.title or pad.body == task.pad.body):
        return outcome
    subject = guardrails.without_phrases(plan.subject, task.phrases)
    # A title has no open questions, so one with an invention is not used.
    said = grounding.vouched(task.message, pad, task.evidence)
    subject = "" if unsupported(f"# {subject}", [], [*task.known, said]) else subject
    title = subject[:1].upper() + subject[1:100] or title_from(plan.note or pad.body)
    if not title or title == pad.title:
        return outcome
    renamed = (
        f" The pad is now called \u201c{title.rstrip('?')}\u201d, and keeps what it had."
        if is_renamed
        else ""
    )
    return replace(outcome, pad=replace(pad, title=title), reply=outcome.reply + renamed)


def _grounded(outcome: Outcome, task: Task, is_choice: bool) -> Outcome:
    """All that a model has written passes through here. To pick one of its options is to give nothing."""
    pad, asked = outcome.pad or task.pad, 0
    if outcome.body is not None:
        checked = grounding.written(pad, outcome.body, task.evidence, "" if is_choice else task.message)
        pad, asked = checked, len({*checked.open_questions} - {*pad.open_questions})
    if outcome.artifact:
        headings = task.skills[outcome.artifact["skill_id"]].headings
        text = tabs.grounded(outcome.artifact["body"], headings, pad, task.evidence)
        outcome, asked = (
            replace(outcome, artifact=tabs.stored(outcome.artifact, text)),
            len(text.open_questions),
        )
    remark = f" {asked} claim{'s need' if asked > 1 else ' needs'} your confirmation: see the open questions."
    return replace(outcome, pad=pad, body=None, reply=outcome.reply + (remark if asked else ""))
