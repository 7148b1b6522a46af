"""Everything that waits for the owner: questions, calls, proposals, decisions and deliveries."""

import json
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.inbox.approvals import FAILED
from hardwon.layout import DEFAULT_GROUP
from hardwon.ledger.rows import to_json
from hardwon.plan.workflow import fingerprint
from hardwon.text.json_schema import text_of, value_of
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.keyed import Keyed
from hardwon.web.console.wording import in_words

Item = dict[str, Any]
_KINDS = {
    "question": "Question",
    "approval": "Needs approval",
    "uncertain": "Outcome unknown",
    "proposal": "Proposal",
    "write_back": "Not delivered",
    "decision": "Pulse asks",
}
# For each answer: what its button says, and what is said once it is given.
_ANSWERS = {
    "approval": {
        "approve": ("Approve", "Approved."),
        "reject": ("Reject", "Rejected. The call is not made."),
    },
    "uncertain": {
        "happened": ("It happened", "Noted. The call is not made again."),
        "retry": ("It did not: make the call", "The call is made when its run goes on."),
        "reject": ("Drop it", "Dropped. The call is not made."),
        "release": ("None was made: stop asking", "The calls are no longer held."),
    },
    "proposal": {"yes": ("Apply", "Applied."), "no": ("Decline", "Declined.")},
    "write_back": {"retry": ("Send again", "Tried again."), "drop": ("Drop", "Dropped.")},
}
# These reach further than the card shows, and no undo takes them back.
_ASKED_AGAIN = {
    ("uncertain", "release"): "Was none of the held calls made before? All of them may then be made.",
    ("write_back", "drop"): "Drop these changes? The service will not get them. Your table keeps them.",
}


@page("inbox")
async def inbox(view: View) -> None:
    cards: dict[Hashable, WaitingCard] = {}

    async def in_bulk(ids: list[int], answer: str) -> None:
        """Those that were shown, and none that has come since."""
        verb, done = _ANSWERS["approval"][answer]
        if answer == "approve" and any(cards[one].edits() for one in ids):
            parts.refuse("You have edited a call. Approve that one first.")
        elif await parts.agreed(f"{verb} these {len(ids):,} calls?", verb):
            await act(partial(view.workspace.respond, ",".join(map(str, ids)), answer), done.split()[0])
            await live.refresh()

    def draw_one(entry: Item | list[int]) -> None:
        if isinstance(entry, dict):
            cards[entry["id"]] = WaitingCard(view, entry, live.refresh)
            return
        with parts.card(), parts.line():
            ui.label(f"{len(entry):,} calls wait for approval.").classes("grow")
            for answer in ("approve", "reject"):
                parts.quiet_button(f"{answer.capitalize()} all", partial(in_bulk, entry, answer))

    def draw(waiting: list[Item]) -> None:
        calls = [one["id"] for one in waiting if one["kind"] == "approval"]
        entries: dict[Hashable, Item | list[int]] = {"in bulk": calls} if len(calls) > 1 else {}
        listed.show(entries | by_id(waiting))

    advice = "Questions and decisions for you appear here."
    listed = Keyed(draw_one, partial(parts.empty, "o_inbox", "Nothing is waiting", advice))
    live = Live(view.workspace.inbox, draw, in_place=True)
    await live.refresh()


def by_id(waiting: list[Item]) -> dict[Hashable, Item]:
    """A write-back that has left the settings has no time of its own, and would be redrawn at each look."""
    return {
        one["id"]: one | {"asked": None} if one["kind"] == "write_back" and "rows" not in one else one
        for one in waiting
    }


