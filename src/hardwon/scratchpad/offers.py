"""A message that could be a note or a request is kept as a note, and the other reading is offered."""

import re
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import Any

from hardwon.scratchpad import answers, grounding, store
from hardwon.scratchpad.claims import spans
from hardwon.scratchpad.cues import Cue, cue_in
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.store import Rows

_AS_A_REQUEST, _REMEMBER = "Take it as a request", "Remember it in all threads"


@dataclass(frozen=True)
class Offer:
    note: str
    is_to_remember: bool

    @property
    def label(self) -> str:
        return _REMEMBER if self.is_to_remember else _AS_A_REQUEST

    @property
    def choice(self) -> dict[str, Any]:
        option = f"{self.label}: \u201c{shorten(self.note, 80, placeholder='...')}\u201d"
        return {"question": "Did you mean it otherwise?", "options": [option]}


def taken_up(rows: Rows, message: str) -> Offer | None:
    """The offer whose option this is. Its words alone stand for the latest."""
    made = [Offer(**one.details["offer"]) for one in rows.all(store.messages) if "offer" in one.details]
    said = message.casefold().rstrip(".!")
    fitting = (
        one for one in reversed(made) if message in one.choice["options"] or said == one.label.casefold()
    )
    return next(fitting, None)


def withdrawn(pad: Pad, offer: Offer, evidence: Evidence) -> Pad:
    """The pad without the note, if that is still as it was jotted. Its sentences that ask nothing stay."""
    plain = grounding.read(pad, pad.body)[0]
    found = list(re.finditer(rf"(?m)^{re.escape(offer.note)}$", plain))
    if not found:
        return pad
    places = spans(offer.note)
    for start, end in reversed(places):
        if len(places) == 1 or offer.is_to_remember or cue_in(offer.note[start:end]) is not Cue.NONE:
            plain = answers.cut(plain, (found[-1].start() + start, found[-1].start() + end))
    return grounding.edited(pad if plain else replace(pad, title=""), plain, evidence)
