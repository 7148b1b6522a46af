"""Writes the review to out/: a report to read, and the findings for the resolve workflow."""

import reports
import step

diff, kept, set_aside = step.output_of("diff"), [], []
for row in step.output_of("synthesize"):
    for finding in row["findings"]:
        (kept if finding.pop("number") in row["keep"] else set_aside).append({"path": row["path"], **finding})
kept.sort(key=lambda one: (reports.SEVERITIES.index(one["severity"]), one["path"], one["line"]))
files = {change["path"] for change in diff["changes"]}
reports.write(
    "report.md",
    f"Review: run {step.variable('RUN_ID')}",
    f"Files reviewed: {len(files)}, against {diff['base'][:12]}. Findings: {len(kept)}.",
    reports.section("Findings", [reports.finding(one) for one in kept]),
    reports.section("Set aside as repeated or wrong", [reports.finding(one) for one in set_aside]),
    reports.left_out(diff["left_out"]),
)
reports.write_findings(kept)
step.give(findings=len(kept))