class WaitingCard:
    """One thing that waits. `then` is called once it is answered."""

    def __init__(self, view: View, item: Item, then: Callable[[], Awaitable[object]]) -> None:
        self._view, self._item, self._then = view, item, then
        self._drafts: list[Draft] = []
        self._is_answering, self._has_failed = (
            False,
            item["kind"] == "approval" and FAILED in item["question"],
        )
        with parts.card():
            self._heading()
            self._question()
            self._arguments = {
                name: self._field(name, _editable(given)) for name, given in item.get("arguments", {}).items()
            }
            if why := item.get("why"):
                parts.notice(in_words("\n".join(why)))
            parts.diffs(item.get("files", ()))
            if item.get("outdated"):
                parts.notice("What it would change has changed since, so it can no longer be applied.", "bad")
            with parts.line():
                self._buttons()

    def edits(self) -> dict[str, Any]:
        """The arguments that the owner has changed. One that was not text is read as JSON."""
        return {
            name: typed if isinstance(given, str) else value_of(typed)
            for name, given in self._item.get("arguments", {}).items()
            if (typed := self._arguments[name].value or "") != _editable(given)
        }

    def _heading(self) -> None:
        item = self._item
        about = [
            item["step"] and f"Step {item['step']}",
            item.get("item") and f"item {item['item']}",
            f"group {item['group']}" if item["group"] not in (None, DEFAULT_GROUP) else "",
            item.get("issue_id"),
            parts.when(item["asked"]),
        ]
        with parts.line():
            if self._has_failed:
                parts.status("Call failed", "bad")
            else:
                parts.status("outdated" if item.get("outdated") else _KINDS[item["kind"]], "busy")
            parts.muted(" · ".join(filter(None, about)))
            if item["kind"] in ("question", "approval", "uncertain"):
                ui.link("Its run", self._view.link("runs/show", run=item["run_id"]))
            if item["kind"] == "write_back":
                ui.link("Its table", self._view.link("tables", table=item["table"]))

    def _question(self) -> None:
        """What a call's question goes on to say is why it is asked."""
        item, question = self._item, self._item["question"]
        if item["kind"] in ("uncertain", "write_back"):
            question = in_words(question)
            for option, (words, _) in _ANSWERS[item["kind"]].items():
                question = question.replace(f'. "{option}" s', f'. "{words}" s')
        asked, mark, why = question.partition("? ") if "tool" in item else (question, "", "")
        ui.label(asked + mark.strip()).classes("text subtitle" if "tool" in item else "text")
        if why:
            parts.notice(why, "bad" if self._has_failed else "")
        if item["kind"] == "uncertain":
            parts.muted("Look in the service before you answer, since a second call could do it twice.")

    def _field(self, name: str, text: str) -> ui.textarea:
        # An id may come again in a workspace that is restored or made anew.
        self._drafts.append(Draft(fingerprint(["inbox", self._item["id"], self._item["asked"], name])))
        return self._drafts[-1].keep(ui.textarea(name, value=text).props("autogrow"))

    def _buttons(self) -> None:
        item = self._item
        if not item["options"]:
            field = self._field("Your answer", "").classes("grow")
            parts.button("Answer", lambda: self._respond(field.value or ""))
        is_choice_among_equals = item["kind"] == "question"
        for number, option in enumerate(item["options"]):
            if option == "yes" and item.get("outdated"):
                continue
            is_first = number == 0 and item["kind"] != "uncertain"
            button = parts.button if is_first and not is_choice_among_equals else parts.quiet_button
            button(self._words(option)[0], partial(self._respond, option))

    def _words(self, answer: str) -> tuple[str, str]:
        if self._has_failed and answer == "approve":
            return "Try again", "Approved."
        usual = self._item.get("titles", {}).get(answer, answer), "Answered."
        return _ANSWERS.get(self._item["kind"], {}).get(answer, usual)

    async def _respond(self, answer: str) -> None:
        """One answer at a time, from whichever of its buttons."""
        if self._is_answering:
            return
        self._is_answering = True
        try:
            if not answer.strip():
                parts.refuse("Type an answer first.")
            elif await self._is_meant(answer):
                await self._send(answer)
        finally:
            self._is_answering = False

    async def _is_meant(self, answer: str) -> bool:
        question = _ASKED_AGAIN.get((self._item["kind"], answer))
        return question is None or await parts.agreed(question, self._words(answer)[0])

    async def _send(self, answer: str) -> None:
        client, told = ui.context.client, self._words(answer)[1]
        if answer in ("approve", "retry") and (edits := self.edits()):
            answer = to_json(edits)
        if done := await act(partial(self._view.workspace.respond, self._item["id"], answer)):
            for draft in self._drafts:
                draft.forget()
            outcome = done["outcome"] if self._item["kind"] == "decision" else ""
            with client:
                ui.notify(outcome or told, multi_line=bool(outcome), timeout=8000 if outcome else 2000)
        await self._then()


def _editable(given: Any) -> str:
    """A browser's field has no carriage returns, and their loss is no edit."""
    if isinstance(given, dict | list):
        return json.dumps(given, indent=2, ensure_ascii=False)
    return text_of(given).replace("\r\n", "\n").replace("\r", "\n")
