"""What a curator has worked out, before it is applied."""

from dataclasses import dataclass, field

from hardwon.ledger.change import Author
from hardwon.memory.stage import Stage


@dataclass(frozen=True)
class Curated:
    author: Author
    reason: str
    stage: Stage
    notices: list[str] = field(default_factory=list)
    # The owner's own requests apply whole or not at all.
    whole: bool = False
    # What becomes of it if it loses anything: "rejected", or "proposed". With None it is not checked.
    on_loss: str | None = None
    # Whether new text is its job, or a fault.
    may_add: bool = True
