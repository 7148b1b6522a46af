"""A model that works on a workflow and is no step of it: a curator, a reviewer or the builder."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hardwon.agent.budget import WorkflowBudget
from hardwon.agent.deadline import Deadline
from hardwon.agent.outputs import json_bytes
from hardwon.agent.session import Session
from hardwon.agent.tools.context import Toolbox
from hardwon.errors import HardwonError, StepError
from hardwon.guard import nofollow
from hardwon.ledger.journal import TaskKey, Unrecorded
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.runs import Segment
from hardwon.models.context import context_of
from hardwon.models.profiles import profile_of
from hardwon.plan.options import Options
from hardwon.plan.settings import Settings, StepLimits, environment
from hardwon.plan.steps import AgentConfig

Examples = Sequence[Sequence[str]]


class Assistant:
    """Each request is a session of its own, and leaves a transcript that is named after `job`.

    Its calls are recorded under `key`. Where it is `about` a step, it takes that step's model, and its
    calls count toward that step's limits.
    """

    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        options: Options,
        key: TaskKey,
        *,
        job: int = 0,
        about: AgentConfig | None = None,
        stop: threading.Event | None = None,
        segment: Segment | None = None,
    ) -> None:
        own = about or AgentConfig()
        if options.pulse:
            named, limits = settings.pulse.model or own.model, StepLimits()
        else:
            named, limits = own.model, own.limits
        self.model = options.model_for(settings, named, environment(ledger.root))
        self.profile = profile_of(self.model)
        self._stated = settings.stated(self.model)
        self.turns = settings.limits.turns
        # It has the step's model, so it may need the longer time that the step was given.
        usual = max(settings.limits.seconds, limits.seconds or 0)
        self.seconds = settings.pulse.limits.seconds if options.pulse else usual
        self.stop = stop or threading.Event()
        # Outside any step's folder, since a step may not read what its curator is shown.
        self.folder = ledger.root / "runs" / key.run / "curation"
        self.sessions = 0
        self._budget = WorkflowBudget(ledger.database, settings, key, options, limits, self.stop, segment)
        self._job, self._lease = job, segment.lease if segment else None

    @property
    def context_characters(self) -> int:
        return context_of(self.model, self._stated).characters

    def deadline(self) -> Deadline:
        return Deadline(self.seconds, self.stop)

    def fill(
        self,
        system: str,
        request: str,
        form: dict[str, Any],
        examples: Examples = (),
        toolbox: Toolbox | None = None,
    ) -> Any:
        with self._session(system, examples, toolbox) as session:
            return session.fill(request, form)

    def work(self, system: str, request: str, toolbox: Toolbox, examples: Examples = ()) -> str:
        """Lets the model use the tools, and gives what it says at the end."""
        with self._session(system, examples, toolbox) as session:
            response = session.ask(request)
            if response.finish_reason == "length":
                raise StepError("The model's reply was cut off at the length limit.")
            return (response.text or "").strip()

    @contextmanager
    def _session(self, system: str, examples: Examples, toolbox: Toolbox | None) -> Iterator[Session]:
        session = Session(
            self.model,
            system,
            examples,
            stated=self._stated,
            budget=self._budget,
            deadline=toolbox.deadline if toolbox else self.deadline(),
            turns=self.turns,
            toolbox=toolbox,
            journal=Unrecorded(self._lease),
        )
        verdict = "passed"
        try:
            yield session
            if session.cut_short:
                raise StepError(session.cut_short)
        except HardwonError as error:
            verdict = str(error)
            raise
        finally:
            self.sessions += 1
            self._keep(session.log(verdict))

    def _keep(self, log: dict[str, Any]) -> None:
        number = self.sessions
        while (path := self.folder / f"job-{self._job}-{number}.json").exists():
            number += 1
        nofollow.write_bytes(path, json_bytes(log))
