"""An http(s) address as a source: a feed, or JSON a page at a time."""

import base64
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import httpx2

from hardwon import network
from hardwon.errors import InputError, UnansweredError, did_you_mean, some
from hardwon.network import Client, Reply
from hardwon.plan.workflow import fingerprint
from hardwon.secrecy import redacted
from hardwon.sources.addresses import Address
from hardwon.tables.declarations import key_of
from hardwon.tables.row_stream import PlacedRow, RowStream
from hardwon.text.json_schema import text_of
from hardwon.text.reading import decode, parse_json
from hardwon.text.wording import counted

MAX_PAGES, MAX_BYTES = 10_000, 2**30
_MOST_REDIRECTS, _MOST_EMPTY_PAGES = 10, 20
_ACCEPTED = "application/json, application/atom+xml, application/rss+xml, */*;q=0.8"
_ABSENT = object()


def rows_at(address: Address, key: Sequence[str], stop: threading.Event) -> RowStream:
    listing = _Listing(address, key)
    return RowStream(listing.rows(stop), notices=listing.notices)


class _Site:
    """Gets pages. Only the origin that the plan names is sent its headers and its password."""

    def __init__(self, address: Address, client: Client) -> None:
        self._address, self._client, self._label = address, client, address.label
        named = network.parsed(address.url)
        self.home = named.copy_with(username=None, password=None)
        self._own_headers = dict(address.fetch.headers)
        if named.userinfo:
            pair = base64.b64encode(f"{named.username}:{named.password}".encode()).decode()
            self._own_headers = {"Authorization": f"Basic {pair}", **self._own_headers}

    def get(self, url: httpx2.URL) -> tuple[httpx2.URL, Reply]:
        """Also gives the address that answered, after any redirects."""
        for _ in range(_MOST_REDIRECTS):
            headers = {"Accept": _ACCEPTED, **(self._own_headers if self._is_own(url) else {})}
            reply = self._client.send("GET", str(url), headers)
            if not (300 <= reply.status < 400 and "location" in reply.headers):
                self._require_success(url, reply)
                return url, reply
            url = self.resolve(url, reply.headers["location"])
        raise InputError(f"{self._label} redirects more than {_MOST_REDIRECTS} times.")

    def resolve(self, base: httpx2.URL, link: str) -> httpx2.URL:
        try:
            url = network.parsed(str(base.join(link.strip())))
        except (httpx2.InvalidURL, InputError, ValueError):
            raise InputError(f"{self._label} points on to something that is no http(s) address.") from None
        spellings = [link, str(url), url.path, *(value for _, value in url.params.multi_items())]
        if not self._is_own(url) and redacted(self._address.without_credentials(spellings)) != spellings:
            raise InputError(
                f"{self._label} points on to another host, {redacted(url.host)}, with a secret in the"
                " address. It was not followed."
            )
        return url

    def _is_own(self, url: httpx2.URL) -> bool:
        home = self.home
        is_upgrade = url.scheme == "https" and url.port is None and home.port is None
        return url.host == home.host and (is_upgrade or (url.scheme, url.port) == (home.scheme, home.port))

    def _require_success(self, url: httpx2.URL, reply: Reply) -> None:
        if reply.is_success:
            return
        told = [f"{self._label} {reply.outcome}."]
        if not self._is_own(url):
            told = [f"{self._label} points on to {redacted(url.host)}, which {reply.outcome}."]
            told += ["Its headers are sent to no other host."] if self._own_headers else []
        elif reply.status in (401, 403) and not reply.may_pass:
            told.append("Check the token or password, and fetch.headers.")
        if reply.may_pass and (reply.retry_after or 0) > network.LONGEST_WAIT:
            told.append(f"It asks for a wait of {reply.retry_after:,.0f} seconds. Resume the run after that.")
        if reply.excerpt:
            told.append(f"It said: {self._address.without_credentials(reply.excerpt)}")
        raise (UnansweredError if reply.may_pass else InputError)(" ".join(told))


