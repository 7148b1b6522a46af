"""Puts a reviewer's evidence to the model, and turns the answer into findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.agent.assistant import Assistant
from hardwon.authoring.looking import View
from hardwon.errors import HardwonError
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import REVIEWERS
from hardwon.memory.soul import read_soul
from hardwon.plan.workflow import fingerprint
from hardwon.pulse import records
from hardwon.pulse.findings import WORKFLOW, Finding, Pass, Repair, Try, bullets
from hardwon.pulse.tools import ReviewerTools
from hardwon.text.json_schema import form_of
from hardwon.text.markdown import fenced
from hardwon.text.rendering import render

PROMPTS = Path(__file__).parent / "prompts"
_MOST_REPAIRED, _MOST_EVIDENCE = 12, 80_000
_TEXT = {"type": "string"}
_REPAIRS = ["none", "technique", "rule", "fact", "change", "script", "soul"]
_REPAIR = form_of(kind={"enum": _REPAIRS}, text=_TEXT, moves=_TEXT, replaces=_TEXT)
_FINDING = form_of(
    **dict.fromkeys(["signal", "same_as", "step", "problem", "evidence"], _TEXT), repair=_REPAIR
)
_FORM = form_of(
    summary=_TEXT,
    findings={"type": "array", "items": _FINDING},
    assumptions={"type": "array", "items": _TEXT},
)
_SHORT = {"type": "string", "minLength": 10, "maxLength": 200}


@dataclass
class Answer:
    summary: str
    findings: list[Finding]


class Reviewer:
    """`kind` begins the causes of the findings that are the model's own.

    A model that fails in `ask` only leaves its `fault` here, so that what code found is still filed.
    """

    def __init__(self, current: Pass, name: str, kind: str) -> None:
        self._current, self._name, self._kind = current, name, kind
        key, settings = TaskKey(current.id, current.plan.group, name), current.workflow.settings
        self._assistant = Assistant(current.ledger, settings, current.options, key, job=REVIEWERS.index(name))
        # A model that does not is asked for one sentence at a time, and opens no issue on its own word.
        self.weighs_evidence = self._assistant.profile.weighs_evidence
        self.fault = ""
        self._system = render(PROMPTS / "reviewer.md", reviewer=name, form=_FORM)
        # The evidence and the review, for a model that is asked to think again.
        self._earlier: list[list[str]] = []

    def sentence(self, task: str, request: str, examples: Sequence[tuple[str, str]]) -> str:
        """Raises HardwonError if the model fails."""
        shown = [[asked, to_json({task: given})] for asked, given in examples]
        system = render(PROMPTS / "sentence.md", task=task)
        filled = self._assistant.fill(system, request, form_of(**{task: _SHORT}), shown)
        return " ".join(filled[task].split())

    def ask(
        self, evidence: Mapping[str, str], signals: Sequence[Finding], hints: Sequence[Finding] = ()
    ) -> Answer:
        """Every signal is a finding whatever the model says. A hint becomes one only if it takes it up."""
        named = {f"S{number}": one for number, one in enumerate([*signals, *hints], 1)}
        with self._current.ledger.database.read() as connection:
            known = [
                f"{one['id']} ({'open' if one['status'] == 'open' else 'rejected'}): {one['description']}"
                for one in records.standing(connection)
            ]
        sections = {
            "Signals": bullets(
                f"{name}, {one.subject}: {one.problem}\n{one.evidence}" for name, one in named.items()
            ),
            "The soul": "\n\n".join(
                f"{title}\n{text}" for title, text in read_soul(self._current.ledger.root).items()
            ),
            "Known issues": bullets(known),
            **evidence,
        }
        request = _fitted(sections, min(_MOST_EVIDENCE, self._assistant.context_characters // 2))
        try:
            filled = self._fill(request, _FORM)
        except HardwonError as error:
            self.fault = str(error)
            return Answer("", list(signals))
        if not filled["summary"].strip():
            self.fault = "The model's review has no summary."
        self._earlier = [[request, to_json(filled)]]
        found = {name: one for name, one in named.items() if one in signals}
        for number, given in enumerate(filled["findings"]):
            name = given["signal"].strip().upper()
            signal = named.pop(name, None)
            if signal or given["problem"].strip() or given["evidence"].strip():
                finding = self._finding(given, signal)
                # The rest stay as open issues, so that one review cannot flood the inbox.
                if number >= _MOST_REPAIRED:
                    finding = signal or replace(finding, repair=None, question="")
                found[name if signal else str(number)] = finding
        challenged = [f"Assumption challenged: {text}" for text in filled["assumptions"]]
        return Answer("\n".join([filled["summary"].strip(), *challenged]), list(found.values()))

    def another_repair(self, finding: Finding, tries: Sequence[Try]) -> Repair | None:
        request = render(PROMPTS / "again.md", problem=finding.problem, tries=tries, form=_REPAIR)
        return _repair(finding.subject, self._fill(request, _REPAIR))

    def _fill(self, request: str, form: dict[str, Any]) -> Any:
        current, assistant = self._current, self._assistant
        view = View(current.ledger, current.workflow, current.options, assistant.context_characters)
        tools = ReviewerTools(view, assistant.folder, assistant.deadline())
        return assistant.fill(self._system, request, form, self._earlier, tools)

    def _finding(self, given: dict[str, Any], signal: Finding | None) -> Finding:
        step, problem = given["step"].strip(), " ".join(given["problem"].split())
        if signal:
            evidence = f"{signal.evidence}\nThe reviewer's diagnosis: {problem} {given['evidence']}".strip()
            repair = signal.repair or _repair(signal.subject, given["repair"])
            return replace(signal, evidence=evidence, same_as=given["same_as"], repair=repair)
        subject = step if step in self._current.plan.steps else WORKFLOW
        problem = problem or " ".join(given["evidence"].split())[:300]
        if step and step != subject:
            problem = f'About "{step:.80}", which is no step: {problem}'
        return Finding(
            subject,
            problem,
            given["evidence"],
            f"{self._kind}:{subject}:{fingerprint(problem)}",
            same_as=given["same_as"],
            repair=_repair(subject, given["repair"]),
            question=f"{problem}\nShould this be pursued?",
        )


def _repair(subject: str, given: dict[str, Any]) -> Repair | None:
    return None if given["kind"] == "none" else Repair(subject=subject, **given)


def _fitted(sections: Mapping[str, str], room: int) -> str:
    """Short sections stay whole, and the long ones share what is left."""
    present, kept = {title: text for title, text in sections.items() if text.strip()}, {}
    for left, title in enumerate(sorted(present, key=lambda title: len(present[title]))):
        text, share = present[title], room // (len(present) - left)
        left_out = f"\n({len(text) - share:,} characters are left out.)" if len(text) > share else ""
        kept[title] = text[:share] + left_out
        room -= min(len(text), share)
    return "\n\n".join(f"## {title}\n{fenced(kept[title])}" for title in present)
