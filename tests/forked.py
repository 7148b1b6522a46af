"""Real processes that start in a moment, because they are forked from one that has the libraries loaded."""

import atexit
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection, wait

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    [
        "hardwon.cli",
        "hardwon.run.engine",
        "hardwon.fleet.worker",
        "hardwon.run.agent_step",
        "hardwon.run.advisor",
        "hardwon.models.served",
        "hardwon.student.training",
        "hardwon.web.server",
        "hardwon.web.console.frame",
        "alembic.command",
        "bs4",
        "fastapi",
        "jinja2",
        "jsonschema",
        "markdown_it",
        "mcp",
        "openai.resources.chat",
        "psycopg",
        "pydantic_ai.models.openai",
        "pydantic_ai.providers.openai_compatible",
        "hardwon.models.chat_client",
        "hardwon.models.chat_model",
        "anyio._backends._asyncio",
        "tests.warmed",
    ]
)
# A process's exit code can be read only once, and starting any process may read it.
_reaping = threading.Lock()


class Forked:
    """As much of subprocess.Popen as the tests use, for `python -m MODULE` or `-c CODE`, with text."""

    def __init__(self, command, env=None, text=True, **piped):
        theirs = []
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            if name in piped:
                ours, other = os.pipe() if number else reversed(os.pipe())
                setattr(self, name, open(ours, "r" if number else "w"))  # noqa: SIM115
            else:
                other = os.dup(number)
                setattr(self, name, None)
            theirs.append(Connection(other))
        self.args = [str(word) for word in command[1:] if word != "-P"]
        self._process = processes.Process(target=_run, args=(self.args, dict(env or os.environ), theirs))
        with _reaping:
            self._process.start()
        for end in theirs:
            end.close()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()

    def poll(self):
        with _reaping:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def communicate(self, given="", timeout=None):
        if self.stdin:
            with self.stdin:
                self.stdin.write(given)
        readers = ThreadPoolExecutor()
        texts = [pipe and readers.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
        readers.shutdown(wait=False)
        self.wait(timeout)
        return [text and text.result(timeout) for text in texts]

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, environment, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    option, program, *rest = arguments
    sys.stdin, sys.argv = open(0), [program, *rest]  # noqa: SIM115
    os.environ.clear()
    os.environ.update(environment)
    sys.modules.pop(program, None)
    try:
        if option == "-c":
            exec(textwrap.dedent(program), {})
        else:
            runpy.run_module(program, run_name="__main__")
    finally:
        atexit._run_exitfuncs()
