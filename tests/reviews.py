"""A model that plays steps and reviewers, for the tests of Pulse."""

import re
import sys
from contextlib import contextmanager
from itertools import count

import pytest
from project import LABEL

from hardwon.ledger import ledger

LAID_OUT = "## Goal\nLabel it.\n\n## Inputs\nA message.\n\n## Output\nA label.\n\n## Rules\n- Be brief.\n\n"
LAID_OUT += "## Done when\nIt has one.\n\n## Guides\n"
CURE = "Write the label in lower case."
_REVIEWERS = {"Steps have been": "drift", "Say why": "technical", "Instructions or": "architecture"}


def finding(problem="It writes capitals.", *, signal="", step="work", same_as="", **repair):
    repair = {"kind": "none", "text": "", "moves": "", "replaces": "", **repair}
    named = {"signal": signal, "step": step, "same_as": same_as}
    return {**named, "problem": problem, "evidence": "Seen in the run.", "repair": repair}


def review(*findings, assumptions=()):
    return {"summary": "Looked.", "findings": list(findings), "assumptions": list(assumptions)}


def bloat(count, start=0):
    tips = (
        f"- For report {n}, open the export page and page through the results." for n in range(start, count)
    )
    return "\n".join(tips) + "\n"


@contextmanager
def killed_at(point, time=1):
    """The block ends at this crash point of the ledger's, and the test's process lives."""
    times = count(1)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            ledger, "crash_point", lambda name: name == point and next(times) == time and sys.exit()
        )
        yield


class Cast:
    """The step answers "AA", which fails, while `broken` and not told the cure. Reviewers give `reviews`."""

    def __init__(self, project, model):
        self.project, self.broken, self.reviews, self.asked = project, False, {}, []
        model.always(self._reply)
        project.triage(description=LAID_OUT, validation_schema=LABEL)
        self.pulse = project.workspace.pulse

    def _reply(self, request):
        system, last = request["messages"][0]["content"], request["messages"][-1]["content"]
        if system.startswith("You sort the blocks"):
            numbers = re.findall(r"^Block (\d+):", last, re.M)
            return {"blocks": [{"block": int(number), "kind": "technique"} for number in numbers]}
        if system.startswith("You review"):
            name = next((name for mark, name in _REVIEWERS.items() if mark in system), "strategic")
            self.asked.append((name, last))
            reply = self.reviews.get(name, review())
            return reply(request) if callable(reply) else reply
        return {"label": "AA" if self.broken and CURE not in system else "a"}

    def fail(self):
        self.broken = True
        return self.project.run(code=1)

    def passes(self, *arguments, code=0):
        done = self.project.cli("pulse", "run", *arguments, "--json")
        assert done.code == code, done.out + done.err
        return done.json

    def describe(self, text, step="work"):
        self.project.workspace.plan.change_step(step, {"description": text}, reason="Edited")

    def description(self):
        return self.project.workspace.prompt("work")["messages"][0]["content"]


def states(told):
    return {one["reviewer"].split("_")[-2]: one["state"] for one in told["gate"] if one["state"] != "quiet"}
