"""Receives a command's system calls from its seccomp filter, and answers them.

Landlock cannot hide a file inside a granted folder, and does not cover modes, times or, in its first
versions, truncation and signals. So those calls are made here, by the same rule as the file tools use.
"""

import errno
import fcntl
import os
import select
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from py_landlock import LandlockError

from hardwon.errors import RefusedError
from hardwon.guard.confinement import Confinement
from hardwon.guard.linux import file_calls, kernel, landlock, seccomp
from hardwon.guard.linux.access import Access
from hardwon.guard.linux.caller import Caller, signed
from hardwon.guard.linux.file_calls import GO_ON, Answer, FileCalls, Opened
from hardwon.guard.quota import DiskUse

_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_SA_RESTART = 0x10000000
_CONTINUE, _WAKE_ON_THIS_CPU = 1, 1
_NOTICE = struct.Struct("QIIiIQ6Q")
_NAMES = {number: name for name, number in kernel.CALLS.items()}
_SIGNAL_CALLS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
_Call = tuple[int, ...]


@dataclass(frozen=True)
class _Undelivered:
    """Before Linux 5.19 a signal can interrupt a call that we have made. Its repeat gets the same answer."""

    call: _Call
    texts: dict[int, str]
    answer: Answer

    def is_repeated_by(self, caller: Caller, call: _Call) -> bool:
        if not self.texts:
            return call == self.call
        # The registers that a call does not use may differ.
        return call[:2] == self.call[:2] and all(
            address in call and caller.text(address) == text for address, text in self.texts.items()
        )

    def drop(self) -> None:
        if isinstance(self.answer, Opened):
            os.close(self.answer.descriptor)


