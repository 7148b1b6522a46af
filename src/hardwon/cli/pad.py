"""The Scratchpad in the terminal: pad."""

import asyncio
import secrets
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hardwon.cli.build import one_turn
from hardwon.cli.command import Call, Output, command, line
from hardwon.cli.display import short_time, table
from hardwon.errors import HardwonError, InputError
from hardwon.progress import printable, say
from hardwon.text.wording import counted

if TYPE_CHECKING:
    from hardwon.scratchpad.threads import Threads


@command(takes_text=True)
def pad(
    call: Call,
    message: Annotated[str | None, typer.Argument(help="One turn. Without it, a chat.")] = None,
    thread: Annotated[str | None, typer.Option(help="[default: the latest]")] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new thread.")] = False,
    threads: Annotated[bool, typer.Option("--threads", help="List the threads.")] = False,
    show: Annotated[bool, typer.Option("--show", help="Print the pad and its tabs.")] = False,
    skill: Annotated[str | None, typer.Option(help="Build with this skill.")] = None,
    base_version: Annotated[
        int | None, typer.Option(help="Go on from this version, dropping later ones.")
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="TOPIC", help="Save the sources in a note of the workspace, or of Brain."),
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Hand the pad to the workspace's builder.")] = False,
    model: Annotated[str | None, typer.Option(help="As provider:name.")] = None,
) -> Output:
    """Think in a grounded, versioned document, and build things from it."""
    from hardwon.scratchpad import handover
    from hardwon.scratchpad.settings import Settings
    from hardwon.scratchpad.threads import LOCAL_USER, Threads

    own = Threads(LOCAL_USER, Settings.read(model))
    recent = own.recent()
    if threads:
        rows = ([one["id"], short_time(one["updated"]), one["title"]] for one in recent)
        return Output(recent, lambda: table(["thread", "updated (UTC)", "title"], rows, "No threads yet."))
    if new and thread:
        raise InputError("Give --new or --thread, not both.")
    thread = thread or (recent[0]["id"] if recent and not new else secrets.token_hex(4))
    if keep:
        kept = handover.keep(own.pad(thread), call.workspace.notes, keep)
        return Output(kept, lambda: line(f"Added {counted(len(kept['changes']), 'fact')} to {kept['path']}."))
    if brief:
        return one_turn(call, handover.brief(own.pad(thread)), model)
    if show:
        state = own.state(thread)
        return Output(state, lambda: _show(state, state["derived"]))
    if message is None and skill is None:
        return _chat(own, thread, base_version)
    final = _turn(own, thread, message or f"Build the {skill}", base_version, skill, echo=False)
    return Output({"thread": thread, **final}, lambda: _show_turn(final, with_reply=True))


def _chat(own: "Threads", thread: str, base_version: int | None) -> Output:
    say(f'Thread {thread}. Jot, or ask to expand, tighten, brainstorm, critique or build. "exit" ends it.')
    options: list[str] = []
    while True:
        if sys.stdin.isatty():
            sys.stderr.write("> ")
        if not (typed := sys.stdin.readline()) or typed.strip().lower() in ("exit", "quit"):
            return Output(own.state(thread), lambda: None)
        picked = {str(number): option for number, option in enumerate(options, 1)}
        try:
            if message := picked.get(typed.strip(), typed.strip()):
                final, base_version = _turn(own, thread, message, base_version, None, echo=True), None
                options = (final["choice"] or {}).get("options", [])
                _show_turn(final, say)
        except HardwonError as error:
            say(str(error))


def _turn(
    own: "Threads", thread: str, message: str, base: int | None, skill: str | None, echo: bool
) -> dict[str, Any]:
    from hardwon.scratchpad.conversation import astream_conversation, run_conversation

    arguments = (own.user, thread, message, base)
    if not echo:
        return run_conversation(*arguments, skill_id=skill, model=own.settings.model)

    async def streamed() -> dict[str, Any]:
        async for event in astream_conversation(*arguments, model=own.settings.model):
            sys.stderr.write(printable(event.get("delta", "")))
            if event["type"] == "final":
                sys.stderr.write("\n")
        return event

    return asyncio.run(streamed())


def _show_turn(final: dict[str, Any], write: Any = line, with_reply: bool = False) -> None:
    is_built = final["plan"]["mode"] == "build" and not final["choice"]
    _show(final, final["derived"][-1:] if is_built else [], write)
    if with_reply:
        write(f"\n{final['assistant_message']}")
    for number, option in enumerate((final["choice"] or {}).get("options", ()), 1):
        write(f"{number}. {option}")


def _show(state: dict[str, Any], tabs: list[dict[str, Any]], write: Any = line) -> None:
    pad = state["artifact"]
    lines = [
        f"=== {pad['title'] or 'The pad'} (version {state['head']}, {counted(len(state['derived']), 'tab')})"
    ]
    lines += [
        pad["body"] or "(empty)",
        *_listed("Sources", pad["sources"]),
        *_listed("Open questions", pad["open_questions"]),
    ]
    for tab in tabs:
        lines += [
            "",
            f"=== {tab['title']}",
            tab["body"],
            *_listed("Its open questions", tab["open_questions"]),
        ]
    write("\n".join(lines))


def _listed(title: str, texts: list[str]) -> list[str]:
    return [f"\n{title}:", *(f"  {number}. {text}" for number, text in enumerate(texts, 1))] if texts else []
