"""Asks a model what kind of text each block of a description is. Code does the moving."""

from collections.abc import Sequence
from pathlib import Path

from hardwon.agent.assistant import Assistant
from hardwon.ledger.rows import to_json
from hardwon.progress import task
from hardwon.text.json_schema import form_of
from hardwon.text.markdown import fenced
from hardwon.text.rendering import render
from hardwon.text.wording import counted

PROMPTS = Path(__file__).with_name("prompts")
_KIND = {"enum": ["rule", "technique", "fact", "history"]}
_ONE = form_of(kind=_KIND)
_MANY = form_of(blocks={"type": "array", "items": form_of(block={"type": "integer"}, kind=_KIND)})
_EXCERPT, _SHORT_EXCERPT, _MOST_AT_ONCE = 1500, 200, 100
_EXAMPLES = [
    [text, to_json({"kind": kind})]
    for text, kind in [
        ("Never refund more than 200 euros.", "rule"),
        ("Exports > Paging\nTo get every row, raise the page size and follow the next link.", "technique"),
        ("Replies\nWrite in plain English, and sign with the team's name.", "rule"),
        ("The warehouse is in Lyon.", "fact"),
        ("On 2024-03-02 we measured 14 timeouts.", "history"),
        ("Style > Naming\n- Prefer short names\n- Use camelCase for functions", "technique"),
    ]
]


def kinds_of(assistant: Assistant, step: str, goal: str, texts: Sequence[str]) -> list[str | None]:
    """None for a block that the model passed over."""
    singly = not assistant.profile.takes_batches
    form = _ONE if singly else _MANY
    system = render(
        PROMPTS / "placement.md", goal=" ".join(goal.split())[:_SHORT_EXCERPT], singly=singly, form=form
    )
    kinds: dict[int, str] = {}
    size = 1 if singly else max(1, min(_MOST_AT_ONCE, assistant.context_characters // 2 // _EXCERPT))
    with task(f"{step}: sorting {counted(len(texts), 'block')}", len(texts)) as advance:
        for start in range(0, len(texts), size):
            numbers = range(start, min(start + size, len(texts)))
            if singly:
                kinds[start] = assistant.fill(system, texts[start][:_SHORT_EXCERPT], form, _EXAMPLES)["kind"]
            else:
                request = "\n\n".join(
                    f"Block {number}:\n{fenced(texts[number][:_EXCERPT])}" for number in numbers
                )
                given = assistant.fill(system, request, form)["blocks"]
                kinds |= {one["block"]: one["kind"] for one in given if one["block"] in numbers}
            advance(len(numbers))
    return [kinds.get(number) for number in range(len(texts))]
