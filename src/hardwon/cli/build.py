"""The `build` command: one turn of the builder, or a chat."""

import sys
from typing import Annotated, Any

import typer

from hardwon.authoring.init import init
from hardwon.cli.command import EXIT_CODES, Call, Output, command, line
from hardwon.cli.display import amount, diffs, waits
from hardwon.errors import HardwonError, InputError
from hardwon.progress import say
from hardwon.text.wording import counted

_ENDINGS = ("exit", "quit")


@command(takes_text=True)
def build(
    call: Call,
    message: Annotated[str | None, typer.Argument(help="What to build or change. [default: a chat]")] = None,
    model: Annotated[str | None, typer.Option(help="The builder's model, as provider:name.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Show the chat so far.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the chat. Its changes stay.")] = False,
) -> Output:
    """Create or change a workflow by asking. With -w and a new or empty folder, it starts a blank one."""
    if [message is not None, history, clear].count(True) > 1:
        raise InputError("Give a message, --history or --clear, and only one of them.")
    if history:
        found = call.workspace.builder.history()
        return Output(found, lambda: line("\n\n".join(map(_recalled, found)) or "No messages yet."))
    if clear:
        call.workspace.builder.clear()
        return Output({"cleared": True}, lambda: line("The chat is cleared."))
    folder = call.path and call.path.expanduser()
    is_new = folder and (not folder.exists() or (folder.is_dir() and not any(folder.iterdir())))
    if folder and is_new and (message is None or message.strip()):
        init(folder, "blank")
        say(f"Made a blank workspace in {folder}.")
    if message is None:
        taken = _chat(call, model)
        return Output(taken, lambda: None, EXIT_CODES.get(taken[-1]["status"], 0) if taken else 0)
    return one_turn(call, message, model)


def one_turn(call: Call, message: str, model: str | None) -> Output:
    turn = _say(call, message, model)
    return Output(turn, lambda: line(*_told(call, turn)), EXIT_CODES.get(turn["status"], 0))


def _say(call: Call, message: str, model: str | None) -> dict[str, Any]:
    turn = call.workspace.builder.say(message, model=model)
    call.refresh()
    return turn


def _chat(call: Call, model: str | None) -> list[dict[str, Any]]:
    """A line is a message. The talk goes to standard error, which leaves the output to --json."""
    builder, taken = call.workspace.builder, list[dict[str, Any]]()
    say('Say what to build or change. "exit" or Ctrl-D ends the chat.')
    while (message := _asked("> ")) is not None and message.lower() not in _ENDINGS:
        if not message:
            continue
        try:
            turn = _say(call, message, model)
            taken.append(turn)
            # Lines that are piped in were written before the diff was there to see, so they approve nothing.
            asks = sys.stdin.isatty() and turn["status"] != "interrupted"
            say("\n".join(_told(call, turn, with_proposals=not asks)))
            for proposal in builder.waiting(turn["turn"]) if asks else ():
                _put_to_owner(call, proposal)
            if turn["status"] == "interrupted":
                break
        except HardwonError as error:
            say(str(error))
    ids = {turn["turn"] for turn in taken}
    return [turn for turn in builder.history(len(taken)) if turn["turn"] in ids]


def _put_to_owner(call: Call, proposal: dict[str, Any]) -> None:
    import termios

    say("\n".join(["", *diffs(proposal), *proposal["why"]]))
    # Nor does anything that was typed ahead.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    answer = (_asked(f"Apply {proposal['id']}? [yes/no/later] ") or "").lower()
    if answer in ("y", "yes", "n", "no"):
        done = call.folder.decide(proposal["id"], approve=answer.startswith("y"))
        call.refresh()
        say(f"Proposal {proposal['id']} is {done['status']}.")
    else:
        say(waits(proposal["id"]))


def _asked(prompt: str) -> str | None:
    if sys.stdin.isatty():
        sys.stderr.write(prompt)
    sys.stderr.flush()
    try:
        return typed.strip() if (typed := sys.stdin.readline()) else None
    except KeyboardInterrupt:
        return None


def _told(call: Call, turn: dict[str, Any], with_proposals: bool = True) -> list[str]:
    lines = [text for action in turn["actions"] if not action["proposal"] for text in diffs(action)]
    lines += filter(None, [turn["reply"], turn["error"]])
    if turn["status"] == "interrupted":
        lines.append("Interrupted.")
    for proposal in call.folder.builder.waiting(turn["turn"]) if with_proposals else ():
        lines += [
            "",
            *diffs(proposal),
            *proposal["why"],
            f"`hardwon answer {proposal['id']} yes` applies this.",
        ]
    undo = f" `hardwon undo {turn['turn']}` reverses this turn." if turn["changes"] else ""
    return [*lines, f"{counted(turn['model_calls'], 'model call')}, cost {amount(turn, 'usd')}.{undo}"]


def _recalled(turn: dict[str, Any]) -> str:
    told = (
        f"- {action['told']}" + (f" ({action['state']})" if action["state"] else "")
        for action in turn["actions"]
    )
    ending = filter(None, [turn["reply"], turn["error"]])
    return "\n".join([f"> {turn['message']}", *told, *ending, f"({turn['turn']}, {turn['status']})"])
