"""Says that the diff is empty, and clears the last review's findings."""

import reports
import step

diff = step.output_of("diff")
told = f"No text has changed since {diff['base'][:12]}. To review commits, give --var BASE=BRANCH."
reports.write("report.md", "Nothing to review", told, reports.left_out(diff["left_out"]))
reports.write_findings([])
step.give()
