"""The builder with the embedded model, which cannot chain calls: one choice, one form and one tool a turn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.builder.sections import with_section
from hardwon.builder.tools.calls import use
from hardwon.builder.turn import Turn
from hardwon.errors import HardwonError, RefusedError, some
from hardwon.layout import REPORT, SOUL
from hardwon.ledger.rows import to_json
from hardwon.memory import knowledge
from hardwon.text.json_schema import form_of, value_of
from hardwon.text.markdown import section
from hardwon.text.rendering import render

PROMPTS = Path(__file__).parent / "prompts"
Call = tuple[str, dict[str, Any]]
_LONGEST_MESSAGE, _SHARE_OF_WORDS_GIVEN = 1000, 0.75
_NAME, _SENTENCE = ({"type": "string", "minLength": 1, "maxLength": most} for most in (40, 400))
_NEGATIONS = {"not", "no", "never", "t", "cannot"}
_LARGER = "For more, name a larger model with --model, or in workflow.json."
_MODES = ["none", "read", "write", "read-write"]
_SETTINGS = {
    "knowledgebase_access": "notes|knowledge",
    "learnings_access": "learnings|lessons",
    "db_access": "tables|database|db",
    "retries": "retr[yi]",
    "network": "network|internet",
}


@dataclass(frozen=True)
class Request:
    """The owner's message. Code holds what the model takes from it to what it says."""

    turn: Turn
    meaning: str = ""

    def ask(
        self, prompt: str, form: dict[str, Any], examples: Sequence[tuple[str, Any]], **values: Any
    ) -> Any:
        turn = self.turn
        if turn.assistant.sessions >= turn.assistant.turns:
            raise HardwonError(f"The turn needs more than {turn.assistant.turns} model calls (limits.turns).")
        system = render(PROMPTS / prompt, soul=self.file(SOUL).strip(), meaning=self.meaning, **values)
        shown = [[asked, to_json(given)] for asked, given in examples]
        return turn.assistant.fill(system, turn.message, form, shown)

    def fill(self, example: str, **fields: tuple[dict[str, Any], Any]) -> dict[str, Any]:
        """Each field has its schema, and its value for the example."""
        form = form_of(**{name: schema for name, (schema, _) in fields.items()})
        filled: dict[str, Any] = self.ask(
            "form.md", form, [(example, {name: one for name, (_, one) in fields.items()})]
        )
        return filled

    def has(self, cue: str) -> bool:
        return bool(re.search(rf"(?is)\b(?:{cue})", self.turn.message))

    def file(self, path: str) -> str:
        return knowledge.read(knowledge.Draft(self.turn.root), path) or ""

    def named(self, names: Sequence[str]) -> list[str]:
        """Those that the message has, in its order."""
        found = (
            (re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", self.turn.message), name)
            for name in names
        )
        return [name for _, name in sorted((match.start(), name) for match, name in found if match)]

    @property
    def steps(self) -> list[str]:
        return self.named(list(self.turn.workflow.raw_steps))

    def one_of(self, names: Sequence[str], noun: str) -> str:
        if len(found := self.named(names) or names) != 1:
            raise RefusedError(f"Name one {noun}: {some(names) or 'there is none yet'}.")
        return found[0]

    def step(self) -> str:
        return self.one_of(list(self.turn.workflow.raw_steps), "step")

    def said(self, text: str) -> str:
        """A name or value, which must be in the message."""
        if not (knowledge.slug(text) and knowledge.mentions(self.turn.message, text)):
            raise RefusedError(f'The model read "{text}" into that, which you did not say.')
        return text.strip()

    def statement(self, text: str) -> str:
        """Mostly the message's words, with none of its numbers or negations lost or added."""
        given, used = ({*knowledge.slug(one).split("-")} for one in (self.turn.message, text))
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
    text = str(asked.turn.workflow.raw_steps[step].get("description", ""))
    rules = f"{section(text, 'Rules') or ''}\n- {asked.statement(form['rule'])}"
    return "change_step", {"step": step, "fields": {"description": with_section(text, "Rules", rules)}}


def _soul(asked: Request) -> Call:
    part = {"enum": ["objective", "success_criteria", "constraints"]}
    form = asked.fill(
        "The objective is now to sell more boats.",
        section=(part, "objective"),
        text=(_SENTENCE, "Sell more boats."),
    )
    # The section's own name in the message counts for more than the model's choice.
    named = [name for name in part["enum"] if name.split("_")[0].rstrip("s") in asked.turn.message.lower()]
    name, text = named[0] if len(named) == 1 else form["section"], asked.statement(form["text"])
    if name != "objective":
        text = f"{section(asked.file(SOUL), name.replace('_', ' ')) or ''}\n- {text}"
    return "update_soul", {name: text}


def _add_step(asked: Request) -> Call:
    if asked.has(r"(csv|tsv|jsonl?|script|python|table|each|every)\b"):
        raise RefusedError(
            "The embedded model can add only a step that writes text, with no items, rows or script."
        )
    form = asked.fill(
        "Add a step called greet that writes a short welcome.",
        name=(_NAME, "greet"),
        task=(_SENTENCE, "Write a short welcome."),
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
        rf"(?i)\b(remove|delete|drop)\W+(the\W+)?(step\W+)?({names})(\W+step)?\W*$", asked.turn.message
    ):
        raise RefusedError('To remove a step, say "remove the step NAME".')
    return "remove_step", {"step": asked.step()}


def _move_step(asked: Request) -> Call:
    steps, places = asked.steps, asked.named(["after", "before"])
    if len(steps) != 2 or len(places) != 1:
        raise RefusedError('To move a step, say "move NAME after NAME" or "move NAME before NAME".')
    order = [None, *(step for step in asked.turn.workflow.raw_steps if step != steps[0])]
    position = order.index(steps[1])
    if places == ["before"]:
        position -= 1
    return "move_step", {"step": steps[0], "after": order[position]}


def _setting(asked: Request) -> Call:
    step, named = asked.step(), [name for name, cue in _SETTINGS.items() if asked.has(cue)]
    if len(named) != 1:
        raise RefusedError("Name one setting: notes, learnings, tables, retries or network.")
    if named == ["retries"]:
        value = asked.fill("Let pack retry 4 times.", retries=({"type": "integer"}, 4))["retries"]
        asked.said(str(value))
    elif named == ["network"]:
        value = asked.fill("Keep pack off the network.", network=({"type": "boolean"}, False))["network"]
    else:
        mode = ({"enum": _MODES}, "read-write")
        value = asked.fill("The step pack may read and write the tables.", access=mode)["access"]
    return "update_step_config", {"step": step, "config": {named[0]: value}}


def _table(asked: Request) -> Call:
    form = asked.fill(
        "Make a table of boats, one row for each hull.",
        table=(_NAME, "boats"),
        key=(_NAME, "hull"),
    )
    name = asked.said(form["table"])
    if name in asked.turn.workflow.tables:
        raise RefusedError(f'The embedded model does not change a table that exists, as "{name}" does.')
    merge = next(iter(asked.named(["append", "replace"])), "upsert")
    per_group = bool(re.search(r"(?i)(?<!not )\b(per|each)[ _]group", asked.turn.message))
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
    table = asked.one_of(list(asked.turn.workflow.tables), "table")
    title, widget = table.capitalize(), f"widget:table\nsource: db/{table}.json"
    if asked.named(["chart", "graph", "by", "per"]):
        field = asked.said(asked.fill("Chart the boats by colour.", by=(_NAME, "colour"))["by"])
        title, widget = f"{title} by {field}", f"widget:chart\nsource: db/{table}.json\ngroup_by: {field}"
    return "set_report_plan", {
        "text": f"{asked.file(REPORT).rstrip()}\n\n## {title}\n\n```{widget}\n```".lstrip()
    }


@dataclass(frozen=True)
class Kind:
    """Offered all kinds, the model often picks a wrong one. So it gets those whose `cue` was said."""

    meaning: str
    cue: str
    example: str
    call: Callable[[Request], Call]
    edits: bool = True


_KINDS = {
    "note": Kind(
        "remember a fact", r"remember|note\b|fact\b|keep in mind", "Note that Elva must close early.", _note
    ),
    "tip": Kind(
        "remember a tip", r"tip\b|technique|lesson\b|trick|best way", "A tip: always scroll first.", _lesson
    ),
    "rule": Kind(
        "give a step a rule",
        r"rule|must|never|always|should|do not|don.t",
        "pack must never use glass.",
        _rule,
    ),
    "purpose": Kind(
        "change the objective, success criteria or constraints",
        "soul|objective|purpose|goal|success criteri|constraint",
        "A new constraint: never sail at night.",
        _soul,
    ),
    "add_step": Kind(
        "add a step", r"(a|new|another|add) step\b", "Add a step that writes a welcome.", _add_step
    ),
    "remove_step": Kind("remove a step", "remove|delete|drop", "Delete the step pack.", _remove_step),
    "move_step": Kind("move a step", "move|put.*(before|after)", "Move pack after weigh.", _move_step),
    "setting": Kind(
        "set a step's access, retries or network",
        r"access|retr[yi]|network|internet|(let|allow|may).*\b(read|write|see)\b",
        "Let pack write the tables.",
        _setting,
    ),
    "table": Kind("declare a table", r"table\b", "Make a table of boats.", _table),
    "variable": Kind(
        "set a variable", r"variable|(?-i:[A-Z][A-Z_]{2,})\s*(to\b|=)", "Set PORT to Elva.", _variable
    ),
    "report": Kind(
        "add to the report", "report|chart|graph|dashboard", "Show the boats table in the report.", _report
    ),
    "reorganize": Kind(
        "sort the notes",
        "reorgani[sz]e|(sort|tidy|merge|group).*notes",
        "Sort the notes by port.",
        lambda asked: ("reorganize_knowledgebase", {"instruction": asked.turn.message}),
    ),
    "shorten": Kind(
        "consolidate a step",
        "consolidat|shorten|too long",
        "Shorten the description of pack.",
        lambda asked: ("consolidate", {"step": asked.step()}),
    ),
    "health": Kind(
        "check the health",
        "health|wrong|problem|fault|check",
        "Any problems?",
        lambda _: ("health", {}),
        False,
    ),
    "test": Kind(
        "do a test run",
        r"test\b|try\b",
        "Test pack.",
        lambda asked: ("test_run", {"step": asked.step() if asked.steps else None}),
        False,
    ),
    "last_run": Kind(
        "show the last run",
        "(last|latest) run",
        "How did the last run go?",
        lambda _: ("show_run", {}),
        False,
    ),
}


def _kind(asked: Request) -> Kind:
    is_question = re.match(
        r"(?i)(why|what|how|when|where|which|who|is|are|does|did)\b.*\?$", asked.turn.message
    )
    kinds = {
        name: kind
        for name, kind in _KINDS.items()
        if asked.has(kind.cue) and not (is_question and kind.edits)
    }
    if not kinds:
        meanings = "; ".join(kind.meaning for kind in _KINDS.values())
        raise RefusedError(f"The embedded model can do one of these a message: {meanings}.")
    if len(kinds) == 1:
        return next(iter(kinds.values()))
    examples = [(kind.example, {"kind": name}) for name, kind in kinds.items()]
    return kinds[asked.ask("choice.md", form_of(kind={"enum": list(kinds)}), examples, kinds=kinds)["kind"]]


def answer(turn: Turn) -> str:
    """The reply is code's, so that it claims nothing that was not done."""
    try:
        if len(turn.message) > _LONGEST_MESSAGE:
            raise RefusedError(
                f"The embedded model takes one request of up to {_LONGEST_MESSAGE:,} characters."
            )
        kind = _kind(Request(turn))
        tool, arguments = kind.call(Request(turn, kind.meaning))
    except RefusedError as error:
        return f"Nothing was changed. {error} {_LARGER}"
    outcome = use(turn, tool, arguments)
    is_answer = not outcome.files
    return (
        f"{outcome.told}\n{outcome.detail}".strip()
        if is_answer
        else f"{outcome.told} That is all that was done."
    )
