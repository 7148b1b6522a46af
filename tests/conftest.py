"""Fixtures: a workspace to build, a model on loopback, and a real PostgreSQL."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid

import pytest
from fake_model import FakeModel
from project import Project

from hardwon import secrecy
from hardwon.garbage import collect_rarely
from hardwon.ledger.ledger import Ledger
from hardwon.llm.names import PROVIDERS

collect_rarely()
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
    keys = [
        name for provider in PROVIDERS.values() for name in (*provider.key_variables, provider.url_variable)
    ]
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
    monkeypatch.setattr("hardwon.llm.served.RETRY_PAUSES", (0, 0, 0))
    with FakeModel() as fake:
        os.environ |= {"HARDWON_BASE_URL": fake.url, "HARDWON_MODEL": "compat:fake"}
        yield fake


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path.resolve() / "my workflow")
    yield made
    made.close()


@pytest.fixture(scope="session")
def postgres():
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("needs PostgreSQL: `apt install postgresql`, or `brew install postgresql`")
    programs = os.path.dirname(found[-1])
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [f"{programs}/{program}", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        password = uuid.uuid4().hex
        with open(f"{folder}/password", "w") as file:
            file.write(password)
        call("initdb", "-U", "test", "-A", "password", "--pwfile=password", "-E", "UTF8", "--locale=C", "-N")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        call("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://test:{password}@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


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
