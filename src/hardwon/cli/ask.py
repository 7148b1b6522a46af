"""Commands for single items: ask, the account of asks, and the tokens that may ask."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import EXIT_CODES, Call, Model, Output, Variables, command, group, line, variables_of
from hardwon.cli.display import amount, short_time, table
from hardwon.errors import InputError, WaitingError
from hardwon.progress import say
from hardwon.run.asks import Ask, as_json
from hardwon.text.json_schema import text_of
from hardwon.text.reading import decode, parse_json, read_json

tokens = group("token", "Tokens that can ask one step over HTTP, and do nothing else.")
_WAYS = {
    "model": "Answered by the model",
    "precedents": "Answered by the student",
    "rules": "Answered by rules",
    "saved": "Its answer was saved already",
}


@command()
def ask(
    call: Call,
    step: str,
    fields: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="NAME=VALUE", help="A field of the item. Can be repeated."),
    ] = None,
    item: Annotated[
        str | None, typer.Option(metavar="FILE", help='The item as a JSON object. "-" is standard input.')
    ] = None,
    group: Annotated[str | None, typer.Option(help="Its group, if several are enabled.")] = None,
    variables: Variables = None,
    model: Model = None,
) -> Output:
    """Answer one item now, save its row, and print it."""
    if bool(fields) == bool(item):
        raise InputError("Give the item either as --field NAME=VALUE, or as --item FILE.")
    given = as_json(_item_in(item) if item else _fields_of(fields or []), "The item")
    try:
        answered = call.folder._answer(Ask(step, given, group, variables_of(variables), model, not item))
    except WaitingError as error:
        why = str(error)
        return Output({"status": "waiting", "why": why}, lambda: line(why), EXIT_CODES["waiting"])

    def tell() -> None:
        if isinstance(rows := answered.row, list):
            names = list(dict.fromkeys(name for row in rows for name in row))
            table(names, ([row.get(name) for name in names] for row in rows), "The answer has no rows.")
        else:
            line(*(f"{name}: {text_of(value)}" for name, value in answered.row.items()))
        sys.stdout.flush()
        say(_WAYS[answered.by] + (f", in run {answered.run}." if answered.run else "."))

    return Output(answered.row, tell)


@command()
def asks(
    call: Call, days: Annotated[int, typer.Option(min=1, max=3660, help="How many days to go back.")] = 7
) -> Output:
    """List each day's asks, and what they cost."""
    found = call.workspace.asks(days)
    counts = ("day", "step", "asks", "failed", "waiting", "model_calls", "calls_saved")
    rows = ([*(one[name] for name in counts), amount(one, "tokens"), amount(one, "usd")] for one in found)
    headings = [
        "day (UTC)",
        "step",
        "asks",
        "failed",
        "waiting",
        "calls made",
        "calls saved",
        "tokens",
        "cost",
    ]
    return Output(found, lambda: table(headings, rows, "No asks in that time. `hardwon ask STEP` makes one."))


@command(tokens)
def create(call: Call, step: str, name: Annotated[str, typer.Option(help="Who has it.")] = "") -> Output:
    """Make a token for a step, and print it. It is not shown again."""
    made = call.folder.tokens.create(step, name=name)

    def tell() -> None:
        say(f'This token can ask "{step}", and is shown once. `hardwon token revoke {made["id"]}` ends it.')
        line(made["token"])

    return Output(made, tell)


@command(tokens, "list")
def list_tokens(call: Call) -> Output:
    """List the tokens."""
    found = call.folder.tokens.list()
    rows = ([one["id"], one["step"], one["name"], short_time(one["created"])] for one in found)
    empty = "No tokens. `hardwon token create STEP` makes one."
    return Output(found, lambda: table(["id", "step", "name", "made (UTC)"], rows, empty))


@command(tokens)
def revoke(call: Call, token_id: Annotated[str, typer.Argument(metavar="ID")]) -> Output:
    """End a token, at once."""
    ended = call.folder.tokens.revoke(token_id)
    return Output(ended, lambda: line(f'Token {token_id} can no longer ask "{ended["step"]}".'))


def _fields_of(arguments: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for argument in arguments:
        name, has_value, value = argument.partition("=")
        if not (has_value and name.strip()):
            raise InputError(f'--field takes NAME=VALUE, not "{argument:.100}".')
        if name.strip() in fields:
            raise InputError(f'The field "{name}" is given twice.')
        fields[name.strip()] = value
    return fields


def _item_in(path: str) -> Any:
    if path != "-":
        return read_json(Path(path), path)
    return parse_json(decode(sys.stdin.buffer.read(), "Standard input"), "Standard input")
