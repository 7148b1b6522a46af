"""The tools for schedules, MCP servers and write-back. Whatever they add waits for the owner."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from pydantic import Field

from hardwon.builder.tools.plan import Edit
from hardwon.builder.turn import Outcome, Turn
from hardwon.errors import InputError, did_you_mean
from hardwon.text.formats import Text

Settings = dict[str, Any]


class _Listed(Edit):
    """An entry of a list in workflow.json."""

    number: int | None = Field(default=None, ge=1)
    remove: bool = False

    def set_in(self, turn: Turn, setting: str, what: str) -> Outcome:
        fields = self.model_dump(exclude={"number", "remove", "reason"}, exclude_unset=True)

        def edit(settings: Settings) -> None:
            entries = settings.setdefault(setting, [])
            if self.number is None and not self.remove:
                entry = _without_nulls(fields)
                entries.extend([] if entry in entries else [entry])
            elif self.number is None or self.number > len(entries):
                raise InputError(
                    f"There are {len(entries)} of those. Give the number of one, or none to add one."
                )
            elif self.remove:
                del entries[self.number - 1]
            else:
                entries[self.number - 1] = _without_nulls(entries[self.number - 1] | fields)

        return _edited(self, turn, edit, what, self.remove)


class SetSchedule(_Listed):
    """Run the workflow by a cron line (minute hour day month weekday), or with watch, when its source files
    change. With a `number`, change or remove that schedule."""

    name = "set_schedule"
    cron: str | None = None
    watch: bool | None = None
    timezone: str | None = None
    groups: list[Text] | None = None
    pulse: Literal["off", "after", "only"] | None = None

    def run(self, turn: Turn) -> Outcome:
        return self.set_in(turn, "schedules", "a schedule")


class SetWriteBack(_Listed):
    """Send each change of a table's rows to an HTTP service. {field} in url and body is the row's value, and
    ${NAME} a secret from .env. The default body is the row. With a `number`, change or remove that target."""

    name = "set_write_back"
    table: Text | None = None
    url: Text | None = None
    method: Literal["POST", "PUT", "PATCH", "DELETE"] | None = None
    headers: dict[str, str] | None = None
    body: Any = None
    where: dict[str, Any] | None = None

    def run(self, turn: Turn) -> Outcome:
        return self.set_in(turn, "write_back", "a write-back")


class SetMcpServer(Edit):
    """Declare an MCP server by command, args and env, or by url and headers; change it, or remove it. Write a
    secret as ${NAME}. A step then names its tools as "SERVER:TOOL" in its `tools`."""

    name = "set_mcp_server"
    server: Text
    command: Text | None = None
    args: list[str] | None = None
    env: dict[str, str] | None = None
    url: Text | None = None
    headers: dict[str, str] | None = None
    read_only: list[Text] | None = None
    remove: bool = False

    def run(self, turn: Turn) -> Outcome:
        fields = self.model_dump(exclude={"server", "remove", "reason"}, exclude_unset=True)

        def edit(settings: Settings) -> None:
            servers = settings.setdefault("mcp_servers", {})
            if not self.remove:
                servers[self.server] = _without_nulls(servers.get(self.server, {}) | fields)
            elif servers.pop(self.server, None) is None:
                raise InputError(
                    f'There is no MCP server "{self.server}".' + did_you_mean(self.server, servers)
                )

        return _edited(self, turn, edit, f'the MCP server "{self.server}"', self.remove)


def _edited(tool: Edit, turn: Turn, edit: Callable[[Settings], None], what: str, removes: bool) -> Outcome:
    past, verb = ("Removed", "remove") if removes else ("Set", "set")
    return tool.edit(turn, partial(turn.plan.edit_settings, edit), past, verb, what)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
