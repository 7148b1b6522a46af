"""Output that cannot be written, and a test run of a step that needs what a test withholds."""

import subprocess
import sys
from pathlib import Path

import pytest


def command(project, *arguments, **streams):
    return subprocess.run(
        [sys.executable, "-m", "hardwon", *arguments], cwd=project.root, text=True, **streams
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
def test_a_full_disk_is_named_and_a_full_log_stops_no_run(project):
    project.plan({"id": "work", "script": "out(1)"})
    with Path("/dev/full").open("w") as full:
        for arguments in (["check"], ["show", "--json"], ["--help"]):
            done = command(project, *arguments, stdout=full, stderr=subprocess.PIPE)
            assert done.returncode == 1 and "The disk is full" in done.stderr, done.stderr
            assert "Traceback" not in done.stderr and "Exception" not in done.stderr
        assert command(project, "run", stdout=subprocess.PIPE, stderr=full).returncode == 0


@pytest.mark.parametrize("config", [{"network": True}, {"secrets": ["DESK_KEY"]}])
def test_a_test_run_says_what_it_withheld(project, config):
    script = "import socket\nsocket.socket()\nos.environ['DESK_KEY']"
    project.plan({"id": "work", "script": script, "config": config})
    done = project.cli("run", "--test")
    assert "A test withholds the network" in done.out and "Traceback" not in done.out + done.err
