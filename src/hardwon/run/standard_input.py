"""Takes in a run's standard input, and keeps it in the run's folder so that a resume has the same items."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from hardwon.errors import InputError
from hardwon.guard import nofollow
from hardwon.plan.options import Options
from hardwon.plan.steps import STDIN, AgentStep
from hardwon.plan.workflow import Snapshot, load
from hardwon.text.reading import MAX_FILE_BYTES


@contextmanager
def taken_in(root: Path, snapshot: Snapshot, options: Options, stream: BinaryIO | None) -> Iterator[Options]:
    """The options, with a temporary copy of the stream. It is read only if a step has it as its source."""
    if stream is None or not _is_wanted(root, snapshot, options) or stream.isatty():
        yield options
        return
    with NamedTemporaryFile() as copy:
        while block := stream.read(2**20):
            copy.write(block)
            if copy.tell() > MAX_FILE_BYTES:
                raise InputError(f"Standard input is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        copy.flush()
        yield replace(options, stdin=copy.name)


def kept_for_run(root: Path, run_id: str, options: Options) -> Options:
    if options.stdin is None:
        return options
    kept = f"runs/{run_id}/.stdin"
    nofollow.write_bytes((root / kept).resolve(), Path(options.stdin).read_bytes())
    return replace(options, stdin=kept)


def _is_wanted(root: Path, snapshot: Snapshot, options: Options) -> bool:
    try:
        workflow = load(root, snapshot)
        plans = [workflow.plan(group, options.variables) for group in workflow.groups(options.groups)]
    except InputError:
        # The check that follows says what is wrong.
        return False
    steps = (step for plan in plans for step in plan.steps.values() if options.step in (None, step.id))
    return any(
        isinstance(step, AgentStep) and step.for_each and step.for_each.source == STDIN for step in steps
    )
