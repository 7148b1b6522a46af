"""Makes a step's description lean, and applies that only once it is shown to lose nothing and to work."""

import threading
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from hardwon.agent import delivery
from hardwon.agent.assistant import Assistant
from hardwon.authoring.edits import draft_of, review, set_fields
from hardwon.curation.curator import key_for
from hardwon.curation.placement import kinds_of
from hardwon.errors import HardwonError, InputError
from hardwon.guard.grant import Grant, grant_of
from hardwon.inbox import proposals
from hardwon.layout import REFERENCES, files_under
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.ledger.history import file_diffs
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.ledger import Ledger
from hardwon.memory import as_needed, brain
from hardwon.memory.notes import refresh_index
from hardwon.no_loss.check import check_no_loss
from hardwon.no_loss.telling import described
from hardwon.plan.options import Options
from hardwon.plan.settings import environment
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Snapshot, Workflow, fingerprint, load
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.scoring import gate
from hardwon.text.markdown import section
from hardwon.text.reading import read_text
from hardwon.upkeep import health, measures
from hardwon.upkeep.pieces import Piece, cut
from hardwon.upkeep.rearrange import SHARED, Rearranged, Room, rearrange, render

LONGEST_DESCRIPTION = 200_000
# Past this many, a model that takes one block a call is asked about whole sections.
_MOST_ASKED_SINGLY = 24
_TRIES = 3
_RULES_ARRIVE = ("attached", delivery.AS_NEEDED)


def consolidate(ledger: Ledger, step: str, model: str | None, dry_run: bool, again: bool) -> dict[str, Any]:
    return Consolidation(ledger, step, Options(model=model)).run(dry_run=dry_run, again=again)


