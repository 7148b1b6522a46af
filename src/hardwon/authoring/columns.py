"""Tells from a sheet's cells which column is the key, which are the item, and what an answer can be."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any

from hardwon.errors import some
from hardwon.tables.merge import REASON
from hardwon.tables.respelling import moment_in, numbers_in, plain
from hardwon.text.json_schema import text_of, value_of
from hardwon.text.wording import counted

Rows = Sequence[dict[str, Any]]
_MOST_CHOICES, _FEW_CHOICES, _LONGEST_CHOICE, _LONGEST_KEY = 200, 20, 80, 100
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|no|nr|number|ref|reference|uuid|sku|code)\.?$)|[a-z]I[dD]$|#")
_NO_ANSWER = re.compile(r"\?*|-+|tbd|todo", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    """A column that the workflow is to fill."""

    name: str
    # "choice", "choices", "boolean", "number" or "text".
    kind: str
    choices: list[Any] = field(default_factory=list)
    # Each row's answer, or None.
    values: list[Any] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def names_of(rows: Rows) -> list[str]:
    return [name for name in dict.fromkeys(name for row in rows for name in row) if name != REASON]


def cells_of(rows: Rows, name: str) -> list[str]:
    return ["" if row.get(name) is None else plain(text_of(row[name])) for row in rows]


def guess_key(rows: Rows, answers: Sequence[str]) -> str | None:
    """A column with a different short value in each row: one that is named like a key, or else the first."""
    names = [name for name in names_of(rows) if name not in answers]
    for name in [*filter(_KEY_NAME.search, names), *names[:1]] if len(names) > 1 else ():
        cells = cells_of(rows, name)
        is_unique = all(cells) and len(set(cells)) == len(cells) and max(map(len, cells)) <= _LONGEST_KEY
        if is_unique and (_KEY_NAME.search(name) or _are_serials(cells)):
            return name
    return None


def guess_shown(rows: Rows, key: str | None, answers: Sequence[str]) -> list[str]:
    """What the model needs to see, the wordiest column first.

    A column that only answered rows have, such as a reviewer's remark, would give their answers away.
    """
    answered = zip(*(cells_of(rows, name) for name in answers), strict=True)
    waiting = [place for place, cells in enumerate(answered) if not any(cells)]
    columns = {name: cells_of(rows, name) for name in names_of(rows) if name not in (key, *answers)}
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    useful = [
        name
        for name, cells in filled.items()
        if (not waiting or any(cells[place] for place in waiting)) and not _are_dates(cells)
    ]
    return sorted(useful or filled, key=lambda name: -mean(map(len, filled[name])))


def guess_answers(rows: Rows) -> list[str]:
    """Columns of choices that are partly filled, or else the last column of choices."""
    names = names_of(rows)
    key = guess_key(rows, ())
    repeating = {}
    for name in names:
        cells = cells_of(rows, name)
        filled = [cell.casefold() for cell in cells if cell]
        if name != key and 1 < len(set(filled)) < min(len(filled), _MOST_CHOICES) and not _are_dates(cells):
            repeating[name] = len(filled) < len(cells)
    with_gaps = [name for name, has_gaps in repeating.items() if has_gaps]
    return with_gaps or [name for name in names if _is_just_begun(rows, name)] or [*repeating][-1:]


def _is_just_begun(rows: Rows, name: str) -> bool:
    """Only the first rows have a choice in it, and too few for one to repeat. Remarks are scattered."""
    cells = cells_of(rows, name)
    count = sum(map(bool, cells))
    is_begun = count < len(cells) and all(cells[:count]) and len(set(cells[:count])) > 1
    return is_begun and _are_choices(rows, name, cells)


def is_unanswered(cell: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(cell))


def read_with_choices(rows: Rows, name: str, choices: Sequence[Any]) -> Answer:
    """With the owner's choices in place of the guessed ones. With none, the answer is free text."""
    guessed, cells = read_answer(rows, name), cells_of(rows, name)
    if list(choices) == guessed.choices:
        return guessed
    if not choices:
        return _free_text(rows, name)
    allowed = {plain(text_of(one)).casefold(): one for one in choices}
    values: list[Any] = []
    strays = Counter[str]()
    for cell, listed in zip(cells, guessed.values, strict=True):
        parts = listed if guessed.kind == "choices" else None if is_unanswered(cell) else [cell]
        unknown = [part for part in parts or () if part.casefold() not in allowed]
        strays.update(unknown[:1])
        chosen = [] if unknown else [allowed[part.casefold()] for part in parts or ()]
        values.append((chosen if guessed.kind == "choices" else chosen[0]) if chosen else None)
    notices = []
    if strays:
        named = some((f'"{one:.60}"' for one, _ in strays.most_common()), 5)
        left = counted(strays.total(), "row")
        notices.append(f"Not among the choices of {name}: {named}. That leaves {left} to be answered anew.")
    return Answer(name, "choices" if guessed.kind == "choices" else "choice", list(choices), values, notices)


def read_answer(rows: Rows, name: str) -> Answer:
    cells = ["" if is_unanswered(cell) else cell for cell in cells_of(rows, name)]
    filled = [cell for cell in cells if cell]
    distinct = {cell.casefold() for cell in filled}
    if not filled:
        return Answer(name, "text", values=[None] * len(rows))
    if distinct <= {"true", "false"}:
        return Answer(name, "boolean", values=[value_of(cell) if cell else None for cell in cells])
    if numbers := _numbers(cells):
        scale = sorted({one for one in numbers if one is not None})
        is_scale = len(scale) < len(filled) and all(one in range(11) for one in scale)
        return Answer(name, "choice", scale, numbers) if is_scale else Answer(name, "number", values=numbers)
    if lists := _lists(cells):
        return _with_choices(name, "choices", lists)
    if _are_choices(rows, name, cells):
        return _with_choices(name, "choice", [[cell] if cell else None for cell in cells])
    return _free_text(rows, name)


