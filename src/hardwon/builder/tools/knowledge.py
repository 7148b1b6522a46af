"""The tools for notes, learnings and the soul."""

from math import inf
from typing import Any

from hardwon.agent.tools import knowledge as of_steps
from hardwon.builder.sections import with_section
from hardwon.builder.turn import Outcome, Tool, Turn, changed
from hardwon.curation import loss, queue
from hardwon.curation.curator import Curator
from hardwon.errors import InputError, some
from hardwon.inbox import proposals
from hardwon.layout import SOUL
from hardwon.ledger import claims
from hardwon.ledger.history import file_diffs
from hardwon.ledger.leases import Lease
from hardwon.memory import knowledge
from hardwon.memory.notes import refresh_index
from hardwon.memory.stage import Stage, commit_knowledge
from hardwon.plan.workflow import fingerprint
from hardwon.text.formats import Text
from hardwon.text.markdown import section

_NAMES = {"notes": "note", "learnings": "lessons"}


class NoteAdd(of_steps.NoteAdd):
    """Add one fact or decision to the note on a topic."""


class LearningAdd(of_steps.LearningAdd):
    """Add one lesson on how to do something. Steps are always told those under the subject "SKILL"."""


class ReorganizeKnowledgebase(Tool):
    """Have a curator move and merge the notes' facts by an instruction. What loses a fact is not applied."""

    name = "reorganize_knowledgebase"
    instruction: Text

    def run(self, turn: Turn) -> Outcome:
        _require_notes(turn)
        if not knowledge.paths(knowledge.Draft(turn.root), "notes"):
            raise InputError("There are no notes to reorganize.")
        stage, reason = Stage(), f"Reorganized the notes: {self.instruction}"
        curator = Curator(turn.curators_assistant(), turn.bare_plan.places, "knowledgebase", stage)
        busy, name = "A curator is still at work on the notes.", queue.claim_of("knowledgebase")
        with (
            Lease(turn.ledger.database) as lease,
            claims.held(lease, name, busy, seconds=inf, stop=turn.stop),
        ):
            curator.reorganize(self.instruction)
            with turn.ledger.change(turn.author, reason) as change:
                draft, proposal = Stage(stage.edits).draft(turn.root), None
                if not (lost := loss.losses(draft, stage.edits, allow_added=False)):
                    commit_knowledge(change, stage.edits, whole=True)
                elif loss.asks_for_loss(self.instruction):
                    mark = fingerprint([stage.edits, turn.id])
                    proposal = proposals.add(
                        change, turn.author, reason, draft.files, lost, stage=stage.edits, mark=mark
                    )
                else:
                    raise InputError(
                        f"The notes stay as they are, as text would be lost: {some(lost, 5, '; ')}"
                    )
        refresh_index(turn.ledger)
        done = {"files": file_diffs(draft.files), "change": change.id, "proposal": proposal}
        return changed(done, "Reorganized", "reorganize", "the notes", [*lost, *curator.notices])


class UpdateSoul(Tool):
    """Propose new text for sections of the soul, which waits for the owner's yes. Each section given is
    replaced whole. "" removes constraints or notifications."""

    name = "update_soul"
    objective: Text | None = None
    success_criteria: Text | None = None
    constraints: str | None = None
    notifications: str | None = None
    reason: str = ""

    def run(self, turn: Turn) -> Outcome:
        with turn.ledger.change(turn.author, "") as change:
            draft, earlier = knowledge.Draft(turn.root), None
            text = knowledge.read(draft, SOUL) or ""
            if turn.soul and proposals.find(change.connection, turn.soul[0])["status"] == "proposed":
                earlier, text = turn.soul
            for name, body in self.model_dump(exclude={"reason"}, exclude_none=True).items():
                title = name.replace("_", " ").title()
                if name in ("objective", "success_criteria") and not body.strip():
                    raise InputError(f"The soul's {title} cannot be empty.")
                if body.strip() != (section(text, title) or ""):
                    text = with_section(text, title, body)
            mark, why = fingerprint(["soul", turn.id]), ["The soul is what every step and review goes by."]
            proposals.forget(change.connection, mark)
            if text != (knowledge.read(draft, SOUL) or ""):
                knowledge.write(draft, SOUL, text)
                turn.soul = (
                    proposals.add(change, turn.author, turn.reason(self.reason), draft.files, why, mark=mark),
                    text,
                )
        turn.supersede(earlier)
        done: dict[str, Any] = {"files": file_diffs(draft.files), "proposal": turn.soul and turn.soul[0]}
        return changed(done, "Changed", "change", "the soul")


def committed(turn: Turn, edit: knowledge.Edit) -> Outcome:
    if edit["store"] == "notes":
        _require_notes(turn)
    # On one line, a model's text cannot open a heading or a fence, or pass for several entries.
    edit["text"] = " ".join(edit["text"].split())
    draft = Stage([edit]).draft(turn.root)
    drafted = {path: knowledge.read(draft, path) or "" for path in draft.files}
    verdict = turn.plan.judged(lambda files: files.update(drafted))
    if verdict and not verdict.may_apply:
        with turn.ledger.change(turn.author, "") as change:
            mark = fingerprint([edit, turn.id])
            held = proposals.add(
                change, turn.author, turn.reason(""), draft.files, [verdict.told], stage=[edit], mark=mark
            )
        waiting = {"files": file_diffs(draft.files), "proposal": held}
        return changed(
            waiting, "", "change", f'the {_NAMES[edit["store"]]} on "{edit["topic"]}"', [verdict.told]
        )
    with turn.ledger.change(turn.author, turn.reason("")) as change:
        path = knowledge.path_of(change, edit["store"], edit["topic"])
        commit_knowledge(change, [edit], whole=True)
    refresh_index(turn.ledger)
    turn.plan.own_guides |= {path for path, (before, _) in change.files.items() if before is None}
    done, what = (
        {"files": file_diffs(change.files), "change": change.id, "score": verdict and verdict.told},
        _NAMES[edit["store"]],
    )
    past = "Added to" if edit["op"] == "add" else "Changed"
    return changed(done, past, "", f'the {what} on "{knowledge.topic_of(path)}"', [f"The file is {path}."])


def _require_notes(turn: Turn) -> None:
    if not turn.workflow.settings.use_knowledgebase:
        raise InputError("use_knowledgebase is false in workflow.json, so no step would see a note.")
