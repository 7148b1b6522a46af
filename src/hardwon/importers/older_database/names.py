"""Gives each source row an id that is free, and the same one in every later migration."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, count


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


class Names:
    """The ids of one table. `given` has those of earlier migrations, by the source row's key."""

    def __init__(self, given: Mapping[str, str], taken: Iterable[str]) -> None:
        self.given = dict(given)
        self._taken = {*taken, *given.values()}
        self._met = Counter[str]()

    def key(self, *parts: str) -> str:
        """A source row's key. Rows that share their parts are told apart by their order."""
        key = short_hash(*parts)
        self._met[key] += 1
        return f"{key}.{self._met[key]}"

    def of(self, *parts: str) -> str | None:
        """The id of the first row that had these parts, whether or not the source still has it."""
        return self.given.get(f"{short_hash(*parts)}.1")

    def give(self, key: str, *wished: str) -> str:
        if key not in self.given:
            choices = chain(wished, (f"{wished[0]}-{number}" for number in count(2)))
            self.given[key] = next(choice for choice in choices if choice not in self._taken)
            self._taken.add(self.given[key])
        return self.given[key]
