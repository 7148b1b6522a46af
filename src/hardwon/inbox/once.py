"""`once`: at most one call of a tool for each value of some arguments, ever."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger.schema import effects, once
from hardwon.plan.workflow import fingerprint
from hardwon.text.json_schema import text_of

_MOST_VALUES = 1000
_AROUND_AN_ADDRESS = re.compile(r'[\s,;:<>()\[\]{}"]+')


def keys_of(tool: str, arguments: dict[str, Any], names: Sequence[str]) -> dict[str, str]:
    """A key for each value, with the value as it reads. Each of several recipients is a value."""
    values = [list(dict.fromkeys(values_in(arguments.get(name)))) for name in sorted(names)]
    if missing := [name for name, found in zip(sorted(names), values, strict=True) if not found]:
        raise InputError(f'{tool} is called once for each "{missing[0]}", so that argument is needed.')
    if len(combined := list(islice(product(*values), _MOST_VALUES + 1))) > _MOST_VALUES:
        raise InputError(f"One call of {tool} may have {_MOST_VALUES:,} values of {', '.join(names)}.")
    return {fingerprint([tool, sorted(names), one]): ", ".join(one) for one in combined if names}


def holder(connection: sa.Connection, keys: dict[str, str], but: int | None = None) -> tuple[str, Any] | None:
    """A value that is taken, and the effect that took it. One that may have happened comes first."""
    found = max(_holders(connection, keys, but), key=is_spent, default=None)
    return (keys[found.key], found) if found else None


def is_spent(effect: Any) -> bool:
    """False for a holder that was rejected before it was ever called, whose values may yet be approved."""
    return effect.status != "rejected" or effect.result is not None


def remember(connection: sa.Connection, keys: dict[str, str], effect: int) -> None:
    """Gives a rejected call those of its values that no other call has."""
    others = {found.key for found in _holders(connection, keys, effect)}
    take(connection, {key: value for key, value in keys.items() if key not in others}, effect)


def take(connection: sa.Connection, keys: dict[str, str], effect: int) -> None:
    connection.execute(sa.delete(once).where(once.c.key.in_(keys)))
    if keys:
        connection.execute(sa.insert(once), [{"key": key, "effect": effect} for key in keys])


def release(connection: sa.Connection, effect: int) -> None:
    connection.execute(sa.delete(once).filter_by(effect=effect))


def values_in(value: Any) -> Iterator[str]:
    """An argument's values, each in one spelling."""
    if isinstance(value, list):
        for part in value:
            yield from values_in(part)
    elif isinstance(value, float) and value.is_integer():
        yield str(int(value))
    elif value is not None:
        plain = unicodedata.normalize("NFKC", text_of(value)).casefold()
        text = " ".join("".join(one for one in plain if unicodedata.category(one) != "Cf").split())
        # "Ann <ann@acme.test>; bo@acme.test," is two addresses, though no mail header may be written so.
        words = (word.strip(".'") for word in _AROUND_AN_ADDRESS.split(text))
        yield from [word for word in words if "@" in word[1:-1]] or filter(None, [text])


def _holders(connection: sa.Connection, keys: dict[str, str], but: int | None) -> Sequence[Any]:
    query = sa.select(once.c.key, effects).join(effects, effects.c.id == once.c.effect)
    query = query.where(once.c.key.in_(keys), effects.c.id != (but or 0))
    return connection.execute(query).all() if keys else []
