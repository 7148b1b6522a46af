"""One user's threads, and all that can be done to one without a model."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, cast

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hardwon.errors import InputError
from hardwon.scratchpad import answers, grounding, skills, store, tabs
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.pad import Collision, Pad, clean
from hardwon.scratchpad.settings import LONGEST_MESSAGE, Settings
from hardwon.scratchpad.store import Address, Rows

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

    def pad(self, thread: str, version: int | None = None) -> Pad:
        """The latest version, or that one, as it is handed on."""
        with self._at(thread).rows() as rows:
            return grounding.settled(
                rows.head()[1] if version is None else rows.pad_at(version), rows.evidence()
            )

    def edit(self, thread: str, body: str, *, was: str, title: str | None = None) -> dict[str, Any]:
        """A hand edit of a body that `was` that. It is merged with any change since."""
        body = clean(body)
        Pad(body=body).within_limits()

        def edited(_: Rows, pad: Pad, evidence: Evidence) -> Pad:
            changed = answers.merged_edit(pad, body, clean(was), evidence)
            return changed if title is None else replace(changed, title=" ".join(clean(title).split())[:100])

        return self._change(thread, "edit", edited)

    def choose(self, thread: str, collision: dict[str, str], keep: str) -> dict[str, Any]:
        """Settles one of the pad's `collisions`, by keeping "mine", "theirs" or "both"."""
        if keep not in ("mine", "theirs", "both"):
            raise InputError('Keep "mine", "theirs" or "both".')
        place = Collision(collision["mine"], collision["theirs"])
        return self._change(
            thread, "edit", lambda _, pad, evidence: answers.chosen(pad, place, keep, evidence)
        )

    def confirm(
        self, thread: str, question: str, answer: str | None = None, *, tab: int | None = None
    ) -> dict[str, Any]:
        """An open question, of the pad or of a tab, becomes a source of the pad."""
        if len(answer := clean(answer or "")) > LONGEST_MESSAGE:
            raise InputError(f"An answer may have {LONGEST_MESSAGE:,} characters.")

        def answered(rows: Rows, pad: Pad, evidence: Evidence) -> Pad:
            if tab is None:
                return answers.answered(pad, question, answer, evidence)
            return tabs.answered(rows, tab, question, answer, pad, evidence)

        return self._change(thread, "confirm", answered)

    def reject(self, thread: str, question: str, *, tab: int | None = None) -> dict[str, Any]:
        """Takes the sentence that a question is about out of the pad, or out of a tab."""

        def rejected(rows: Rows, pad: Pad, evidence: Evidence) -> Pad:
            if tab is None:
                return answers.rejected(pad, question, evidence)
            tabs.reject(rows, tab, question, pad, evidence)
            return pad

        return self._change(thread, "edit", rejected)

    def drop(self, thread: str, text: str) -> dict[str, Any]:
        """Removes a source, or a question that is no claim of the body's."""
        return self._change(thread, "edit", lambda _, pad, evidence: answers.dropped(pad, text, evidence))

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
        self, thread: str, made_by: str, make: Callable[[Rows, Pad, Evidence], Pad]
    ) -> dict[str, Any]:
        with self._at(thread).in_turn(), self._at(thread).rows(writing=True) as rows:
            (head, pad), evidence = rows.head(), rows.evidence()
            if (changed := make(rows, pad, evidence)) != pad:
                rows.keep(changed, head, made_by, self.settings.guardrails.max_scratchpad_versions)
            tabs.follow(rows, changed, evidence)
            return rows.state()
