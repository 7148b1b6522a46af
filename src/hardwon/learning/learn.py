"""`hardwon learn`: rules in code first, and then rules in words for the corrections that those leave."""

from dataclasses import replace
from typing import Any, TypedDict

from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.learning import in_code
from hardwon.learning.evidence import examples_of
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, load
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.sources.confirmed import Case, cases_of, steps_with_cases

_FEWEST_ROWS_FOR_WORDS, _FEWEST_UNEXPLAINED = 10, 2


class Learned(TypedDict):
    applied: list[dict[str, Any]]
    proposed: list[dict[str, Any]]
    rejected: list[dict[str, Any]]
    notices: list[str]


def learn(
    ledger: Ledger,
    step_id: str | None,
    group: str | None,
    variables: dict[str, Any],
    model: str | None,
    in_words: bool,
) -> Learned:
    workflow = load(ledger.root)
    # Its trials and its reflection share the allowance of one run.
    options = replace(trial.usual_options(ledger, workflow, group, variables), turn=f"learn-{runs.new_id()}")
    require_sound(ledger.root, workflow.snapshot, options, to_run=False, read_items=False, warn=False)
    learned: Learned = {"applied": [], "proposed": [], "rejected": [], "notices": []}
    steps = steps_with_cases(options.plans(workflow)[options.groups[0]], step_id)
    counts = [
        of_step(ledger, step.id, options, learned, reflector=model, in_words=in_words) for step in steps
    ]
    if not any(counts):
        cure = "Review some first: `hardwon db upsert TABLE FILE --confirm`, or in `hardwon serve`."
        raise InputError(" ".join(["There are no confirmed rows to learn from.", *learned["notices"], cure]))
    return learned


def of_step(
    ledger: Ledger,
    step_id: str,
    options: Options,
    learned: Learned,
    *,
    reflector: str | None,
    in_words: bool = True,
) -> int:
    """Adds to `learned`, and gives the number of the step's confirmed rows."""
    plan = options.plans(load(ledger.root))[options.groups[0]]
    (step,) = steps_with_cases(plan, step_id)
    author = Author("pulse" if options.pulse else "learner", options.pulse, step.id)
    with ledger.database.read() as connection:
        cases, notices = cases_of(connection, plan, step)
        examples = examples_of(connection, plan, step, cases)
    code = in_code.propose(ledger, plan, step, examples, author)
    learned["proposed"] += code.proposed
    learned["rejected"] += code.rejected
    wrong = {one.name for one in examples if any(map(one.is_wrong, one.truth))}
    if wrong and len(wrong) == len(examples):
        notices.append(
            "Every reviewed row is a correction. Confirm some right ones too, to show where a rule ends."
        )
    # How the step does on rows that came in with their answers is not known until it is tried.
    open_rows = len(wrong - code.explained) + sum(1 for one in examples if not one.given)
    if in_words and open_rows >= _FEWEST_UNEXPLAINED:
        try:
            _in_words(ledger, plan, step, options, author, reflector, cases, code.explained, learned)
        except StoppedError:
            raise
        except HardwonError as error:
            notices.append(f"No rule in words was learned. {error}")
    learned["notices"] += [f"{step.id}: {notice}" for notice in notices]
    return len(cases)


def _in_words(
    ledger: Ledger,
    plan: Plan,
    step: AgentStep,
    options: Options,
    author: Author,
    reflector: str | None,
    cases: list[Case],
    explained: set[str],
    learned: Learned,
) -> None:
    if len(cases) < _FEWEST_ROWS_FOR_WORDS:
        raise InputError(
            f"Trying one takes {_FEWEST_ROWS_FOR_WORDS} confirmed rows, and there are {len(cases)}."
        )
    if obstacles := trial.obstacles(ledger, plan, step.id, has_items=True):
        raise InputError(obstacles[0])
    require_sound(
        ledger.root,
        plan.workflow.snapshot,
        replace(options, step=step.id, test=True),
        read_items=False,
        warn=False,
    )
    # Imported here, so that learning in code alone loads no model library.
    from hardwon.learning.in_words import InWords

    words = InWords(ledger, plan, step, options, author, reflector, learned["applied"], learned["rejected"])
    words.learn(cases, explained)
