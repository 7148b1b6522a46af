"""A source that is an address, with its variables in place, and what is wrong with one before any fetch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from hardwon.errors import InputError
from hardwon.plan.fetch import Fetch, credentials_of
from hardwon.plan.servers import expanded
from hardwon.plan.steps import ForEach

_FORMS = "https://host/path or imaps://user@host/FOLDER"
_OF_MAIL, _OF_HTTP = ("password", "since"), ("headers", "items", "next", "cursor")
# A shorter value would be found in ordinary text.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Address:
    # How every message names it.
    label: str
    url: str
    fetch: Fetch
    credentials: dict[str, str]

    @classmethod
    def of(cls, for_each: ForEach, environ: Mapping[str, str]) -> "Address":
        """Raises InputError for a variable that is not set, and for settings that do not fit the address."""
        source, written = for_each.source, for_each.fetch or Fetch()
        if for_each.sheet or for_each.encoding:
            raise InputError('"sheet" and "encoding" go with a file, not with an address.')
        fetch = written.model_copy(update=expanded(written.model_dump(), environ))
        values = credentials_of(source, written, environ)
        secrets = {name: value for name, value in values.items() if len(value) >= _SHORTEST_SECRET}
        address = cls(for_each.label, expanded(source, environ).strip(), fetch, secrets)
        address._require_sound(written)
        return address

    @property
    def is_mailbox(self) -> bool:
        return self.url.lower().startswith("imaps:")

    def without_credentials(self, value: Any) -> Any:
        """A service may repeat a token in what it sends, and items are stored and shown to a model."""
        if isinstance(value, str):
            for name, secret in self.credentials.items():
                value = value.replace(secret, f"[secret {name}]")
        elif self.credentials and isinstance(value, dict):
            return {name: self.without_credentials(part) for name, part in value.items()}
        elif self.credentials and isinstance(value, list):
            return [self.without_credentials(part) for part in value]
        return value

    def _require_sound(self, written: Fetch) -> None:
        try:
            parts = urlsplit(self.url)
            is_whole = parts.scheme in ("http", "https", "imaps") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole or (self.is_mailbox and not parts.username):
            raise InputError(f"an address should be of the form {_FORMS}.")
        for name in _OF_HTTP if self.is_mailbox else _OF_MAIL:
            if name in written.model_fields_set:
                raise InputError(f'fetch.{name} does not go with an address that starts "{parts.scheme}://".')
        if self.is_mailbox and (parts.password or not written.password):
            raise InputError('a mailbox takes its password as "fetch": {"password": "${MAIL_PASSWORD}"}.')
        if written.cursor and not written.next:
            raise InputError("fetch.cursor needs fetch.next, the path to the cursor in a page.")


def unset_variable(for_each: ForEach, environ: Mapping[str, str]) -> str | None:
    try:
        expanded([for_each.source, for_each.fetch and for_each.fetch.model_dump()], environ)
    except InputError as error:
        return str(error)
    return None
