"""The process that stands over one command: starts it, holds it to its quota, and ends all that it started.

It is apart from Hardwon so that it can do this when Hardwon is killed. Supervisors are forked from one
idle process, which spares each command the start of an interpreter.
"""

import math
import os
import pickle
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

import psutil

from hardwon.errors import RefusedError
from hardwon.guard import seatbelt
from hardwon.guard.quota import DiskUse
from hardwon.guard.request import Ending, Request

if sys.platform == "linux":
    from hardwon.guard.linux import kernel
    from hardwon.guard.linux.broker import Broker

_MEASURE_SECONDS = 0.2
_UNCONFINED_KILL_SECONDS = 10


def serve() -> None:
    """Forks a supervisor for each channel and output pipe that arrive on standard input, until it closes."""
    if os.fork():
        os._exit(0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=0)
    while given := socket.recv_fds(requests, 1, 2)[1]:
        # With no process to be had, closing the channel tells Hardwon so.
        with suppress(OSError):
            if not os.fork():
                _become_supervisor(*given)
        for descriptor in given:
            os.close(descriptor)


def _become_supervisor(channel_descriptor: int, output: int) -> NoReturn:
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for descriptor in (channel_descriptor, output):
            os.set_inheritable(descriptor, False)
        channel = socket.socket(fileno=channel_descriptor)
        # One who stops every process of a service stops this one too, which must clear up first.
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: channel.shutdown(socket.SHUT_RD))
        try:
            ending = _Supervisor(pickle.load(channel.makefile("rb")), channel).run(output)
        except (RefusedError, OSError) as error:
            ending = Ending(126, refusal=str(error))
        channel.sendall(pickle.dumps(ending))
    finally:
        os._exit(0)


class _Supervisor:
    def __init__(self, request: Request, channel: socket.socket) -> None:
        self._request, self._channel = request, channel
        self._disk = DiskUse()
        self._broker: Broker | None = None
        self._exit_code = 128 + signal.SIGKILL
        self._seen: set[psutil.Process] = set()

    def run(self, output: int) -> Ending:
        request = self._request
        if sys.platform == "linux":
            kernel.adopt_orphans()
            if request.confinement:
                self._broker = Broker(request.confinement, request.newest_abi, self._disk)
        if not (command := os.fork()):
            self._become_command(output)
        os.close(output)
        exited, on_exit = os.pipe()
        reaper = threading.Thread(target=self._reap, args=(command, on_exit))
        reaper.start()
        try:
            self._channel.sendall(pickle.dumps(command))
            if self._broker:
                self._broker.start()
            passed = self._watch(exited)
        finally:
            self._end_all(command, reaper)
            if self._broker:
                self._broker.finish()
        return Ending(self._exit_code, passed or request.quota.passed_by([], self._disk))

    def _become_command(self, output: int) -> NoReturn:
        request, argv, code = self._request, list(self._request.argv), 126
        try:
            os.setsid()
            os.dup2(output, 1)
            os.dup2(output, 2)
            # Python ignores these, and the command would inherit that.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            if self._broker:
                self._broker.confine_this_process()
            elif request.confinement:
                argv = seatbelt.confined_argv(request.confinement, argv)
            os.chdir(request.cwd)
            os.execvpe(argv[0], argv, request.env)
        except (OSError, ValueError) as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            os.write(output, os.fsencode(f"Cannot run {request.argv[0]}: {error}\n"))
        finally:
            os._exit(code)

    def _reap(self, command: int, on_exit: int) -> None:
        """Returns when no child is left. On Linux orphans become our children, so then nothing is left."""
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == command:
                    code = os.waitstatus_to_exitcode(status)
                    self._exit_code = code if code >= 0 else 128 - code
                    os.write(on_exit, b".")

    def _watch(self, exited: int) -> str | None:
        """Waits for the command's exit, or for Hardwon to hang up or die. Gives a limit that was passed."""
        while not select.select([exited, self._channel.fileno()], [], [], _MEASURE_SECONDS)[0]:
            if passed := self._request.quota.passed_by(self._processes(), self._disk):
                return passed
        return None

    def _processes(self) -> list[psutil.Process]:
        """On macOS an orphan is no longer our descendant, so those that were once seen are remembered."""
        descendants = set(psutil.Process().children(recursive=True))
        self._seen = descendants | {one for one in self._seen - descendants if one.is_running()}
        return list(self._seen)

    def _end_all(self, command: int, reaper: threading.Thread) -> None:
        # macOS answers with a permission error when only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(command, signal.SIGKILL)
        reaper.join(0.005)
        # With the sandbox off, sudo can start what we may not kill.
        deadline = math.inf if self._request.confinement else time.monotonic() + _UNCONFINED_KILL_SECONDS
        while (reaper.is_alive() or self._seen) and time.monotonic() < deadline:
            for process in self._processes():
                with suppress(psutil.Error, OSError):
                    # A whole group goes at once, with the children that it is just forking.
                    if (group := os.getpgid(process.pid)) != os.getpgrp():
                        os.killpg(group, signal.SIGKILL)
                    process.kill()
            self._seen.clear()
            reaper.join(0.005)
