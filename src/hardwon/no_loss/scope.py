"""What a rule stands under: headings, lead-ins, parent items and labels."""

from typing import NamedTuple


class Scope(NamedTuple):
    """Keys of what surely governs a rule, and of that plus what may, where the layout is ambiguous."""

    firm: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    # Parts of a step's layout, such as "input". A rule may gain or lose one, but not trade it.
    roles: frozenset[str] = frozenset()

    @classmethod
    def of(cls, *keys: str) -> "Scope":
        return cls(frozenset(keys), frozenset(keys))

    def __or__(self, other: "Scope") -> "Scope":
        if not (other.possible or other.roles):
            return self
        return Scope(self.firm | other.firm, self.possible | other.possible, self.roles | other.roles)

    def loosened(self) -> "Scope":
        return Scope(frozenset(), self.possible)

    def fits(self, other: "Scope") -> bool:
        """What may govern a rule can go or come, but not be replaced by something else."""
        return (
            self.firm <= other.possible
            and other.firm <= self.possible
            and (self.possible <= other.possible or other.possible <= self.possible)
            and (self.roles <= other.roles or other.roles <= self.roles)
        )
