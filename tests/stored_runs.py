"""Runs as the ledger has them, with no engine."""

from contextlib import contextmanager
from dataclasses import asdict

from hardwon.ledger import claims, runs
from hardwon.ledger.leases import Lease
from hardwon.plan.options import Options
from hardwon.plan.workflow import read_snapshot


def create(ledger, run_id=None, **options):
    run_id = run_id or runs.new_id()
    with ledger.database.write() as connection:
        runs.create(
            connection,
            ledger.root,
            run_id,
            read_snapshot(ledger.root),
            asdict(Options(["default"], **options)),
        )
    return run_id


def finish(ledger, run_id, status="completed", error=None):
    with Lease(ledger.database) as lease:
        runs.finish(runs.Segment(run_id, 1, lease), status, error)


@contextmanager
def at_work(ledger, run_id, handed_by=None):
    with (
        Lease(ledger.database) as lease,
        claims.held(lease, runs.claim_of(run_id), run=run_id, handed_by=handed_by),
    ):
        yield
