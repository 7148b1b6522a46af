"""Signs in to remote MCP servers with the mcp library's OAuth client, which also refreshes the tokens."""

import secrets
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import anyio
import httpx2
from mcp.client import oauth

from hardwon import secrecy
from hardwon.errors import HardwonError, InputError, did_you_mean
from hardwon.layout import SETTINGS, STATE_FOLDER
from hardwon.plan.servers import OAuth, Server, expanded

# No step may read the state folder, and neither history nor a backup takes it.
TOKENS_FOLDER = f"{STATE_FOLDER}/mcp"
# A client that is registered by hand needs an address that stays the same, and so does a pasted one.
_FIXED_REDIRECT = "http://127.0.0.1:8976/{issuer_hash}/callback"


def auth_for(root: Path, server: Server, redirect: str | None = None) -> oauth.UserAuth | None:
    """None for a server whose settings have its credentials. It never opens a browser by itself."""
    assert server.url
    if "authorization" in map(str.lower, server.headers) or httpx2.URL(server.url).userinfo:
        return None
    given, client = server.oauth or OAuth(), None
    if given.client_id and given.issuer:
        client = oauth.RegisteredClient(
            issuer=given.issuer, client_id=given.client_id, client_secret=given.client_secret
        )
    settings = oauth.ServerSettings(
        client=client,
        scopes=given.scopes,
        redirect_uri=given.redirect_uri or (_FIXED_REDIRECT if client else redirect),
        allow_fixed_redirect_uri=bool(given.redirect_uri),
    )
    folder = root / TOKENS_FOLDER
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    store = oauth.FileOAuthStore(folder, encryption_key=None)
    app = oauth.OAuthApp("Hardwon", store=store, server_settings={server.url: settings})
    return app.auth(server.url, user_id="owner")


def remote_server(name: str, declared: Mapping[str, Server], environ: Mapping[str, str]) -> Server:
    if name not in declared:
        raise InputError(f'{SETTINGS} has no MCP server "{name}".' + did_you_mean(name, declared))
    if not declared[name].url:
        raise InputError(f'The MCP server "{name}" is a command. Only one with a "url" has a sign-in.')
    try:
        return Server(**expanded(declared[name].model_dump(), environ))
    except InputError as error:
        raise InputError(f'The MCP server "{name}": {error}') from None


def sign_in(root: Path, server: Server, scopes: Sequence[str], paste: Callable[[str], str] | None) -> None:
    """`paste` is for a browser on another machine: it is given the address to open, and gives the last."""
    auth = _required(root, server, _FIXED_REDIRECT if paste else None)
    lacking = {"error": "insufficient_scope", "scope": " ".join(scopes)}
    challenge = oauth.Challenge(server_url=auth.server_url, params=lacking) if scopes else None
    try:
        if paste:
            session = secrets.token_hex(16)
            request = anyio.run(partial(auth.start_authorization, challenge, session_id=session))
            anyio.run(partial(auth.finish_authorization, paste(request.url).strip(), session_id=session))
        else:
            anyio.run(oauth.authorize_in_browser, auth, challenge)
    except oauth.PreRegistrationRequiredError as error:
        redirect = _FIXED_REDIRECT.format(issuer_hash=oauth.issuer_hash(error.issuer))
        raise InputError(
            f"{error.issuer} takes only clients that are registered by hand. Register one with the redirect"
            f' address {redirect}, and give the server "oauth": {{"issuer": "{error.issuer}",'
            f' "client_id": ...}} in {SETTINGS}.'
        ) from None
    except oauth.OAuthError as error:
        why = "access was denied" if error.reason == "access_denied" else secrecy.redacted(str(error))
        raise HardwonError(f"The sign-in failed: {why}.") from None


def sign_out(root: Path, server: Server) -> dict[str, bool]:
    auth = _required(root, server)
    had_tokens = anyio.run(auth.get_tokens) is not None
    return {"was_signed_in": had_tokens, "revoked": anyio.run(auth.delete_tokens) and had_tokens}


def advice(name: str, error: oauth.OAuthError) -> str:
    """What the owner of a run that the server turned away is to do."""
    if isinstance(error, oauth.OAuthUnavailableError):
        return f"Its sign-in cannot be renewed just now ({error}). The sign-in is kept, so try again later."
    if not isinstance(error, oauth.AuthorizationRequiredError):
        return f"Its sign-in failed ({error}). Run `hardwon mcp-login {name}`."
    if error.challenge and error.challenge.insufficient_scope:
        scopes = "".join(f" --scope {shlex.quote(scope)}" for scope in error.challenge.scopes)
        return f"It needs more access than you gave. Run `hardwon mcp-login {name}{scopes}`."
    return f'It needs a sign-in (HTTP 401). Run `hardwon mcp-login {name}`, or put a key in its "headers".'


def _required(root: Path, server: Server, redirect: str | None = None) -> oauth.UserAuth:
    try:
        auth = auth_for(root, server, redirect)
    except (ValueError, httpx2.InvalidURL, oauth.OAuthError) as error:
        raise InputError(f"The server's settings are wrong: {secrecy.redacted(str(error))}.") from None
    if auth is None:
        raise InputError(f"That server has its key in {SETTINGS}. Remove the key to use a sign-in.")
    return auth
