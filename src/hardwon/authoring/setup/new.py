"""Fills the empty folder of a new workflow, in one of three ways, and gives it its model."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from hardwon.authoring.init import init
from hardwon.authoring.setup.model import ModelChoice, secrets_for, set_model
from hardwon.errors import InputError
from hardwon.plan.settings import open_ledger
from hardwon.run.catching_up import take_in_edits

TEMPLATES = {
    "triage": "Triage: give each message its queue",
    "research": "Research: keep facts from clippings, and answer a question",
    "outreach": "Outreach: score prospects, and draft emails for you to approve",
    "specify": "Specify: turn a task into requirements",
    "implement": "Implement: edit a repository for a task",
    "code-review": "Code review: review a repository's diff",
    "resolve": "Resolve: fix the findings of a review",
    "debug": "Debug: find the cause of a bug",
}


def fill(folder: Path, write: Callable[[Path], object], model: ModelChoice | None) -> None:
    """The model is checked first, since that is quick."""
    if model:
        secrets_for(model, None)
    write(folder)
    if model:
        with closing(open_ledger(folder)) as ledger:
            take_in_edits(ledger)
            set_model(ledger, model)


def from_template(folder: Path, template: str, repo: str = "") -> None:
    """With none of its samples."""
    try:
        init(folder, template, Path(repo.strip()) if repo.strip() else None, samples=False)
    except InputError as error:
        raise InputError(str(error).replace("--repo", "The repository")) from None


def for_chat(folder: Path, attached: tuple[str, bytes] | None) -> None:
    """A blank workflow, with a file of the owner's for the builder to look at."""
    init(folder, "blank")
    if attached:
        name, content = attached
        is_plain = Path(name).name == name and name.isprintable() and not name.startswith((".", "~"))
        if not is_plain or len(name.encode()) > 200 or (folder / name).exists():
            raise InputError(f'A workflow cannot have a file named "{name:.100}". Rename it.')
        (folder / name).write_bytes(content)
