"""The part of an answer that can be predicted: enums, booleans and lists of enums."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.ledger.rows import same
from hardwon.tables.choices import listed, listed_elements
from hardwon.text.json_schema import Schema, text_of

Answer = dict[str, Any]
# An answer as numbers: which option it takes at each of its form's decisions.
Label = tuple[int, ...]


@dataclass(frozen=True)
class _Field:
    name: str
    choices: list[Any]
    is_list: bool
    is_optional: bool

    @property
    def sizes(self) -> list[int]:
        """A list is a yes or a no for each choice. Leaving an optional field out is a choice too."""
        count = len(self.choices) + 1 if self.is_optional else len(self.choices)
        return [2] * count if self.is_list else [count]

    def encode(self, answer: Mapping[str, Any]) -> list[int] | None:
        if self.name not in answer:
            if not self.is_optional:
                return None
            return [0] * len(self.sizes) if self.is_list else [len(self.choices)]
        value = answer[self.name]
        if not self.is_list:
            place = self._place(value)
            return None if place is None else [place]
        if not isinstance(value, list) or None in (places := {self._place(one) for one in value}):
            return None
        given = [1] if self.is_optional else []
        return [int(place in places) for place in range(len(self.choices))] + given

    def decode(self, options: Sequence[int]) -> Answer:
        if not self.is_list:
            return {self.name: self.choices[options[0]]} if options[0] < len(self.choices) else {}
        if self.is_optional and not options[-1]:
            return {}
        return {self.name: [one for one, taken in zip(self.choices, options, strict=False) if taken]}

    def _place(self, value: Any) -> int | None:
        return next((place for place, one in enumerate(self.choices) if same(one, value)), None)


class Form:
    """`open_fields` are read out of an item. With any of those, only the `reviewed` choices are predicted."""

    def __init__(self, schema: Schema, reviewed: Sequence[str]) -> None:
        self.schema, self.reviewed = schema, reviewed
        required = schema.required
        self.wanted = list(dict.fromkeys([*schema.fields, *reviewed, *sorted(required)]))
        fields = []
        for name in self.wanted:
            part = schema.fields.get(name)
            single = listed(schema, part)
            if choices := single or listed_elements(schema, part):
                fields.append(_Field(name, choices, not single, name not in required))
        self.open_fields = [name for name in self.wanted if all(name != one.name for one in fields)]
        self._fields = [one for one in fields if not self.open_fields or one.name in reviewed]
        self.names = [one.name for one in self._fields]
        self.choice_count = sum(len(one.choices) for one in self._fields)
        self.sizes = [size for one in self._fields for size in one.sizes]

    def label(self, answer: Mapping[str, Any]) -> Label | None:
        """None for an answer that lacks a required choice, or has a value that is none."""
        options: list[int] = []
        for field in self._fields:
            if (encoded := field.encode(answer)) is None:
                return None
            options += encoded
        return tuple(options)

    def answer(self, label: Label) -> Answer:
        answer: Answer = {}
        for field in self._fields:
            count = len(field.sizes)
            answer |= field.decode(label[:count])
            label = label[count:]
        return answer

    def unseen(self, labels: Iterable[Label]) -> list[str]:
        """The choices that none of these answers has."""
        answers = [self.answer(label) for label in set(labels)]
        missing = []
        for field in self._fields:
            values = [answer[field.name] for answer in answers if field.name in answer]
            taken = {text_of(one) for value in values for one in (value if field.is_list else [value])}
            missing += [text_of(one) for one in field.choices if text_of(one) not in taken]
        return missing
