"""Moves a description's pieces to where they were placed, word for word, under the headings that they had."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.layout import NOTES, REFERENCES
from hardwon.memory import as_needed
from hardwon.memory.knowledge import slug
from hardwon.text.markdown import Block, blocks, plain_title
from hardwon.upkeep.measures import SIZE_FLOOR
from hardwon.upkeep.pieces import TITLES, Piece, cut, home_of

SHARED = f"{REFERENCES}/shared"
_DEEPEST = 6
# Less than this saves too little to be worth a guide of its own, and the risk of a miss.
_LEAST_SAVING, _LEAST_SHARE = 600, 0.1


@dataclass(frozen=True)
class Room:
    """What the step's situation allows."""

    characters: int
    reads_files: bool
    has_notes: bool
    exists: Callable[[str], bool]
    # Guides that other steps' shared text has gone to already.
    shared_guides: Mapping[str, str]
    # Whether a section can be held back until it is needed, and whether the step is asked for each item.
    can_wait: bool = False
    has_items: bool = False


@dataclass
class Rearranged:
    description: str = ""
    created: dict[str, str] = field(default_factory=dict)
    reused: dict[str, str] = field(default_factory=dict)
    history: list[Piece] = field(default_factory=list)
    # Each piece that moved, with a guide's path, "Rules", "history" or "repeat".
    moved: dict[Piece, str] = field(default_factory=dict)
    held_back: list[Piece] = field(default_factory=list)


def rearrange(step: str, description: str, placed: Mapping[Piece, str], room: Room) -> Rearranged:
    """`placed` gives "rule", "technique", "fact", "history" or "shared" for each piece that may move."""
    result, left = Rearranged(), room.characters
    result.moved |= dict.fromkeys(_repeats(placed), "repeat")
    placed = {piece: kind for piece, kind in placed.items() if piece not in result.moved}
    for path, text in room.shared_guides.items():
        theirs = {_identity(piece.scope[1:], piece) for piece in cut(text)}
        own = [piece for piece in placed if piece.can_leave and _identity(piece.scope, piece) in theirs]
        if (
            theirs
            and {_identity(piece.scope, piece) for piece in own} == theirs
            and len(text) <= min(left, MOST_PER_GUIDE)
        ):
            result.reused[path], left = text, left - len(text)
            result.moved |= dict.fromkeys(own, path)
    leaving = {}
    for piece, kind in placed.items():
        if piece in result.moved or piece.stays:
            continue
        if kind == "history" and piece.may_be_history:
            result.history.append(piece)
            result.moved[piece] = "history"
        elif kind == "rule" and "rule" not in plain_title("".join(piece.headings[:1])) and not piece.scope:
            result.moved[piece] = "Rules"
        elif kind in ("technique", "fact", "shared") and piece.can_leave and len(piece.scope) < _DEEPEST:
            if kind == "shared":
                leaving[piece] = SHARED
            elif kind == "fact" and room.has_notes and piece.may_be_note:
                leaving[piece] = f"{NOTES}/{slug(step)}"
            else:
                leaving[piece] = f"{REFERENCES}/{slug(step)}"
    saves = room.can_wait and _hold_back(step, description, leaving, room, result)
    leaving = {piece: stem for piece, stem in leaving.items() if piece not in result.moved}
    is_lean = len(description) - sum(len(one.text) for one in result.moved) <= SIZE_FLOOR
    if room.has_items or (saves and is_lean):
        # An attached guide costs each call a little more than the same text does where it is.
        leaving = {piece: stem for piece, stem in leaving.items() if stem == SHARED}
    _fill_guides(leaving, room, left, result)
    result.description = _rewritten(description, result)
    return result


def render(pieces: Iterable[Piece], level: int = 2) -> str:
    text, last = "", None
    for piece in pieces:
        above = last.scope if last else ()
        if piece.scope != above:
            # A piece goes back under its own last heading even where that was opened before.
            same = 0
            while same < len(piece.scope) - 1 and above[same : same + 1] == piece.scope[same : same + 1]:
                same += 1
            text += "".join(
                f"\n\n{'#' * (level + n)} {title}" for n, title in enumerate(piece.scope) if n >= same
            )
        together = last and last.is_item and piece.is_item and piece.scope == above
        text += ("\n" if together else "\n\n") + piece.text
        last = piece
    return text.strip("\n")


def _repeats(pieces: Iterable[Piece]) -> list[Piece]:
    """All but one of those that are equal, under equal headings. The surest to be sent is the one left."""
    copies: dict[tuple[tuple[str, ...], str], list[Piece]] = {}
    for piece in pieces:
        copies.setdefault(_identity(piece.scope, piece), []).append(piece)
    return [piece for some in copies.values() for piece in sorted(some, key=lambda one: not one.is_hard)[1:]]


def _hold_back(
    step: str, description: str, leaving: dict[Piece, str], room: Room, result: Rearranged
) -> bool:
    """Moves what only some items need to a guide that is sent as needed, if that saves enough."""
    depth = as_needed.title_depth([piece.scope for piece in cut(description)])
    pieces = [
        piece
        for piece, stem in leaving.items()
        if stem != SHARED and not piece.is_under_rules and as_needed.is_situational(piece.scope[depth:])
    ]

    def guide() -> str:
        return f"{as_needed.HEADER}{_file(REFERENCES, pieces)}"

    # A section that would be sent whole anyway has nothing to gain there.
    saving = Counter[tuple[str, ...]]()
    for one in as_needed.sections(guide()):
        saving[one.headings] += len(one.text) - len(one.always)
    pieces = [
        piece
        for piece in pieces
        if any(saved and piece.scope[-len(headings) :] == headings for headings, saved in saving.items())
    ]
    if sum(saving.values()) < max(_LEAST_SAVING, _LEAST_SHARE * len(description)):
        return False
    path = _free_path(f"{REFERENCES}/{slug(step)}-as-needed", room, result)
    result.created[path] = guide()
    result.moved |= dict.fromkeys(pieces, path)
    return True


