"""The real `hardwon serve` in a process of its own, and Chromium looking at it."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from openid_provider import Provider
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


# No wider: while Playwright is open, its event loop keeps other tests from starting one.
@pytest.fixture(scope="module")
def browser():
    # The headless shell draws no window of its own, and takes a third of the processor time.
    programs = map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"])
    if not (program := next(filter(None, programs), None)):
        pytest.skip("needs Chromium: `apt install chromium-headless-shell`")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*quiet, "--disable-gpu"])


@pytest.fixture
def bare_server(model, tmp_path):
    """Starts the server where there is no workspace, and gives its origin. The token is "sesame"."""
    servers = []

    def start(*arguments, port=0):
        command = [sys.executable, "-m", "hardwon", "serve", "--port", str(port), *map(str, arguments)]
        environment = os.environ | {"HARDWON_TOKEN": "sesame"}
        servers.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True)
        )
        return next(found[0] for line in servers[-1].stderr if (found := re.search(r"http://[^/]+", line)))

    yield start
    for server in servers:
        server.terminate()
        printed = server.communicate()[1]
        assert "Traceback" not in printed, printed


@pytest.fixture
def provider(own_environment):
    """An OpenID provider on loopback, and the settings that turn sign-in on."""
    with Provider() as made:
        os.environ |= made.settings
        yield made


@pytest.fixture
def console(project, model, browser):
    """Starts the server, and gives a page that is signed in. It may load nothing from outside."""
    context, faults, servers = browser.new_context(viewport={"width": 1280, "height": 900}), [], []

    def start(*arguments, **environment):
        servers.append(project.start("serve", "--port", 0, *arguments, **environment))
        link = next(found[0] for line in servers[0].stderr if (found := re.search(r"http://\S+", line)))
        origin, page = link.split("/?")[0], context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((origin, "data:")) or faults.append(sent.url))
        page.goto(link)

        def visit(path):
            page.goto(origin + (path if path.startswith("/") else f"/w/my-workflow/{path}".rstrip("/")))
            page.wait_for_function("window.did_handshake")

        def restart():
            servers[-1].terminate()
            servers[-1].wait()
            port = origin.rpartition(":")[2]
            servers.append(project.start("serve", "--port", port, *arguments, **environment))

        page.visit, page.restart = visit, restart
        return page

    yield start
    context.close()
    for server in servers:
        server.terminate()
        printed = server.communicate()[1]
        assert "Traceback" not in printed, printed
    assert not faults
