"""Writes the diagnosis to out/. A likely root cause, in a file that was read, goes to the registry."""

import reports
import repository
import step

given, answer = step.output_of("read"), step.output_of("diagnose")
path = repository.tidy(answer["path"])
doubt = None
if path not in {file["path"] for file in given["files"]}:
    doubt = "it names a file that was not read"
elif answer["confidence"] == "low":
    doubt = "the model's confidence is low"
found = {name: answer[name] for name in ("line", "title", "fix")}
found |= {"path": path, "severity": "high", "issue": answer["root_cause"]}
reports.write(
    "report.md",
    f"Diagnosis: run {step.variable('RUN_ID')}",
    reports.finding(found),
    f"This is not recorded, because {doubt}." if doubt else f"Confidence: {answer['confidence']}.",
    reports.section("Prevention", [answer["prevention"]]),
    reports.left_out(given.get("left_out", {})),
    f"## The bug\n\n{reports.fenced(given['request'])}",
)
reports.write_findings([] if doubt else [found])
pitfall = {name: answer[name] for name in ("title", "impact", "prevention")}
pitfall |= {"area": path, "issue": answer["root_cause"], "resolution": answer["fix"]}
step.give(pitfalls=[] if doubt else [pitfall])