class _Listing:
    def __init__(self, address: Address, key: Sequence[str]) -> None:
        self._address, self._fetch, self._label, self._key = address, address.fetch, address.label, key
        self.notices: list[str] = []

    def rows(self, stop: threading.Event) -> Iterator[PlacedRow]:
        with Client(self._label, self._fetch.seconds, stop) as client:
            site = _Site(self._address, client)
            url, reply = site.get(site.home)
            wants_json = self._fetch.items is not None or self._fetch.next
            if wants_json or not _is_markup(reply):
                yield from self._once_each(self._pages(site, url, reply))
                return
        from hardwon.sources.feeds import entries_in

        yield from entries_in(reply, str(url.copy_with(query=None)), self._label, self.notices)

    def _pages(self, site: _Site, url: httpx2.URL, reply: Reply) -> Iterator[list[Any]]:
        visited, contents, size, empty = {site.home, url}, set[str](), 0, 0
        for number in range(1, MAX_PAGES + 1):
            size += len(reply.content)
            if size > MAX_BYTES:
                break
            place = f"{self._label}, page {number}" if number > 1 else self._label
            page = _json_in(reply, place)
            elements = _elements(page, self._fetch.items, place)
            empty = 0 if elements else empty + 1
            if (elements and fingerprint(elements) in contents) or empty > _MOST_EMPTY_PAGES:
                self.notices.append(f"{place} repeats an earlier page, so the paging ends there.")
                return
            contents.add(fingerprint(elements))
            yield elements
            following = self._next(site, url, page, reply, is_first=number == 1)
            if following is None:
                return
            if following in visited:
                self.notices.append(
                    f"{place} points to a page that was read already, so the paging ends there."
                )
                return
            url, reply = site.get(following)
            visited |= {following, url}
        raise InputError(
            f"{self._label} has over {MAX_PAGES:,} pages or {MAX_BYTES >> 30} GiB, which is the limit."
            " Narrow the address, for example to what is open."
        )

    def _next(
        self, site: _Site, url: httpx2.URL, page: Any, reply: Reply, is_first: bool
    ) -> httpx2.URL | None:
        path = self._fetch.next
        value = _at(page, path) if path else None
        if value is _ABSENT and is_first and not reply.next_link:
            hint = did_you_mean(path or "", _paths(page))
            self.notices.append(f'{self._label} has no "{path}", so it is taken to have one page.{hint}')
        if value is _ABSENT or value is False or value in (None, ""):
            return site.resolve(url, reply.next_link) if reply.next_link else None
        if self._fetch.cursor:
            return site.home.copy_set_param(self._fetch.cursor, text_of(value))
        if not isinstance(value, str) or not re.match(r"https?://|[./?]|[^?]*\?", value.strip()):
            raise InputError(
                f'"{path}" in {self._label} is no address. If it is a cursor or a page\'s number, name the'
                " query parameter that takes it in fetch.cursor."
            )
        return site.resolve(url, value)

    def _once_each(self, pages: Iterator[list[Any]]) -> Iterator[PlacedRow]:
        """What is added to a list while it is read pushes the end of one page onto the next."""
        earlier, repeats = set[str](), 0
        for number, elements in enumerate(pages, start=1):
            keys = set()
            for position, element in enumerate(elements, start=1):
                row, key = element if isinstance(element, dict) else {"value": element}, None
                # A key that is missing is reported with its place, later.
                with suppress(InputError):
                    keys.add(key := key_of(self._key, row))
                if self._key and key in earlier:
                    repeats += 1
                else:
                    yield f"page {number}, item {position}", row
            earlier |= keys
        if repeats:
            self.notices.append(
                f"{self._label} had {counted(repeats, 'item')} on two pages. Each is taken once."
            )


def _is_markup(reply: Reply) -> bool:
    """In any of the encodings that XML comes in."""
    return reply.content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def _json_in(reply: Reply, place: str) -> Any:
    if reply.is_login_page:
        raise InputError(
            f"{place} sent a login page, not JSON. Check the token or password, and fetch.headers."
        )
    if _is_markup(reply):
        raise InputError(
            f"{place} sent a web page (HTML) or XML, not JSON. It may want a login, or another path."
        )
    return [] if reply.status == 204 else parse_json(decode(reply.content, place), place)


def _elements(page: Any, path: str | None, place: str) -> list[Any]:
    if page == []:
        return []
    lists = [one for one in _paths(page) if isinstance(_at(page, one), list)]
    if path is None and isinstance(page, dict) and len(lists) == 1 and lists[0] not in ("errors", "warnings"):
        path = lists[0]
    found = _at(page, path) if path else page
    if isinstance(found, list):
        return found
    cure = f"Name one of its lists in fetch.items: {some(lists)}." if lists else f"It is {text_of(page):.200}"
    raise InputError(f'{place} has no list at "{path}". {cure}' if path else f"{place} is not a list. {cure}")


def _at(value: Any, path: str) -> Any:
    """A name may have dots of its own, as "@odata.nextLink" has. Whatever is under null is null."""
    if value is None:
        return None
    members = {str(number): one for number, one in enumerate(value)} if isinstance(value, list) else value
    if not isinstance(members, dict):
        return _ABSENT
    if path in members:
        return members[path]
    name = next((name for name in members if path.startswith(f"{name}.")), None)
    return _ABSENT if name is None else _at(members[name], path.removeprefix(f"{name}."))


def _paths(value: Any) -> list[str]:
    if not isinstance(value, dict):
        return []
    return [
        path for name, part in value.items() for path in (name, *(f"{name}.{one}" for one in _paths(part)))
    ]
