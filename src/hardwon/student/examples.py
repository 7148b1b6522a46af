"""Picks the confirmed rows that are nearest to an item in meaning, to show to the model."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from hardwon.errors import HardwonError
from hardwon.student.evidence import Confirmed, Fields
from hardwon.student.features import Embed, Floats
from hardwon.text.json_schema import text_of


class Examples:
    """`rows` come with their text to match. Once the embedder has failed, there are none, and a `notice`."""

    def __init__(self, rows: Sequence[tuple[Confirmed, str]], count: int, embed: Embed) -> None:
        self._rows, self._count, self._embed = [row for row, _ in rows], count, embed
        self.notice: str | None = None
        self._vectors = self.vectors([text for _, text in rows])

    def vectors(self, texts: Sequence[str]) -> Floats | None:
        if self._rows and self._count and not self.notice:
            try:
                return self._embed(texts)
            except HardwonError as error:
                self.notice = f"The model is shown no examples. {error}"
        return None

    def nearest(self, text: str, is_hidden: Callable[[Confirmed], bool] = lambda _: False) -> list[Confirmed]:
        if self._vectors is None or (vectors := self.vectors([text])) is None:
            return []
        order = np.argsort(-np.einsum("rd,d->r", self._vectors, vectors[0]), kind="stable")
        rows = (self._rows[index] for index in order)
        return list(islice((row for row in rows if not is_hidden(row)), self._count))


def text_to_match(fields: Fields, match: Iterable[str]) -> str:
    return "\n".join(text_of(fields[name]) for name in match if fields.get(name) is not None).strip()
