"""The console: pages that show what `Workspace` gives, and call it when the owner acts."""

import pkgutil
from importlib import import_module
from pathlib import Path

from fastapi import FastAPI
from nicegui import app as pages
from nicegui import ui

from hardwon.report.page import STYLE
from hardwon.web.served import Served

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<rect width="16" height="16" rx="4" fill="#b45309"/>'
    '<path d="M5 4v8M11 4v8M5 8h6" stroke="#fff" stroke-width="2"/></svg>'
)


def mount(app: FastAPI, served: Served) -> None:
    """NiceGUI is one instance a process, so this is done once."""
    # A page registers itself when its module is imported.
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        import_module(module.name)
    pages.state.served, pages.state.openapi = served, app.openapi
    ui.add_css(Path(__file__).with_name("style.css").read_text() + STYLE, shared=True)
    ui.add_css(Path(__file__).with_name("start.css").read_text(), shared=True)
    for script in ("gestures.js", "drafts.js"):
        ui.add_head_html(f"<script>{Path(__file__).with_name(script).read_text()}</script>", shared=True)
    ui.add_css(Path(__file__).with_name("review.css").read_text(), shared=True)
    ui.button.default_props("no-caps unelevated")
    ui.tabs.default_props("no-caps dense align=left")
    for field in (ui.input, ui.textarea, ui.select):
        field.default_props("outlined dense")
    ui.run_with(
        app,
        title="Hardwon",
        favicon=_ICON,
        dark=None,
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
