"""What a rule stands under: headings, lead-ins, parent items and labels."""

from typing import NamedTuple


class Scope(NamedTuple):
    """Keys of what surely governs a rule, and of that plus what may, where the layout is ambiguous."""

    firm: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    # Parts of a step's layout, such as "input". A rule may gain or lose one, but not trade it.
    roles: frozenset[str] = frozenset()
    # The possible keys that come from an earlier list, which Markdown runs into the rule's own.
    strays: frozenset[str] = frozenset()

    @classmethod
    def of(cls, *keys: str) -> "Scope":
        return cls(frozenset(keys), frozenset(keys))

    def __or__(self, other: "Scope") -> "Scope":
        if not (other.possible or other.roles):
            return self
        return Scope(*map(frozenset.union, self, other))

    def loosened(self) -> "Scope":
        return Scope(possible=self.possible, strays=self.strays)

    def strayed(self) -> "Scope":
        return Scope(possible=self.possible, strays=self.possible)

    def fits(self, other: "Scope") -> bool:
        """What may govern a rule can go or come, but not be replaced by another of its sort."""
        left, entered = self.possible - other.possible, other.possible - self.possible
        return (
            left.isdisjoint(self.firm)
            and entered.isdisjoint(other.firm)
            and not (left - self.strays and entered - other.strays)
            and not (left & self.strays and entered & other.strays)
            and (self.roles <= other.roles or other.roles <= self.roles)
        )
