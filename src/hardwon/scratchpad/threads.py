"""One user's threads, and all that can be done to one without a model."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, cast

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hardwon.errors import ConflictError, InputError
from hardwon.scratchpad import grounding, skills, store
from hardwon.scratchpad.pad import Pad, clean
from hardwon.scratchpad.settings import LONGEST_MESSAGE, Settings
from hardwon.scratchpad.store import Address

LOCAL_USER = "local"


class Threads:
    """Another user's thread of the same id is another thread."""

    def __init__(self, user: str, settings: Settings | None = None) -> None:
        self.user, self.settings = store.checked_id("user_id", user), settings or Settings.read()

    def recent(self) -> list[dict[str, Any]]:
        query = sa.select(store.threads).filter_by(user=self.user).order_by(store.threads.c.updated.desc())
        with store.transaction(self.settings.database) as connection:
            return [
                {"id": one.thread, "title": one.title, "updated": one.updated}
                for one in connection.execute(query)
            ]

    def skills(self) -> list[dict[str, str]]:
        found = skills.available(self.settings).values()
        return [{"id": one.id, "name": one.name, "description": one.description} for one in found]

    def memory(self) -> list[str]:
        with self._at("-").rows() as rows:
            return rows.remembered()

    def forget(self, text: str) -> None:
        with store.transaction(self.settings.database, writing=True) as connection:
            connection.execute(sa.delete(store.memories).filter_by(user=self.user, text=clean(text)))

    def state(self, thread: str) -> dict[str, Any]:
        """As a turn's result has it, with the chat. A message is pending, done or failed."""
        with self._at(thread).rows() as rows:
            said = [one for one in rows.all(store.messages) if one.role != "edit"]
            chat = [
                {"id": one.id, "role": one.role, "text": one.text, "time": one.time, **one.details}
                for one in said
            ]
            state = rows.state()
        # A message is stored a moment before its turn takes the lock.
        settled = datetime.now(UTC) - timedelta(seconds=5)
        pending = [one for one in chat if one.get("status") == "pending"]
        late = [one for one in pending if datetime.fromisoformat(one["time"]) < settled]
        for one in late if late and self._has_no_turn(thread, late) else ():
            one.update(status="failed", error="The turn was interrupted.")
        return {**state, "messages": chat}

    def edit(self, thread: str, body: str, *, was: str, title: str | None = None) -> dict[str, Any]:
        """A hand edit of the latest version, whose body `was` that. What it adds is the user's word."""
        body = clean(body)

        def edited(pad: Pad) -> tuple[Pad, str]:
            if pad.body != was:
                raise ConflictError("The pad has changed since you began to edit it, so this was not saved.")
            named = pad.title if title is None else " ".join(clean(title).split())[:100]
            changed = replace(pad, body=body, title=named).within_limits()
            return changed, grounding.typed(pad.body, body)

        return self._change(thread, "edit", edited)

    def confirm(
        self, thread: str, question: str, answer: str | None = None, *, tab: int | None = None
    ) -> dict[str, Any]:
        """An open question, of the pad or of a tab, becomes a source of the pad."""
        if len(answer or "") > LONGEST_MESSAGE:
            raise InputError(f"An answer may have {LONGEST_MESSAGE:,} characters.")
        if tab is None:
            return self._change(
                thread,
                "confirm",
                lambda pad: (grounding.confirmed(pad, question, answer and clean(answer)), ""),
            )
        artifact: dict[str, Any] = next(
            (one for one in self.state(thread)["derived"] if one["id"] == tab), {"open_questions": []}
        )
        fact = grounding.confirmed(
            Pad(open_questions=artifact["open_questions"]), question, answer and clean(answer)
        )
        return self._change(
            thread, "confirm", lambda pad: (pad.with_sources(fact.sources), ""), settle=(tab, question)
        )

    def drop(self, thread: str, text: str) -> dict[str, Any]:
        """Removes a source, or a question that is no claim of the body's."""

        def dropped(pad: Pad) -> tuple[Pad, str]:
            sources, asked = (
                [one for one in texts if one != text] for texts in (pad.sources, pad.open_questions)
            )
            return replace(pad, sources=sources, open_questions=asked), ""

        return self._change(thread, "edit", dropped)

    def close_tab(self, thread: str, tab: int) -> None:
        with self._at(thread).rows(writing=True) as rows:
            rows.remove(store.tabs, store.tabs.c.id == tab)

    def delete(self, thread: str) -> None:
        with self._at(thread).in_turn(), self._at(thread).rows(writing=True) as rows:
            for table in (store.threads, store.messages, store.versions, store.tabs):
                rows.remove(table)

    def _at(self, thread: str) -> Address:
        return Address(self.settings.database, self.user, thread)

    def _has_no_turn(self, thread: str, pending: list[dict[str, Any]]) -> bool:
        """Whether these are still pending with nobody at work on them, as after a process was killed."""
        try:
            with (
                cast(FileLock, self._at(thread).in_turn()).acquire(blocking=False),
                self._at(thread).rows() as rows,
            ):
                still = {one.id for one in rows.all(store.messages) if one.details.get("status") == "pending"}
        except Timeout:
            return False
        return all(one["id"] in still for one in pending)

    def _change(
        self,
        thread: str,
        made_by: str,
        make: Callable[[Pad], tuple[Pad, str]],
        settle: tuple[int, str] | None = None,
    ) -> dict[str, Any]:
        with self._at(thread).in_turn(), self._at(thread).rows(writing=True) as rows:
            head, pad = rows.head()
            changed, typed = make(pad)
            if changed != pad:
                rows.say("edit", typed)
                if (changed := grounding.grounded(changed, rows.given())) != pad:
                    rows.keep(changed, head, made_by, self.settings.guardrails.max_scratchpad_versions)
            for one in (one for one in rows.all(store.tabs) if settle and one.id == settle[0]):
                left = [
                    question for question in one.artifact["open_questions"] if (one.id, question) != settle
                ]
                rows.update(
                    store.tabs, store.tabs.c.id == one.id, artifact=one.artifact | {"open_questions": left}
                )
            return rows.state()
