"""Whether edits that wait for the owner may be tried meanwhile.

They may if the trial reads only what the builder could read itself, and uses no other widening.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.authoring.edits import review
from hardwon.authoring.looking import open_path
from hardwon.builder.plan_edits import TurnEdits, plans_of
from hardwon.errors import InputError, RefusedError
from hardwon.guard.widening import is_idle_in_a_trial
from hardwon.layout import STORES
from hardwon.ledger.stand_ins import WITH_CREDENTIALS
from hardwon.plan.guides import guides_of
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Workflow, load


def require_triable(edits: TurnEdits) -> None:
    if not edits.held():
        return
    after = edits.workflow()
    widenings = review(load(after.root), after.snapshot, {*edits.own_guides, *_open_paths(after)})[1][
        "widenings"
    ]
    why = [one for one in widenings if not is_idle_in_a_trial(one)]
    why += [f"{path} is new code." for path in after.snapshot if path.startswith("code/")]
    if why:
        raise InputError(
            f"The edits in proposal {edits.proposal} cannot be tried before the owner's yes. {why[0]}"
        )


def open_source(workflow: Workflow, text: str) -> Path:
    """Raises RefusedError for a path from which the builder may not have items."""
    path = open_path(workflow, text)
    if path in (workflow.root / name for name in WITH_CREDENTIALS):
        raise RefusedError(f'"{text}" is no source. read_file shows it.')
    return path


def _open_paths(workflow: Workflow) -> Iterator[str]:
    """A folder is open as a source, which leaves out hidden files, and not as one of the `read_paths`."""
    named = list(STORES)
    for plan in plans_of(workflow):
        for step in plan.steps.values():
            named += [str(guide.file) for guide in guides_of(plan, step) if not guide.refusal]
            named += [step.for_each.source] if isinstance(step, AgentStep) and step.for_each else []
    granted = [
        text for plan in plans_of(workflow) for one in plan.configs.values() for text in one.read_paths
    ]
    paths = {text: _opened(workflow, text) for text in (*named, *granted)}
    folders = {path for text in granted if (path := paths[text]) and not path.is_file()}
    for path in paths.values():
        if path and path not in folders:
            yield str(path.relative_to(workflow.root))


def _opened(workflow: Workflow, text: str) -> Path | None:
    with suppress(InputError, RefusedError, OSError):
        return open_source(workflow, text)
    return None