def _free_text(rows: Rows, name: str) -> Answer:
    cells = zip(rows, cells_of(rows, name), strict=True)
    texts = [None if is_unanswered(cell) else text_of(row[name]).strip() for row, cell in cells]
    return Answer(name, "text", values=texts)


def _are_serials(cells: list[str]) -> bool:
    """Such as T-1001, or whole numbers in order. Others may be amounts, which the model has to see."""
    if all(cell.isdecimal() for cell in cells):
        return cells == sorted(cells, key=int) or any(cell.startswith("0") for cell in cells)
    is_code = all(re.fullmatch(r"[\w#/-]*\d[\w#/-]*", cell) for cell in cells)
    return is_code and not _are_dates(cells)


def _are_dates(cells: list[str]) -> bool:
    sample = [cell for cell in cells if cell][:50]
    return all(not numbers_in(cell) and moment_in(cell.removesuffix("Z")) for cell in sample)


def _numbers(cells: list[str]) -> list[int | float | None] | None:
    """None unless each is a number, and the column shows what a point and a comma mean. 007 is a code."""
    readings = [numbers_in(cell) if cell else None for cell in cells]
    if [] in readings or any(re.search(r"^0[0-9]|%|[0-9]{16}|[eE]", cell) for cell in cells):
        return None
    has_decimal_comma = any(re.search(r",([0-9]{1,2}|[0-9]{4,})\D*$", cell) for cell in cells)
    numbers = [found[-1 if has_decimal_comma else 0] if found else None for found in readings]
    return [None if one is None else int(one) if one == int(one) else float(one) for one in numbers]


def _lists(cells: list[str]) -> list[list[str] | None] | None:
    """None unless the cells are JSON lists, or are made of parts that also turn up apart from each other."""
    filled = [cell for cell in cells if cell]
    if all(isinstance(value_of(cell), list) for cell in filled):
        return [[text_of(one) for one in value_of(cell)] if cell else None for cell in cells]
    lists = [[part.strip() for part in re.split("[,;|]", cell) if part.strip()] or None for cell in cells]
    distinct = {frozenset(part.casefold() for part in parts) for parts in lists if parts}
    uses = Counter(part for parts in distinct for part in parts)
    joined = [parts for parts in distinct if len(parts) > 1]
    recombined = [parts for parts in joined if all(uses[part] > 1 for part in parts)]
    is_list = joined and 2 * len(recombined) >= len(joined) and len(uses) <= _MOST_CHOICES
    return lists if is_list else None


def _are_choices(rows: Rows, name: str, cells: list[str]) -> bool:
    filled = [cell.casefold() for cell in cells if cell]
    count = len(set(filled))
    if count > _MOST_CHOICES or max(map(len, filled)) > _LONGEST_CHOICE or _are_dates(cells):
        return False
    if count <= len(filled) / 2:
        return True
    # With few repeats to go by: a value that is read out of its item, or a sentence, is no choice.
    rests = (" ".join(text_of(one) for other, one in row.items() if other != name) for row in rows)
    quoted = sum(cell.casefold() in rest.casefold() for cell, rest in zip(cells, rests, strict=True) if cell)
    is_short = mean(len(cell.split()) for cell in filled) <= 3
    return is_short and quoted < 0.8 * len(filled) and count <= max(_FEW_CHOICES, 0.8 * len(filled))


def _with_choices(name: str, kind: str, lists: list[list[str] | None]) -> Answer:
    """Of "Billing" and "billing", the commoner spelling is the choice."""
    spellings = Counter(part for parts in lists for part in parts or ())
    usual: dict[str, str] = {}
    counts = Counter[str]()
    for spelling, count in spellings.most_common():
        counts[usual.setdefault(spelling.casefold(), spelling)] += count
    common = [choice for choice, count in counts.items() if count >= 3]
    slips = {
        choice: meant
        for choice, count in counts.items()
        for meant in (common if count == 1 else ())
        if _is_slip(choice.casefold(), meant.casefold())
    }
    notices = [
        f'"{slip}" in {name} looks like a slip for "{meant}". It is no choice, and its row is an item.'
        for slip, meant in slips.items()
    ]
    if respelled := [one for one in spellings if one not in counts]:
        example = f'"{respelled[0]}" as "{usual[respelled[0].casefold()]}"'
        notices.append(f"In {name}, letter case makes no new choice: it read {example}.")
    values: list[Any] = []
    for parts in lists:
        chosen = list(dict.fromkeys(usual[part.casefold()] for part in parts or ()))
        if parts is None or slips.keys() & chosen:
            values.append(None)
        else:
            values.append(chosen if kind == "choices" else chosen[0])
    choices = sorted(counts.keys() - slips.keys(), key=str.casefold)
    return (
        Answer(name, kind, choices, values, notices)
        if choices
        else Answer(name, "text", [], [None] * len(lists))
    )


def _is_slip(rare: str, common: str) -> bool:
    """One letter of one long word is off. "tier 1" beside "tier 2" is meant."""
    words, others = re.split(r"[\W_]+", rare), re.split(r"[\W_]+", common)
    if len(words) != len(others):
        return False
    pairs = [(word, other) for word, other in zip(words, others, strict=True) if word != other]
    if len(pairs) != 1:
        return False
    word, other = pairs[0]
    is_close = abs(len(word) - len(other)) <= 1 and difflib.SequenceMatcher(None, word, other).ratio() >= 0.85
    return is_close and word.isalpha() and other.isalpha() and len(other) >= 5
