"""Turns a repair into an edit of the files as they are now, with the reasons to ask the owner first."""

from copy import deepcopy
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Any

from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.authoring.edits import configure, draft_of, review, set_fields
from hardwon.errors import InputError
from hardwon.layout import NOTES, REFERENCES, SOUL
from hardwon.ledger.disk import digest, read_or_none
from hardwon.memory import entries, knowledge
from hardwon.no_loss.check import check_no_loss
from hardwon.no_loss.telling import described
from hardwon.plan.guides import guides_of
from hardwon.plan.steps import AgentStep, ScriptedStep
from hardwon.plan.workflow import Snapshot, fingerprint
from hardwon.pulse.findings import Pass, Repair
from hardwon.text.markdown import plain_title
from hardwon.text.reading import parse_json
from hardwon.upkeep.pieces import Piece, cut
from hardwon.upkeep.rearrange import amended, render


@dataclass
class Edit:
    """All JSON, since a decision carries it."""

    repair: dict[str, Any]
    reason: str
    fields: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    # What it was worked out from. Other steps may change meanwhile, since it does not touch them.
    base: str = ""
    # Whether the doubts hold the gate's verdict, so that a yes overrules it.
    is_scored: bool = False

    @property
    def step(self) -> str:
        return str(self.repair["subject"])


@dataclass(frozen=True)
class Drafted:
    snapshot: Snapshot
    files: dict[str, tuple[bytes | None, bytes | None]]
    widenings: list[str]
    base: str


def worked_out(current: Pass, repair: Repair, reason: str) -> Edit:
    """Raises InputError or ConflictError for a repair that does not fit."""
    edit = Edit(asdict(repair), reason)
    if repair.kind in ("soul", "forget"):
        path = SOUL if repair.kind == "soul" else repair.subject
        text = knowledge.read(knowledge.Draft(current.ledger.root), path) or ""
        edit.files[path] = (
            entries.edited(text, repair.replaces, repair.text)
            if repair.replaces
            else entries.added(text, repair.text)
        )
        edit.doubts.append("It changes the soul." if repair.kind == "soul" else "It removes a lesson.")
    elif repair.kind == "script":
        step = current.plan.step(repair.subject)
        if not isinstance(step, ScriptedStep):
            raise InputError(f'Step "{step.id}" has no script.')
        edit.files[step.script] = repair.text
        edit.doubts.append("It changes a script, and so what the step does.")
    elif repair.kind == "change":
        _change(current, repair, edit)
    else:
        _amend(current, repair, edit)
    return edit


def drafted(current: Pass, edit: Edit) -> Drafted:
    """Raises InputError for an edit that brings a fault."""
    workflow, root = current.workflow, current.ledger.root
    snapshot = deepcopy(workflow.snapshot) | edit.files
    if edit.fields or edit.config:
        set_fields(snapshot, edit.step, edit.fields)
        configure(snapshot, edit.step, edit.config)
    on_disk = {path: digest(read_or_none(root / path)) for path in edit.files}
    _, told = review(workflow, snapshot, own_guides=[path for path, there in on_disk.items() if not there])
    step = current.plan.steps.get(edit.step)
    guides = [guide.file for guide in guides_of(current.plan, step)] if step else []
    # A guide that grows can crowd out one that the edit counts on.
    sizes = [path.stat().st_size for path in guides if path.is_file()]
    raw = [workflow.raw_steps.get(edit.step), workflow.raw_configs.get(edit.step)]
    files = draft_of(root, workflow.snapshot, snapshot).files
    changed = {path: sides for path, sides in files.items() if sides[0] != sides[1]}
    return Drafted(
        snapshot, changed, told["widenings"], fingerprint([raw, on_disk, sizes, told["widenings"]])
    )


def _change(current: Pass, repair: Repair, edit: Edit) -> None:
    current.plan.step(repair.subject)
    given = parse_json(repair.text, "The change")
    if not isinstance(given, dict) or "id" in given or not isinstance(given.get("agent_configs", {}), dict):
        raise InputError("A change is an object of the step's fields, other than its id.")
    edit.config, edit.fields = given.pop("agent_configs", {}), given
    # Whether one schema accepts more than another cannot be told in general, so none is taken on trust.
    loosens = "It changes the validation schema, which may then accept what it refused."
    edit.doubts.append(loosens if "validation_schema" in given else "It changes how the step behaves.")


def _amend(current: Pass, repair: Repair, edit: Edit) -> None:
    step = current.plan.step(repair.subject)
    if not isinstance(step, AgentStep):
        raise InputError(f'Step "{step.id}" is no agent step, so no text can repair it.')
    before = str(current.workflow.raw_steps[step.id].get("description", "")).replace("\r\n", "\n")
    text, named = (
        " ".join(repair.text.split()).removeprefix("- "),
        [g.path for g in guides_of(current.plan, step)],
    )
    if not text or entries.find(before, text):
        raise InputError("The step is told that already." if text else "It has no text.")
    dropped, old, new = _pieces(before, repair.replaces), [before], []
    if repair.kind == "rule" or (repair.kind == "fact" and not current.workflow.settings.use_knowledgebase):
        edit.fields["description"] = amended(before, dropped, f"- {text}", [])
    else:
        moving = [
            piece for piece in _pieces(before, repair.moves) if piece.can_leave and piece not in dropped
        ]
        # A note can be rewritten by a curator, so a rule does not go there.
        moving = [piece for piece in moving if repair.kind == "technique" or piece.may_be_note]
        if any("rule" in plain_title(title) for piece in moving for title in piece.headings):
            edit.doubts.append("It moves a rule out of the step's Rules.")
        addition = f"- {text}\n\n{render(moving)}".strip() + "\n"
        path, there = _guide(current, step.id, repair.kind, named, len(addition))
        if entries.find(there, text):
            raise InputError("The step is told that already.")
        title, _, rest = there.partition("\n")
        # First in the file, so that it falls under no heading that is there.
        edit.files[path] = f"{title}\n\n{addition}"
        if rest.strip():
            edit.files[path] += f"\n{rest.strip()}\n"
        new_guides = [] if path in named else [path]
        edit.fields["description"] = amended(before, [*dropped, *moving], "", new_guides)
        old, new = [before, there], [edit.files[path]]
    report = check_no_loss(old, [edit.fields["description"], *new], allow_added=True)
    if not report.ok:
        names = ["description", *edit.files]
        edit.doubts += ["It drops or bends what the step was told.", *described(report, names, names)]


def _pieces(description: str, quoted: str) -> list[Piece]:
    wanted = " ".join(quoted.split())
    flat = {piece: " ".join(piece.text.split()).removeprefix("- ") for piece in cut(description)}
    found = [piece for piece, text in flat.items() if wanted and (wanted in text or text in wanted)]
    if wanted and not found:
        raise InputError(f'The description does not say "{wanted:.80}".')
    return found


def _guide(current: Pass, step: str, kind: str, named: list[str], size: int) -> tuple[str, str]:
    """A guide of the step's own with room for more, and its text. One that is not there yet has a title."""
    folder, title = (REFERENCES, "# Instructions\n") if kind == "technique" else (NOTES, "# Notes\n")
    draft = knowledge.Draft(current.ledger.root)
    for number in count(1):
        suffix = f"-{number}" if number > 1 else ""
        path = f"{folder}/{knowledge.slug(step)}{suffix}.md"
        text = knowledge.read(draft, path)
        if text is None or (path in named and text.startswith(title) and len(text) + size < MOST_PER_GUIDE):
            break
    return path, text or title
