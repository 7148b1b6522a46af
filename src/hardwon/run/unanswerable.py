"""Items that no call could answer, so that each fails alone and costs nothing."""

from hardwon.agent.task import Task
from hardwon.models.context import most_characters
from hardwon.plan.steps import AgentStep
from hardwon.run.ready import by_rules
from hardwon.sources.items import UNREADABLE, Item, shown
from hardwon.text.json_schema import text_of

# Any model has room for this much, so most items need no look-up.
_ALWAYS_FITS = 2000


def why_unanswerable(task: Task[AgentStep], item: Item) -> str | None:
    if UNREADABLE in item.fields:
        return str(item.fields[UNREADABLE])
    sizes = {name: len(text_of(value)) for name, value in shown(task.step, item.fields).items()}
    size = sum(sizes.values())
    if size <= _ALWAYS_FITS or item.carried:
        return None
    most = most_characters(task.model, task.stated)
    if size <= most or by_rules(task, item):
        return None
    largest = max(sizes, key=sizes.__getitem__)
    return (
        f'It is too large for {task.model}, which is sent {most:,} characters at most: "{largest}" has'
        f" {sizes[largest]:,} characters. Shorten or split it, or leave it out of for_each.fields."
    )
