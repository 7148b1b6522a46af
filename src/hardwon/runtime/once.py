"""`once`: at most one call of a tool for each value of some arguments, ever."""

import unicodedata
from collections.abc import Iterator, Sequence
from email.utils import getaddresses
from itertools import islice, product
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.json_schema import text_of
from hardwon.ledger.schema import effects, once
from hardwon.plan.workflow import fingerprint

_MOST_VALUES = 1000


def keys_of(tool: str, arguments: dict[str, Any], names: Sequence[str]) -> dict[str, str]:
    """A key for each value, with the value as it reads. Each of several recipients is a value."""
    values = [list(dict.fromkeys(_values(arguments.get(name)))) for name in sorted(names)]
    if missing := [name for name, found in zip(sorted(names), values, strict=True) if not found]:
        raise InputError(f'{tool} is called once for each "{missing[0]}", so that argument is needed.')
    if len(combined := list(islice(product(*values), _MOST_VALUES + 1))) > _MOST_VALUES:
        raise InputError(f"One call of {tool} may have {_MOST_VALUES:,} values of {', '.join(names)}.")
    return {fingerprint([tool, sorted(names), one]): ", ".join(one) for one in combined if names}


def holder(connection: sa.Connection, keys: dict[str, str], but: int | None = None) -> tuple[str, Any] | None:
    """A value that is taken, and the effect that took it."""
    query = sa.select(once.c.key, effects).join(effects, effects.c.id == once.c.effect)
    found = (
        connection.execute(query.where(once.c.key.in_(keys), effects.c.id != (but or 0))).first()
        if keys
        else None
    )
    return (keys[found.key], found) if found else None


def take(connection: sa.Connection, keys: dict[str, str], effect: int) -> None:
    connection.execute(sa.delete(once).where(once.c.key.in_(keys)))
    if keys:
        connection.execute(sa.insert(once), [{"key": key, "effect": effect} for key in keys])


def release(connection: sa.Connection, effect: int) -> None:
    connection.execute(sa.delete(once).filter_by(effect=effect))


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for part in value:
            yield from _values(part)
    elif value is not None and (
        text := " ".join(unicodedata.normalize("NFKC", text_of(value)).casefold().split())
    ):
        # "Ann <ann@acme.test>, bo@acme.test" is two addresses.
        pairs = getaddresses([text.replace(";", ",")]) if isinstance(value, str) and "@" in text else []
        yield from [address for _, address in pairs if "@" in address] or [text]
