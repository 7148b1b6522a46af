"""HTTP requests to the owner's services: a time limit, a size limit, and retries that honour Retry-After."""

import logging
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self

import httpx2

from hardwon.errors import InputError, StoppedError
from hardwon.progress import say
from hardwon.secrecy import redacted

# The seconds before each further try, where the server names none.
PAUSES: tuple[float, ...] = (0.1, 0.3, 1, 2)
LONGEST_WAIT = 120
MAX_BYTES = 64 * 2**20
_BUSY = (408, 409, 425, 429)
# A server that sends a byte now and then never times out, so a whole reply gets this many times the limit.
_TIMES_FOR_A_WHOLE_REPLY = 10
_PASSWORD_FIELD = re.compile(rb"<input[^>]{0,500}type=[\"']?password", re.IGNORECASE)

# It logs each address, and an address may hold a secret.
logging.getLogger("httpx2").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Reply:
    """With a `status` of 0 there was none, and `fault` says why."""

    status: int
    headers: Mapping[str, str]
    content: bytes = b""
    fault: str = ""
    # The address in a Link header with rel="next".
    next_link: str | None = None
    timed_out: bool = False

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def may_pass(self) -> bool:
        """Whether the same request could succeed later."""
        is_throttled = self.status == 403 and self.retry_after is not None
        return not self.status or self.status in _BUSY or self.status >= 500 or is_throttled

    @property
    def is_login_page(self) -> bool:
        return self.content.lstrip().startswith(b"<") and bool(_PASSWORD_FIELD.search(self.content))

    @property
    def retry_after(self) -> float | None:
        """In seconds, from either form of the header."""
        asked = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d{1,9}(\.\d+)?", asked):
            return float(asked)
        try:
            moment = parsedate_to_datetime(asked)
        except ValueError:
            return None
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())

    @property
    def outcome(self) -> str:
        """What the server did, as the rest of a sentence."""
        if not self.status:
            return str(redacted(self.fault))
        return f"answered {self.status} {httpx2.codes.get_reason_phrase(self.status)}".strip()

    @property
    def excerpt(self) -> str:
        """The start of what the server said, unless that is a web page."""
        text = " ".join(redacted(self.content[:10_000].decode(errors="replace")).split())
        return "" if text.startswith("<") else text[:200]


class Client:
    """It follows no redirect and keeps no cookie, so a request carries only what its caller gave it."""

    def __init__(self, label: str, seconds: float, stop: threading.Event) -> None:
        self._label, self._seconds, self._stop = label, seconds, stop
        self._http = httpx2.Client()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        retry: bool = True,
    ) -> Reply:
        """The last reply. Raises InputError for a request that cannot be made, or a reply past the limit."""
        request = self._request(method, url, headers, body)
        reply, has_timed_out = self._once(request), False
        for usual in PAUSES if retry else ():
            pause = max(usual, reply.retry_after or 0)
            if not reply.may_pass or pause > LONGEST_WAIT or (reply.timed_out and has_timed_out):
                break
            has_timed_out |= reply.timed_out
            if pause > max(PAUSES):
                say(f"{self._label} asks for a wait of {pause:.0f} seconds.")
            if self._stop.wait(pause):
                raise StoppedError("Cancelled.")
            reply = self._once(request)
        return reply

    def _request(self, method: str, url: str, given: Mapping[str, str], body: bytes | None) -> httpx2.Request:
        headers = httpx2.Headers({"User-Agent": "Hardwon", "Accept-Encoding": "gzip"}, encoding="utf-8")
        for name, value in given.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not value.strip().isprintable():
                raise InputError(
                    f'The header "{name}" holds a character that no header can, such as a line end.'
                )
            headers[name] = value.strip()
        timeout = httpx2.Timeout(self._seconds).as_dict()
        return httpx2.Request(
            method, parsed(url), headers=headers, content=body, extensions={"timeout": timeout}
        )

    def _once(self, request: httpx2.Request) -> Reply:
        deadline, content = time.monotonic() + _TIMES_FOR_A_WHOLE_REPLY * self._seconds, bytearray()
        try:
            response = self._http.send(request, stream=True)
            try:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        raise InputError(
                            f"{self._label} sent an answer of over {MAX_BYTES >> 20} MiB, which is the limit."
                        )
                    if time.monotonic() > deadline:
                        return Reply(0, {}, fault="took too long over its answer", timed_out=True)
            finally:
                response.close()
        except httpx2.TimeoutException:
            return Reply(0, {}, fault=f"did not answer within {self._seconds:g} seconds", timed_out=True)
        except httpx2.ConnectError as error:
            return Reply(0, {}, fault=f"could not be reached ({error})")
        except httpx2.RequestError as error:
            return Reply(0, {}, fault=f"broke off its answer ({error})")
        following = (
            link for link in response.links.values() if "next" in link.get("rel", "").lower().split()
        )
        next_link = next((link["url"] for link in following), None)
        return Reply(response.status_code, response.headers, bytes(content), next_link=next_link)


def parsed(url: str) -> httpx2.URL:
    """Raises an InputError that does not quote the address."""
    try:
        address = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        address = None
    if address is None or address.scheme not in ("http", "https") or not address.host:
        raise InputError("The address should be of the form https://host/path.")
    return address
