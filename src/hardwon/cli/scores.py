"""The commands on how right a workflow is: score, accuracy and learn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, Variables, command, line, variables_of
from hardwon.cli.display import table
from hardwon.errors import some
from hardwon.tables.accuracy import WAYS, in_words, with_interval
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted

Step = Annotated[str | None, typer.Argument(metavar="[STEP]")]
Group = Annotated[str | None, typer.Option(help="[default: the first enabled group]")]
_MOST_CONFUSIONS = 5


@command()
def score(
    call: Call,
    step: Step = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Compare with this model. Can be repeated.")
    ] = None,
    descriptions: Annotated[
        list[Path] | None,
        typer.Option("--description", metavar="FILE", help="Compare with this description. Can be repeated."),
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="CHANGE", help="Compare with how it was before this change.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take this many of the rows, at random.")] = None,
    least: Annotated[
        float | None,
        typer.Option(
            "--min", metavar="SHARE", min=0, max=1, help="Exit with 1 if any candidate is below this."
        ),
    ] = None,
    group: Group = None,
    variables: Variables = None,
) -> Output:
    """Answer the confirmed rows again, with their answers hidden, and say how many come out right."""
    told = call.workspace.score(
        step,
        models=models or (),
        descriptions=descriptions or (),
        before=before,
        limit=limit,
        group=group,
        variables=variables_of(variables),
    )
    # A row that got no answer does not count toward the minimum.
    below = [one["name"] for one in told["candidates"] if least and one["right"] / told["rows"] < least]
    has_failed = told["stopped"] or any(not one["of"] for one in told["candidates"])

    def tell() -> None:
        _tell_score(told)
        if below:
            line(f"Below the minimum of {least:g}: {some(below)}.")

    return Output(told, tell, 1 if below or has_failed else 0)


@command()
def accuracy(call: Call, step: Step = None, group: Group = None) -> Output:
    """Show accuracy by week, from spot checks and fully reviewed runs."""
    found = call.workspace.accuracy(step, group=group)

    def tell() -> None:
        for told in found:
            line(f"{told['step']}: right answers among those reviewed, with a 95% interval")
            rows = (
                [week["week"], *map(in_words, (week, *(week[way] for way in WAYS)))] for week in told["weeks"]
            )
            table(["week of", "all", *WAYS], rows, "Not known yet: nothing has been answered.")
            line(*filter(None, [told["fell"]]))
            if waiting := told["spot_checks"]:
                line(
                    f"Spot checks that wait for review: {some(waiting)}.",
                    f"`hardwon db export {told['table']} review.csv --spot-checks` gives them."
                    " Confirm the right ones too.",
                )
        if not found:
            line("No step saves items to a table, so there are no answers to review.")

    return Output(found, tell)


@command()
def learn(
    call: Call,
    step: Step = None,
    model: Annotated[
        str | None, typer.Option(help="The model that reflects on the misses. [default: the step's]")
    ] = None,
    code_only: Annotated[
        bool, typer.Option("--code-only", help="Only rules in code, which takes no model.")
    ] = False,
    group: Group = None,
    variables: Variables = None,
) -> Output:
    """Turn corrections, and their reasons, into rules."""
    told = call.workspace.learn(
        step, model=model, code_only=code_only, group=group, variables=variables_of(variables)
    )
    return Output(told, lambda: line(*learned(told)))


def _tell_score(told: dict[str, Any]) -> None:
    candidates = told["candidates"]
    line(f"{told['step']}, on {counted(told['rows'], 'confirmed row')}:")
    rows = (
        [
            one["name"],
            f"{one['right']:,} of {one['of']:,}",
            with_interval(one) if one["of"] else "not known",
            one["model_calls"],
            "unknown" if one["usd"] is None else f"${one['usd']:.4f}",
        ]
        for one in candidates
    )
    table(["candidate", "right", "accuracy (95% interval)", "calls", "cost"], rows, "")
    for one in candidates:
        line(*(f"{one['name']}: {remark}" for remark in _remarks(one)))
    line(*(f"{name} is right if it is {way}." for name, way in told["compared"].items()))
    line(*(f"Row {one['key']} may be mislabelled. {one['why']}" for one in told["suspects"]))
    line(*told["notices"])
    if told["stopped"]:
        line(f"Stopped early. The answers so far are kept. {told['stopped']}")


def _remarks(one: dict[str, Any]) -> Iterator[str]:
    if one["within_chance"] is not None:
        changed = (
            f"{word} {len(one[word]):,}" + (f" ({some(one[word])})" if one[word] else "")
            for word in ("fixed", "broke")
        )
        yield f"{', '.join(changed)}. That is {'within' if one['within_chance'] else 'beyond'} chance."
    if len(one["fields"]) > 1:
        yield ", ".join(f"{name} {share:.0%}" for name, share in one["fields"].items())
    if one["missed"]:
        yield f"missed {some(miss['key'] for miss in one['missed'])}."
    for confusion in one["confusions"][:_MOST_CONFUSIONS]:
        confirmed, answered = (f'"{text_of(confusion[side]):.60}"' for side in ("confirmed", "answered"))
        rows = counted(confusion["rows"], "row")
        yield f"{confusion['field']} {confirmed} was answered {answered} in {rows}."
    if one["errors"]:
        yield f"{counted(one['errors'], 'row')} got no answer, and are not counted. {one['error']}"


def learned(told: dict[str, Any]) -> Iterator[str]:
    for one in told["proposed"]:
        verb = "Retire the rule" if one["kind"] == "retire" else "Add the rule"
        yield f"{one['id']}: {verb}, in {one['step']}: {one['text']}"
        yield f"  For it: {counted(len(one['for']), 'row')} ({some(one['for']) or 'none'})."
        yield f"  Against it: {some(one['against']) or 'none'}."
    for one in told["applied"]:
        yield f"Added to {one['guide']}, as change {one['change']}. {one['why']}"
        yield from (f"  - {rule}" for rule in one["rules"])
    for one in told["rejected"]:
        yield f"Not kept. {one['why']}"
        yield from (f"  - {rule}" for rule in one.get("rules") or [one["text"]])
    yield from told["notices"]
    if told["proposed"]:
        yield f"`hardwon answer {told['proposed'][0]['id']} yes` applies a proposal, and `no` declines it."
    elif not told["applied"]:
        yield "No new rule stands out from chance. A rule takes at least three corrections, and reasons help."
