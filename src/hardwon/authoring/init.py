"""Starts a workspace from a template."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, did_you_mean, some
from hardwon.layout import BACKUPS, CONTRACT, PLAN, SETTINGS, STEP_CONFIG, TABLES, VARIABLES
from hardwon.tables.copies import contract
from hardwon.tables.declarations import parse_tables
from hardwon.tables.row_files import read_rows

TEMPLATES = Path(__file__).parents[1] / "templates"
# The templates that work on a git repository, each with the variable that a first run gives.
DEVELOPMENT = {
    "specify": 'TASK="..."',
    "implement": 'TASK="..."',
    "code-review": "BASE=HEAD",
    "resolve": "FINDINGS=PATH",
    "debug": 'BUG="..."',
}
# The templates' files of sample items, each with its template.
_SAMPLES = {"inbox.csv": "triage", "clippings.csv": "research", "prospects.csv": "outreach"}
_SAMPLE_NOTES = ("knowledgebase/notes/purchasing.md",)
_FOLDERS = ("planning/steps", "knowledgebase/notes", "learnings/_global/references", "code/shared", "reports")
_IGNORED = (
    ".hardwon/",
    "runs/",
    ".env",
    "db/db.sqlite*",
    "db/.*",
    f"{BACKUPS}/",
    "db/*.json",
    "!db/schema.json",
)


def template_names() -> list[str]:
    return sorted(folder.name for folder in TEMPLATES.iterdir() if (folder / SETTINGS).exists())


def init(folder: Path, template: str, repo: Path | None = None, *, samples: bool = True) -> list[str]:
    """A template is laid over the blank one. Gives the files written; overwrites none."""
    if template not in template_names():
        raise InputError(f'There is no template "{template}".' + did_you_mean(template, template_names()))
    if repo:
        repo = _repository(repo, folder, template)
    files = files_of("blank") | (
        _development(template, repo) if template in DEVELOPMENT else files_of(template)
    )
    if not samples:
        files = {path: content for path, content in files.items() if path not in _SAMPLE_NOTES}
        files |= {path: files[path].splitlines(keepends=True)[0] for path in files.keys() & _SAMPLES}
    ignored = ["out/"] if template in DEVELOPMENT else ["outbox/"] if template == "outreach" else []
    return write_workspace(folder, files, ignored)


def sample_items(source: str) -> list[dict[str, Any]]:
    """The rows that a template puts in a file of this name."""
    return read_rows(TEMPLATES / _SAMPLES[source] / source).rows if source in _SAMPLES else []


def write_workspace(folder: Path, files: dict[str, bytes], also_ignored: Sequence[str] = ()) -> list[str]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the workspace.")
    settings = {"name": folder.resolve().name, **json.loads(files[SETTINGS])}
    files[SETTINGS] = _json(settings)
    if tables := parse_tables(json.loads(files[TABLES])):
        files[CONTRACT] = contract(tables)
    if clashes := [path for path in files if (folder / path).exists()]:
        raise InputError(
            f"{folder} already has {some(clashes, 3)}. Nothing was written; choose another folder."
        )
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    names = [*_IGNORED, *also_ignored]
    with (folder / ".gitignore").open("a") as ignored:
        gap = "\n" if ignored.tell() else ""
        ignored.write(gap + "\n".join(names) + "\n")
    return [*files, ".gitignore"]


def files_of(template: str) -> dict[str, bytes]:
    return {
        path.relative_to(TEMPLATES / template).as_posix(): path.read_bytes()
        for path in sorted((TEMPLATES / template).rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def _development(template: str, repo: Path | None) -> dict[str, bytes]:
    """A step or variable that the template names takes what it leaves unsaid from the common layer."""
    common, own = files_of("development"), files_of(template)

    def merged(path: str, listed: str, key: str) -> dict[str, Any]:
        usual, given = ({one[key]: one for one in json.loads(layer[path])[listed]} for layer in (common, own))
        return {name: usual.get(name, {}) | given.get(name, {}) for name in (*given, *usual)}

    steps, variables = merged(PLAN, "steps", "id"), merged(VARIABLES, "variables", "name")
    configs = merged(STEP_CONFIG, "steps", "step_id")
    used = [step["id"] for step in json.loads(own[PLAN])["steps"]]
    unused = tuple(
        start for name in steps.keys() - used for start in (f"code/{name}/", f"planning/steps/{name}.md")
    )
    variables["REPO"] |= {"value": str(repo)} if repo else {}
    return {path: content for path, content in (common | own).items() if not path.startswith(unused)} | {
        PLAN: _json({"steps": [steps[name] for name in used]}),
        STEP_CONFIG: _json({"steps": [configs[name] for name in used if name in configs]}),
        VARIABLES: _json(
            {"variables": [variables[one["name"]] for one in json.loads(own[VARIABLES])["variables"]]}
        ),
    }


def _repository(named: Path, folder: Path, template: str) -> Path:
    repo = named.expanduser().resolve()
    if template not in DEVELOPMENT:
        raise InputError(f"--repo goes with the templates {', '.join(DEVELOPMENT)}, not with {template}.")
    if not str(repo).isprintable():
        raise InputError("--repo cannot hold control characters.")
    if not repo.exists():
        raise InputError(f"--repo: {repo} does not exist.")
    if not (repo / ".git").exists():
        top = next((above for above in repo.parents if (above / ".git").exists()), None)
        cure = f"Name {top}." if top else "`git init` makes one."
        raise InputError(f"--repo: {repo} is not the top folder of a git repository. {cure}")
    if folder.resolve().is_relative_to(repo):
        raise InputError(
            f"{folder} lies inside the repository {repo}, where a step could rewrite its own workflow."
            f" Choose a folder outside it, such as {repo.parent / f'{repo.name}-{template}'}."
        )
    return repo


def _json(value: Any) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()
