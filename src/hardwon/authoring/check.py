"""`hardwon check`: what would stop a run, and the faults of the report, the schedules and the alerts."""

from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import SETTINGS, SOUL
from hardwon.plan.notifications import wishes
from hardwon.plan.options import Options
from hardwon.plan.servers import expanded
from hardwon.plan.settings import environment
from hardwon.plan.workflow import Snapshot, Workflow
from hardwon.report.faults import faults as report_faults
from hardwon.run.check import Findings, check_run
from hardwon.sources.on_disk import watched_sources


def check(
    root: Path, options: Options, snapshot: Snapshot | None = None, *, read_items: bool = True
) -> Findings:
    found, workflow = check_run(root, options, snapshot, read_items=read_items)
    if workflow:
        with found.at():
            _check_unattended(workflow, found)
    errors, warnings = report_faults(root, workflow)
    found.errors += errors
    found.warnings += warnings
    return found.distinct()


def _check_unattended(workflow: Workflow, found: Findings) -> None:
    settings, environ = workflow.settings, environment(workflow.root) if workflow.settings.notify else {}
    for number, schedule in enumerate(settings.schedules):
        place = f"{SETTINGS}, schedules[{number}]"
        found.errors += [f"{place}.{fault}" for fault in schedule.faults()]
        if schedule.groups:
            with found.at(f"{place}.groups"):
                workflow.groups(schedule.groups)
        if schedule.watch and not found.errors:
            plans = (workflow.plan(group, {}) for group in workflow.groups(schedule.groups))
            if not any(source for plan in plans for source in watched_sources(plan)):
                found.errors.append(
                    f"{place}.watch: there is nothing to watch. That takes a for_each whose source is a file"
                    " or a folder, and one that no step writes."
                )
    for number, target in enumerate(settings.notify):
        place = f"{SETTINGS}, notify[{number}].url"
        try:
            expanded(target.url, environ)
        except InputError as error:
            found.unready.append(f"{place}: {error}")
            continue
        with found.at(place):
            target.service(environ)
    if any("pulse" in target.on for target in settings.notify):
        with found.at():
            found.warnings += [
                f'{SOUL}, Notifications: no rule reads "{sentence:.100}", so it has no effect.'
                for sentence in wishes(workflow.root).unread
            ]
