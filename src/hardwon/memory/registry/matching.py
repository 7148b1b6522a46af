"""Chooses the entries that bear on the files in hand or on a subject, within a budget."""

import fnmatch
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.memory.registry.entries import DATE, DECISION, PITFALL, RECORDED_BY, STATUS, Entry

BUDGET = 6_000
_LONGEST_FIELD, _LONGEST_ENTRY = 400, 1_200
_PATH = re.compile(r"[\w@*.+~\[\]/\\-]+")
_FILE = re.compile(r".*[^\W\d]\w*\.[A-Za-z]\w{0,9}|\.[A-Za-z][\w.-]+|.*\*.*|Makefile|Dockerfile")
_EVERYWHERE = {"", "all", "any", "everywhere", "general", "global", "*", "**", "."}
_COMMON_WORDS = """
    the and for with that this from are not you your has have was were will must should can all any each into
    its use when then than but one new file files code step goal inputs output rules done guides src lib
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_NOT_TOLD = {name.casefold() for name in (DATE, STATUS, RECORDED_BY, "Source", "Imported from")}


@dataclass(frozen=True)
class Chosen:
    entries: list[Entry]
    # Those that bear on it and did not fit.
    left_out: int


def paths_in(text: str) -> set[str]:
    """What looks like the path of a file or folder, without a line number or a diff's a/ and b/."""
    found = set()
    for token in _PATH.findall(re.sub(r"\w+://\S+", " ", text)):
        path = re.sub(r"^(?:\./|[ab]/(?=.*\.))+", "", token.replace("\\", "/")).rstrip(".")
        if re.search(r"[^\W\d]", path) and ("/" in path or _FILE.fullmatch(path)) and len(path) < 500:
            found.add(path.strip("/"))
    return found - {"e.g", "i.e", "dev/null", "and/or"}


def for_files(entries: Iterable[Entry], files: Collection[str]) -> list[Entry]:
    """Those in force whose area has one of these files, the closest first."""
    hand = _InHand(files)
    scored = [(hand.closeness(entry), entry) for entry in entries if entry.in_force]
    return [entry for score, entry in sorted(scored, key=lambda pair: (-pair[0], -pair[1].number)) if score]


def choose(entries: Sequence[Entry], files: Collection[str], subject: str, budget: int = BUDGET) -> Chosen:
    """First those on the files, then those on the subject, then the other decisions and general entries.

    An entry on other files stays out while there are files in hand, however alike its words.
    """
    current, hand = [entry for entry in entries if entry.in_force], _InHand(files)
    asked = _terms(subject)
    rarity = Counter(
        term for entry in current for term in _entry_terms(entry.title, entry.field("Area")) & asked
    )
    ranked = []
    for entry in current:
        area = entry.field("Area")
        shared = _entry_terms(entry.title, area) & asked
        score = sum(math.log(1 + len(current) / rarity[term]) for term in shared)
        if closeness := hand.closeness(entry):
            ranked.append((0, -closeness, -score, entry))
        elif entry.kind != DECISION and files and _area_paths(area):
            continue
        elif len(shared) > 1 or _terms(area) & asked:
            ranked.append((1, 0, -score, entry))
        elif entry.kind == DECISION or area.strip("` ").casefold() in _EVERYWHERE:
            ranked.append((2, -(entry.kind == DECISION), -score, entry))
    ranked.sort(key=lambda one: (*one[:3], one[3].kind != PITFALL, -one[3].number))
    chosen = []
    for *_, entry in ranked:
        if (size := len(told(entry)) + len("- \n")) <= budget:
            chosen.append(entry)
            budget -= size
    return Chosen(chosen, len(ranked) - len(chosen))


def search(entries: Sequence[Entry], query: str, limit: int) -> list[Entry]:
    """By id, whatever its status. Otherwise those in force, by the files named and then by rare words."""
    if named := [entry for entry in entries if entry.id in re.findall(r"[A-Z]+-\d+", query.upper())]:
        return named[:limit]
    asked, hand = _terms(query), _InHand(paths_in(query))
    shared = [(entry, _terms(entry.source) & asked) for entry in entries if entry.in_force]
    rarity = Counter(term for _, terms in shared for term in terms)
    scored = [
        (hand.closeness(entry), sum(math.log(1 + len(shared) / rarity[term]) for term in terms), entry)
        for entry, terms in shared
    ]
    return [one[2] for one in sorted(scored, key=lambda one: one[:2], reverse=True) if any(one[:2])][:limit]


def told(entry: Entry) -> str:
    """An entry on one line. A long one is cut, and says so."""
    kept = {
        name: " ".join(text.split())
        for name, text in entry.fields.items()
        if name.casefold() not in _NOT_TOLD
    }
    if not kept:
        kept = {"Text": " ".join(entry.source.partition("\n")[2].split())}
    first = ["area", *map(str.casefold, entry.kind.gist)]
    names = sorted(kept, key=lambda name: not name.casefold().startswith(tuple(first)))
    parts = [f"{name}: {kept[name]:.{_LONGEST_FIELD}}" for name in names if kept[name]]
    line = " | ".join([f"{entry.id}: {entry.title}", *parts])
    is_cut = len(line) > _LONGEST_ENTRY or any(len(text) > _LONGEST_FIELD for text in kept.values())
    return f"{line[:_LONGEST_ENTRY]} (cut: a search for its id gives it whole)" if is_cut else line


class _InHand:
    """Either side may leave off a path's start, so runs of whole names are compared."""

    def __init__(self, files: Collection[str]) -> None:
        self._files = [
            tuple(file.replace("\\", "/").removeprefix("./").strip("/").split("/")) for file in files
        ]
        self._whole = set(self._files)
        self._runs = {
            parts[start:end]
            for parts in (file[-12:] for file in self._files)
            for end in range(len(parts) + 1)
            for start in range(end)
        }

    def closeness(self, entry: Entry) -> int:
        """0 if its area has none of the files. A file counts for more than a folder, and a deep one more."""
        area = entry.field("Area")
        bare = [word for word in re.split(r"[,;]\s*", area) if re.fullmatch(r"`?[\w-]+`?", word)]
        return max((self._of(path.strip("`")) for path in (*_area_paths(area), *bare)), default=0)

    def _of(self, area: str) -> int:
        parts = tuple(area.split("/"))
        if "*" in area:
            globs = {glob for one in (area, area.replace("**/", "")) for glob in (one, f"*/{one}")}
            return int(
                any(fnmatch.fnmatchcase("/".join(file), glob) for file in self._files for glob in globs)
            )
        if parts in self._runs or any(parts[start:] in self._whole for start in range(len(parts))):
            file_bonus = 100 if _FILE.fullmatch(parts[-1]) else 0
            return len(parts) + file_bonus
        return 0


@lru_cache(maxsize=20_000)
def _area_paths(area: str) -> frozenset[str]:
    return frozenset(paths_in(area))


@lru_cache(maxsize=20_000)
def _entry_terms(title: str, area: str) -> frozenset[str]:
    return frozenset(_terms(f"{title} {area}"))


def _terms(text: str) -> set[str]:
    found = set(re.findall(r"[^\W_]{3,}", text.casefold())) - _COMMON
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in found}
