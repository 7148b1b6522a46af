"""Commands that keep instructions lean: health, no-loss, consolidate, tidy."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import EXIT_CODES, Call, Model, Output, command, line
from hardwon.cli.display import change_made, diffs, trigger_lines, waits
from hardwon.text.reading import read_text
from hardwon.text.wording import counted

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


@command()
def health(
    call: Call,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Any instruction files, in place of the workspace.")
    ] = None,
) -> Output:
    """Measure instructions, notes and lessons, with no model. Triggers never block, so this exits 0."""
    from hardwon.upkeep.health import of_files

    told = of_files(files) if files else call.workspace.health()
    sizes = (
        f"{told['total']:,} characters in {counted(len(told['sizes']), 'file' if files else 'description')}"
    )
    verdict = f"{counted(len(told['triggers']), 'trigger')}. {sizes}; the largest has {told['largest']:,}."
    return Output(told, lambda: line(*trigger_lines(told["triggers"]), verdict))


@command(name="no-loss")
def no_loss(
    call: Call,
    old: Path,
    new: list[Path],
    allow_added: Annotated[
        bool, typer.Option("--allow-added", help="Pass new rules that bend no old one.")
    ] = False,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A finding that you meant. May be repeated.")
    ] = None,
) -> Output:
    """Check, rule by rule, that the new files say all that the old one did."""
    from hardwon.no_loss.check import check_no_loss
    from hardwon.no_loss.telling import described

    texts = [read_text(path) for path in new]
    report = check_no_loss(read_text(old), texts, allow_added=allow_added, accept=accept or ())
    counts = f"{len(report.lost):,} lost, {len(report.changed):,} changed, {len(report.added):,} added."
    if not report.ok:
        verdict = f"{counts} If you meant one, pass its id to --accept."
    elif accept:
        verdict = f"No rule is lost, but for the {counted(len({*accept}), 'finding')} that you accepted."
    else:
        verdict = "No rule is lost."
    findings = described(report, [str(old)], list(map(str, new)), with_ids=True)
    ranked = [{"id": one.id, "kind": one.kind, **asdict(one.finding)} for one in report.findings]
    return Output(
        asdict(report) | {"findings": ranked}, lambda: line(*findings, verdict), 0 if report.ok else 1
    )


@command()
def consolidate(
    call: Call,
    step: str,
    dry_run: DryRun = False,
    model: Model = None,
    again: Annotated[
        bool, typer.Option("--again", help="Try even if the same attempt was turned down.")
    ] = False,
) -> Output:
    """Move a description's techniques, facts and history to where they belong, losing no rule."""
    told = call.workspace.consolidate(step, dry_run=dry_run, model=model, again=again)
    return Output(told, lambda: _tell_consolidation(told), EXIT_CODES.get(told["status"], 0))


@command()
def tidy(call: Call, dry_run: DryRun = False) -> Output:
    """Retire the places that older workflows kept knowledge in, keeping all real content."""
    told = call.workspace.tidy(dry_run=dry_run)
    if not told["done"]:
        verdict = "Nothing to tidy."
    elif dry_run:
        verdict = "This is a preview."
    else:
        verdict = change_made(told).strip()
    preview = diffs(told) if dry_run else []
    return Output(told, lambda: line(*preview, *told["done"], *told["kept"], verdict))


def _tell_consolidation(told: dict[str, Any]) -> None:
    line(
        *diffs(told),
        *(f"History, which goes to the change's reason: {text}" for text in told.get("history", ())),
    )
    if told.get("held_back"):
        line(f"{counted(len(told['held_back']), 'block')} stayed, as no attached guide has room for them.")
    if sizes := told.get("sizes"):
        line(f"The description: {sizes['before']:,} -> {sizes['after']:,} characters.")
        line(*(f"{path}: {size:,} characters." for path, size in sizes["guides"].items()))
        if sizes["as_needed"]:
            line(f"{sizes['as_needed']:,} characters are sent only to the items that need them.")
    verdicts = {
        "applied": f"No rule is lost, and the test run passed.{change_made(told)}",
        "unchanged": "Nothing is worth moving.",
        "preview": "This is a preview, and it is untested.",
        "proposed": waits(told["proposal"]),
    }
    line(*told["why"], verdicts.get(told["status"], f"It is {told['status']}. Nothing changed."))
