"""A turn for a model that cannot attend to a long prompt: it chooses one action, and fills in its form.

Such a model may report what it was asked as what it did, so code writes the reply.
"""

from collections.abc import Iterator
from typing import Any

from hardwon.builder.menu import MENU, SAMPLE, Action
from hardwon.builder.tools import calls
from hardwon.builder.tools.additions import AddItemStep
from hardwon.builder.tools.plan import RemoveStep
from hardwon.builder.tools.upkeep import TestRun
from hardwon.builder.turn import PROMPTS, Outcome, Turn
from hardwon.ledger.rows import to_json
from hardwon.memory.knowledge import mentions, slug
from hardwon.text.json_schema import form_of, text_of
from hardwon.text.rendering import render

_UNCLEAR, _TRIES, _LONGEST_DETAIL = "unclear", 2, 3000
_CHOICES = {
    **{next(iter(MENU[name].examples)): name for name in ("remember_fact", "add_rule", "set_variable")},
    "The drafts could be nicer.": _UNCLEAR,
}
_NEGATIONS = {"no", "not", "never", "t", "cannot", "none", "without"}
_DECLINED = (
    "Nothing was changed. Say exactly what to change, one thing at a time."
    " For a larger job, name a larger model with --model, or in workflow.json."
)


def take(turn: Turn) -> str:
    workflow = turn.workflow
    names = {"steps": workflow.raw_steps, "tables": workflow.tables, "variables": workflow.variable_names()}
    request = render(PROMPTS / "short_request.md", message=turn.message, **names)
    system = render(PROMPTS / "choose.md", menu=MENU, unclear=_UNCLEAR)
    shown = _shown({asked: {"action": name} for asked, name in _CHOICES.items()})
    chosen = turn.assistant.fill(system, request, form_of(action={"enum": [*MENU, _UNCLEAR]}), shown)
    if not (action := MENU.get(chosen["action"])):
        return _DECLINED
    arguments, outcome = _carry_out(turn, action, request)
    if outcome.refused:
        return f"Nothing was changed. {outcome.told}"
    if not outcome.files:
        return _with_detail(outcome)
    told = f"{outcome.told} That is all that was changed."
    if action.tool is AddItemStep:
        return f"{told} {_with_detail(calls.use(turn, TestRun.name, {'step': arguments['id']}))}"
    return told


def _carry_out(turn: Turn, action: Action, request: str) -> tuple[dict[str, Any], Outcome]:
    """The model is shown a refusal, and may mend its form."""
    system, earlier = render(PROMPTS / "fill.md", does=action.does), _shown(action.examples)
    for _ in range(_TRIES if action.examples else 1):
        filled = turn.assistant.fill(system, request, action.form, earlier) if action.examples else {}
        if fault := next(_unsaid(turn, action, filled), None):
            outcome = Outcome(f"Refused {action.tool.name}: {fault}", refused=True)
            turn.record(action.tool.name, outcome)
        else:
            outcome = calls.use(turn, action.tool.name, filled | action.fixed, [action.tool])
        if not outcome.refused:
            break
        earlier.append([request, to_json(filled)])
        request = f"{outcome.told}\nFill in the form again for: {turn.message}"
    return filled, outcome


def _unsaid(turn: Turn, action: Action, filled: dict[str, Any]) -> Iterator[str]:
    """Where the form departs from the request. Told that a name is wrong, a small model takes any other."""
    said, steps = _words(turn.message), turn.workflow.raw_steps
    is_plain = len(steps) == 1 and action.tool is not RemoveStep
    for name, value in filled.items():
        words = _words(text_of(value))
        if name == "step" and value and not is_plain and not mentions(turn.message, value):
            yield f'The request does not name the step "{value}".'
        elif name in ("source", "table", "key", "variable", "value", "choices") and not words <= said:
            yield f"The request does not say {to_json(value)}."
        elif name in ("text", "rule", "goal") and len(words - said) > len(words & said):
            yield "The model made up most of its text. Say exactly what is wanted."
        elif name in ("text", "rule"):
            meant = said - _words(" ".join(steps))
            if any(word.isdecimal() for word in (words - said) | (meant - words)):
                yield f"{to_json(value)} has other numbers than the request."
            if said.isdisjoint(_NEGATIONS) != words.isdisjoint(_NEGATIONS):
                yield f"{to_json(value)} adds or drops a negation."


def _words(text: str) -> set[str]:
    return set(slug(text).split("-")) - {""}


def _shown(examples: dict[str, dict[str, Any]]) -> list[list[str]]:
    return [
        [render(PROMPTS / "short_request.md", message=asked, **SAMPLE), to_json(filled)]
        for asked, filled in examples.items()
    ]


def _with_detail(outcome: Outcome) -> str:
    more = " [...]" if outcome.detail[_LONGEST_DETAIL:] else ""
    return f"{outcome.told}\n{outcome.detail[:_LONGEST_DETAIL]}{more}".strip()
