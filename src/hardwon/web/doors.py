"""The small pages that a browser gets in place of what it asked for. Each says what to do."""

from html import escape

from starlette.responses import HTMLResponse, Response

AUTH = "/api/auth"
_PAGE = """<!doctype html><html lang="en"><title>{title} · Hardwon</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 15px/1.5 system-ui; max-width: 360px; margin: 25vh auto; padding: 16px;
text-align: center">
<h1 style="font-size: 22px">{title}</h1><p>{text}</p>{button}"""
_BUTTON = """<a href="{address}" style="display: inline-block; padding: 8px 16px; border-radius: 8px;
background: #b45309; color: #fff; text-decoration: none">{label}</a>"""


def invitation(status: int, why: str) -> Response:
    return _page(
        status, "Scratchpad", why, _BUTTON.format(address=f"{AUTH}/login", label="Sign in with Google")
    )


def not_signed_in(has_sign_in: bool) -> Response:
    text = "If this server is yours, open the link that `hardwon serve` printed."
    button = _BUTTON.format(address="/pad", label="Go to the Scratchpad") if has_sign_in else ""
    response = _page(401, "You are not signed in", text, button)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def only_for_the_owner() -> Response:
    text = (
        "Signing in opens only the Scratchpad. Ask the owner for what you need from a workflow. If this"
        " server is yours, open the link that `hardwon serve` printed."
    )
    button = _BUTTON.format(address="/pad", label="Go to the Scratchpad")
    return _page(403, "This page is the owner's", text, button)


def _page(status: int, title: str, text: str, button: str) -> Response:
    marked = escape(text).replace("`hardwon serve`", "<code>hardwon serve</code>")
    return HTMLResponse(_PAGE.format(title=escape(title), text=marked, button=button), status)
