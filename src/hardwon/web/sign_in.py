"""The routes under /api/auth: OpenID sign-in through Authlib, who is here, and signing out."""

from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.middleware.sessions import SessionMiddleware

from hardwon.errors import InputError
from hardwon.web.doors import AUTH, invitation
from hardwon.web.people import COOKIE, LIFETIME, People
from hardwon.web.sessions import Sessions

_DECLINED = (
    "The sign-in was cancelled, or that account may not use this app. Try again, or with another account."
)
_STALE = (
    "That sign-in has run out, or was begun in another browser or tab. Sign in again, with cookies allowed"
    " for this site."
)


def add_routes(app: FastAPI, people: People | None, owner_cookie: str, owner_sessions: Sessions) -> None:
    @app.get(f"{AUTH}/me", include_in_schema=False)
    async def me(request: Request) -> dict[str, Any]:
        here = request.user
        return {"user_id": here.user, "email": here.email, "name": here.name, "is_owner": here.is_owner}

    @app.api_route(f"{AUTH}/logout", methods=["GET", "POST"], include_in_schema=False)
    async def logout(request: Request) -> Response:
        owner_sessions.end(request.cookies.get(owner_cookie, ""))
        if people and request.user and request.user.session:
            people.sessions.end(request.user.session)
        is_link = request.method == "GET"
        response = RedirectResponse("/pad", 303) if is_link else JSONResponse({"status": "signed out"})
        for name in (COOKIE, owner_cookie):
            response.delete_cookie(name, httponly=True)
        return response

    if people:
        _add_provider(app, people)


def _add_provider(app: FastAPI, people: People) -> None:
    # This cookie holds only the state, nonce and verifier of a sign-in that is under way.
    app.add_middleware(
        SessionMiddleware,
        secret_key=people.secret,
        session_cookie="hardwon_sign_in",
        max_age=600,
        path=AUTH,
        https_only=people.is_secure,
    )
    provider = OAuth().register(
        "google",
        client_id=people.client_id,
        client_secret=people.client_secret,
        server_metadata_url=people.discovery_url,
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "timeout": 15},
    )

    @app.get(f"{AUTH}/login", include_in_schema=False)
    async def login(request: Request) -> Any:
        if people.lack:
            return invitation(503, people.lack)
        try:
            return await provider.authorize_redirect(request, people.redirect_uri, prompt="select_account")
        except (httpx2.HTTPError, ValueError, RuntimeError) as error:
            return _unreachable(error)

    @app.get(f"{AUTH}/callback", include_in_schema=False)
    async def callback(request: Request) -> Response:
        try:
            claims = (await provider.authorize_access_token(request)).get("userinfo") or {}
            email = str(claims.get("email", ""))
            if not email or claims.get("email_verified") not in (True, "true"):
                return invitation(403, "That account has no verified email address.")
            if not people.admits(email):
                return invitation(403, f"{email} may not sign in here. Ask the owner to add it.")
            if not people.vouches(email, claims):
                why = f"{email} is a personal Google account. Ask the owner to add the address itself."
                return invitation(403, why)
            cookie = people.cookie_for(claims["sub"], email, str(claims.get("name", "")))
        except (AuthlibBaseError, InputError) as error:
            return invitation(400, _in_plain_words(error))
        except (httpx2.HTTPError, ValueError) as error:
            return _unreachable(error)
        if request.user and request.user.session:
            people.sessions.end(request.user.session)
        response = RedirectResponse("/pad", 303)
        response.set_cookie(COOKIE, cookie, LIFETIME, secure=people.is_secure, httponly=True)
        return response


def _in_plain_words(error: Exception) -> str:
    code = error.error if isinstance(error, AuthlibBaseError) else None
    if code == "access_denied":
        return _DECLINED
    if code in ("mismatching_state", "invalid_grant"):
        return _STALE
    said = str(error).rstrip(": ")
    return f"The sign-in did not go through. Try again. If it fails again, tell the owner this: {said:.200}"


def _unreachable(error: Exception) -> Response:
    why = str(error) or "it timed out"
    return invitation(503, f"The sign-in provider gave no usable answer ({why}). Try again in a minute.")
