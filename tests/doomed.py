"""Runs a command in a process that is killed at its nth SQL statement or file operation, or is hampered."""

import ctypes
import itertools
import os
import resource
import signal
import sqlite3
import sys

import sqlalchemy as sa
from forked import processes

_FILE_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.chmod", "open"}


def doomed(root, *arguments, moment=0, hamper=None, **environment):
    """Gives the exit code, what it printed, and how many moments there were."""
    counted, printed = processes.Value("i", 0, lock=False), root.parent / "printed"
    given = (root, arguments, moment, hamper, dict(os.environ) | environment, counted, printed)
    (process := processes.Process(target=_run, args=given)).start()
    process.join()
    return process.exitcode, printed.read_text(), counted.value


def _run(root, arguments, moment, hamper, environment, counted, printed):
    from hardwon.cli import main

    os.environ.clear()
    os.environ.update(environment)
    sys.stdout = sys.stderr = printed.open("w", buffering=1)
    ticks, connect = itertools.count(1), sqlite3.connect

    def tick(*_):
        counted.value = next(ticks)
        if counted.value == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*given, **options):
        (connection := connect(*given, **options)).set_trace_callback(tick)
        return connection

    if "HARDWON_DATABASE_URL" in environment:
        for event in ("before_cursor_execute", "commit", "checkin"):
            sa.event.listen(sa.Pool if event == "checkin" else sa.Engine, event, tick)
    sqlite3.connect = sqlite3.dbapi2.connect = traced
    sys.addaudithook(lambda event, about: event in _FILE_EVENTS and str(root) in str(about[0]) and tick())
    if hamper == "read-only":
        # Root could write there all the same, so this process gives up all of its capabilities.
        if os.geteuid() == 0:
            ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
    elif hamper:
        # As on a full disk, a write past this size fails.
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (hamper, hamper))
    sys.argv = ["hardwon", *map(str, arguments), "-w", str(root)]
    main()
