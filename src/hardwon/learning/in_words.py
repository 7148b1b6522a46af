"""Rules in words, for what code cannot state.

A model reflects on the misses in one half of the confirmed rows, and suggests a few sentences. They are kept
only if the step then does better on the other half. Code adds them to the end of a guide, so nothing that
was learned earlier is rewritten, and no rule is lost.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hardwon.agent import delivery
from hardwon.agent.assistant import Assistant
from hardwon.authoring.edits import draft_of, set_fields
from hardwon.errors import HardwonError, InputError
from hardwon.guard.grant import grant_of
from hardwon.inbox import proposals
from hardwon.learning.standing import LEARNED, guide_of
from hardwon.ledger.change import Author
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.memory import entries, knowledge
from hardwon.plan.guides import guides_of
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, Snapshot, load
from hardwon.scoring.marking import Difference, Mark, Sheet, mark, sample
from hardwon.sources.confirmed import Case
from hardwon.sources.items import shown
from hardwon.text.json_schema import form_of
from hardwon.text.rendering import render
from hardwon.text.wording import counted
from hardwon.upkeep.rearrange import amended

PROMPTS = Path(__file__).with_name("prompts")
_FEWEST_MISSES = 2
_MOST_RULES, _LONGEST_RULE, _MOST_MISSES_SHOWN, _MOST_HITS_SHOWN, _LONGEST_ITEM = 3, 240, 20, 5, 600
# Three rows fixed and none broken is the least that is beyond this, as are five against one.
_BEYOND_CHANCE = 0.15
_TITLE = "# Rules from your corrections\n\n"
_FORM = form_of(
    rules={"type": "array", "maxItems": _MOST_RULES, "items": {"type": "string", "maxLength": _LONGEST_RULE}}
)


@dataclass
class InWords:
    """`options` say who pays. `reflector` is a model to reflect in place of the step's."""

    ledger: Ledger
    plan: Plan
    step: AgentStep
    options: Options
    author: Author
    reflector: str | None
    applied: list[dict[str, Any]]
    rejected: list[dict[str, Any]]

    def __post_init__(self) -> None:
        self._files, self._root = self.plan.workflow.snapshot, self.ledger.root
        self._guide = guide_of(self.step.id)
        self._guide_was = knowledge.Draft(self._root).read(self._guide)

    def learn(self, cases: Sequence[Case], explained: Collection[str]) -> None:
        """Raises HardwonError if the model fails. `explained` are misses that a rule in code covers."""
        seen, unseen = _halves(sample(cases, self.plan.workflow.settings.limits.gate_rows))
        sheet = self._marked(self._files, seen)
        misses = [one for one in sheet.missed if one.case.name not in explained]
        if len(misses) < _FEWEST_MISSES or not (rules := self._suggested(sheet, misses)):
            return
        before = self._marked(self._files, unseen)
        if self._tried(rules, before, unseen, may_split=len(rules) > 1) is None:
            # One good sentence may have been spoilt by another.
            for rule in rules:
                if self._tried([rule], before, unseen):
                    break

    def _tried(
        self, rules: list[str], before: Sheet, unseen: list[Case], *, may_split: bool = False
    ) -> bool | None:
        """Whether they were kept. With `may_split`, None if they are worth trying singly."""
        told: dict[str, Any] = {"kind": "guide", "step": self.step.id, "guide": self._guide, "rules": rules}
        try:
            edited = self._with(rules)
        except InputError as error:
            self.rejected.append({**told, "why": str(error)})
            return False
        after = self._marked(edited, unseen)
        difference = Difference.between(before, after)
        right = [len(unseen) - len(sheet.missed) for sheet in (before, after)]
        score = f"On {len(unseen)} other confirmed rows, the step goes from {right[0]} right to {right[1]}."
        told |= {**vars(difference), "held_out": {"of": len(unseen), "before": right[0], "after": right[1]}}
        if difference.chance_if_no_better > _BEYOND_CHANCE:
            if (
                may_split
                and difference.broke
                and Difference(difference.fixed, []).chance_if_no_better <= _BEYOND_CHANCE
            ):
                return None
            self.rejected.append({**told, "why": f"{score} That is no gain beyond chance."})
            return False
        with self.ledger.change(self.author, f"{LEARNED} {self.step.id}\n\n{score}") as change:
            if load(self._root).snapshot != self._files:
                raise InputError("The plan was edited while the rules were tried, so they were not kept.")
            change.require(self._guide, self._guide_was)
            proposals.apply_files(change, draft_of(self._root, self._files, edited).files)
        self.applied.append({**told, "change": change.id, "why": score})
        return True

    def _marked(self, files: Snapshot, cases: Sequence[Case]) -> Sheet:
        sheet = mark(self.ledger, files, self.options, self.step, cases)
        if sheet.errors:
            raise HardwonError(
                f"{counted(len(sheet.errors), 'row')} got no answer. {next(iter(sheet.errors.values()))}"
            )
        return sheet

    def _suggested(self, sheet: Sheet, misses: list[Mark]) -> list[str]:
        key = TaskKey(str(self.options.payer), self.plan.group, self.step.id).of_item(
            to_json({"learn": "rules"})
        )
        settings, config = self.plan.workflow.settings, self.plan.configs[self.step.id]
        assistant = Assistant(
            self.ledger, settings, replace(self.options, model=self.reflector), key, about=config
        )
        guides = [one.text for one in delivery.guides(grant_of(self.plan, self.step.id))]
        told = "\n\n".join([self.step.description.strip(), *guides])
        reasons = Counter(one.case.reason for one in misses if 0 < len(one.case.reason) <= _LONGEST_RULE)
        if reasons and not assistant.profile.weighs_evidence:
            # Such a model would only garble what the owner has said already.
            rules = [reason for reason, _ in reasons.most_common(_MOST_RULES)]
        else:
            most = _MOST_MISSES_SHOWN if assistant.profile.takes_batches else _MOST_HITS_SHOWN
            with_reasons_first = sorted(misses, key=lambda one: not one.case.reason)[:most]
            hits = [one for one in sheet.marks.values() if not one.wrong_fields][:_MOST_HITS_SHOWN]
            request = render(
                PROMPTS / "misses.md",
                told=told[: assistant.context_characters // 4],
                misses=map(self._shown, with_reasons_first),
                hits=[self._shown(one) for one in hits],
            )
            rules = assistant.fill(render(PROMPTS / "reflect.md", most=_MOST_RULES), request, _FORM)["rules"]
        # On one line, a model's text cannot open a heading or a fence.
        lines = dict.fromkeys(" ".join(rule.split()).removeprefix("- ") for rule in rules)
        return [line for line in lines if line and not entries.find(told, line)]

    def _shown(self, one: Mark) -> dict[str, str]:
        item = to_json(shown(self.step, one.case.item.fields))[:_LONGEST_ITEM]
        return {
            "item": item,
            "answer": to_json(one.answer),
            "truth": to_json(one.case.truth),
            "reason": one.case.reason,
        }

    def _with(self, rules: list[str]) -> Snapshot:
        """Raises InputError if the guide has no room, or would not reach the step whole."""
        text = knowledge.read(knowledge.Draft(self._root), self._guide)
        added = "".join(f"- {rule}\n" for rule in rules)
        edited = deepcopy(self._files) | {self._guide: (f"{text.rstrip()}\n" if text else _TITLE) + added}
        if self._guide not in [guide.path for guide in guides_of(self.plan, self.step)]:
            description = str(self.plan.workflow.raw_steps[self.step.id].get("description", "")).replace(
                "\r\n", "\n"
            )
            set_fields(edited, self.step.id, {"description": amended(description, [], "", [self._guide])})
        after = self.options.plans(load(self._root, edited))[self.plan.group]
        if (_attached(self.plan, self.step.id) | {self._guide}) - _attached(after, self.step.id):
            raise InputError(
                f"There is no room: a guide may have {delivery.MOST_PER_GUIDE:,} characters, and a"
                f" step's guides {delivery.MOST_IN_GUIDES:,}. Shorten {self._guide}, or turn some of its"
                " rules into rules in code."
            )
        return edited


def _attached(plan: Plan, step: str) -> set[str]:
    return {one.path for one in delivery.guides(grant_of(plan, step)) if one.delivery == "attached"}


def _halves(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """At random, and with repeats of an item on the same side."""
    first = set(sorted({case.likeness for case in cases})[::2])
    return [case for case in cases if case.likeness in first], [
        case for case in cases if case.likeness not in first
    ]