@dataclass
class Consolidation:
    ledger: Ledger
    step: str
    asked: Options
    stop: threading.Event | None = None

    def __post_init__(self) -> None:
        self.before = load(self.ledger.root)
        self.options = replace(self.asked, groups=self.before.groups([]), step=self.step, test=True)
        require_sound(self.ledger.root, self.before.snapshot, self.options, warn=False)
        self.plan = self.options.plans(self.before)[self.options.groups[0]]
        if not isinstance(agent := self.plan.step(self.step), AgentStep):
            raise InputError(f'Step "{self.step}" is no agent step, so no model is sent its description.')
        self.agent, self.grants = agent, self._grants(self.before, self.step)
        self.text = health.descriptions(self.before)[self.step].replace("\r\n", "\n")
        if len(self.text) > LONGEST_DESCRIPTION:
            raise InputError(
                f"The description is over {LONGEST_DESCRIPTION:,} characters. Split the step first."
            )
        self.author = Author(
            "builder" if self.options.turn else "consolidator", self.options.payer, self.step
        )
        self.moves, self.faults = Rearranged(), list[str]()

    def run(self, *, dry_run: bool, again: bool) -> dict[str, Any]:
        raw = (self.before.raw_steps[self.step], self.before.raw_configs.get(self.step))
        own, environ = self.plan.configs[self.step].model, environment(self.ledger.root)
        obstacles = trial.obstacles(self.ledger, self.plan, self.step)
        mark = fingerprint([raw, self.options.model_for(self.before.settings, own, environ), obstacles])
        with self.ledger.database.read() as connection:
            earlier = proposals.recall(connection, self.ledger.root, mark)
        told: dict[str, Any] = {
            "step": self.step,
            "change": None,
            "proposal": None,
            "test_run": None,
            "score": None,
            "why": [],
        }
        if earlier and not again and not dry_run:
            why = [*earlier["why"], "The step is as it was then, so it was not tried again; --again does."]
            return told | {
                "status": earlier["status"],
                "proposal": earlier["id"],
                "why": why,
                "files": earlier["files"],
            }

        moves, faults = self._lossless(self._placed())
        self.moves, edited = moves, deepcopy(self.before.snapshot) | moves.created
        if moves.moved:
            set_fields(edited, self.step, {"description": moves.description})
        after, reviewed = review(self.before, edited, own_guides=[*moves.created, *moves.reused])
        draft = draft_of(self.ledger.root, self.before.snapshot, edited)
        told |= self._account(moves) | {"files": file_diffs(draft.files)}
        self.faults = faults = faults + self._undelivered(moves, after)
        doubts = reviewed["widenings"] + obstacles
        if not faults and not _is_worth_it(moves, self.text):
            return told | {"status": "unchanged", "files": []} | self._account(Rearranged())
        # Its hard rules are attached only while the guides before them stay as they are.
        for guide in (one for grant in self.grants for one in _attached(grant)):
            if not brain.is_reference(guide.path):
                draft.write(guide.path, draft.read(guide.path))
        if dry_run:
            return told | {"status": "preview", "why": faults + doubts}
        if not faults and not doubts:
            told["test_run"], faults, doubts = self._test(edited)
        if (
            not faults
            and not doubts
            and (verdict := gate.judge(self.ledger, self.before, edited, self.options))
        ):
            told["score"] = verdict.told
            if not verdict.may_apply:
                (faults if verdict.status == "refused" else doubts).append(verdict.told)

        status = "proposed" if doubts else "applied"
        if faults:
            status = "rejected"
        if status == "proposed" and self.options.pulse:
            # Pulse puts it to the owner as a decision of its own.
            return told | {"status": status, "why": doubts}
        reason = f"{self.reason}\n\n{told['score']}" if told["score"] else self.reason
        with self.ledger.change(self.author, reason) as change:
            if status == "applied":
                proposals.apply_files(change, draft.files)
            proposals.forget(change.connection, mark)
            told["proposal"] = proposals.add(
                change, self.author, reason, draft.files, faults + doubts, status=status, mark=mark
            )
        refresh_index(self.ledger)
        return told | {"status": status, "change": change.id, "why": faults + doubts}

    @property
    def reason(self) -> str:
        history = f"\n\nHistory moved here from its description:\n\n{render(self.moves.history)}"
        return f"Consolidated step {self.step}{history if self.moves.history else ''}"

    def _grants(self, workflow: Workflow, step: str) -> list[Grant]:
        """The step's, in each group."""
        return [grant_of(plan, step) for plan in self.options.plans(workflow).values()]

    def _assistant(self) -> Assistant:
        key = TaskKey(self.options.payer or f"kb-{runs.new_id()}", self.plan.group, self.step)
        config, settings = self.plan.configs[self.step], self.before.settings
        return Assistant(
            self.ledger, settings, self.options, key_for(key, "learnings"), about=config, stop=self.stop
        )

    def _placed(self) -> dict[Piece, str]:
        """What other steps have too is found by code. The model is asked about the rest."""
        pieces = [piece for piece in cut(self.text) if not piece.stays]
        others = {**health.descriptions(self.before), **self._shared_guides(), self.step: self.text}
        spans = measures.repeats(others)[self.step]
        flat = {name: " ".join(text.split()) for name, text in others.items()}

        def is_shared(piece: Piece) -> bool:
            near = (
                name
                for first, last, _, names in spans
                if piece.start <= last and first < piece.end
                for name in names
            )
            return any(" ".join(piece.text.split()) in flat[name] for name in near)

        shared = {piece for piece in pieces if is_shared(piece) and not piece.may_be_history}
        assistant = self._assistant()
        by_section = not assistant.profile.takes_batches and len(pieces) > _MOST_ASKED_SINGLY
        questions: dict[object, list[Piece]] = {}
        for piece in (piece for piece in pieces if piece not in shared):
            together = by_section and piece.scope and not measures.DATED.search(piece.text)
            questions.setdefault(piece.scope if together else piece, []).append(piece)
        texts = [
            "\n".join([" > ".join(some[0].scope[-2:]), *(one.text for one in some)]).strip()
            for some in questions.values()
        ]
        goal = section(self.text, "Goal") or self.agent.title or self.text
        kinds = kinds_of(assistant, self.step, goal, texts) if texts else []
        placed = {piece: kind for some, kind in zip(questions.values(), kinds, strict=True) for piece in some}
        return {piece: "shared" if piece in shared else placed[piece] or "undecided" for piece in pieces}

    def _shared_guides(self) -> dict[str, str]:
        paths = (path for path in files_under(self.ledger.root, REFERENCES) if path.startswith(SHARED))
        return {
            path: read_text(self.ledger.root / path, path) for path in sorted(paths) if path.endswith(".md")
        }

    def _lossless(self, placed: dict[Piece, str]) -> tuple[Rearranged, list[str]]:
        """Rearrange, leaving as it was any section in which the check cannot show a move to be harmless."""
        root, grants = self.ledger.root, self.grants
        room = Room(
            characters=delivery.MOST_IN_GUIDES
            - max(sum(len(one.text) for one in _attached(grant)) for grant in grants),
            reads_files=all("read_file" in grant.tools for grant in grants),
            has_notes=self.before.settings.use_knowledgebase,
            exists=lambda path: (root / path).exists(),
            shared_guides=self._shared_guides(),
            can_wait=all(delivery.can_wait(self.agent, grant) for grant in grants),
            has_items=self.agent.for_each is not None,
        )
        phases = [str(item.get("message")) for item in self.before.raw_steps[self.step].get("items", ())]
        for _ in range(_TRIES):
            moves = rearrange(self.step, self.text, placed, room)
            new = {
                "description": moves.description,
                **{path: text.removeprefix(as_needed.HEADER) for path, text in moves.created.items()},
                **moves.reused,
                "reason": f"# Notes\n\n{render(moves.history)}",
            }
            report = check_no_loss([self.text, *phases], [*new.values(), *phases])
            lines = {one.line - 1 for one in (*report.lost, *report.changed) if one.source == 0}
            doubted = {
                one.headings for one in cut(self.text) if lines.intersection(range(one.start, one.end))
            }
            if not any(piece.headings in doubted for piece in moves.moved):
                break
            placed = {piece: kind for piece, kind in placed.items() if piece.headings not in doubted}
        return moves, described(
            report, ["description", *["items"] * len(phases)], [*new, *["items"] * len(phases)]
        )

    def _undelivered(self, moves: Rearranged, after: Workflow) -> list[str]:
        """Judged by the delivery itself: no hard rule, nor a guide that was attached, may end up listed."""
        binding = {path for piece, path in moves.moved.items() if piece.is_hard} & {
            *moves.created,
            *moves.reused,
        }
        faults, others = set(), [step for step in after.raw_steps if step != self.step]
        for step in (self.step, *others):
            for old, new in zip(self._grants(self.before, step), self._grants(after, step), strict=True):
                was, now = (
                    {one.path for one in delivery.guides(grant) if one.delivery in _RULES_ARRIVE}
                    for grant in (old, new)
                )
                lost = (was | binding if step == self.step else was) - now
                faults |= {f'{path} would not be attached to step "{step}".' for path in lost}
        return sorted(faults)

    def _test(self, edited: Snapshot) -> tuple[str, list[str], list[str]]:
        """The run's id, its faults and its doubts."""
        tried = trial.run(self.ledger, edited, self.options)
        run_id = tried.run_id
        if tried.status == "completed":
            return (
                run_id,
                [],
                [] if tried.model_calls else ["The step cannot be tested, because it has no items."],
            )
        if not tried.was_rejected:
            # This says nothing of the new description, so it is not remembered against it.
            raise HardwonError(
                f"The test run {run_id} is {tried.status}, so nothing was changed. {tried.error or ''}"
            )
        return run_id, [f"The test run {run_id} did not validate. {tried.error}"], []

    def _account(self, moves: Rearranged) -> dict[str, Any]:
        after = len(moves.description) if moves.moved else len(self.text)
        return {
            "sizes": {
                "before": len(self.text),
                "after": after,
                "guides": {path: len(text) for path, text in moves.created.items()},
                "as_needed": sum(
                    len(one.text) - len(one.always)
                    for text in filter(as_needed.is_marked, moves.created.values())
                    for one in as_needed.sections(text)
                ),
            },
            "moved": [
                {"line": piece.start + 1, "to": place, "text": piece.text}
                for piece, place in moves.moved.items()
            ],
            "history": [piece.text for piece in moves.history],
            "held_back": [piece.text for piece in moves.held_back],
        }


def _attached(grant: Grant) -> list[delivery.Handed]:
    return [one for one in delivery.guides(grant) if one.delivery == "attached"]


def _is_worth_it(moves: Rearranged, before: str) -> bool:
    """Naming a guide can take more room than the little that moved there."""
    return bool(moves.moved) and (len(moves.description) < len(before) or "Rules" in moves.moved.values())
