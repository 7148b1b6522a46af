"""`mcp_servers` in workflow.json, and the `${NAME}` in them and in `notify`."""

import re
import sys
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from hardwon.errors import InputError
from hardwon.text.formats import Names, Strict, Text

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]{0,39}$")]
_REFERENCE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}")
_NO_SECRETS = {"HOME", "PATH", "PWD", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "TZ", "HARDWON_PYTHON"}


class OAuth(Strict):
    """Needed only where the server's own suggestions, or registering by itself, will not do."""

    scopes: list[Text] | None = None
    issuer: Text | None = None
    client_id: Text | None = None
    client_secret: Text | None = None
    redirect_uri: Text | None = None

    @model_validator(mode="after")
    def _names_a_whole_client(self) -> "OAuth":
        if (self.issuer or self.client_id or self.client_secret) and not (self.issuer and self.client_id):
            raise ValueError('a registered client needs both "issuer" and "client_id".')
        return self


class Server(Strict):
    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp"] | None = None
    command: Text | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: Text | None = None
    url: Text | None = None
    headers: dict[str, str] = {}
    oauth: OAuth | None = None
    # Its tools that have no effects, whatever it says of them itself.
    read_only: Names = []
    seconds: float = Field(default=120, gt=0, le=10**6)

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Server":
        is_local = bool(self.command or self.args or self.env or self.cwd or self.type == "stdio")
        is_remote = bool(self.url or self.headers or self.oauth or self.type not in (None, "stdio"))
        if is_local == is_remote or not (self.command or self.url):
            raise ValueError('needs either "command", with "args" and "env", or "url", with "headers".')
        return self


def expanded(raw: Any, environ: Mapping[str, str]) -> Any:
    """Raises InputError for a variable that is not set and has no default."""

    def value_of(found: re.Match[str]) -> str:
        value = {"HARDWON_PYTHON": sys.executable, **environ}.get(found[1])
        if value is None and found[2] is None:
            raise InputError(f"it needs {found[1]}: set that in the environment or in .env.")
        return value or found[2] or ""

    if isinstance(raw, dict):
        return {name: expanded(part, environ) for name, part in raw.items()}
    if isinstance(raw, list):
        return [expanded(part, environ) for part in raw]
    return _REFERENCE.sub(value_of, raw) if isinstance(raw, str) else raw


def secret_names(text: str) -> set[str]:
    return {found[1] for found in _REFERENCE.finditer(text)} - _NO_SECRETS
