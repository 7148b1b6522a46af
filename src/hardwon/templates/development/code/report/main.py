"""Writes out/report.md on the edits. The run fails if they could not be made, or fail the tests."""

import shlex
import sys

import reports
import repository
import step

given, applied, tested = (step.output_of(name) for name in ("read", "apply", "test"))
patch = step.FOLDER.with_name("apply") / "changes.patch"
undo = shlex.join(["git", "-C", str(repository.ROOT), "apply", "-R", str(patch)])
if not applied["changed"]:
    state = "No file was changed."
elif step.is_test():
    state = "This was a test run, so the edits were not made."
else:
    state = f"The edits are in the working tree, uncommitted. To take them back:\n\n    {undo}"
reports.write(
    "report.md",
    f"{'Failed' if tested['failure'] else 'Done'}: run {step.variable('RUN_ID')}",
    applied["summary"],
    state,
    reports.section("Files", [f"`{name}`" for name in applied["changed"]]),
    reports.left_out(given.get("left_out", {})),
    f"## Checks, on attempt {tested['attempt']}",
    reports.fenced(tested["failure"] or tested["tests"]),
    applied["patch"] and f"## Patch\n\n{reports.fenced(applied['patch'], 'diff')}",
)
if tested["failure"]:
    sys.exit(f"{tested['failure'][:800]}\nThat was attempt {tested['attempt']}. See out/report.md. {state}")
step.give(changed=applied["changed"])
