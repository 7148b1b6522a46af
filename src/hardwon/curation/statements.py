"""Curation by a model that is given no tools: it proposes statements, and code weighs them."""

import re
from collections.abc import Sequence
from pathlib import Path

from hardwon.errors import RefusedError
from hardwon.ledger.rows import to_json
from hardwon.memory import brain, entries, knowledge
from hardwon.text.json_schema import form_of

CHARACTERS_AT_ONCE = 1200
MOST_FACTS_TO_SORT = 200
_SHARE_OF_WORDS_GIVEN = 0.75
_SMALL_WORDS = frozenset(re.findall(r"\w+", "is are has have of in at on for and its it that with by"))
_TOPIC = {"type": "string", "minLength": 1, "maxLength": 40}
_FINDING = form_of(topic=_TOPIC, text={"type": "string", "minLength": 1, "maxLength": 240})
FINDINGS = form_of(findings={"type": "array", "items": _FINDING, "maxItems": 12})
TOPIC = form_of(topic=_TOPIC)
# Such a model follows an example far better than a rule.
EXAMPLES = {
    "notes": [
        [
            'From step "visit":\n```\nid: 4\ntext: Nice trip! '
            "Port Elva has 3 ferries. Its harbour shuts in winter.\n```",
            to_json(
                {
                    "findings": [
                        {"topic": "Port Elva", "text": text}
                        for text in ("Port Elva has 3 ferries.", "Port Elva's harbour shuts in winter.")
                    ]
                }
            ),
        ]
    ],
    "regroup": [
        ["Port Elva's harbour shuts in winter.", to_json({"topic": "Port Elva"})],
        ["Refunds are paid within 14 days.", to_json({"topic": "refunds"})],
    ],
    "learnings": [
        [
            'From step "weigh":\n```\nAttempt 1 was rejected: $.kilos: "5 kg" is not of type number'
            "\nIt passed.\n```",
            to_json({"findings": [{"topic": "kilos", "text": "Give kilos as a number, with no unit."}]}),
        ]
    ],
}


def edit_for(
    draft: knowledge.Draft, store: knowledge.Store, topic: str, text: str, evidence: str
) -> knowledge.Edit:
    """Raises RefusedError for a statement that the evidence does not support."""
    _require_support(store, text, evidence)
    topic = _usual_topic(draft, store, topic, text)
    note = knowledge.read(draft, knowledge.path_of(draft, store, topic)) or ""
    edit: knowledge.Edit = {"store": store, "op": "add", "topic": topic, "text": text}
    if entries.find(note, text):
        return edit
    if store == "notes":
        return _in_place_of(entries.outdated_by(note, text), edit)
    # It words one thing in many ways, so the same words in any order are taken for a repeat.
    twin = next(
        (entry.text for entry in entries.entries(note) if _content(entry.text) == _content(text)), None
    )
    return edit | {"text": twin} if twin else edit


def passed_over(evidence: str, statements: Sequence[str]) -> str:
    """The paragraphs that none of the statements came from, if any came from the others."""
    said = [words for words in map(_content, statements) if words]
    paragraphs = {one: _content(one) for one in evidence.split("\n\n")}
    left = [
        paragraph
        for paragraph, given in paragraphs.items()
        if not any(len(words & given) >= _SHARE_OF_WORDS_GIVEN * len(words) for words in said)
    ]
    return "\n\n".join(left) if len(left) < len(paragraphs) else ""


def beside_brain(root: Path, edit: knowledge.Edit, instruction: str) -> knowledge.Edit:
    """The edit goes to the note or folder of Brain that the instruction names. What Brain has is no news."""
    draft = knowledge.Draft(root)
    if named := re.search(rf"{brain.PREFIX}[\w/-]+", instruction):
        is_folder = named[0].endswith("/") or (root / brain.folder_of(root, named[0])).is_dir()
        topic = f"{named[0].rstrip('/')}/{knowledge.slug(edit['topic'])}" if is_folder else named[0]
        note, text = knowledge.readable(draft, brain.path_of(root, topic)), edit["text"]
        edit = {"store": "notes", "op": "add", "topic": topic, "text": text}
        return edit if entries.find(note, text) else _in_place_of(entries.outdated_by(note, text), edit)
    about = f"{edit['topic']} {edit['text']}"
    for path in (path for path in brain.paths(root) if knowledge.mentions(about, Path(path).stem)):
        if edit["op"] == "add" and entries.find(knowledge.readable(draft, path), edit["text"]):
            raise RefusedError(f"{brain.reference(path)} has that already.")
    return edit


def _in_place_of(old: str | None, edit: knowledge.Edit) -> knowledge.Edit:
    """The same value in other words is a repeat, so the older line keeps its wording and its author."""
    if old is None:
        return edit
    differing = {*entries.words(old)} ^ {*entries.words(edit["text"])}
    is_repeat = differing and differing <= {*entries.SEATED}
    return edit | {"text": old} if is_repeat else edit | {"op": "edit", "old": old}


def _require_support(store: knowledge.Store, text: str, evidence: str) -> None:
    given, said = _content(evidence), _content(text)
    specific = _content(" ".join(re.findall(r"(?<=\s)[A-Z]\w*|\d[\d.,]*", text)))
    share = len(said & given) / len(said) if said else 0
    if not specific <= given or share < (_SHARE_OF_WORDS_GIVEN if store == "notes" else 0.25):
        raise RefusedError("the step's output does not say that.")
    if store == "notes" and len(said) < 2:
        raise RefusedError("that is not a statement.")


def _usual_topic(draft: knowledge.Draft, store: knowledge.Store, topic: str, text: str) -> str:
    """An existing topic that the statement is about, or else the model's, unless that is another's name."""
    said, wanted = (f"-{knowledge.slug(part)}-" for part in (text, topic))
    known = {
        f"-{knowledge.slug(name)}-": name for name in map(knowledge.topic_of, knowledge.paths(draft, store))
    }
    if wanted in said or store == "learnings":
        return next((name for mark, name in known.items() if wanted.startswith(mark)), topic)
    name = re.search(r"\b[A-Z]\w+(?: [A-Z]\w+)+", text)
    named = sorted((said.index(mark), name) for mark, name in known.items() if mark in said)
    if named:
        return named[0][1]
    return name[0] if name else topic


def _content(text: str) -> set[str]:
    plain = {word.casefold() for word in entries.words(text)} - _SMALL_WORDS
    return {word.removesuffix("s") if len(word) > 3 else word for word in plain}
