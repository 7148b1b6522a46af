"""Runs one command inside the kernel sandbox, within a time limit and a quota, and ends what it started."""

import atexit
import functools
import os
import pickle
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hardwon.errors import RefusedError, StoppedError
from hardwon.guard.confinement import Confinement
from hardwon.guard.quota import Quota
from hardwon.guard.request import Ending, Request

MAX_OUTPUT_BYTES = 2**20
_POLL_SECONDS = 0.05
_NEWEST_ABI = 9
_AMPLE = Quota(memory_mb=1024, processes=16, disk_mb=16)
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from hardwon.guard.supervisor import serve; serve()"


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    """As a shell gives it: 127 for a missing program, 126 for one that cannot start, 128 + a fatal signal."""
    output: str
    timed_out: bool
    passed_limit: str | None = None
    """The limit of its quota that it passed, in words."""


def run_command(
    argv: Sequence[str],
    *,
    confinement: Confinement | None,
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    quota: Quota,
    stop: threading.Event,
) -> CommandResult:
    """Runs `argv` with exactly `env` and no input. No `confinement` means that the sandbox is off."""
    if confinement is not None and (problem := sandbox_problem()):
        raise RefusedError(
            f"Commands cannot run, because this machine has no working sandbox. {problem}. "
            'To run them with all of your own access, set "sandbox": "off" in workflow.json.'
        )
    return _run(Request(tuple(argv), cwd, dict(env), confinement, quota, _NEWEST_ABI), seconds, stop)


@functools.cache
def sandbox_problem() -> str | None:
    """Why the kernel sandbox does not work here, or None if a real command shows that it does."""
    if sys.platform not in ("linux", "darwin"):
        return f"Hardwon has no sandbox for {sys.platform}"
    script = "echo ok > own/file && read x < own/file && echo $x; read x < secret && echo read; echo > new"
    try:
        with tempfile.TemporaryDirectory() as name:
            root = Path(name).resolve()
            (root / "own").mkdir()
            (root / "secret").write_text("secret\n")
            confinement = Confinement((root,), (root / "own",), (root / "secret",), root, network=False)
            request = Request(("/bin/sh", "-c", script), root, {}, confinement, _AMPLE, _NEWEST_ABI)
            result = _run(request, 60, threading.Event())
            lines = result.output.splitlines()
            if "ok" not in lines:
                return f"A test command failed in the sandbox: {result.output.strip()}"
            if "read" in lines or (root / "new").exists():
                return "A test command reached files outside its grant"
    except (RefusedError, OSError) as error:
        return str(error)
    return None


def _run(request: Request, seconds: float, stop: threading.Event) -> CommandResult:
    if stop.is_set():
        raise StoppedError("The run was stopped before the command started.")
    output = _Output()
    channel, pipe = _new_supervisor()
    with channel, pipe, channel.makefile("rb", buffering=0) as answers:
        command = timed_out = None
        try:
            channel.sendall(pickle.dumps(request))
            # First comes the command's process id, unless it was refused.
            if isinstance(ending := pickle.load(answers), int):
                command, timed_out = ending, _wait(channel, pipe, output, seconds, stop)
                with suppress(OSError):
                    channel.shutdown(socket.SHUT_WR)
                ending = pickle.load(answers)
        except (EOFError, ConnectionError):
            if command:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(command, signal.SIGKILL)
            raise RefusedError(
                "The process that supervises the command was killed, or could not start."
            ) from None
        output.read(pipe)
    assert isinstance(ending, Ending)
    if ending.refusal:
        raise RefusedError(f"The command could not be confined: {ending.refusal}")
    if timed_out and stop.is_set():
        raise StoppedError("The run was stopped, and its command was ended.")
    return CommandResult(ending.exit_code, output.text(), bool(timed_out), ending.passed_limit)


def _new_supervisor() -> tuple[socket.socket, IO[bytes]]:
    """A channel to it, and the command's output. It ends the command when the channel closes."""
    channel, far_end = socket.socketpair()
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with far_end, open(writing, "wb"):
        try:
            socket.send_fds(_supervisors(os.getpid()), [b"."], [far_end.fileno(), writing])
        except ConnectionError:
            _supervisors.cache_clear()
            socket.send_fds(_supervisors(os.getpid()), [b"."], [far_end.fileno(), writing])
    return channel, open(reading, "rb", buffering=0)


@functools.cache
def _supervisors(pid: int) -> socket.socket:
    """Starts the process that forks supervisors for this `pid`. It has none of our variables or secrets."""
    ours, theirs = socket.socketpair()
    with theirs:
        started = subprocess.run(
            [sys.executable, "-I", "-X", "utf8", "-c", _SERVE, *filter(os.path.isabs, map(str, sys.path))],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd="/",
            env={name: os.environ[name] for name in ("HOME", "LD_LIBRARY_PATH") if name in os.environ},
            start_new_session=True,
        )
    if started.returncode:
        last_line = started.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RefusedError(f"The process that supervises commands could not start: {last_line}")
    atexit.register(ours.close)
    return ours


class _Output:
    """Both ends of a stream, in bounded memory."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._cut = 0

    def read(self, pipe: IO[bytes]) -> bool:
        """Takes what is waiting in a non-blocking pipe, and says whether more may come."""
        chunk = pipe.read(MAX_OUTPUT_BYTES)
        self._kept += chunk or b""
        if (excess := len(self._kept) - MAX_OUTPUT_BYTES) > 0:
            del self._kept[MAX_OUTPUT_BYTES // 2 : MAX_OUTPUT_BYTES // 2 + excess]
            self._cut += excess
        return chunk != b""

    def text(self) -> str:
        note = f"\n[{self._cut:,} bytes of output were cut here]\n".encode() if self._cut else b""
        whole = self._kept[: MAX_OUTPUT_BYTES // 2] + note + self._kept[MAX_OUTPUT_BYTES // 2 :]
        # PostgreSQL cannot store a NUL in text.
        return whole.decode(errors="replace").replace("\0", "\ufffd")


def _wait(
    channel: socket.socket, pipe: IO[bytes], output: _Output, seconds: float, stop: threading.Event
) -> bool:
    """Collects output until the supervisor has an answer, and says whether we gave up first."""
    deadline = time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        selector.register(channel, selectors.EVENT_READ)
        while not stop.is_set() and time.monotonic() < deadline:
            for ready, _ in selector.select(_POLL_SECONDS):
                if ready.fileobj is channel:
                    return False
                if not output.read(pipe):
                    selector.unregister(pipe)
    return True
