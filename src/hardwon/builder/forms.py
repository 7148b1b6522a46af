"""The builder with the embedded model, which cannot chain calls: one choice, one form and one tool a turn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.builder.desk import Desk
from hardwon.builder.sections import with_section
from hardwon.builder.tools.calls import use
from hardwon.errors import HardwonError, RefusedError, some
from hardwon.json_schema import value_of
from hardwon.ledger.rows import to_json
from hardwon.markdown.blocks import section
from hardwon.rendering import render
from hardwon.runtime.curation.small_model import form_of
from hardwon.stores import knowledge
from hardwon.stores.layout import REPORT, SOUL

PROMPTS = Path(__file__).parent / "prompts"
Call = tuple[str, dict[str, Any]]
_LONGEST_MESSAGE, _SHARE_OF_WORDS_GIVEN = 1000, 0.75
_NAME, _SENTENCE = ({"type": "string", "minLength": 1, "maxLength": most} for most in (40, 400))
_NEGATIONS = {"not", "no", "never", "t", "cannot"}
_LARGER = "For more, name a larger model with --model, or in workflow.json."
_MODES = ["none", "read", "write", "read-write"]


@dataclass(frozen=True)
class Request:
    """The owner's message. Code holds what the model takes from it to what it says."""

    desk: Desk
    meaning: str = ""

    def ask(
        self, prompt: str, form: dict[str, Any], examples: Sequence[tuple[str, Any]], **values: Any
    ) -> Any:
        desk = self.desk
        if desk.work.attempts >= desk.seat.turns:
            raise HardwonError(f"The turn needs more than {desk.seat.turns} model calls (limits.turns).")
        system = render(PROMPTS / prompt, soul=self.file(SOUL).strip(), meaning=self.meaning, **values)
        shown = [[asked, to_json(given)] for asked, given in examples]
        return desk.seat.talk(desk.work, system, desk.message, form=form, examples=shown)[1]

    def fill(self, example: str, **fields: tuple[dict[str, Any], Any]) -> dict[str, Any]:
        """Each field has its schema, and its value for the example."""
        form = form_of(**{name: schema for name, (schema, _) in fields.items()})
        filled: dict[str, Any] = self.ask(
            "form.md", form, [(example, {name: one for name, (_, one) in fields.items()})]
        )
        return filled

    def file(self, path: str) -> str:
        return knowledge.read(knowledge.Draft(self.desk.root), path) or ""

    def named(self, names: Sequence[str]) -> list[str]:
        """Those that the message has, in its order."""
        found = (
            (re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", self.desk.message), name)
            for name in names
        )
        return [name for _, name in sorted((match.start(), name) for match, name in found if match)]

    @property
    def steps(self) -> list[str]:
        return self.named(list(self.desk.run.workflow.raw_steps))

    def one_of(self, names: Sequence[str], noun: str) -> str:
        if len(found := self.named(names) or names) != 1:
            raise RefusedError(f"Name one {noun}: {some(names) or 'there is none yet'}.")
        return found[0]

    def step(self) -> str:
        return self.one_of(list(self.desk.run.workflow.raw_steps), "step")

    def said(self, text: str) -> str:
        """A name or value, which must be in the message."""
        if f"-{knowledge.slug(text)}-" not in f"-{knowledge.slug(self.desk.message)}-" or not knowledge.slug(
            text
        ):
            raise RefusedError(f'The model read "{text}" into that, which you did not say.')
        return text.strip()

    def statement(self, text: str) -> str:
        """Mostly the message's words, with none of its numbers or negations lost or added."""
        given, used = ({*knowledge.slug(one).split("-")} for one in (self.desk.message, text))
        spoken = given.difference(*(knowledge.slug(step).split("-") for step in self.steps))
        is_bent = any(word.isdigit() for word in (used - given) | (spoken - used)) or (
            given.isdisjoint(_NEGATIONS) != used.isdisjoint(_NEGATIONS)
        )
        if is_bent or len(used & given) < _SHARE_OF_WORDS_GIVEN * len(used):
            raise RefusedError(f'The model made that into "{text}", which is not what you said.')
        return " ".join(text.split())


def _note(asked: Request) -> Call:
    form = asked.fill(
        "Note that Port Elva has 3 ferries.",
        topic=(_NAME, "Port Elva"),
        fact=(_SENTENCE, "Port Elva has 3 ferries."),
    )
    return "note_add", {"topic": form["topic"], "text": asked.statement(form["fact"])}


def _lesson(asked: Request) -> Call:
    form = asked.fill(
        "A tip: scroll to the end before reading a page.",
        tip=(_SENTENCE, "Scroll to the end before reading a page."),
    )
    return "learning_add", {"subject": "SKILL", "text": asked.statement(form["tip"])}


def _rule(asked: Request) -> Call:
    step = asked.step()
    form = asked.fill("The step pack must never use glass.", rule=(_SENTENCE, "Never use glass."))
    text = str(asked.desk.run.workflow.raw_steps[step].get("description", ""))
    description = _listed(text, "Rules", asked.statement(form["rule"]))
    return "change_step", {"step": step, "fields": {"description": description}}


def _soul(asked: Request) -> Call:
    part = {"enum": ["objective", "success_criteria", "constraints"]}
    form = asked.fill(
        "The objective is now to sell more boats.",
        section=(part, "objective"),
        text=(_SENTENCE, "Sell more boats."),
    )
    # The section's own name in the message counts for more than the model's choice.
    named = [name for name in part["enum"] if name.split("_")[0].rstrip("s") in asked.desk.message.lower()]
    name, text = named[0] if len(named) == 1 else form["section"], asked.statement(form["text"])
    if name != "objective":
        text = f"{section(asked.file(SOUL), name.replace('_', ' ')) or ''}\n- {text}"
    return "update_soul", {name: text}


def _add_step(asked: Request) -> Call:
    form = asked.fill(
        "Add a step called greet that writes a short welcome.",
        name=(_NAME, "greet"),
        task=(_SENTENCE, "Write a short welcome."),
    )
    if re.search(r"(?i)\b(csv|tsv|jsonl?|script|python|table|each|every)\b", asked.desk.message):
        raise RefusedError(
            "The embedded model can add only a step that writes text, with no items, rows or script."
        )
    earlier = next(reversed(asked.steps), None)
    description = render(PROMPTS / "description.md", goal=asked.statement(form["task"]), earlier=earlier)
    step = {"id": knowledge.slug(form["name"]), "description": description + "\n"}
    handed = {"context_dependencies": [earlier]} if earlier else {}
    return "add_step", {"step": step | handed, "after": earlier, "config": {"tools": []}}


def _remove_step(asked: Request) -> Call:
    names = "|".join(map(re.escape, asked.steps))
    # So that "remove the second rule of step x" cannot cost the step.
    if not names or not re.search(
        rf"(?i)\b(remove|delete|drop)\W+(the\W+)?(step\W+)?({names})(\W+step)?\W*$", asked.desk.message
    ):
        raise RefusedError('To remove a step, say "remove the step NAME".')
    return "remove_step", {"step": asked.step()}


def _move_step(asked: Request) -> Call:
    steps, places = asked.steps, asked.named(["after", "before"])
    if len(steps) != 2 or len(places) != 1:
        raise RefusedError('To move a step, say "move NAME after NAME" or "move NAME before NAME".')
    order = [None, *(step for step in asked.desk.run.workflow.raw_steps if step != steps[0])]
    return "move_step", {"step": steps[0], "after": order[order.index(steps[1]) - (places == ["before"])]}


def _setting(asked: Request) -> Call:
    step = asked.step()
    stores = {"notes": "knowledgebase_access", "learnings": "learnings_access", "tables": "db_access"}
    form = asked.fill(
        "The step pack may read and write the tables.",
        setting=({"enum": [*stores, "retries", "network"]}, "tables"),
        value=({"enum": [*_MODES, "on", "off", *"0123456789"]}, "read-write"),
    )
    name, value = form["setting"], form["value"]
    if name == "retries":
        value = value_of(asked.said(value))
    return "update_step_config", {
        "step": step,
        "config": {stores.get(name, name): {"on": True, "off": False}.get(value, value)},
    }


def _table(asked: Request) -> Call:
    form = asked.fill(
        "Make a table of boats, one row for each hull.",
        table=(_NAME, "boats"),
        key=(_NAME, "hull"),
    )
    name = asked.said(form["table"])
    if name in asked.desk.run.workflow.tables:
        raise RefusedError(f'The embedded model does not change a table that exists, as "{name}" does.')
    merge = next(iter(asked.named(["append", "replace"])), "upsert")
    per_group = bool(re.search(r"(?i)(?<!not )\b(per|each)[ _]group", asked.desk.message))
    return "set_db_schema", {
        "table": name,
        "key": [asked.said(form["key"])],
        "merge": merge,
        "per_group": per_group,
    }


def _variable(asked: Request) -> Call:
    form = asked.fill("Set PORT to Elva.", variable=(_NAME, "PORT"), value=(_SENTENCE, "Elva"))
    return "set_variable", {
        "variable": asked.said(form["variable"]),
        "value": value_of(asked.said(form["value"])),
    }


def _report(asked: Request) -> Call:
    table = asked.one_of(list(asked.desk.run.workflow.tables), "table")
    title, widget = table.capitalize(), f"widget:table\nsource: db/{table}.json"
    if asked.named(["chart", "graph", "by", "per"]):
        field = asked.said(asked.fill("Chart the boats by colour.", by=(_NAME, "colour"))["by"])
        title, widget = f"{title} by {field}", f"widget:chart\nsource: db/{table}.json\ngroup_by: {field}"
    return "set_report_plan", {
        "text": f"{asked.file(REPORT).rstrip()}\n\n## {title}\n\n```{widget}\n```".lstrip()
    }


def _listed(text: str, title: str, entry: str) -> str:
    return with_section(text, title, f"{section(text, title) or ''}\n- {entry}")


_KINDS: dict[str, tuple[str, Callable[[Request], Call]]] = {
    "note": ("remember a fact", _note),
    "tip": ("remember how to do something", _lesson),
    "rule": ("give a step a rule", _rule),
    "purpose": ("change the objective, success criteria or constraints", _soul),
    "add_step": ("add a new step", _add_step),
    "remove_step": ("remove a step", _remove_step),
    "move_step": ("move a step", _move_step),
    "setting": ("set a step's access, retries or network", _setting),
    "table": ("declare a table", _table),
    "variable": ("set a variable", _variable),
    "report": ("add a chart or table to the report", _report),
    "reorganize": (
        "sort the notes",
        lambda asked: ("reorganize_knowledgebase", {"instruction": asked.desk.message}),
    ),
    "shorten": ("consolidate a step's description", lambda asked: ("consolidate", {"step": asked.step()})),
    "health": ("check for problems", lambda asked: ("health", {})),
    "test": ("do a test run", lambda asked: ("test_run", {"step": asked.step() if asked.steps else None})),
    "last_run": ("show how the last run went", lambda asked: ("show_run", {})),
}
# A small model follows an example far better than a rule.
_CHOICES = {
    "Port Elva has 3 ferries. Remember that.": "note",
    "The step pack must never use glass.": "rule",
    "Write a poem.": "other",
    "Our goal is now to sell more boats.": "purpose",
    "The step pack may write the tables.": "setting",
}


def answer(desk: Desk) -> str:
    """The reply is code's, so that it claims nothing that was not done."""
    try:
        if len(desk.message) > _LONGEST_MESSAGE:
            raise RefusedError(
                f"The embedded model takes one request of up to {_LONGEST_MESSAGE:,} characters."
            )
        meanings = {name: meaning for name, (meaning, _) in _KINDS.items()}
        examples = [(asked, {"kind": kind}) for asked, kind in _CHOICES.items()]
        kind = Request(desk).ask(
            "choice.md", form_of(kind={"enum": [*_KINDS, "other"]}), examples, kinds=meanings
        )["kind"]
        if kind == "other":
            raise RefusedError(
                f"The embedded model can do one of these a message: {'; '.join(meanings.values())}."
            )
        tool, arguments = _KINDS[kind][1](Request(desk, meanings[kind]))
    except RefusedError as error:
        return f"Nothing was changed. {error} {_LARGER}"
    outcome = use(desk, tool, arguments)
    is_answer = not outcome.files
    return (
        f"{outcome.told}\n{outcome.detail}".strip()
        if is_answer
        else f"{outcome.told} That is all that was done."
    )
