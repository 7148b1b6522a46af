"""Fixtures: a workspace to build, a model on loopback, and a real PostgreSQL."""

import os
import signal
import subprocess
from functools import cache
from types import SimpleNamespace

import postgres_server
import pytest
import typer.testing
import warmed  # noqa: F401
from fake_model import FakeModel
from forked import Forked
from project import Project
from web_server import WebServer

from hardwon import secrecy
from hardwon.garbage import collect_rarely
from hardwon.ledger.ledger import Ledger
from hardwon.models.names import PROVIDERS
from hardwon.run import launcher

collect_rarely()
# These two would otherwise be much of the suite's time: starting Python, and building the commands.
launcher.subprocess = SimpleNamespace(Popen=Forked, PIPE=subprocess.PIPE)
typer.testing._get_command = cache(typer.testing._get_command)
# A shell's background job ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def own_environment(tmp_path_factory):
    """No test can reach a paid model or the developer's database, or leave a variable behind."""
    saved = dict(os.environ)
    keys = [name for provider in PROVIDERS.values() for name in provider.variables]
    for name in (*keys, "HARDWON_MODEL", "HARDWON_DATABASE_URL", "HARDWON_TOKEN"):
        os.environ.pop(name, None)
    for name in [
        name for name in os.environ if name.startswith(("LANGFUSE_", "OTEL_", "GOOGLE_", "OPENROUTER_"))
    ]:
        del os.environ[name]
    os.environ["HARDWON_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    yield
    secrecy._hidden.clear()
    os.environ.clear()
    os.environ.update(saved)


@pytest.fixture
def model(own_environment, monkeypatch):
    monkeypatch.setattr("hardwon.models.served.RETRY_PAUSES", (0, 0, 0))
    monkeypatch.setattr("hardwon.models.gate.OUTAGE_PAUSES", ())
    with FakeModel() as fake:
        os.environ |= {"HARDWON_BASE_URL": fake.url, "HARDWON_MODEL": "compat:fake"}
        yield fake


@pytest.fixture
def service(monkeypatch):
    """Someone's HTTP API. A request to it is tried again with no pause."""
    monkeypatch.setattr("hardwon.network.PAUSES", (0, 0, 0, 0))
    with WebServer() as server:
        yield server


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path.resolve() / "my workflow")
    yield made
    made.close()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server.running() as (url, _):
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, own_environment):
    """Runs a test on both databases."""
    if request.param == "postgresql":
        os.environ["HARDWON_DATABASE_URL"] = request.getfixturevalue("postgres")
    return os.environ.get("HARDWON_DATABASE_URL")


@pytest.fixture
def ledger(project, database_url):
    opened = Ledger(project.root, database_url)
    yield opened
    opened.close()
