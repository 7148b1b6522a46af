"""Hands a new or resumed run to an engine, under the lock that tells it from an interrupted one."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from hardwon.agent.task import Options
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.plan.workflow import Snapshot, load
from hardwon.run import following as submission
from hardwon.run import launcher as child
from hardwon.run.catching_up import catch_up
from hardwon.run.reopen import reopen
from hardwon.run.summary import summary


@dataclass(frozen=True)
class Starter:
    """`work` is the engine, given a run's id. Without `wait` it goes on in the background."""

    ledger: Ledger
    work: Callable[[str], None]
    wait: bool

    def begin(self, run_id: str, snapshot: Snapshot, options: Options) -> None:
        """The caller has checked the snapshot."""
        catch_up(self.ledger)
        options = replace(options, groups=load(self.ledger.root, snapshot).groups(options.groups))
        self._drive(run_id, lambda: runs.create(self.ledger, snapshot, options, run_id), in_turn=False)

    def go_on(self, run_id: str, model: str | None, *, in_turn: bool) -> None:
        """`in_turn` waits for an engine that is stopping, or is at work on the run's other groups."""

        def ready() -> None:
            with runs.turn(self.ledger.root, run_id, wait=in_turn):
                reopen(self.ledger, run_id, model)

        if in_turn and not self.wait and summary(self.ledger, run_id)["status"] == "running":
            child.behind(lambda: replace(self, wait=True)._drive(run_id, ready, in_turn=True))
        else:
            self._drive(run_id, ready, in_turn=in_turn)

    def _drive(self, run_id: str, ready: Callable[[], object], *, in_turn: bool) -> None:
        with ExitStack() as held:
            held.enter_context(runs.starter_lock(self.ledger.root, run_id, wait=in_turn))
            ready()
            submission.submit(self.ledger, run_id)
            handed_over = held.pop_all()

        def work() -> None:
            with handed_over:
                self.work(run_id)

        work() if self.wait else child.behind(work)
