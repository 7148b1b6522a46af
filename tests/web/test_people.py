"""Signing in, the proxy, and what each of them reaches."""

import os
import re
import time

import httpx2
import pytest
from openid_provider import ANN, SECRET
from pad_model import Partner
from starlette.responses import StreamingResponse
from starlette.testclient import TestClient

from hardwon import InputError
from hardwon.scratchpad.threads import Threads
from hardwon.web.access import Access
from hardwon.web.people import COOKIE, LIFETIME, People
from hardwon.web.served import Served
from hardwon.web.server import create_app

PROXY = {"x-hardwon-proxy-secret": SECRET}


def visit(app=None):
    app = app or create_app(Served(), Access("sesame", people=People.read()))
    return TestClient(app, base_url="https://localhost", follow_redirects=False)


def way_back(client):
    return httpx2.get(client.get("/api/auth/login").headers["location"]).headers["location"]


def jot(client, text, user, **headers):
    messages = [{"id": "m", "role": "user", "content": text}]
    body = {"threadId": "one", "runId": "r", "messages": messages, "forwardedProps": {"user_id": user}}
    return client.post("/agent", json=body, headers=headers)


def test_signing_in_gives_a_cookie_that_ends(provider, monkeypatch):
    client = visit()
    assert "Sign in with Google" in client.get("/pad", headers={"Accept": "text/html"}).text
    reply = client.get(way_back(client))
    (cookie,) = [one for one in reply.headers.get_list("set-cookie") if one.startswith(COOKIE)]
    assert all(flag in cookie for flag in ("HttpOnly", "Secure", "SameSite=lax", f"Max-Age={LIFETIME}"))
    me = {"user_id": "101", "email": "ann@example.com", "name": "Ann", "is_owner": False}
    assert (reply.headers["location"], client.get("/api/auth/me").json()) == ("/pad", me)

    def status(app, cookie=f"{COOKIE}={client.cookies[COOKIE]}"):
        return visit(app).get("/api/auth/me", headers={"Cookie": cookie}).status_code

    assert (status(None), status(None, f"{COOKIE}=x{client.cookies[COOKIE]}")) == (200, 401)
    with monkeypatch.context() as later:
        later.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(time.time()) + LIFETIME + 1)
        assert status(None) == 401
    os.environ["HARDWON_ALLOWED_EMAILS"] = "example.org"
    assert (status(None), status(client.app)) == (401, 200)
    client.post("/api/auth/logout")
    assert COOKIE not in client.cookies and status(client.app) == 401
    os.environ["HARDWON_ALLOWED_EMAILS"] = "example.com"
    assert status(None) == 401


def test_the_owner_signs_out_for_good_and_on_every_server():
    one, other, restarted = visit(), visit(), visit()
    one.get("/?token=sesame")
    other.get("/?token=sesame")
    copy = {"Cookie": "; ".join(f"{name}={value}" for name, value in one.cookies.items())}
    assert restarted.get("/api/workspaces", headers=copy).status_code == 200
    one.post("/api/auth/logout")
    assert restarted.get("/api/workspaces", headers=copy).status_code == 401
    assert other.get("/api/workspaces").status_code == 200


def test_a_stream_ends_with_its_session():
    client = visit()

    def notes():
        yield "before"
        client.app.state.sessions.end(next(iter(client.cookies.values())))
        yield "after"

    client.app.state.sessions = Access("sesame").sessions
    client.app.get("/notes")(lambda: StreamingResponse(notes()))
    client.get("/?token=sesame")
    assert client.get("/notes").text == "before"


def test_a_browser_is_told_what_to_do(provider):
    client, page = visit(), {"Accept": "text/html"}
    assert "was cancelled" in client.get("/api/auth/callback?error=access_denied").text
    stale = visit(client.app).get(way_back(client)).text
    assert "Sign in again" in stale and "mismatching_state" not in stale
    for status, words in [(401, "not signed in"), (403, "Ask the owner")]:
        for path in ("/w/support/tables", "/api/workspaces"):
            reply = client.get(path, headers=page)
            assert reply.status_code == status and words in reply.text and 'href="/pad"' in reply.text
        client.get(way_back(client))


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ({"email": "bob@example.org"}, 303),
        ({"email": "eve@example.org"}, 403),
        ({"email": "example.com@notexample.com"}, 403),
        ({"email_verified": False}, 403),
        ({"sub": "local"}, 400),
        ({"aud": "another"}, 400),
        ({"iss": "http://127.0.0.1"}, 400),
        ({"nonce": "another"}, 400),
        ({"exp": 1}, 400),
    ],
)
def test_only_a_valid_token_of_an_allowed_address_signs_in(provider, claims, status):
    client, provider.claims = visit(), ANN | claims
    assert (client.get(way_back(client)).status_code, COOKIE in client.cookies) == (status, status == 303)


