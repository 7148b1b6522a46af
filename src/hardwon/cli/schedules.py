"""Commands for what goes on unattended: schedules and alerts."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.cli.display import short_time, table
from hardwon.errors import InputError
from hardwon.inbox import alerts as outbox
from hardwon.schedules import slots

Limit = Annotated[int, typer.Option(min=1, max=10**6, help="The most to list.")]


@command()
def schedules(call: Call, limit: Limit = 20) -> Output:
    """List each schedule's next slots, and what became of the latest."""
    told = slots.overview(call.folder._ledger, outbox.utc_now(), limit)

    def tell() -> None:
        rows = (
            [
                slots.when_of(one),
                one["timezone"],
                slots.work_of(one),
                "paused" if one["paused"] else ", ".join(due["slot"] for due in one["next"]),
            ]
            for one in told["schedules"]
        )
        table(
            ["when", "time zone", "starts", "next"], rows, 'No schedules. See "schedules" in workflow.json.'
        )
        if told["slots"]:
            past = (
                [
                    one["slot"],
                    slots.when_of(one),
                    slots.work_of(one),
                    one["outcome"],
                    one["why"] or one["run_id"],
                ]
                for one in told["slots"]
            )
            line("")
            table(["slot", "when", "starts", "status", "run, or why not"], past)
        if not all(one["served"] for one in told["schedules"]):
            line(slots.UNSERVED)
        line(*told["errors"])

    return Output(told, tell, 2 if told["errors"] else 0)


@command()
def alerts(
    call: Call,
    limit: Limit = 20,
    test: Annotated[bool, typer.Option("--test", help="Send a test alert to every target.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try now those not known to have arrived.")] = False,
) -> Output:
    """List the latest alerts and whether they were delivered."""
    ledger = call.folder._ledger
    if test and retry:
        raise InputError("Give --test or --retry, not both.")
    if test or retry:
        found = outbox.send_test(ledger) if test else outbox.retry(ledger)
    else:
        with ledger.database.read() as connection:
            found = outbox.deliveries(connection, limit=limit)
    headings = ["id", "time (UTC)", "target", "alert", "run", "status", "tries", "error"]
    empty = "No alert is unsent." if retry else "No alerts yet. `hardwon alerts --test` sends one."
    has_failed = (test or retry) and any(one["status"] not in ("sent", "sending") for one in found)
    return Output(found, lambda: table(headings, map(_row, found), empty), int(has_failed))


def _row(one: dict[str, Any]) -> list[Any]:
    again = f" Next try at {short_time(one['next_try'])}." if one["next_try"] else ""
    about = [one["id"], short_time(one["time"]), f"notify[{one['target']}]", one["title"], one["run_id"]]
    return [*about, one["status"], one["attempts"], f"{one['error'] or ''}{again}".strip()]
