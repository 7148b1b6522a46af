"""The gate: a change that no person made is scored on confirmed rows before it applies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hardwon.errors import InputError, some
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.plan.guides import guides_of
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, Snapshot, Workflow, load
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.scoring.marking import Difference, mark, sample
from hardwon.sources.confirmed import cases_of, table_of
from hardwon.text.wording import counted

FORM_ONLY = "tested for form only"
_FEWEST_ROWS = 10
# Four rows broken and none fixed is the least that is beyond this.
_BEYOND_CHANCE = 0.1
_GRAVEST_FIRST = ("refused", "doubtful", FORM_ONLY, "passed")


@dataclass(frozen=True)
class Verdict:
    """`status` is "passed", "tested for form only", "doubtful" or "refused". Only the first two may apply."""

    status: str
    # For the record: what was scored, and the rows that changed.
    told: str
    broke: tuple[str, ...] = ()

    @property
    def may_apply(self) -> bool:
        return self.status in ("passed", FORM_ONLY)


def judge(ledger: Ledger, before: Workflow, edited: Snapshot, options: Options) -> Verdict | None:
    """The gravest verdict on the steps that the edit bears on. None if it bears on no agent step."""
    # The trials share one allowance, which is that of the pass or the turn where there is one.
    paid = options if options.payer else replace(options, turn=f"{runs.SCORE}{runs.new_id()}")
    after, verdicts = load(ledger.root, edited), []
    for group in options.groups:
        in_group = replace(paid, groups=[group], first_items=[])
        old, new = (in_group.plans(workflow)[group] for workflow in (before, after))
        verdicts += [_of_step(ledger, old, new, step, in_group) for step in _changed_steps(old, new)]
    if not verdicts:
        return None
    status = min((one.status for one in verdicts), key=_GRAVEST_FIRST.index)
    told = " ".join(dict.fromkeys(one.told for one in verdicts))
    return Verdict(status, told, tuple(name for one in verdicts for name in one.broke))


def _changed_steps(old: Plan, new: Plan) -> Iterator[AgentStep]:
    for step in new.steps.values():
        if not isinstance(step, AgentStep) or step.id not in old.steps:
            continue
        is_same = step == old.steps[step.id] and new.configs[step.id] == old.configs[step.id]
        if not is_same or any(guide.drafts for guide in guides_of(new, step)):
            yield step


def _of_step(ledger: Ledger, old: Plan, new: Plan, step: AgentStep, options: Options) -> Verdict:
    def form_only(why: str) -> Verdict:
        return Verdict(FORM_ONLY, f'Step "{step.id}" was {FORM_ONLY}: {why}')

    was = old.steps[step.id]
    if not isinstance(was, AgentStep) or not table_of(old, was):
        return form_only("it has no confirmed rows.")
    with ledger.database.read() as connection:
        # As the step was, so that an edit cannot pass by making their answers impossible.
        cases = sample(cases_of(connection, old, was)[0], old.workflow.settings.limits.gate_rows)
    if not cases:
        return form_only("it has no confirmed rows.")
    if obstacles := trial.obstacles(ledger, old, step.id, has_items=True):
        return form_only(obstacles[0])
    try:
        for plan in (old, new):
            require_sound(
                ledger.root,
                plan.workflow.snapshot,
                replace(options, step=step.id, test=True),
                read_items=False,
                warn=False,
            )
        if not table_of(new, step) or trial.obstacles(ledger, new, step.id, has_items=True):
            raise InputError("After the edit, its answers could not be compared with them.")
    except InputError as error:
        return Verdict("doubtful", f'Step "{step.id}" could not be scored on its confirmed rows. {error}')
    before, after = (mark(ledger, plan.workflow.snapshot, options, was, cases) for plan in (old, new))
    whole, scored = Difference.between(before, after), len(before.marks.keys() & after.marks.keys())
    # Each field counts by itself too, or a field that is often wrong would hide harm to the others.
    by_field = (Difference.between(before, after, [name]) for name in was.output_schema.fields)
    worst = min(whole, *by_field, key=lambda one: one.chance_if_no_worse)
    if worst.chance_if_no_worse <= _BEYOND_CHANCE:
        return Verdict(
            "refused",
            f'It breaks confirmed rows of step "{step.id}": {_counts(worst, scored)}',
            tuple(worst.broke),
        )
    if errors := before.errors | after.errors:
        why = next(iter(errors.values()))
        return Verdict(
            "doubtful",
            f'Step "{step.id}" could be scored on only {scored} of {counted(len(cases), "row")}. {why}',
        )
    if len(whole.broke) > len(whole.fixed):
        return Verdict(
            "doubtful",
            f'Step "{step.id}" does a little worse, which may be chance: {_counts(whole, scored)}',
            tuple(whole.broke),
        )
    if scored < _FEWEST_ROWS:
        return form_only(f"it has only {scored} confirmed rows, and a score takes {_FEWEST_ROWS}.")
    return Verdict(
        "passed",
        f'Step "{step.id}" passed on its confirmed rows: {_counts(whole, scored)}',
        tuple(whole.broke),
    )


def _counts(difference: Difference, scored: int) -> str:
    names = f" ({some(difference.broke, 30)})" if difference.broke else ""
    return f"of {scored}, it fixes {len(difference.fixed)} and breaks {len(difference.broke)}{names}."
