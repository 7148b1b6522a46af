"""Commands for getting started: init, check, doctor, demo."""

import shlex
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.command import Call, Groups, Model, Output, Variables, app, command, line, variables_of
from hardwon.cli.display import amount, table
from hardwon.errors import InputError, some
from hardwon.text.wording import counted

_NEXT = {
    "blank": (
        "  hardwon run",
        'Its one step is in planning/plan.json. Edit that, or ask: hardwon build "what it should do"',
    ),
    "triage": (
        "  hardwon run",
        "  hardwon db query tickets",
        "inbox.csv has sample messages. Put yours there, and your queues in variables/variables.json.",
    ),
    "research": (
        "  hardwon run       # reads clippings.csv, and notes its facts",
        "  hardwon run       # answers QUESTION, in variables/variables.json, from those notes",
        "  hardwon report",
    ),
    "outreach": (
        "  hardwon run       # scores prospects.csv, drafts, and waits for you",
        "  hardwon inbox",
        "  hardwon answer all approve",
        "Each message is kept in outbox/, and is mailed only if .env has SMTP_URL and MAIL_FROM.",
    ),
}


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        line(f"hardwon {version('hardwon')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    pass


@command()
def init(
    call: Call,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR")] = None,
    template: Annotated[
        str,
        typer.Option(
            "--template",
            "-t",
            help="blank, triage, research, outreach, specify, implement, code-review, resolve or debug.",
        ),
    ] = "blank",
    repo: Annotated[Path | None, typer.Option(metavar="PATH", help="The git repository to work on.")] = None,
    file: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="A sheet, with some of its rows answered.")
    ] = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--answer", metavar="COLUMN", help="A column of it to fill. Can be repeated."),
    ] = None,
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names a row.")] = None,
    shown: Annotated[
        list[str] | None,
        typer.Option("--show", metavar="COLUMN", help="A column that the model sees. Can be repeated."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook.")] = None,
) -> Output:
    """Make a workspace from a template, or from a sheet of yours."""
    from hardwon.authoring.init import DEVELOPMENT, init
    from hardwon.plan.workflow import load

    if not (target := folder or call.path):
        raise InputError("Name a folder: hardwon init DIR")
    if file:
        if repo or template != "blank":
            raise InputError("--from makes a workflow of its own, so it takes no --template or --repo.")
        return _from_sheet(target, file, answers or [], key, shown or [], sheet)
    if answers or key or shown or sheet:
        raise InputError("--answer, --key, --show and --sheet go with --from FILE.")
    made = {"workspace": str(target.resolve()), "template": template, "files": init(target, template, repo)}
    hint = [f"Made {target} from the {template} template. Next:", f"  cd {shlex.quote(str(target))}"]
    if template not in DEVELOPMENT:
        return Output(made, lambda: line(*hint, *_NEXT[template]))
    repo_option = "" if repo else " --var REPO=PATH"
    hint += [
        f"  hardwon run{repo_option} --var {DEVELOPMENT[template]}",
        "Its results go to out/. Give variables with --var, or in variables/variables.json:",
        *(f"  {one.name:<16}{one.description}" for one in load(target).variables.variables),
    ]
    return Output(made, lambda: line(*hint))


def _from_sheet(
    target: Path, file: Path, answers: list[str], key: str | None, shown: list[str], sheet: str | None
) -> Output:
    from hardwon.authoring.from_sheet import init_from_sheet

    made = init_from_sheet(target, file, answers, key=key, shown=shown, sheet=sheet)
    kinds = {
        "choice": "one of ",
        "choices": "any of ",
        "boolean": "true or false",
        "number": "a number",
        "text": "free text",
    }
    told = [
        *made["notices"],
        f"Made {target} from {file}: {counted(made['confirmed'], 'row')} confirmed, and"
        f" {counted(made['items'], 'item')} to answer in {made['source']}.",
        f"  The key is {made['key']}, and the model sees {', '.join(made['shown'])}.",
        *(f"  {one['name']} is {kinds[one['kind']]}{some(one['choices'])}." for one in made["answers"]),
        f"Say how you decide in planning/steps/{made['step']}.md. Next:",
        f"  cd {shlex.quote(str(target))}",
        "  hardwon score     # how well it does on your own answers",
        "  hardwon run",
        f"  hardwon db export {made['table']} review.xlsx",
    ]
    return Output(made, lambda: line(*told))


@command()
def check(call: Call, groups: Groups = None, variables: Variables = None) -> Output:
    """Find faults in the workflow, with no model call."""
    found = call.folder.check(groups=groups or (), variables=variables_of(variables))
    verdict = "No faults found." if found["ok"] else f"{counted(len(found['errors']), 'fault')} found."
    warnings = [f"Warning: {warning}" for warning in found["warnings"]]
    return Output(found, lambda: line(*found["errors"], *warnings, verdict), 0 if found["ok"] else 1)


@command()
def doctor(
    call: Call,
    model: Annotated[str | None, typer.Option(help="Also try this model with a few tiny real calls.")] = None,
) -> Output:
    """Say whether this machine and the workspace are ready."""
    from hardwon.doctor import examine

    workspace = call.folder if call.path else None
    with suppress(InputError):
        workspace = call.folder
    checks = examine(workspace, model)
    ok = all(check["status"] != "error" for check in checks)
    return Output(
        {"ok": ok, "checks": checks},
        lambda: table(["check", "status", "detail"], (list(c.values()) for c in checks)),
        0 if ok else 1,
    )


@command()
def demo(call: Call, model: Model = None) -> Output:
    """Triage sample messages, review, score, learn, and triage new ones. -w says where to keep it."""
    from hardwon.demo import demo

    shown = demo(call.path or Path(tempfile.mkdtemp(prefix="hardwon-demo-")), model)
    runs = (shown["before"], shown["after"])

    def tell() -> None:
        line("")
        rows = [
            ["Right", *(f"{run['right']} of {run['items']} ({run['accuracy']:.0%})" for run in runs)],
            ["Model calls", *(run["model_calls"] for run in runs)],
            ["  of them, once, to learn how right the model is", *(run["record_calls"] for run in runs)],
            ["Answered by the student", *(run["from_precedents"] for run in runs)],
            ["Answered by rules", *(run["from_rules"] for run in runs)],
            ["Tokens", *(amount(run, "tokens") for run in runs)],
        ]
        table(["", "First run", "New messages, after review"], rows)
        score = shown["score"]
        line(
            "",
            f"Between the two, `hardwon score` had found {score['right']} of {score['of']} right, so"
            f" it expected {score['low']:.0%} to {score['high']:.0%}."
            f" That took {counted(score['model_calls'], 'call')}.",
        )
        # After `make demo`, the command is in a virtual environment that is not on PATH.
        program = "hardwon" if shutil.which("hardwon") else f"{shlex.quote(sys.executable)} -m hardwon"
        folder = shlex.quote(shown["workspace"])
        line(
            "",
            f"How each was answered: {program} db query tickets --explain -w {folder}",
            f"The same in a browser: {program} serve {folder}",
        )

    return Output(shown, tell)
