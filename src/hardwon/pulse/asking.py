"""Puts a reviewer's evidence to the model, and turns the answer into findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.agent.assistant import Assistant
from hardwon.errors import HardwonError
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import REVIEWERS
from hardwon.memory.soul import read_soul
from hardwon.plan.workflow import fingerprint
from hardwon.pulse import records
from hardwon.pulse.findings import WORKFLOW, Finding, Pass, Repair, bullets
from hardwon.text.json_schema import form_of
from hardwon.text.markdown import fenced
from hardwon.text.rendering import render

PROMPTS = Path(__file__).parent / "prompts"
_MOST_FINDINGS, _MOST_EVIDENCE = 12, 80_000
_TEXT = {"type": "string"}
_REPAIRS = ["none", "technique", "rule", "fact", "change", "script", "soul"]
_FINDING = form_of(
    **dict.fromkeys(["signal", "same_as", "step", "problem", "evidence"], _TEXT),
    repair=form_of(kind={"enum": _REPAIRS}, text=_TEXT, moves=_TEXT, replaces=_TEXT),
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
    """`kind` begins the causes of the findings that are the model's own."""

    def __init__(self, current: Pass, name: str, kind: str) -> None:
        self._current, self._name, self._kind = current, name, kind
        key, settings = TaskKey(current.id, current.plan.group, name), current.workflow.settings
        self._assistant = Assistant(current.ledger, settings, current.options, key, job=REVIEWERS.index(name))
        # A model that does not is asked for one sentence at a time, and opens no issue on its own word.
        self.weighs_evidence = self._assistant.profile.weighs_evidence

    def sentence(self, task: str, request: str, examples: Sequence[tuple[str, str]]) -> str:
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
        system = render(PROMPTS / "reviewer.md", reviewer=self._name, form=_FORM)
        room = min(_MOST_EVIDENCE, self._assistant.context_characters // 2)
        filled = self._assistant.fill(system, _fitted(sections, room), _FORM)
        if not filled["summary"].strip():
            raise HardwonError("The model's review has no summary.")
        found = {name: one for name, one in named.items() if one in signals}
        for number, given in enumerate(filled["findings"][:_MOST_FINDINGS]):
            signal = given["signal"].strip().upper()
            found[signal if signal in named else str(number)] = self._finding(given, named.get(signal))
        left_out = (
            [f"{len(more)} more findings were left out."]
            if (more := filled["findings"][_MOST_FINDINGS:])
            else []
        )
        challenged = [f"Assumption challenged: {text}" for text in filled["assumptions"]]
        return Answer("\n".join([filled["summary"].strip(), *challenged, *left_out]), list(found.values()))

    def _finding(self, given: dict[str, Any], signal: Finding | None) -> Finding:
        step, problem = given["step"].strip(), " ".join(given["problem"].split())
        if not signal and (not problem or (step and step not in self._current.plan.steps)):
            raise HardwonError(f'The model\'s review names no problem, or the unknown step "{step:.80}".')
        subject = signal.subject if signal else step or WORKFLOW
        repair = Repair(subject=subject, **given["repair"]) if given["repair"]["kind"] != "none" else None
        if signal:
            evidence = f"{signal.evidence}\nThe reviewer's diagnosis: {problem} {given['evidence']}".strip()
            return replace(
                signal, evidence=evidence, same_as=given["same_as"], repair=signal.repair or repair
            )
        cause = f"{self._kind}:{subject}:{fingerprint(problem)}"
        question = f"{problem}\nShould this be pursued?"
        return Finding(
            subject, problem, given["evidence"], cause, False, given["same_as"], repair, None, question
        )


def _fitted(sections: Mapping[str, str], room: int) -> str:
    """Short sections stay whole, and the long ones share what is left."""
    present, kept = {title: text for title, text in sections.items() if text.strip()}, {}
    for left, title in enumerate(sorted(present, key=lambda title: len(present[title]))):
        text, share = present[title], room // (len(present) - left)
        left_out = f"\n({len(text) - share:,} characters are left out.)" if len(text) > share else ""
        kept[title] = text[:share] + left_out
        room -= min(len(text), share)
    return "\n\n".join(f"## {title}\n{fenced(kept[title])}" for title in present)