def test_a_domain_admits_only_the_google_accounts_that_it_runs(provider, monkeypatch):
    google, answer = "https://accounts.google.com", provider._answer

    def as_google(path, *more):
        code, body = answer(path, *more)
        return code, body | {"issuer": google} if path == "/discovery" else body

    monkeypatch.setattr(provider, "_answer", as_google)
    client = visit()
    for claims, status in [
        ({}, 403),
        ({"email": "bob@example.org"}, 303),
        ({"hd": "example.com", "email_verified": "true"}, 303),
        ({"hd": "example.com", "email_verified": "false"}, 403),
    ]:
        provider.claims = ANN | {"iss": google} | claims
        assert client.get(way_back(client)).status_code == status


def test_a_callback_needs_its_own_browser_and_the_providers_key(provider):
    client = visit()
    assert visit(client.app).get(way_back(client)).status_code == 400
    assert "&lt;b&gt;" in client.get("/api/auth/callback?error=<b>").text
    provider.key = provider.new_key()
    assert client.get(way_back(client)).status_code == 400


def test_an_id_comes_from_the_sign_in_or_the_proxy(provider, model):
    Partner(model)
    ann, proxy = visit(), visit()
    ann.get(way_back(ann))
    jot(ann, "Mine.", "bob")
    jot(proxy, "His.", "bob", **PROXY)
    refused = [
        jot(proxy, "No.", "bob"),
        jot(proxy, "No.", "bob", **{"x-hardwon-proxy-secret": SECRET[:-1]}),
        *(jot(proxy, "No.", user, **PROXY) for user in ("local", None, "", 5)),
        proxy.get("/pad", headers=PROXY),
    ]
    assert [one.status_code for one in refused] == [401, 401, 400, 400, 400, 400, 403]
    bodies = [Threads(user).state("one")["artifact"]["body"] for user in ("101", "bob", "local")]
    assert bodies == ["Mine.", "His.", ""]
    os.environ["GOOGLE_AUTH_ENABLED"] = "false"
    assert jot(visit(), "No.", "bob", **PROXY).status_code == 401


def test_a_user_reaches_no_route_of_a_workflow(provider):
    client = visit()
    client.get(way_back(client))
    routes = [(method, path) for path, all_ in client.app.openapi()["paths"].items() for method in all_]
    pages = ["/docs", "/openapi.json", "/w/x", "/w/x/pad", "/pad/x", "/_nicegui/client/x/upload/1"]
    pages += ["/new", "/w/x/settings", "/w/x/items", "/upload/x/1"]
    for method, path in [*routes, *(("get", page) for page in pages)]:
        reply = client.request(method, re.sub(r"\{\w+\}", "x", path))
        assert reply.status_code == (200 if path == "/healthz" else 403), path
    assert client.get("/").headers["location"] == "/pad"
    assert client.get("/api/workspaces", headers={"Authorization": "Bearer sesame"}).status_code == 200


def test_missing_settings_are_named_and_open_nothing(provider):
    os.environ["GOOGLE_DISCOVERY_URL"] = f"{provider.url}/gone"
    assert visit().get("/api/auth/login").status_code == 503
    del os.environ["HARDWON_ALLOWED_EMAILS"]
    assert "HARDWON_ALLOWED_EMAILS" in visit().get("/api/auth/login").text
    for name in (
        "HARDWON_COOKIE_SECURE",
        "GOOGLE_REDIRECT_URI",
        "HARDWON_SESSION_SECRET",
        "GOOGLE_AUTH_ENABLED",
    ):
        os.environ[name] = "ture"
        with pytest.raises(InputError, match=name):
            People.read()
