"""Where a step's items come from, and where a table's rows are sent.

A token or a password goes to .env, under a name of its host's that is never given another value. So neither a
new address nor an undo sends it to another host.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

from hardwon.authoring.setup.intake import steps_with_sources
from hardwon.authoring.setup.saving import Entry, replace_entry, save, usual_plan
from hardwon.authoring.setup.values import set_variable
from hardwon.errors import ConflictError, InputError
from hardwon.guard.paths import readable_path
from hardwon.layout import PLAN, STEP_CONFIG, VARIABLES
from hardwon.ledger.ledger import Ledger
from hardwon.plan.fetch import is_address
from hardwon.plan.servers import secret_names
from hardwon.plan.settings import environment
from hardwon.plan.steps import ForEach
from hardwon.plan.variables import names_in, variable_in
from hardwon.plan.workflow import Snapshot, Workflow
from hardwon.sources.documents.listing import Folder
from hardwon.sources.items import key_fields
from hardwon.text.json_schema import text_of, value_of
from hardwon.text.lists import list_as_text, list_in
from hardwon.text.reading import parse_json

KINDS = {"file": "A file or a folder", "web": "A web address: JSON or a feed", "mail": "A mailbox"}
_MAIL_FIELDS = ("id", "from", "subject", "date", "text", "attachments")


@dataclass(frozen=True)
class Source:
    """As its form has it. An empty `secret` leaves the one that is set."""

    kind: str = "file"
    # A path, an address, or a mail server.
    place: str = ""
    shown: str = ""
    # For the key and each field that is shown, what an address's items call it.
    names: Mapping[str, str] = field(default_factory=dict)
    sheet: str = ""
    headers: str = ""
    items: str = ""
    next: str = ""
    user: str = ""
    folder: str = "INBOX"
    since: str = ""
    secret: str = field(default="", repr=False)


@dataclass(frozen=True)
class Target:
    """A write-back, as its form has it."""

    table: str
    url: str = ""
    method: str = "POST"
    headers: str = ""
    body: str = ""
    secret: str = field(default="", repr=False)

    @classmethod
    def of(cls, entry: Entry) -> "Target":
        body = "" if entry.get("body") is None else text_of(entry["body"])
        method = entry.get("method", "POST").upper()
        return cls(entry["table"], entry["url"], method, _header_lines(entry.get("headers", {})), body)


def sources_of(workflow: Workflow) -> dict[str, Source]:
    """By step. Not those whose items are another step's output, or the rows of a table."""
    plan = usual_plan(workflow)
    return {step.id: _as_form(each, key_fields(plan, step)) for step, each in steps_with_sources(plan)}


def set_source(ledger: Ledger, step: str, was: Source, now: Source) -> dict[str, Any]:
    secrets: dict[str, str] = {}
    if not now.place.strip():
        raise InputError("Say where the items come from.")
    if "{{" in now.place and now.kind == "file":
        raise InputError("A path here cannot hold a variable. Set the variable itself.")

    def edit(workflow: Workflow, files: Snapshot) -> None:
        if sources_of(workflow).get(step) != was:
            raise ConflictError(f'The source of "{step}" has changed since you opened it.')
        raw = next(one for one in files[PLAN]["steps"] if one["id"] == step)
        each = raw["for_each"]
        source, fetch = _address_and_fetch(ledger.root, was, now, each.get("fetch") or {}, secrets)
        if now.kind == "file":
            _require_path(workflow, source)
        if source != _address_of(was):
            _point_at(workflow, files, each, source)
            each.pop("encoding", None)
        _put(each, sheet=now.sheet.strip() if now.kind == "file" else "", fetch=fetch)
        _set_shown(raw, was, now)

    return save(ledger, f"Set the source of step {step}", edit, secrets)


