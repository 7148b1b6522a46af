"""A folder of an IMAP server as a source. It is opened read-only, so its messages stay unread."""

import hashlib
import logging
import ssl
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from hardwon.errors import InputError, StoppedError, UnansweredError, did_you_mean
from hardwon.ledger.spool import in_pages
from hardwon.sources.addresses import Address
from hardwon.sources.mail import mail_fields
from hardwon.tables.row_stream import PlacedRow, RowStream

# The seconds before each new connection, when one is refused or cut.
PAUSES: tuple[float, ...] = (0.3, 1, 3)
MAX_MESSAGE_BYTES = 64 * 2**20
_BYTES_AT_A_TIME, _MESSAGES_AT_A_TIME = 8 * 2**20, 100
_NEWEST_FOR_A_TEST = 3

# Its debugging lines quote what is sent to the server.
logging.getLogger("imapclient").setLevel(logging.WARNING)


@dataclass
class Bookmark:
    """Where a folder was read to. A server numbers its messages anew only under another `validity`."""

    validity: int = 0
    last: int = 0
    # The numbers of earlier messages that still need an answer.
    again: list[int] = field(default_factory=list)


class Mailbox:
    """Once its rows are read, `reached` is the new bookmark, and `numbers` has each message's by its id."""

    def __init__(self, address: Address, start: Bookmark, stop: threading.Event, *, is_test: bool) -> None:
        self._address, self._label, self._start, self._stop = address, address.label, start, stop
        self._parts, self._is_test = urlsplit(address.url), is_test
        self._notices: list[str] = []
        self._unread: dict[int, None] | None = None
        self.reached = Bookmark()
        self.numbers: dict[str, int] = {}

    def stream(self) -> RowStream:
        return RowStream(self._rows(), notices=self._notices, key=("id",))

    def _rows(self) -> Iterator[PlacedRow]:
        for pause in (*PAUSES, None):
            try:
                yield from self._session()
                return
            except ssl.SSLCertVerificationError as error:
                raise InputError(
                    f"The certificate of {self._label} is not trusted: {error.verify_message}."
                    " For an authority of your own, set SSL_CERT_FILE."
                ) from None
            except (OSError, IMAPClientAbortError) as error:
                if pause is None or isinstance(error, TimeoutError):
                    raise UnansweredError(f"{self._label} could not be read: {self._words(error)}.") from None
                if self._stop.wait(pause):
                    raise StoppedError("Cancelled.") from None
            except IMAPClientError as error:
                raise UnansweredError(f"{self._label} refused a request: {self._words(error)}.") from None

    def _session(self) -> Iterator[PlacedRow]:
        """Goes on from where an earlier connection was cut."""
        parts, seconds = self._parts, self._address.fetch.seconds
        with IMAPClient(parts.hostname, parts.port, timeout=seconds) as server:
            self._log_in(server)
            validity = self._open_folder(server)
            if self._unread is None:
                self._unread = dict.fromkeys(self._wanted(server, validity))
            elif validity != self.reached.validity:
                raise UnansweredError(f"{self._label} numbered its messages anew while they were read.")
            for number, content in self._messages(server, list(self._unread)):
                if self._stop.is_set():
                    raise StoppedError("Cancelled.")
                del self._unread[number]
                yield from self._row(number, content)
        # Those that the server did not hand over are asked for next time, if they are still there.
        self.reached.again += self._unread

    def _log_in(self, server: IMAPClient) -> None:
        user, password = unquote(self._parts.username or ""), self._address.fetch.password or ""
        # LOGIN carries only ASCII, and a user's name with no space or quote.
        is_plain = (
            f"{user}{password}".isascii() and password.isprintable() and not set(user) & set(' "\\\r\n')
        )
        log_in: Callable[[str, str], object] = server.login if is_plain else server.plain_login
        try:
            log_in(user, password)
        except LoginError as error:
            if isinstance(error.__context__, IMAPClientAbortError):
                raise error.__context__ from None
            raise InputError(
                f"{self._label} refused the login: {self._words(error)}. Check the user and fetch.password."
            ) from None

    def _open_folder(self, server: IMAPClient) -> int:
        folder = unquote(self._address.url.partition("://")[2].partition("/")[2]).rstrip("/") or "INBOX"
        try:
            return int(server.select_folder(folder, readonly=True)[b"UIDVALIDITY"])
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            hint = did_you_mean(folder, [name for *_, name in server.list_folders()])
            raise InputError(f'{self._label} has no folder "{folder}".{hint}') from None

    def _wanted(self, server: IMAPClient, validity: int) -> list[int]:
        start, since = self._start, self._address.fetch.since
        if start.validity != validity:
            if start.validity:
                self._notices.append(f"{self._label} has numbered its messages anew, so all are read again.")
            start = Bookmark(validity)
        again, recent = set(start.again), ["SINCE", date.fromisoformat(since)] if since else []
        first = 1 if self._is_test else min([start.last + 1, *again])
        found = sorted(server.search(["UID", f"{first}:*", *recent]))
        self.reached = Bookmark(validity, max([start.last, *found]))
        wanted = [number for number in found if number > start.last or number in again]
        return wanted or (found[-_NEWEST_FOR_A_TEST:] if self._is_test else [])

    def _messages(self, server: IMAPClient, numbers: list[int]) -> Iterator[tuple[int, bytes]]:
        for page in in_pages(numbers):
            sizes = {
                number: told[b"RFC822.SIZE"] for number, told in server.fetch(page, ["RFC822.SIZE"]).items()
            }
            for batch in _batches(sizes):
                part = "BODY.PEEK[]"
                if sizes[batch[0]] > MAX_MESSAGE_BYTES:
                    part += f"<0.{MAX_MESSAGE_BYTES}>"
                    self._notices.append(
                        f"{self._label}, message {batch[0]}: only its first"
                        f" {MAX_MESSAGE_BYTES >> 20} MiB are read."
                    )
                for number, told in server.fetch(batch, [part]).items():
                    if (content := told.get(b"BODY[]", told.get(b"BODY[]<0>"))) is not None:
                        yield number, content

    def _row(self, number: int, content: bytes) -> Iterator[PlacedRow]:
        # Unlike the server's number, this outlasts a move. Unlike Message-ID, no other message can have it.
        name, place = hashlib.sha256(content).hexdigest()[:16], f"message {number}"
        if name in self.numbers:
            self._notices.append(f"{self._label}, {place} is a copy of another, and is taken once.")
            return
        try:
            fields: dict[str, Any] = mail_fields(content, f"{self._label}, {place}")
        except InputError as error:
            self._notices.append(f"{error} It is left out, and tried again next time.")
            self.reached.again.append(number)
            return
        self.numbers[name] = number
        yield place, {"id": name, **fields}

    def _words(self, error: Exception) -> str:
        text = str(error).removeprefix("b'").removesuffix("'").rstrip(".") or type(error).__name__
        return text.replace(self._address.fetch.password or "\0", "[secret]")[:200]


def _batches(sizes: dict[int, int]) -> Iterator[list[int]]:
    """A large message is in a batch of its own."""
    batch, total = list[int](), 0
    for number, size in sizes.items():
        if batch and (total + size > _BYTES_AT_A_TIME or len(batch) == _MESSAGES_AT_A_TIME):
            yield batch
            batch, total = [], 0
        batch.append(number)
        total += size
    if batch:
        yield batch