class Broker:
    """Is made in the supervisor before the command is forked, and has no more rights than the command had."""

    def __init__(self, confinement: Confinement, newest_abi: int, disk: DiskUse) -> None:
        kernel.drop_capabilities()
        self._abi = min(landlock.version(), newest_abi)
        self._confinement, self._system = confinement, landlock.system_paths(confinement)
        self._access, self._disk = Access(confinement, self._system), disk
        self._ours, self._commands = socket.socketpair()
        self._listener = -1
        self._busy = threading.Lock()
        self._undelivered: dict[int, _Undelivered] = {}

    def confine_this_process(self) -> None:
        """Is called in the command's process. If it fails, that process ends."""
        signals = _SIGNAL_CALLS if self._abi < landlock.SIGNAL_ABI else ()
        # If the machine runs short of memory before the command reaches its limit, the command goes first.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        try:
            landlock.restrict(self._confinement, self._system, self._abi)
            calls = (*file_calls.BY_NAME, *signals)
            listener = seccomp.install(calls, network=self._confinement.network, abi=self._abi)
        except (LandlockError, RefusedError, OSError) as error:
            self._commands.sendall(f"the kernel refused its rules ({error})".encode())
            os._exit(126)
        socket.send_fds(self._commands, [b"."], [listener])
        os.close(listener)

    def start(self) -> None:
        self._commands.close()
        message, given, _, _ = socket.recv_fds(self._ours, 4096, 1)
        if not given:
            raise RefusedError(message.decode() or "its process ended too soon")
        self._listener = given[0]
        # It makes each call quicker, from Linux 6.6.
        with suppress(OSError):
            fcntl.ioctl(self._listener, _SET_FLAGS, _WAKE_ON_THIS_CPU)
        threading.Thread(target=self._serve, daemon=True).start()

    def finish(self) -> None:
        """Waits for the call in hand, and makes no other."""
        self._busy.acquire()
        self._access.clear_shared_memory()

    def _serve(self) -> None:
        hang_up = select.poll()
        hang_up.register(self._listener, select.POLLHUP)
        while True:
            notice = bytearray(_NOTICE.size)
            try:
                fcntl.ioctl(self._listener, _RECEIVE, notice)
            except OSError:
                if any(events & select.POLLHUP for _, events in hang_up.poll(0)):
                    return
                continue
            call_id, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
            caller, call = Caller(self._listener, call_id, thread), (number, *arguments)
            with self._busy:
                self._deliver(caller, call, self._answer(caller, call))

    def _answer(self, caller: Caller, call: _Call) -> Answer:
        name, arguments = _NAMES[call[0]], call[1:]
        try:
            if earlier := self._undelivered.pop(caller.thread, None):
                if earlier.is_repeated_by(caller, call):
                    return earlier.answer
                earlier.drop()
            if name == "rt_sigaction":
                return _restart_after_handler(caller, arguments[1])
            if name in _SIGNAL_CALLS:
                return _judge_signal(signed(arguments[0]))
            return file_calls.BY_NAME[name](FileCalls(caller, self._access, self._disk), arguments)
        except OSError as error:
            return -(error.errno or errno.EIO)
        except Exception:
            # The arguments are the command's to choose, and none of them may end this thread.
            return -errno.EINVAL
        finally:
            caller.release()

    def _deliver(self, caller: Caller, call: _Call, answer: Answer) -> None:
        if isinstance(answer, Opened) and answer.is_pipe_to_open:
            threading.Thread(target=self._open_pipe, args=(caller, call, answer), daemon=True).start()
            return
        try:
            if isinstance(answer, Opened):
                # A file cannot be run while we have it open for writing, so then ours is closed first.
                at_once = not answer.is_for_writing
                answer = _hand_over(caller, answer, at_once)
                if at_once and answer >= 0:
                    return
            value, flags = (0, _CONTINUE) if answer == GO_ON else (answer or 0, 0)
            fcntl.ioctl(
                self._listener,
                _SEND,
                struct.pack("QqiI", caller.call_id, max(value, 0), min(value, 0), flags),
            )
        except OSError:
            if not isinstance(answer, int) or answer >= 0:
                self._undelivered[caller.thread] = _Undelivered(call, caller.texts, answer)

    def _open_pipe(self, caller: Caller, call: _Call, pipe: Opened) -> None:
        answer: Answer
        try:
            answer = Opened(os.open(f"/proc/self/fd/{pipe.descriptor}", pipe.flags), pipe.flags)
        except OSError as error:
            answer = -(error.errno or errno.EIO)
        os.close(pipe.descriptor)
        self._deliver(caller, call, answer)
        if unwanted := self._undelivered.pop(caller.thread, None):
            unwanted.drop()


def _hand_over(caller: Caller, opened: Opened, answer: bool) -> int:
    """The descriptor's number in the caller, or an error's. Raises OSError if the caller no longer waits."""
    try:
        number = caller.give(
            opened.descriptor, close_on_exec=bool(opened.flags & os.O_CLOEXEC), answer=answer
        )
    except (FileNotFoundError, ProcessLookupError):
        raise
    except OSError as error:
        number = -(error.errno or errno.EIO)
    os.close(opened.descriptor)
    return number


def _restart_after_handler(caller: Caller, action: int) -> int:
    """A signal interrupts a call that waits for us, unless its handler has this flag.

    Programs do not expect that of a file. Without the flag, sh finds no match for `*` when a job
    ends just then.
    """
    if action:
        (flags,) = struct.unpack("Q", caller.read(action + 8, 8))
        if not flags & _SA_RESTART:
            caller.write(action + 8, struct.pack("Q", flags | _SA_RESTART))
    return GO_ON


def _judge_signal(target: int) -> int:
    """A command may signal its own processes and groups. The target is a number, so cannot be swapped."""
    try:
        if target > 0:
            is_own = psutil.Process() in psutil.Process(target).parents()
        else:
            is_own = target == 0 or -target in _groups_of_command()
    except psutil.NoSuchProcess:
        return -errno.ESRCH
    return GO_ON if is_own else -errno.EPERM


def _groups_of_command() -> set[int]:
    groups = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError):
            groups.add(os.getpgid(process.pid))
    return groups
