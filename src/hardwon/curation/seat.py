"""A conversation that is held about a step and not by it: its calls count as the step's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hardwon.agent import outputs as records
from hardwon.agent.briefing import Briefing
from hardwon.agent.session import Conversation
from hardwon.agent.task import StepError, Unit
from hardwon.agent.tools.calls import Toolbox
from hardwon.errors import HardwonError
from hardwon.guard import nofollow
from hardwon.guard.grant import Grant, curators_grant
from hardwon.ledger.database import STATE_FOLDER
from hardwon.ledger.rows import to_json
from hardwon.models.names import split_name
from hardwon.plan.settings import StepLimits
from hardwon.plan.steps import AgentConfig, Step
from hardwon.run.agent_step import json_in
from hardwon.run.commit import Work
from hardwon.text.json_schema import Schema


@dataclass(frozen=True)
class Seat(Unit[Step]):
    store: str = ""
    job: int = 0
    tools: tuple[str, ...] = ()

    @classmethod
    def beside(cls, unit: Unit[Any], store: str, job: int) -> "Seat":
        return cls(
            unit.run, unit.plan, unit.step, unit.visit, to_json({"curator": store}), store=store, job=job
        )

    @property
    def config(self) -> AgentConfig:
        own = self.plan.configs.get(self.step.id, AgentConfig())
        if self.run.options.pulse:
            pulse = self.run.workflow.settings.pulse
            return AgentConfig(
                model=pulse.model or own.model, limits=StepLimits(seconds=pulse.limits.seconds)
            )
        return AgentConfig(model=own.model, limits=StepLimits(tokens=own.limits.tokens, usd=own.limits.usd))

    @cached_property
    def grant(self) -> Grant:
        # Outside the step's folder, since the step may not read what its curator is shown.
        grant = curators_grant(self.run.workflow.root, self.store, self.run.folder / "curation", self.tools)
        if self.store != "knowledgebase" or not (brain := self.plan.places.brain):
            return grant
        files = replace(grant.files, read=(*grant.files.read, brain), hidden=(brain / STATE_FOLDER,))
        return replace(grant, files=files)

    @property
    def is_small(self) -> bool:
        return split_name(self.model)[0] == "local"

    def talk(
        self,
        work: Work,
        system: str,
        request: str,
        *,
        tools: tuple[str, ...] = (),
        form: dict[str, Any] | None = None,
        examples: Sequence[list[str]] = (),
        toolbox: Toolbox | None = None,
    ) -> tuple[Conversation, Any]:
        """One request, worked with tools or answered by filling in a form. It leaves a transcript."""
        told: Briefing = {"system": system, "examples": list(examples), "turns": [], "handed": []}
        conversation, verdict = Conversation(replace(self, tools=tools), told, work, toolbox), "passed"
        try:
            reply = conversation.ask(request, form)
            if work.cut_short or reply.finish_reason == "length":
                raise StepError(work.cut_short or "The model's reply was cut off at the length limit.")
            filled = json_in(reply.text or "") if form else None
            if violations := Schema(form).violations(filled):
                raise StepError(f"The model's reply does not fit its form: {violations[0]}")
            return conversation, filled
        except HardwonError as error:
            verdict = str(error)
            raise
        finally:
            work.attempts += 1
            log = {
                "verdict": verdict,
                "model": self.model,
                "calls": conversation.usage,
                "messages": conversation.transcript(),
            }
            nofollow.write_bytes(
                self.grant.folder / f"job-{self.job}-{work.attempts}.json", records.json_bytes(log)
            )
