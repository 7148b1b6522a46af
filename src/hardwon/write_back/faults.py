"""What is wrong with a target, found with no request."""

from collections.abc import Iterator, Mapping

from hardwon.errors import InputError
from hardwon.plan.servers import expanded
from hardwon.plan.workflow import Workflow
from hardwon.plan.write_back import WriteBack
from hardwon.tables.declarations import find_table
from hardwon.tables.filters import matcher
from hardwon.write_back.request import require_fixed_host


def unset_variables(target: WriteBack, environ: Mapping[str, str]) -> Iterator[str]:
    try:
        expanded([target.url, target.headers, target.body], environ)
    except InputError as error:
        yield str(error)


def require_sound(workflow: Workflow, target: WriteBack, environ: Mapping[str, str]) -> None:
    find_table(workflow.tables, target.table)
    matcher(target.where)
    if not any(unset_variables(target, environ)):
        require_fixed_host(target, environ)