def set_write_back(ledger: Ledger, was: Entry | None, now: Target | None) -> dict[str, Any]:
    """With no `was` it adds one, and with no `now` it removes one."""
    secrets: dict[str, str] = {}
    entry = None
    if now is not None:
        url = _web_address(now.url)
        headers = _headers(ledger.root, (was or {}).get("url", ""), url, now.headers, now.secret, secrets)
        entry = {**(was or {}), "table": now.table, "url": url, "method": now.method}
        _put(entry, headers=headers, body=_body(now.body, headers))
    verb = "Removed" if now is None else "Added" if was is None else "Changed"
    reason = f"{verb} a write-back of {(entry or was or {}).get('table')}"
    return save(ledger, reason, lambda _, files: replace_entry(files, "write_back", was, entry), secrets)


def usual_names(was: Source, kind: str) -> dict[str, str]:
    """What a source of this kind is likely to call each field. Only a mailbox's names are known."""
    if kind == was.kind:
        return dict(was.names)
    names, shown = {ours: ours for ours in was.names}, list_in(was.shown)
    if kind == "mail":
        names |= {ours: ours.lower() for ours in names if ours.lower() in _MAIL_FIELDS}
        names |= {ours: "id" for ours in list(names)[:1] if ours not in shown}
        if "text" not in names.values():
            names |= dict.fromkeys([ours for ours in shown if names[ours] not in _MAIL_FIELDS][:1], "text")
    return names


def files_of_rows(root: Path) -> list[str]:
    """Those in the workflow's own folder, which a source can name."""
    found = (path.name for path in root.glob("[!.]*") if path.suffix in (".csv", ".tsv", ".jsonl", ".xlsx"))
    return sorted(found)


def _as_form(each: ForEach, key: list[str]) -> Source:
    theirs = each.fetch.names if each.fetch else {}
    names = {name: theirs.get(name, name) for name in (*key, *each.fields, *theirs)}
    named: dict[str, Any] = {"shown": list_as_text(each.fields), "names": names}
    if not is_address(each.source):
        return Source("file", each.source, sheet=each.sheet or "", **named)
    fetch = each.fetch.model_dump(exclude_none=True) if each.fetch else {}
    if each.source.lower().startswith("imaps://"):
        parts = _split(each.source)
        user, _, host = parts.netloc.rpartition("@")
        folder = unquote(parts.path.strip("/")) or "INBOX"
        return Source("mail", host, user=unquote(user), folder=folder, since=fetch.get("since", ""), **named)
    paging = {name: fetch.get(name, "") for name in ("items", "next")}
    return Source("web", each.source, headers=_header_lines(fetch.get("headers", {})), **paging, **named)


def _address_of(source: Source) -> str:
    if source.kind != "mail":
        return source.place.strip()
    user, folder = quote(source.user.strip(), safe="${}"), quote(source.folder.strip() or "INBOX")
    return f"imaps://{user}@{source.place.strip()}/{folder}"


def _address_and_fetch(
    root: Path, was: Source, now: Source, fetch: Entry, secrets: dict[str, str]
) -> tuple[str, Entry]:
    fetch = dict(fetch) if now.kind == was.kind else {}
    if now.kind == "file":
        return _address_of(now), {}
    names = {ours: theirs.strip() for ours, theirs in now.names.items()}
    _put(fetch, names={ours: theirs for ours, theirs in names.items() if theirs not in ("", ours)})
    if now.kind == "web":
        url = _web_address(now.place)
        headers = _headers(root, was.place, url, now.headers, now.secret, secrets)
        _put(fetch, headers=headers, items=now.items.strip(), next=now.next.strip())
        return url, fetch
    if not re.fullmatch(r"[\w.${}-]+(:[0-9]{1,5})?", now.place.strip()) or not now.user.strip():
        raise InputError("A mailbox needs its server, such as imap.example.com, and your user name there.")
    if lacking := [one for one in list_in(now.shown) if (names.get(one) or one) not in _MAIL_FIELDS]:
        raise InputError(
            f'A message has no "{lacking[0]}". Give its name for that, or do not have the model read it.'
        )
    if now.secret:
        fetch["password"] = _reference(root, f"{_host_name(_address_of(now))}_PASSWORD", now.secret, secrets)
    elif "password" not in fetch or (now.place.strip(), now.user.strip()) != (was.place, was.user):
        raise InputError("Type the mailbox's password.")
    _put(fetch, since=now.since.strip())
    return _address_of(now), fetch


