"""A PostgreSQL of the tests' own, on loopback."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest


def _memory():
    """Each test's schema is a hundred files, which a disk takes long to make and to delete."""
    folder = Path("/dev/shm")
    return folder if folder.is_dir() and shutil.disk_usage(folder).free > 4 * 2**30 else None


@contextmanager
def running():
    """Gives its URL, and a function that has pg_ctl "stop", "start" or "restart" it without warning."""
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("needs PostgreSQL: `apt install postgresql`, or `brew install postgresql`")
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir=_memory()) as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [Path(found[-1]).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def control(action):
            options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
            call("pg_ctl", action, "-m", "immediate", "-w", "-l", "log", "-o", options)

        Path(folder, "password").write_text(password := uuid.uuid4().hex)
        call("initdb", "-U", "test", "-A", "password", "--pwfile=password", "-E", "UTF8", "--locale=C", "-N")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        control("start")
        try:
            yield f"postgresql://test:{password}@127.0.0.1:{port}/postgres", control
        finally:
            control("stop")
