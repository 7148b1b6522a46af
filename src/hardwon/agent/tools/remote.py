"""The tools of MCP servers: which of them a step is offered, under what names, and calling one."""

import re
from typing import Any

from hardwon.agent import effects
from hardwon.agent.task import Task
from hardwon.agent.tools.context import Result, StepContext
from hardwon.errors import HaltError, RefusedError, UncertainError, did_you_mean
from hardwon.plan.steps import Step
from hardwon.plan.workflow import fingerprint
from hardwon.secrecy import redacted
from hardwon.text.json_schema import Schema

Remote = dict[str, Any]
_LONGEST_NAME, _LONGEST_INSTRUCTIONS = 64, 8000


def offered(task: Task[Step]) -> dict[str, Remote]:
    """By the name that the model calls. A test run is offered only those that are read-only and unguarded."""
    found: dict[str, Remote] = {}
    for server, _, wanted in (name.partition(":") for name in task.grant.tools if ":" in name):
        listed = {tool["name"]: tool for tool in task.run.servers.tools(server)}
        # A slip in `approve` or `once` would leave the real tool unguarded.
        guards = [
            name.partition(":")[2]
            for name in (*task.config.approve, *task.config.once)
            if name.startswith(f"{server}:")
        ]
        for name in {wanted, *guards} - {"*", *listed}:
            raise HaltError(f'The MCP server "{server}" has no tool "{name}".' + did_you_mean(name, listed))
        for tool in listed.values() if wanted == "*" else [listed[wanted]]:
            is_free = tool["read_only"] and not {"*", tool["name"]} & {*guards}
            if is_free or not task.run.options.test:
                told = {part: redacted(tool[part]) for part in ("description", "schema")}
                found[called_as(server, tool["name"])] = {**tool, **told, "server": server}
    return found


def instructions(task: Task[Step]) -> dict[str, str]:
    """What the servers of the tools on offer say about their use, in a tenth of the context at most."""
    servers = dict.fromkeys(tool["server"] for tool in offered(task).values())
    said = {name: text for name in servers if (text := redacted(task.run.servers.instructions(name)))}
    if not said:
        return {}
    most = min(_LONGEST_INSTRUCTIONS, task.context_characters // 10 // len(said))
    return {
        name: text if len(text) <= most else f"{text[:most]}\n[Cut here, of {len(text):,} characters.]"
        for name, text in said.items()
    }


def definition(name: str, tool: Remote) -> dict[str, Any]:
    return {"name": name, "description": tool["description"], "parameters_json_schema": tool["schema"]}


def call(context: StepContext, tool: Remote, arguments: Any) -> Result:
    task, form = context.task, Schema(tool["schema"])
    if not isinstance(arguments, dict):
        raise RefusedError("The arguments must be an object.")
    if faults := [] if form.faults() else form.violations(arguments):
        raise RefusedError(f"The arguments do not fit: {'; '.join(faults)}. Nothing was done.")
    send, seconds = task.run.servers.caller(tool["server"]), context.deadline.seconds_left()
    name = f"{tool['server']}:{tool['name']}"
    is_harmless = (tool["read_only"] and name not in task.config.once) or name in task.config.safe_to_repeat

    def act(given: dict[str, Any]) -> Result:
        try:
            text, is_error = send(tool["name"], given, seconds)
        except UncertainError as error:
            if not is_harmless:
                raise
            text, is_error = str(error), True
        if is_error and not is_harmless:
            # A gateway's timeout, for one, comes after the message has gone.
            raise UncertainError(f"It answered with an error: {text}")
        return {"text": f"Failed: {text}", "undone": True} if is_error else {"text": text}

    asked = effects.Call(
        name, arguments, context.attempt, not tool["read_only"], tool["schema"], seen=context.effects_seen
    )
    return effects.guarded(task, asked, act)


def called_as(server: str, tool: str) -> str:
    """Providers take only letters, digits, "_" and "-", and Google no digit first."""
    whole = f"{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]|^(?=\d)", "_", whole)
    return (
        whole
        if plain == whole and len(whole) <= _LONGEST_NAME
        else f"{plain[: _LONGEST_NAME - 7]}_{fingerprint(whole)[:6]}"
    )
