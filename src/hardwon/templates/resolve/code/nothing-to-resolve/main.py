"""Says that no finding is to be fixed."""

import reports
import step

reports.write("report.md", "Nothing to resolve", f"No finding is {step.variable('SEVERITY')} or above.")
step.give()
