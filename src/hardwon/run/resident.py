"""The process that answers one workspace's asks, and a program's end of the line to it.

It stays, since loading the model's libraries and the student takes seconds. It has that workspace's
environment alone, so the workspaces of one program never see each other's keys. Each ask and each answer
is a line of JSON.
"""

import itertools
import json
import os
import signal
import sys
import threading
import time
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.errors import HardwonError, message_of
from hardwon.garbage import collect_rarely
from hardwon.plan.settings import environment, open_ledger
from hardwon.progress import say
from hardwon.run import launcher
from hardwon.run.asks import Answered, Ask
from hardwon.secrecy import redacted
from hardwon.signals import interrupted
from hardwon.write_back.courier import Courier

if TYPE_CHECKING:
    from hardwon.run.asking import Asker

# Further asks wait their turn.
MOST_AT_ONCE = 256
_SECONDS_TO_STOP = 0.5
_ENDED = "The engine's process ended before it answered. Ask again: what it saved is not paid for twice."


class Resident:
    """For any number of threads. The process starts with the first ask, and again if it has ended."""

    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._child: _Child | None = None

    def ask(self, ask: Ask) -> Answered:
        with self._lock:
            environ = environment(self._root)
            if self._child is None or self._child.has_ended or self._child.environ != environ:
                if self._child:
                    self._child.dismiss()
                self._child = _Child(self._root, environ)
                weakref.finalize(self, self._child.dismiss)
            reply = self._child.send(ask)
        return Answered(*launcher.value_of(reply.result()))

    def close(self) -> None:
        """Waits for the asks that are under way, and for what follows them."""
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.dismiss()
            child.listener.join()


class _Child:
    def __init__(self, root: Path, environ: dict[str, str]) -> None:
        self.environ, self.has_ended = environ, False
        self._process, self._numbers = launcher.child(__name__, str(root)), itertools.count()
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        self._lock = threading.Lock()
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def send(self, ask: Ask) -> Future[dict[str, Any]]:
        number, reply = next(self._numbers), Future[dict[str, Any]]()
        with self._lock:
            if self.has_ended:
                raise HardwonError(_ENDED)
            self._waiting[number] = reply
        assert self._process.stdin
        # If the process has ended, the listener fails the reply.
        with suppress(BrokenPipeError):
            print(json.dumps([number, ask]), file=self._process.stdin, flush=True)
        return reply

    def dismiss(self) -> None:
        """It ends once it has answered what it has."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            # A kill may cut the last line short.
            for number, outcome in (json.loads(line) for line in lines if line.endswith("\n")):
                self._waiting.pop(number).set_result(outcome)
        with self._lock:
            self.has_ended = True
        for reply in self._waiting.values():
            reply.set_exception(HardwonError(_ENDED))
        self._process.wait()


def _serve(root: Path) -> None:
    # Whatever a library prints must not get among the answers.
    answers, writing = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)
    os.environ.update(environment(root))
    from hardwon.run.asking import Asker
    from hardwon.search.embedder import keep_to_one_thread

    keep_to_one_thread()

    def answer(asker: "Asker", number: int, ask: list[Any]) -> None:
        try:
            outcome: dict[str, Any] = {"value": asker.ask(Ask(*ask))}
        except Exception as error:
            outcome = redacted(launcher.failure_of(error))
        with writing, suppress(BrokenPipeError):
            print(json.dumps([number, outcome]), file=answers, flush=True)

    with closing(open_ledger(root)) as ledger, Asker(ledger) as asker:
        Courier.of(ledger)
        threads = ThreadPoolExecutor(MOST_AT_ONCE)
        for line in (line for line in sys.stdin if line.endswith("\n")):
            threads.submit(answer, asker, *json.loads(line))
        threads.shutdown()


def _interrupt(*_: object) -> None:
    interrupted.set()
    raise KeyboardInterrupt


if __name__ == "__main__":
    collect_rarely()
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        _serve(Path(sys.argv[1]))
    except KeyboardInterrupt:
        time.sleep(_SECONDS_TO_STOP)
    except HardwonError as error:
        say(message_of(error))
    launcher.leave_if_interrupted(0)
