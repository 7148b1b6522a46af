"""Tokens that can ask one step over HTTP, and do nothing else. Only their hashes are stored."""

import hashlib
import secrets
from typing import Any

from hardwon.errors import InputError
from hardwon.ledger import side_rows
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import now
from hardwon.plan.workflow import load
from hardwon.run.asked_item import askable
from hardwon.run.trial import usual_options

PREFIX = "hwask_"
_TABLE, _LONGEST_NAME = "ask-tokens", 100


class AskTokens:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def create(self, step: str, *, name: str = "") -> dict[str, Any]:
        """Its "token" is given only here. `name` says who has it."""
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(f"A token's name is one line of up to {_LONGEST_NAME} characters.")
        workflow = load(self._ledger.root)
        options = usual_options(self._ledger, workflow)
        askable(options.plans(workflow)[options.groups[0]], step)
        token = PREFIX + secrets.token_urlsafe(32)
        about = {"id": secrets.token_hex(4), "step": step, "name": name, "created": now()}
        with self._ledger.database.write() as connection:
            side_rows.put(connection, _TABLE, _hashed(token), about)
        return {**about, "token": token}

    def list(self) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return [*side_rows.every(connection, _TABLE).values()]

    def revoke(self, token_id: str) -> dict[str, Any]:
        """It holds from the next request on, and cannot be undone."""
        with self._ledger.database.write() as connection:
            for mark, about in side_rows.every(connection, _TABLE).items():
                if about["id"] == token_id:
                    side_rows.remove(connection, _TABLE, mark)
                    return about
        raise InputError("No token has that id. `hardwon token list` lists them.")

    def opens(self, token: str, step: str) -> bool:
        with self._ledger.database.read() as connection:
            about = side_rows.get(connection, _TABLE, _hashed(token))
        return about is not None and about["step"] == step


def _hashed(token: str) -> str:
    """A token is 256 random bits, so its hash needs no salt."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
