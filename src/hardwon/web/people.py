"""Who may use the Scratchpad besides the owner: the sign-in's settings, and its cookie."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from itsdangerous import BadData, URLSafeTimedSerializer

from hardwon.errors import InputError
from hardwon.scratchpad.store import checked_id
from hardwon.scratchpad.threads import LOCAL_USER
from hardwon.web.sessions import Sessions

COOKIE, LIFETIME = "hardwon_user", 7 * 24 * 3600
_GOOGLE = "https://accounts.google.com/.well-known/openid-configuration"
_NEEDED = ("GOOGLE_CLIENT_ID", "GOOGLE_CLIENT_SECRET", "GOOGLE_REDIRECT_URI", "HARDWON_ALLOWED_EMAILS")
_SHORTEST_SECRET = 16


@dataclass(frozen=True)
class Visitor:
    """A proxy has no `user` of its own, and names one in each request."""

    user: str | None
    is_owner: bool = False
    email: str | None = None
    name: str | None = None
    session: str | None = None


@dataclass(frozen=True)
class People:
    secret: str = field(repr=False)
    client_id: str
    client_secret: str = field(repr=False)
    redirect_uri: str
    discovery_url: str
    allowed: list[str]
    is_secure: bool
    # Why only a proxy can be served, if that is so.
    lack: str

    @classmethod
    def read(cls) -> Self | None:
        if not _switch("GOOGLE_AUTH_ENABLED", False):
            return None
        secret = _text("HARDWON_SESSION_SECRET")
        if len(secret) < _SHORTEST_SECRET or not (secret.isascii() and secret.isprintable()):
            raise InputError(
                f"Sign-in needs HARDWON_SESSION_SECRET, of {_SHORTEST_SECRET} or more ASCII characters."
                " `openssl rand -hex 32` makes one."
            )
        back = _text("GOOGLE_REDIRECT_URI")
        if back and not re.fullmatch(r"https?://[^/\s]+/api/auth/callback", back):
            raise InputError("GOOGLE_REDIRECT_URI should be this server's origin, then /api/auth/callback.")
        missing = ", ".join(name for name in _NEEDED if not _text(name))
        return cls(
            secret,
            _text("GOOGLE_CLIENT_ID"),
            _text("GOOGLE_CLIENT_SECRET"),
            back,
            _text("GOOGLE_DISCOVERY_URL") or _GOOGLE,
            [one.removeprefix("@") for one in listed("HARDWON_ALLOWED_EMAILS")],
            _switch("HARDWON_COOKIE_SECURE", True),
            missing and f"Nobody can sign in until the server is started with {missing}.",
        )

    def admits(self, email: str) -> bool:
        return not {"*", email.lower(), email.lower().rpartition("@")[2]}.isdisjoint(self.allowed)

    def vouches(self, email: str, claims: Mapping[str, Any]) -> bool:
        """A personal Google account keeps an address that it once verified, after it is taken away."""
        is_google = str(claims.get("iss")).removeprefix("https://") == "accounts.google.com"
        is_hosted = bool(claims.get("hd")) or email.lower().endswith("@gmail.com")
        return not is_google or is_hosted or not {"*", email.lower()}.isdisjoint(self.allowed)

    def cookie_for(self, user: str, email: str, name: str) -> str:
        return self._signer.dumps([other_user(user), email, name[:100], self.sessions.begin()])

    def signed_in(self, cookie: str, is_owner: bool) -> Visitor | None:
        """The list is read each time, so an address that is taken off it is signed out."""
        try:
            user, email, name, session = self._signer.loads(cookie, max_age=LIFETIME)
        except BadData:
            return None
        is_valid = self.admits(email) and self.sessions.is_open(session)
        return Visitor(user, is_owner, email, name, session) if is_valid else None

    @cached_property
    def sessions(self) -> Sessions:
        return Sessions(self.secret, LIFETIME)

    @property
    def _signer(self) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self.secret, salt=COOKIE)


def other_user(user: str) -> str:
    """An id that a provider or a proxy gave."""
    if checked_id("user_id", user) == LOCAL_USER:
        raise InputError(f'The user "{LOCAL_USER}" is the owner, who needs the token.')
    return user


def listed(variable: str) -> list[str]:
    return _text(variable).lower().replace(",", " ").split()


def _text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _switch(variable: str, default: bool) -> bool:
    word = _text(variable).lower() or str(default).lower()
    if word not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise InputError(f'{variable} should be true or false, not "{word:.40}".')
    return word in ("true", "1", "yes", "on")
