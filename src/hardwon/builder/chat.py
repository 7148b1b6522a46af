"""Takes one turn: briefs the model, lets it use the tools, and stores how that ended."""

from pathlib import Path
from typing import Any

from hardwon.agent.briefing import context_characters
from hardwon.builder import forms, turns
from hardwon.builder.desk import Desk
from hardwon.builder.tools import calls
from hardwon.builder.tools.reading import listing
from hardwon.errors import HardwonError, some
from hardwon.inbox import proposals
from hardwon.layout import REPORT, SOUL
from hardwon.ledger.journal import Interrupted
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge
from hardwon.models import client
from hardwon.text.rendering import render

PROMPTS = Path(__file__).parent / "prompts"
_MOST_TURNS_RECALLED, _MOST_NAMES = 20, 60


def take(ledger: Ledger, turn: str, model: str | None) -> None:
    with turns.taken(ledger, turn) as message:
        try:
            desk = Desk(ledger, turn, message, model)
            # A download is no part of the turn's time.
            client.prepare(desk.seat.model)
            with desk.timed():
                reply = forms.answer(desk) if desk.seat.is_small else _converse(desk)
            turns.save(ledger, turn, "completed", reply=reply.encode(errors="replace").decode())
        except (HardwonError, OSError) as error:
            turns.save(ledger, turn, "failed", error=str(error))
        except (KeyboardInterrupt, Interrupted):
            turns.save(ledger, turn, "interrupted")


def _converse(desk: Desk) -> str:
    earlier = turns.read(desk.ledger, limit=_MOST_TURNS_RECALLED + 2)[:-1]
    recalled = _window(desk, earlier[-_MOST_TURNS_RECALLED:])
    workflow, draft = desk.run.workflow, knowledge.Draft(desk.root)
    with desk.ledger.database.read() as connection:
        waiting = proposals.waiting(connection)
    system = render(
        PROMPTS / "builder.md",
        soul=knowledge.read(draft, SOUL) or "",
        workflow=workflow,
        files=listing(desk, "."),
        has_report=(desk.root / REPORT).exists(),
        **{
            store: some(map(knowledge.topic_of, knowledge.paths(draft, store)), _MOST_NAMES)
            for store in knowledge.FOLDERS
        },
        waiting=waiting[-_MOST_NAMES:],
        is_cut=len(recalled) < len(earlier),
    )
    conversation, _ = desk.seat.talk(
        desk.work, system, desk.message, examples=recalled, toolbox=calls.toolbox(desk)
    )
    return (getattr(conversation.messages[-1], "text", None) or "").strip()


def _window(desk: Desk, earlier: list[dict[str, Any]]) -> list[list[str]]:
    """The latest turns that fit in a quarter of the context, each with what came of it."""
    room, kept = context_characters(desk.seat) // 4, list[list[str]]()
    with desk.ledger.database.read() as connection:
        for turn in reversed(earlier):
            ids = filter(None, (action["proposal"] for action in turn["actions"]))
            answers = {one: proposals.find(connection, one)["status"] for one in ids}
            pair = [turn["message"], render(PROMPTS / "earlier.md", **turn, answers=answers)]
            if (room := room - sum(map(len, pair))) < 0:
                break
            kept.insert(0, pair)
    return kept
