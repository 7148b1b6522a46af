"""Writes the reports in out/."""

import json
import re

import step

SEVERITIES = ("high", "medium", "low")


def one_line(text):
    return " ".join(str(text).split())


def fenced(text, language=""):
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def section(title, lines):
    """Nothing if there are no lines."""
    return "\n".join([f"## {title}\n", *(f"- {one_line(line)}" for line in lines)]) if lines else ""


def left_out(files):
    return section("Files left out", [f"`{name}`: {why}." for name, why in files.items()])


def finding(found):
    place = f"{found['path']}:{found['line']}" if found.get("line") else found["path"]
    title = found.get("title") and f"{found['title'].rstrip('.')}."
    said = filter(None, [title, found.get("issue"), found.get("fix") and f"Fix: {found['fix']}"])
    return one_line(" ".join([f"`{place}` ({found['severity']})", *said]))


def write(name, title, *parts):
    step.publish(name, "\n\n".join(filter(None, [f"# {one_line(title)}", *parts])) + "\n")


def write_findings(findings):
    """In the form that the resolve workflow reads."""
    told = {"run": step.variable("RUN_ID"), "findings": findings}
    step.publish("findings.json", json.dumps(told, indent=2, ensure_ascii=False) + "\n")
