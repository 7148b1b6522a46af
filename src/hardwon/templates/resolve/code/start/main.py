"""Takes the findings of a review: JSON as code-review and debug write it, or any text."""

import json
import re
import sys

import reports
import repository
import request
import step

ASK = "Fix these findings of a review. Leave one that is wrong or already fixed, and say so."


def parsed(text):
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        sys.exit(f"FINDINGS is not valid JSON: {error}.")
    findings = value.get("findings") if isinstance(value, dict) else value
    if not isinstance(findings, list):
        sys.exit('FINDINGS should be a list, or an object with the list "findings".')
    for number, one in enumerate(findings, start=1):
        texts = ("path", "title", "issue", "fix", "severity")
        is_sound = isinstance(one, dict) and all(isinstance(one.get(name) or "", str) for name in texts)
        if not is_sound or not one.get("path") or not (one.get("title") or one.get("issue")):
            sys.exit(f'FINDINGS, finding {number}: needs a "path", and a "title" or an "issue", as text.')
        one |= {name: one[name].strip() for name in texts if one.get(name)}
        one["severity"] = (one.get("severity") or "").strip(" .").lower() or "unrated"
    return findings


repository.require()
step.number("ATTEMPTS")
if (lowest := step.variable("SEVERITY").lower()) not in reports.SEVERITIES:
    sys.exit(f'SEVERITY should be high, medium or low, not "{lowest}".')
text = request.document("FINDINGS", "findings.json")
if not text:
    sys.exit("Name a code-review or debug workspace, or a file: hardwon run --var FINDINGS=PATH")
# Findings pasted from a chat come in a code fence.
inside = fenced[1] if (fenced := re.fullmatch(r"```\w*\s*\n(.*)\n```", text, re.DOTALL)) else text
if not re.match(r"\s*(\{|\[\s*[{\]])", inside) and not step.variable("FINDINGS").lower().endswith(".json"):
    request.begin(f"{ASK}\n\n{text}")
else:
    below = reports.SEVERITIES[reports.SEVERITIES.index(lowest) + 1 :]
    if findings := [one for one in parsed(inside) if one["severity"] not in below]:
        lines = (f"- {reports.finding(one)}" for one in findings)
        request.begin("\n".join([ASK, *lines]), [one["path"] for one in findings])
    else:
        step.give(next="nothing-to-resolve")
