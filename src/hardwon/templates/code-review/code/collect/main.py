"""Puts the reviewers' findings side by side, numbered, for each part of the diff that has any."""

import step

REVIEWERS = ("correctness", "security", "design")

parts = {}
for reviewer in REVIEWERS:
    for row in step.output_of(reviewer):
        for finding in row["findings"]:
            part = {name: row[name] for name in ("path", "part", "diff", "uses")} | {"findings": []}
            found = parts.setdefault((row["path"], row["part"]), part)["findings"]
            found.append({"number": len(found) + 1, "reviewer": reviewer, **finding})
step.give(parts=list(parts.values()))
