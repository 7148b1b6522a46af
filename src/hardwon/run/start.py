"""Starts a run, or goes on with one: claims it, and hands it to the workers or to an engine."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial

from hardwon.ledger import claims, leases, runs
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.workflow import Snapshot, load
from hardwon.run.launcher import Launcher, behind
from hardwon.run.reopen import reopen


def begin(
    launcher: Launcher, run_id: str, snapshot: Snapshot, options: Options, *, wait: bool = True
) -> None:
    """The caller has checked the snapshot. Without `wait`, the run goes on in the background."""
    ledger = launcher.ledger
    groups = load(ledger.root, snapshot).groups(options.groups)

    def create(lease: Lease) -> None:
        with ledger.database.write() as connection:
            asked = replace(options, groups=groups, last_success=runs.last_successes(connection, groups))
            runs.create(connection, ledger.root, run_id, snapshot, asdict(asked))
            claims.take(connection, lease, [runs.claim_of(run_id)], run=run_id)

    _hand_over(launcher, run_id, create, wait)


def go_on(launcher: Launcher, run_id: str, model: str | None, *, in_turn: bool, wait: bool = True) -> None:
    """`in_turn` waits for an engine that is stopping, or is at work on the run's other groups."""

    def take_up(lease: Lease) -> None:
        runs.claim(lease, run_id, wait=in_turn)
        reopen(launcher.ledger, run_id, model)

    if in_turn and not wait and runs.status_of(launcher.ledger, run_id) == "running":
        behind(partial(_hand_over, launcher, run_id, take_up, wait=True))
    else:
        _hand_over(launcher, run_id, take_up, wait)


def work_on(ledger: Ledger, run_id: str, handed_by: str) -> None:
    """What the engine's process is launched to do."""
    # Imported here, so that only that process loads the engine.
    from hardwon.run.engine import drive

    drive(ledger, run_id, handed_by)


def _hand_over(launcher: Launcher, run_id: str, claim: Callable[[Lease], None], wait: bool) -> None:
    """This lease holds the run's claim while the engine loads, so that the run counts as running."""
    with ExitStack() as held:
        lease = held.enter_context(Lease(launcher.ledger.database))
        claim(lease)
        _offer_to_workers(lease, run_id)
        still_held = held.pop_all()

    def work() -> None:
        with still_held:
            launcher.call(work_on, run_id, lease.id)

    if wait:
        work()
    else:
        behind(work)


def _offer_to_workers(lease: Lease, run_id: str) -> None:
    """One row says it all, so a crash cannot leave a run half handed over. The workers queue it."""
    database = lease.database
    if not database.schema:
        return
    with database.write() as connection:
        stored = runs.find(connection, run_id)
        is_shared = (
            stored.status == "running" and not stored.test and leases.has_workers(connection, database.root)
        )
        runs.share(connection, stored, is_shared=is_shared)
        if is_shared:
            claims.release(connection, lease, [runs.claim_of(run_id)])
