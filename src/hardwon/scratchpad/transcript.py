"""What the model is told of the chat: the user's memory, a summary of old turns, and the latest ones."""

from typing import Any

from hardwon.scratchpad import store
from hardwon.scratchpad.settings import Settings
from hardwon.scratchpad.store import Address, Rows
from hardwon.scratchpad.writer import Writer, prompt

_LONGEST_SUMMARY, _LONGEST_LINE = 2000, 600


def offered(rows: Rows) -> list[str]:
    """Every option that a choice in this thread has had."""
    return [
        option
        for one in rows.all(store.messages)
        for option in one.details.get("choice", {}).get("options", ())
    ]


def context(rows: Rows, before: int, settings: Settings) -> str:
    """Until older messages are summarised, the window holds the latest and leaves the rest out."""
    thread = rows.all(store.threads)[0]
    said = [one for one in _chat(rows, thread.summarized) if one.id < before]
    window = settings.history_window if settings.profile.takes_batches else min(settings.history_window, 2)
    lines = _lines(said[-window:] if window else [])
    return prompt("context", memories=rows.remembered(), summary=thread.summary, lines=lines)


def summarize(address: Address, writer: Writer) -> None:
    settings = writer.settings
    with address.rows() as rows:
        thread = rows.all(store.threads)[0]
        said = _chat(rows, thread.summarized)
    older = said[: max(0, len(said) - settings.history_window)]
    if len(said) <= settings.summarize_after or not older:
        return
    if not settings.profile.takes_batches:
        # Its summaries make things up, so the user's own opening words stand in.
        summary = " ".join([thread.summary, *(f"{one.text:.80}" for one in older if one.role == "user")])[
            -400:
        ]
    else:
        request = prompt("context", memories=[], summary=thread.summary, lines=_lines(older[-100:]))
        summary = writer.write(
            prompt("operation", mode="summarize", form=None, profile=writer.profile), request
        )
    with address.rows(writing=True) as rows:
        rows.update(store.threads, summary=summary[:_LONGEST_SUMMARY], summarized=older[-1].id)


def _chat(rows: Rows, after: int) -> list[Any]:
    query = rows.select(store.messages).where(store.messages.c.id > after, store.messages.c.role != "edit")
    return list(rows.connection.execute(query))


def _lines(said: list[Any]) -> list[str]:
    return [f"{one.role}: {' '.join(one.text.split()):.{_LONGEST_LINE}}" for one in said]
