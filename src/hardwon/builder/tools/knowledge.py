"""The tools for notes, learnings and the soul."""

from typing import Any

from hardwon.agent.task import Unit
from hardwon.agent.tools import knowledge as of_steps
from hardwon.builder.desk import Desk, Outcome, Tool, changed
from hardwon.builder.sections import with_section
from hardwon.curation import loss, queue
from hardwon.curation.curator import Curator
from hardwon.errors import InputError, some
from hardwon.inbox import proposals
from hardwon.layout import SOUL
from hardwon.ledger.history import file_diffs
from hardwon.memory import knowledge
from hardwon.memory import staged as learned
from hardwon.memory.notes import refresh_index
from hardwon.plan.workflow import fingerprint
from hardwon.run.commit import Work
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

    def run(self, desk: Desk) -> Outcome:
        _require_notes(desk)
        if not knowledge.paths(knowledge.Draft(desk.root), "notes"):
            raise InputError("There are no notes to reorganize.")
        work, reason = Work(), f"Reorganized the notes: {self.instruction}"
        curator = Curator(
            Unit(desk.run, desk.seat.plan, Curator.NO_STEP, 1), "knowledgebase", len(desk.actions) + 1, work
        )
        with queue.lock(desk.ledger, "knowledgebase", desk.seat.seconds):
            curator.reorganize(self.instruction)
            with desk.ledger.change(desk.author, reason) as change:
                draft, proposal = learned.Staged().draft(desk.root, work.stage), None
                if not (lost := loss.losses(draft, work.stage, allow_added=False)):
                    learned.commit(change, work.stage, (), whole=True)
                elif loss.asks_for_loss(self.instruction):
                    mark = fingerprint([work.stage, desk.turn])
                    proposal = proposals.add(
                        change, desk.author, reason, draft.files, lost, stage=work.stage, mark=mark
                    )
                else:
                    raise InputError(
                        f"The notes stay as they are, as text would be lost: {some(lost, 5, '; ')}"
                    )
        refresh_index(desk.ledger)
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

    def run(self, desk: Desk) -> Outcome:
        with desk.ledger.change(desk.author, "") as change:
            draft, earlier = knowledge.Draft(desk.root), None
            text = knowledge.read(draft, SOUL) or ""
            if desk.soul and proposals.find(change.connection, desk.soul[0])["status"] == "proposed":
                earlier, text = desk.soul
            for name, body in self.model_dump(exclude={"reason"}, exclude_none=True).items():
                title = name.replace("_", " ").title()
                if name in ("objective", "success_criteria") and not body.strip():
                    raise InputError(f"The soul's {title} cannot be empty.")
                if body.strip() != (section(text, title) or ""):
                    text = with_section(text, title, body)
            mark, why = fingerprint(["soul", desk.turn]), ["The soul is what every step and review goes by."]
            proposals.forget(change.connection, mark)
            if text != (knowledge.read(draft, SOUL) or ""):
                knowledge.write(draft, SOUL, text)
                desk.soul = (
                    proposals.add(change, desk.author, desk.reason(self.reason), draft.files, why, mark=mark),
                    text,
                )
        desk.supersede(earlier)
        done: dict[str, Any] = {"files": file_diffs(draft.files), "proposal": desk.soul and desk.soul[0]}
        return changed(done, "Changed", "change", "the soul")


def committed(desk: Desk, edit: knowledge.Edit) -> Outcome:
    if edit["store"] == "notes":
        _require_notes(desk)
    # On one line, a model's text cannot open a heading or a fence, or pass for several entries.
    edit["text"] = " ".join(edit["text"].split())
    with desk.ledger.change(desk.author, desk.reason("")) as change:
        path = knowledge.path_of(change, edit["store"], edit["topic"])
        learned.commit(change, [edit], (), whole=True)
    refresh_index(desk.ledger)
    desk.plan.own_guides |= {path for path, (before, _) in change.files.items() if before is None}
    done, what = {"files": file_diffs(change.files), "change": change.id}, _NAMES[edit["store"]]
    past = "Added to" if edit["op"] == "add" else "Changed"
    return changed(done, past, "", f'the {what} on "{knowledge.topic_of(path)}"', [f"The file is {path}."])


def _require_notes(desk: Desk) -> None:
    if not desk.run.workflow.settings.use_knowledgebase:
        raise InputError("use_knowledgebase is false in workflow.json, so no step would see a note.")
