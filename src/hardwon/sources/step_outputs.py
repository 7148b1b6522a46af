"""An earlier step's output as a source."""

from typing import Any

from hardwon.errors import InputError
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan
from hardwon.sources.items import key_fields
from hardwon.tables.row_stream import RowStream, numbered
from hardwon.text.json_schema import value_of


def rows_in_output(plan: Plan, step: AgentStep, source: str, output: Any) -> RowStream:
    output = value_of(output) if isinstance(output, str) else output
    if isinstance(output, dict):
        # Models like to wrap a list, as in {"tasks": [...]}.
        lists = {name: value for name, value in output.items() if isinstance(value, list)}
        filled = [name for name, value in lists.items() if value]
        if not lists or any(name in output for name in key_fields(plan, step)):
            output = [output]
        elif len(filled) > 1:
            raise InputError(
                f'The output of step "{source}" has several lists ({", ".join(filled)}). Have it give one.'
            )
        else:
            output = lists[filled[0]] if filled else []
    if not isinstance(output, list):
        raise InputError(
            f'The output of step "{source}" is not a list. Give that step a validation_schema for one.'
        )
    return RowStream(numbered(row if isinstance(row, dict) else {"value": row} for row in output))