def _require_path(workflow: Workflow, source: str) -> None:
    plan = usual_plan(workflow)
    if is_address(source):
        raise InputError(f'That is an address. Choose "{KINDS["web"]}" or "{KINDS["mail"]}".')
    folder = Folder.of(plan, source)
    if not (folder.path if folder else readable_path(plan, source)).exists():
        raise InputError(f'The server has no "{source:.200}". To upload a file of yours, go to Items.')


def _point_at(workflow: Workflow, files: Snapshot, each: Entry, source: str) -> None:
    """An address is kept in the plan, whose history hides any credential that is written out in it."""
    variable = variable_in(each["source"])
    if variable and any(variable in group.values for group in workflow.variables.groups):
        raise InputError(f"Each group has its own source, as {variable}. Set one in Run with options.")
    if variable and not is_address(source):
        set_variable(files, variable, source)
        return
    each["source"] = source
    others = [value for path, value in files.items() if path in (PLAN, STEP_CONFIG) or path.endswith(".md")]
    if variable and variable not in names_in(others):
        listed = files[VARIABLES]["variables"]
        listed[:] = [one for one in listed if one["name"] != variable]


def _set_shown(step: Entry, was: Source, now: Source) -> None:
    """The student's match follows, if it was the same."""
    if (shown := list_in(now.shown)) != (before := list_in(was.shown)):
        _put(step["for_each"], fields=shown)
        match = step.get("precedents", {}).get("match")
        if shown and before in (match, [match]):
            step["precedents"]["match"] = shown


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        raise InputError("That is not an address, such as https://desk.example.com/api/tickets.") from None


def _web_address(text: str) -> str:
    url = text.strip()
    if not url.startswith("${") and not (_split(url).scheme in ("http", "https") and _split(url).hostname):
        raise InputError("Give a whole address, such as https://desk.example.com/api/tickets.")
    return url


def _host_name(url: str) -> str:
    host = re.sub(r"[^A-Z0-9]+", "_", _split(url).netloc.rpartition("@")[2].upper()).strip("_")
    return host if host[:1].isalpha() else f"HOST_{host}"


def _reference(root: Path, stem: str, value: str, secrets: dict[str, str]) -> str:
    environ = environment(root)
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    name = next(name for name in names if environ.get(name, value) == value)
    secrets[name] = value
    return f"${{{name}}}"


def _headers(root: Path, was: str, url: str, lines: str, token: str, secrets: dict[str, str]) -> Entry:
    headers = {}
    for line in filter(str.strip, lines.splitlines()):
        name, colon, value = line.partition(":")
        if not colon or not re.fullmatch(r"[\w-]+", name.strip()):
            raise InputError('Write each header on a line of its own, as "Name: value".')
        headers[name.strip()] = value.strip()
    if is_address(was) and _split(was)[:2] != _split(url)[:2]:
        its_own = re.compile(rf"{_host_name(was)}_TOKEN(_[0-9]+)?")
        headers = {
            name: one for name, one in headers.items() if not any(map(its_own.fullmatch, secret_names(one)))
        }
    if token := token.strip().removeprefix("Bearer "):
        headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
        headers["Authorization"] = f"Bearer {_reference(root, f'{_host_name(url)}_TOKEN', token, secrets)}"
    return headers


def _header_lines(headers: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in headers.items())


def _body(text: str, headers: Entry) -> Any:
    """What begins like JSON must be JSON, or a slip in it would go out as plain text."""
    has_type = "content-type" in map(str.lower, headers)
    if re.match(r'\s*(\{\s*"|\[)', text) and not has_type:
        return parse_json(text, "The body")
    return value if isinstance(value := value_of(text), dict | list) else text.strip()


def _put(entry: Entry, **fields: Any) -> None:
    """An empty value removes its field."""
    for name, value in fields.items():
        if value:
            entry[name] = value
        else:
            entry.pop(name, None)
