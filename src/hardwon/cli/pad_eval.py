"""The Scratchpad's evaluation: pad-eval."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.cli.display import table
from hardwon.text.wording import counted


@command(name="pad-eval")
def pad_eval(
    call: Call,
    model: Annotated[str | None, typer.Option(help="As provider:name.")] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="PART", help="routing, capture, grounding, editing, skills or tone."),
    ] = None,
) -> Output:
    """Score the Scratchpad on fixed scenarios, in a temporary store."""
    from hardwon.scratchpad.evaluation import evaluate

    report = evaluate(model, only)
    return Output(report, lambda: _show(report))


def _show(report: dict[str, Any]) -> None:
    for case in (one for one in report["cases"] if one["failed"]):
        line(f"Failed ({'; '.join(case['failed'])}): {case['scenario']} -> {case['output']!r:.100}")
    rows = (
        [name, f"{one['passed']} of {one['of']}", f"{one['passed'] / one['of']:.0%}"]
        for name, one in report["scores"].items()
    )
    table(["measure", "passed", "share"], rows)
    calls = counted(report["model_calls"], "model call")
    line(f"{report['model']}, prompts {report['prompt_version']}, {calls}, {report['seconds']} s")
