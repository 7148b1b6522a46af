"""The builder's own ways to look: at a source's items, an MCP server's tools and the knowledge."""

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import islice

from hardwon.agent.task import Run, Task
from hardwon.builder.turn import Outcome, Tool, Turn
from hardwon.builder.untried import open_source, require_triable
from hardwon.errors import HaltError, InputError, RefusedError, did_you_mean
from hardwon.ledger.rows import to_json
from hardwon.plan.fetch import is_address
from hardwon.plan.steps import AgentStep, ForEach
from hardwon.plan.workflow import load, open_index
from hardwon.run import trial
from hardwon.run.reading import read_items
from hardwon.secrecy import redacted
from hardwon.sources.items import Items
from hardwon.text.formats import Text
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted

_ITEMS_SHOWN, _ITEMS_COUNTED, _FIELDS_SHOWN, _CHOICES_SHOWN, _LONGEST_VALUE = 3, 2000, 60, 10, 200


class SampleSource(Tool):
    """The fields and first items of a file, sheet or folder, or of the source of the step with this id."""

    name = "sample_source"
    source: Text
    sheet: Text | None = None

    def run(self, turn: Turn) -> Outcome:
        items, notices = items_of(turn, self.source, self.sheet)
        told = f"Sampled {self.source}, which has {counted(len(items), 'item')}."
        return Outcome(told, "\n".join([*notices, *_described(items)]))


class ListServerTools(Tool):
    """The tools of an MCP server that the owner has approved."""

    name = "list_server_tools"
    server: Text

    def run(self, turn: Turn) -> Outcome:
        workflow = load(turn.root)
        if self.server not in (servers := workflow.settings.mcp_servers):
            raise InputError(
                f'No MCP server "{self.server}" is approved.' + did_you_mean(self.server, servers)
            )
        options = trial.usual_options(turn.ledger, workflow)
        with closing(Run(turn.id, turn.ledger, workflow, options, stop=turn.stop)) as run:
            run.hide_secrets()
            try:
                tools = run.servers.tools(self.server)
            except HaltError as error:
                raise RefusedError(str(error)) from None
        lines = (
            f"{self.server}:{one['name']}({', '.join(one['schema'].get('properties', ()))}),"
            f" {'read-only' if one['read_only'] else 'with effects'}: {one['description']:.300}"
            for one in tools
        )
        return Outcome(f'Listed the tools of "{self.server}".', redacted("\n".join(lines)))


class Search(Tool):
    """Find notes and learnings by their words and meaning."""

    name = "search"
    query: Text

    def run(self, turn: Turn) -> Outcome:
        with closing(open_index(turn.root)) as index:
            hits, notices = index.search(self.query, 5)
        found = [f"{hit.path}: {hit.text}" for hit in hits] or ["Nothing matches."]
        return Outcome(f'Searched for "{self.query:.80}".', "\n".join([*found, *notices]))


def items_of(turn: Turn, source: str, sheet: str | None = None) -> tuple[Items, list[str]]:
    """With any notices. `source` is a path, or a step that has a source."""
    workflow = turn.plan.workflow()
    options = replace(trial.usual_options(turn.ledger, workflow), test=True, turn=turn.id)
    run = Run(turn.id, turn.ledger, workflow, options, stop=turn.stop)
    plan = run.plans[options.groups[0]]
    step = plan.steps.get(source)
    if isinstance(step, AgentStep) and step.for_each:
        require_triable(turn.plan)
    elif is_address(source):
        raise RefusedError(
            "An address is fetched only with the owner's yes. Make it a step's source, and sample that"
            " step once it is approved."
        )
    else:
        open_source(workflow, source)
        step = AgentStep(id="sample", for_each=ForEach(source=source, sheet=sheet))
    return read_items(Task(run, plan, step, 1))


def _described(items: Items) -> list[str]:
    """What it takes to choose a key and a schema."""
    rows = [item.fields for item in islice(items, _ITEMS_COUNTED)]
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            values[name] += [] if value in (None, "") else [text_of(value)]
    names = list(values)[:_FIELDS_SHOWN]
    lines = [f"Fields, in the first {counted(len(rows), 'item')}:"] if rows else []
    for name in names:
        filled, distinct = len(values[name]), list(dict.fromkeys(values[name]))
        if len(distinct) == len(rows):
            kinds = "all different"
        elif len(distinct) <= _CHOICES_SHOWN:
            kinds = f"with {to_json([one[:40] for one in distinct])}"
        else:
            kinds = f"{len(distinct):,} different"
        lines.append(f"- {name}: {filled:,} filled, {kinds}")
    if len(values) > len(names):
        lines.append(f"{counted(len(values) - len(names), 'more field is', 'more fields are')} left out.")
    for row in rows[:_ITEMS_SHOWN]:
        lines.append(to_json({name: _shortened(row[name]) for name in names if name in row}))
    return lines


def _shortened(value: object) -> object:
    text = text_of(value)
    return f"{text[:_LONGEST_VALUE]} [...]" if len(text) > _LONGEST_VALUE else value
