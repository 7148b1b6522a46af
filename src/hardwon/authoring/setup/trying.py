"""Puts one item to a step, and saves nothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.authoring.setup.intake import Intake
from hardwon.errors import HardwonError, InputError
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.plan.workflow import fingerprint, load
from hardwon.run import trial
from hardwon.run.catching_up import catch_up
from hardwon.run.check import require_sound
from hardwon.run.launcher import Launcher
from hardwon.sources.items import Item
from hardwon.tables.declarations import SERIAL, key_of


def try_item(ledger: Ledger, intake: Intake, cells: Mapping[str, str]) -> dict[str, Any]:
    """Its "answer", and what that took in "model_calls" and "usd". No row is written, nor written back."""
    fields = {name: cell.strip() for name, cell in cells.items()}
    if not any(fields.values()):
        raise InputError("Type an item to try.")
    made = f"try-{fingerprint(fields)[:8]}"
    fields = {name: fields.get(name) or made for name in intake.key} | {
        name: cell for name, cell in fields.items() if name not in intake.key
    }
    key = key_of(intake.key, fields) if intake.key else to_json({SERIAL: made})
    catch_up(ledger)
    asked = (intake.step, intake.group, Item(key, fields, True))
    return Launcher(ledger).result_of(_try, *asked, if_killed="The try was killed.")


def _try(ledger: Ledger, step: str, group: str, item: list[Any]) -> dict[str, Any]:
    workflow = load(ledger.root)
    options = replace(trial.usual_options(ledger, workflow, group), step=step, test=True, items=[item])
    require_sound(ledger.root, workflow.snapshot, options, read_items=False, warn=False)
    if obstacles := trial.obstacles(ledger, options.plans(workflow)[group], step, has_items=True):
        raise InputError(" ".join(obstacles))
    tried = trial.run(ledger, workflow.snapshot, options)
    outcome = trial.outcomes_of_items(ledger, tried).get(item[0])
    if outcome is None or outcome.status != "completed":
        raise HardwonError((outcome.error if outcome else None) or tried.error or "It gave no answer.")
    usage = {name: tried.summary.get(name) for name in ("model_calls", "usd", "usd_at_least")}
    return {"answer": outcome.output[0], **usage}
