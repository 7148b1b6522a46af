"""Runs one command inside the kernel sandbox, within a time limit, and ends what it started."""

import functools
import os
import selectors
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hardwon.errors import RefusedError, StoppedError
from hardwon.guard import seatbelt
from hardwon.guard.confinement import Confinement

MAX_OUTPUT_BYTES = 2**20
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    """As a shell gives it: 127 for a missing program, 126 for one that cannot start, 128 + a fatal signal."""
    output: str
    timed_out: bool


def run_command(
    argv: Sequence[str],
    *,
    confinement: Confinement | None,
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    stop: threading.Event,
) -> CommandResult:
    """Runs `argv` with exactly `env` and no input. No `confinement` means that the sandbox is off."""
    if confinement is not None and (problem := sandbox_problem()):
        raise RefusedError(
            f"Commands cannot run, because this machine has no working sandbox. {problem}. "
            'To run them with all of your own access, set "sandbox": "off" in workflow.json.'
        )
    return _run(argv, confinement, cwd, env, seconds, stop)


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
            result = _run(["/bin/sh", "-c", script], confinement, root, {}, 60, threading.Event())
            lines = result.output.splitlines()
            if "ok" not in lines:
                return f"A test command failed in the sandbox: {result.output.strip()}"
            if "read" in lines or (root / "new").exists():
                return "A test command reached files outside its grant"
    except (RefusedError, OSError) as error:
        return str(error)
    return None


def _run(
    argv: Sequence[str],
    confinement: Confinement | None,
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    stop: threading.Event,
) -> CommandResult:
    if stop.is_set():
        raise StoppedError("The run was stopped before the command started.")
    output = _Output()
    with _watchdog() as watchdog:
        try:
            process = _start(argv, confinement, cwd, env)
        except (OSError, ValueError) as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            return CommandResult(code, f"Cannot run {argv[0]}: {error}\n", timed_out=False)
        with process:
            assert process.stdout
            try:
                watchdog.write(b"%d\n" % process.pid)
                timed_out = _wait(process, process.stdout, output, seconds, stop)
            finally:
                # macOS answers with a permission error when only zombies are left.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            output.read(process.stdout)
    code = process.returncode
    return CommandResult(code if code >= 0 else 128 - code, output.text(), timed_out)


def _start(
    argv: Sequence[str], confinement: Confinement | None, cwd: Path, env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    def start(command: Sequence[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=dict(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )

    if confinement is None:
        return start(argv)
    if sys.platform == "linux":
        from hardwon.guard import landlock  # py-landlock is installed only on Linux.

        return landlock.start_confined(confinement, lambda: start(argv))
    return start(seatbelt.confined_argv(confinement, argv))


@contextmanager
def _watchdog() -> Iterator[IO[bytes]]:
    """A pipe to a shell that is told a process group, and ends it if our death closes the pipe.

    Linux's parent-death signal would reach one process only, and fires when the starting thread ends.
    """
    argv = ["/bin/sh", "-c", 'read group || exit; read never; kill -s KILL -- "-$group"']
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={}, bufsize=0, start_new_session=True
    ) as shell:
        assert shell.stdin
        try:
            yield shell.stdin
        finally:
            shell.kill()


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
    process: subprocess.Popen[bytes], pipe: IO[bytes], output: _Output, seconds: float, stop: threading.Event
) -> bool:
    """Collects output until the command exits, and says whether time ran out first."""
    deadline = time.monotonic() + seconds
    os.set_blocking(pipe.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        # The pipe's end is no guide: a background child may hold it open, or the command may close it.
        while process.poll() is None:
            if stop.is_set():
                raise StoppedError("The run was stopped, and its command was ended.")
            if time.monotonic() >= deadline:
                return True
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            elif selector.select(_POLL_SECONDS) and not output.read(pipe):
                selector.unregister(pipe)
    return False