def _free_path(stem: str, room: Room, result: Rearranged) -> str:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in range(1, 10**6))
    return next(name for name in names if name not in result.created and not room.exists(name))


def _fill_guides(leaving: dict[Piece, str], room: Room, left: int, result: Rearranged) -> None:
    """What must be attached is packed first, into files that are sure to fit. The rest may be listed."""
    must_attach = {piece for piece in leaving if piece.is_hard or not room.reads_files}
    sections = {piece.scope for piece in must_attach if piece.scope}
    # A section is kept together while there is room.
    first = [piece for piece in leaving if piece in must_attach or piece.scope in sections]
    files: list[tuple[str, list[Piece]]] = []
    for attached, pieces in ((True, first), (False, list(leaving))):
        open_files: dict[str, list[Piece]] = {}
        packed = {piece for _, some in files for piece in some}
        for piece in sorted((one for one in pieces if one not in packed), key=lambda one: bool(one.scope)):
            if not attached and piece in must_attach:
                result.held_back.append(piece)
                continue
            if attached and len(piece.text) > left:
                continue
            stem, present = leaving[piece], open_files.get(leaving[piece], [])
            if len(_file(stem, [*present, piece])) > MOST_PER_GUIDE:
                present = []
            size = len(_file(stem, [*present, piece]))
            cost = size - len(_file(stem, present)) if present else size
            if attached:
                if size > MOST_PER_GUIDE or cost > left:
                    continue
                left -= cost
            if not present:
                open_files[stem] = present
                files.append((stem, present))
            present.append(piece)
    for stem, pieces in files:
        path = _free_path(stem, room, result)
        result.created[path] = _file(stem, pieces)
        result.moved |= dict.fromkeys(pieces, path)


def _file(stem: str, pieces: Sequence[Piece]) -> str:
    return f"# {'Notes' if stem.startswith(NOTES) else 'Instructions'}\n\n{render(pieces)}\n"


def _identity(scope: tuple[str, ...], piece: Piece) -> tuple[tuple[str, ...], str]:
    return scope, " ".join(piece.text.split())


def _rewritten(description: str, result: Rearranged) -> str:
    rules = render(piece for piece, place in result.moved.items() if place == "Rules")
    return amended(description, result.moved, rules, [*result.reused, *result.created])


def amended(description: str, removed: Iterable[Piece], rules: str, guides: Iterable[str]) -> str:
    """The description without some pieces, and with more under Rules and Guides."""
    lines: list[str | None] = list(description.split("\n"))
    found = blocks(description)
    for piece in removed:
        lines[piece.start : piece.end] = [None] * (piece.end - piece.start)
    for heading in reversed([block for block in found if block.level]):
        end = _end_of(heading, found, len(lines))
        rest = [line for line in lines[heading.end : end] if line is None or line.strip(" -*_")]
        if rest and not any(rest) and not _is_layout(heading, found):
            lines[heading.start : end] = [None] * (end - heading.start)
    additions = {"Rules": rules, "Guides": "\n".join(f"- {path}" for path in guides)}
    inserted: dict[int, list[str]] = {}
    for title, text in additions.items():
        if text:
            position, heading_line = _place_for(title, found, len(lines))
            inserted.setdefault(position, []).append(heading_line + text)
    return _joined(lines, inserted)


def _joined(lines: list[str | None], inserted: dict[int, list[str]]) -> str:
    """Blank lines are dropped only where a removal or an insertion has doubled them, never inside a block."""
    kept: list[str] = []
    after_cut = False
    for number, line in enumerate([*lines, None]):
        for text in inserted.get(number, ()):
            while kept and not kept[-1].strip():
                kept.pop()
            continues = kept and kept[-1].startswith(("- ", "#")) and text.startswith("- ")
            if kept and not continues:
                kept.append("")
            kept += [text, ""]
            after_cut = True
        if line is None:
            after_cut = True
        elif line.strip() or not after_cut or (kept and kept[-1].strip()):
            kept.append(line)
            after_cut = after_cut and not line.strip()
    return "\n".join(kept).strip("\n") + "\n"


def _is_layout(heading: Block, found: list[Block]) -> bool:
    return heading.headings[:-1] == home_of(found) and plain_title(heading.headings[-1]) in TITLES


def _end_of(heading: Block, found: list[Block], total: int, deepest: int = 0) -> int:
    later = (
        block
        for block in found
        if block.start > heading.start and 0 < block.level <= (deepest or heading.level)
    )
    return next((block.start for block in later), total)


def _place_for(title: str, found: list[Block], total: int) -> tuple[int, str]:
    """The line at which a layout section's own text ends, and its heading if it has yet to be made."""
    headings = [block for block in found if block.level]
    layout = [block for block in headings if _is_layout(block, found)]
    for heading in layout:
        if plain_title(heading.headings[-1]) == title.casefold():
            return _end_of(heading, found, total, _DEEPEST), ""
    if layout:
        earlier = [
            one
            for one in layout
            if title == "Guides" or plain_title(one.headings[-1]) not in ("done when", "guides")
        ]
        before = (earlier or layout)[-1]
        return _end_of(before, found, total), f"{'#' * before.level} {title}\n"
    return (
        (headings[0].start, f"{'#' * max(2, headings[0].level)} {title}\n")
        if headings
        else (total, f"## {title}\n")
    )
