"""The settings that connect a workflow: its sources, and its write-backs."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.authoring.setup import connections
from hardwon.authoring.setup.connections import KINDS, Source, Target
from hardwon.ledger.ledger import Ledger
from hardwon.plan.fetch import shown_address
from hardwon.web.console import fields, parts
from hardwon.web.console.saving import Saver, setting

Json = dict[str, Any]
_TOKEN = "Optional. Sent as a bearer token, kept on the server, and never shown."
_HEADERS = 'Optional. A line for each, as "Name: value".'


def sources(saver: Saver, found: dict[str, Source]) -> None:
    for step, source in found.items():
        title = f"Source of {step}" if len(found) > 1 else "Source"
        with setting(title, partial(_edit_source, saver, title, step, source)):
            is_mail = source.kind == "mail"
            place = f"{source.folder} of {source.user} at {source.place}" if is_mail else source.place
            ui.label(shown_address(place)).classes("text")


def write_backs(saver: Saver, entries: list[Json], tables: list[str], deliveries: dict[int, Json]) -> None:
    async def remove(entry: Json) -> None:
        await saver.save(partial(connections.set_write_back, was=entry, now=None))

    for number, entry in enumerate(entries):
        target = Target.of(entry)
        with setting(f"Write-back of {target.table}", partial(_edit_target, saver, tables, entry)) as buttons:
            ui.label(f"{target.method} {shown_address(target.url)}").classes("text")
            if told := deliveries.get(number):
                parts.muted(
                    f"Sent: {told['sent']:,}. Waiting: {told['waiting']:,}. Failed: {told['failed']:,}."
                )
                for error in told["errors"]:
                    parts.notice(error, "bad")
            with buttons:
                parts.small_button("Remove", partial(remove, entry))
    if tables:
        with setting("Write-back", partial(_edit_target, saver, tables, None), "Add"):
            parts.muted("Send each answer and correction to a service of yours, such as a help desk.")


def _edit_source(saver: Saver, title: str, step: str, was: Source) -> None:
    def edit(ledger: Ledger) -> Json:
        typed = {name: field.value or "" for name, field in forms[kind.value].items()}
        theirs = {ours: field.value or "" for ours, field in names.items()}
        now = Source(kind.value, shown=shown.value or "", names=theirs, **typed)
        return connections.set_source(ledger, step, was, now)

    def name_as_usual() -> None:
        usual = connections.usual_names(was, kind.value)
        for ours, field in names.items():
            field.value = usual[ours]

    def of(name: str) -> Source:
        return was if was.kind == name else Source(name)

    forms: dict[str, dict[str, ui.input | ui.textarea]] = {}
    with saver.form(title, edit):
        kind = fields.select("The items come from", KINDS, was.kind)
        boxes = {
            name: ui.element().classes("stack").bind_visibility_from(kind, "value", value=name)
            for name in KINDS
        }
        with boxes["file"]:
            here = ", ".join(connections.files_of_rows(saver.view.workspace.root)[:5])
            hint = "On the server, from the workflow's folder" + (f", which has {here}" if here else "")
            forms["file"] = {
                "place": fields.text("Path", of("file").place, hint),
                "sheet": fields.text("Sheet", of("file").sheet, "Optional, for a workbook"),
            }
        with boxes["web"]:
            forms["web"] = {
                "place": fields.text("Address", of("web").place),
                "secret": fields.secret("Token", _TOKEN),
                "headers": fields.lines("Headers", of("web").headers, _HEADERS),
                "items": fields.text(
                    "Where a page has its list", of("web").items, "Optional, such as data.tickets"
                ),
                "next": fields.text(
                    "Where it names the next page", of("web").next, "Optional, such as links.next"
                ),
            }
            parts.muted("An entry of a feed has the fields id, title, link, published and text.")
        with boxes["mail"]:
            forms["mail"] = {
                "place": fields.text("Mail server", of("mail").place, "Such as imap.example.com"),
                "user": fields.text("User name", of("mail").user),
                "secret": fields.secret(
                    "Password", fields.IS_SET if was.kind == "mail" else "Gmail needs an app password."
                ),
                "folder": fields.text("Folder", of("mail").folder),
                "since": fields.text("Only mail since", of("mail").since).props("type=date stack-label"),
            }
            parts.muted("A message has the fields id, from, subject, date and text. It stays unread.")
        with fields.row_of_fields().bind_visibility_from(kind, "value", lambda kind: kind != "file"):
            names = {ours: fields.text(f"Its name for {ours}", theirs) for ours, theirs in was.names.items()}
        shown = fields.lines("Fields that the model reads", was.shown, "With commas between them")
    kind.on_value_change(name_as_usual)


def _edit_target(saver: Saver, tables: list[str], entry: Json | None) -> None:
    def edit(ledger: Ledger) -> Json:
        now = Target(**{name: field.value or "" for name, field in typed.items()})
        return connections.set_write_back(ledger, entry, now)

    was = Target.of(entry) if entry else Target(tables[0])
    with saver.form("Write-back", edit):
        parts.muted("From now on, each new or changed row is sent. Older rows are not.")
        typed: dict[str, ui.select | ui.input | ui.textarea] = {}
        with fields.row_of_fields():
            typed["table"] = fields.select("Table", list(dict.fromkeys([*tables, was.table])), was.table)
            typed["method"] = fields.select("Method", ["POST", "PUT", "PATCH", "DELETE"], was.method)
        typed["url"] = fields.text(
            "Address", was.url, "A field in braces is the row's: https://desk.example.com/tickets/{id}"
        )
        typed["secret"] = fields.secret("Token", _TOKEN)
        typed["headers"] = fields.lines("Headers", was.headers, _HEADERS)
        typed["body"] = fields.lines(
            "Body", was.body, 'Optional, such as {"queue": "{label}"}. Without one, the whole row is sent.'
        )
