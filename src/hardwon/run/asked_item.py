"""Makes an item of the fields that a step is asked about, as its source would have."""

import difflib

from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep, Step
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.run.receipts import as_cell
from hardwon.sources.items import Fields, Item, key_fields, needed_fields, shown
from hardwon.tables.declarations import SERIAL, key_of
from hardwon.tables.filters import matcher
from hardwon.text.json_schema import value_of

# Few enough that the number they make is exact in JavaScript and in a spreadsheet.
_HEX_DIGITS_OF_A_KEY = 12
_MISSPELT = 0.75


def askable(plan: Plan, step_id: str) -> AgentStep:
    def can_be_asked(step: Step) -> bool:
        return isinstance(step, AgentStep) and bool(step.for_each and plan.table(step.save_to))

    step = plan.step(step_id)
    if not isinstance(step, AgentStep) or not can_be_asked(step):
        others = ", ".join(one.id for one in plan.steps.values() if can_be_asked(one))
        raise InputError(
            f'Step "{step_id}" cannot be asked: that takes a "for_each", and a table as its "save_to".'
            + (f" These can: {others}." if others else "")
        )
    return step


def item_of(task: Task[AgentStep], given: Fields, is_text: bool) -> Item:
    step, keys = task.step, key_fields(task.plan, task.step)
    assert step.for_each
    fields = {name: cell.strip() for name, cell in given.items()} if is_text else dict(given)
    _refuse_misspelt(task, fields, [*keys, *needed_fields(step)])
    if all(map(_is_blank, shown(step, fields).values())):
        wanted = f" Give it {' or '.join(step.for_each.fields)}." if step.for_each.fields else ""
        raise InputError(f'The item has nothing that step "{step.id}" shows the model.{wanted}')
    if not matcher(step.for_each.where)(fields):
        raise InputError(f'Step "{step.id}" takes only items where {to_json(step.for_each.where)}.')
    if not keys:
        return Item(to_json({SERIAL: f"{fingerprint(fields)}-1"}), fields, is_text)
    if len(keys) == 1 and _is_blank(fields.get(keys[0])):
        fields.pop(keys[0], None)
        fields = {keys[0]: _made_key(task, keys[0], fields), **fields}
    try:
        return Item(key_of(keys, fields), fields, is_text)
    except InputError as error:
        raise InputError(f"The item cannot be saved: {error}.") from None


def forms_of(item: Item) -> list[Item]:
    """The item, and then the same as a source of the other kind has it: all text, or with types."""
    if item.is_text:
        other = {
            name: value_of(value) if isinstance(value, str) else value for name, value in item.fields.items()
        }
    else:
        other = {name: as_cell(value) for name, value in item.fields.items()}
    return [item] if other == item.fields else [item, Item(item.key, other, not item.is_text)]


def _made_key(task: Task[AgentStep], name: str, fields: Fields) -> str | int:
    """From its content, so that the same item has the same key in whichever way it is asked."""
    cells = {field: as_cell(value) for field, value in fields.items()}
    mark, table = fingerprint(cells)[:_HEX_DIGITS_OF_A_KEY], task.plan.table(task.step.save_to)
    assert table
    for key in (f"ask-{mark}", int(mark, 16)):
        if table.schema.allows(name, key):
            return key
    raise InputError(
        f'The item needs its key, "{name}": the row_schema of "{table.name}" takes no made-up one.'
    )


def _refuse_misspelt(task: Task[AgentStep], fields: Fields, wanted: list[str]) -> None:
    table = task.plan.table(task.step.save_to)
    assert table
    known = {*wanted, *task.step.named_fields, *table.schema.fields}
    strays = {name.lower().strip(): name for name in fields if name not in known}
    for name in (name for name in wanted if name not in fields):
        if near := difflib.get_close_matches(name.lower(), strays, n=1, cutoff=_MISSPELT):
            raise InputError(f'The item has "{strays[near[0]]}" and no "{name}". Did you mean "{name}"?')


def _is_blank(value: object) -> bool:
    return not as_cell(value)
