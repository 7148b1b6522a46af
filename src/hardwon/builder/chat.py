"""Takes one turn: briefs the model, lets it use the tools, and stores how that ended."""

from collections.abc import Iterator
from typing import Any

from hardwon.authoring.looking import listing
from hardwon.builder import one_action, turns
from hardwon.builder.tools import calls
from hardwon.builder.turn import PROMPTS, Turn
from hardwon.errors import HardwonError, some
from hardwon.inbox import proposals
from hardwon.layout import REPORT, SOUL
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge
from hardwon.models import client
from hardwon.plan.fetch import shown_address
from hardwon.plan.settings import Settings
from hardwon.signals import Interrupted
from hardwon.text.rendering import render

_MOST_TURNS_RECALLED, _MOST_NAMES = 20, 60


def take(ledger: Ledger, turn_id: str, model: str | None, handed_by: str) -> None:
    with turns.taken(ledger, turn_id, handed_by) as message:
        try:
            turn = Turn(ledger, turn_id, message, model)
            # A download is no part of the turn's time.
            client.prepare(turn.assistant.model)
            with turn.timed():
                reply = _converse(turn)
            turns.save(ledger, turn_id, "completed", reply=reply.encode(errors="replace").decode())
        except (HardwonError, OSError) as error:
            turns.save(ledger, turn_id, "failed", error=str(error))
        except (KeyboardInterrupt, Interrupted):
            turns.save(ledger, turn_id, "interrupted")


def _converse(turn: Turn) -> str:
    assistant = turn.assistant
    if not assistant.profile.takes_batches:
        return one_action.take(turn)
    earlier = turns.read(turn.ledger, limit=_MOST_TURNS_RECALLED + 2)[:-1]
    recalled = _window(turn, earlier[-_MOST_TURNS_RECALLED:])
    system = _briefing(turn, is_cut=len(recalled) < len(earlier))
    return assistant.work(system, turn.message, calls.BuilderTools(turn, assistant.deadline()), recalled)


def _briefing(turn: Turn, is_cut: bool) -> str:
    draft = knowledge.Draft(turn.root)
    with turn.ledger.database.read() as connection:
        waiting = proposals.waiting(connection)
    return render(
        PROMPTS / "builder.md",
        soul=knowledge.read(draft, SOUL) or "",
        workflow=turn.workflow,
        settings=list(_outlined(turn.workflow.settings)),
        files=listing(turn.workflow, "."),
        has_report=(turn.root / REPORT).exists(),
        **{
            store: some(map(knowledge.topic_of, knowledge.paths(draft, store)), _MOST_NAMES)
            for store in knowledge.FOLDERS
        },
        waiting=waiting[-_MOST_NAMES:],
        is_cut=is_cut,
    )


def _outlined(settings: Settings) -> Iterator[str]:
    """With no credential."""
    for number, schedule in enumerate(settings.schedules, 1):
        yield f"Schedule {number}: {schedule.model_dump_json(exclude_unset=True)}"
    for number, target in enumerate(settings.write_back, 1):
        yield f"Write-back {number}: {target.table} to {shown_address(target.url)}"
    if settings.mcp_servers:
        yield f"MCP servers: {some(settings.mcp_servers, _MOST_NAMES)}"


def _window(turn: Turn, earlier: list[dict[str, Any]]) -> list[list[str]]:
    """The latest turns that fit in a quarter of the context, each with what came of it."""
    room, kept = turn.assistant.context_characters // 4, list[list[str]]()
    for past in reversed(earlier):
        pair = [past["message"], render(PROMPTS / "earlier.md", **past)]
        if (room := room - sum(map(len, pair))) < 0:
            break
        kept.insert(0, pair)
    return kept
