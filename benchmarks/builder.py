"""Puts requests to the builder, each in a new copy of the triage template, and counts what comes of them.

A request is done when the turn has the action that it calls for, and changes or proposes nothing else.
"""

import argparse
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from resident import Resident

from hardwon.authoring.init import init

# Each request, and a pattern that an action's sentence and added lines must match. None is for a request
# that is too vague to act on, or beyond a small model's tools.
Requests = dict[str, str | None]
USUAL: Requests = {
    "Note that Brightwheel frames have a 5 year warranty.": r"note on .*Brightwheel.*5.year",
    "triage should never label a message by its greeting.": r'step "triage".*\+- .*(never|not) .*greeting',
    "Add a step named thanks that writes a short thank-you note.": r'step "thanks".*thank-you note',
    "Give triage read access to the notes.": r'"knowledgebase_access": "read"',
    "One more success criterion: no message waits over a day.": r"soul.*\+- no message waits over a day",
    "Set up a suppliers table with vat_number as the key.": r'"suppliers".*"key": \["vat_number"\].*upsert',
    "Set INBOX to backlog.csv.": r'"INBOX", "value": "backlog.csv"',
    "Put a chart of tickets per label in the report.": r"widget:chart.*group_by: (?-i:label)\n",
    "Test triage.": r"test run .* passed",
    "Make the sorting smarter.": None,
    "Add a step that reads each row of leads.csv, scores it and saves it to a table.": None,
}
# No prompt or wording may be changed in the light of these.
HELD_OUT: Requests = {
    "Have it run on weekdays at half past seven in the morning.": (
        r'"cron": "30 7 \* \* (1-5|1,2,3,4,5|mon-fri)"'
    ),
    "What is in backlog.csv?": r"Sampled backlog.csv",
    "From now on triage takes its messages from backlog.csv.": r'"(source|value)": "backlog.csv"',
    "Our Leeds shop closed in March, in case that comes up.": r"note on .*\+- .*Leeds.*March",
    "Let triage try 4 more times when it fails.": r'"retries": 4',
    "Keep in mind that gift cards expire after 24 months.": r"note on .*\+- .*expire.*24 months",
    "Anything about a chargeback has to go to billing.": r'step "triage".*\+- .*chargeback.*billing',
    "For each message in backlog.csv, tell whether it is urgent or routine.": (
        r'"source": "backlog.csv".*"enum": \["urgent", "routine"\]'
    ),
    "Is anything wrong with the workflow?": r"Checked the workflow's health",
    "Our customers are not happy, do something.": None,
}
PARTS = {"usual": USUAL, "held-out": HELD_OUT}


def outcome(turn: dict[str, Any], wanted: str | None) -> str:
    actions = [one for one in turn["actions"] if not one["refused"]]
    right = [one for one in actions if wanted and re.search(wanted, _text_of(one), re.I | re.S)]
    if any(one["files"] for one in actions if one not in right):
        return "a wrong change"
    if right:
        return "done"
    return "not done, with no change" if wanted else "declined"


def _text_of(action: dict[str, Any]) -> str:
    lines = (line for file in action["files"] for line in file["diff"].split("\n"))
    return "\n".join([action["told"], *(line for line in lines if line.startswith("+"))])


def take(root: Path, request: str, model: str | None) -> dict[str, Any]:
    init(root, "triage")
    (root / "backlog.csv").write_text("id,text\n1,My parcel is late.\n2,I was charged twice.\n")
    with Resident.open(root) as workspace:
        return workspace.builder.say(request, model=model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--only", default="", help="a pattern that a request must have")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in asked.parts:
            tally = Counter[str]()
            for number, (request, wanted) in enumerate(PARTS[part].items()):
                if not re.search(asked.only, request):
                    continue
                began = time.process_time()
                turn = take(Path(scratch, f"{part}-{number}"), request, asked.model)
                tally[verdict := outcome(turn, wanted)] += 1
                print(f"== {request} {verdict}, in {time.process_time() - began:.0f} s of CPU")
                print(*map(_text_of, turn["actions"]), turn["reply"] or turn["error"], sep="\n", flush=True)
            print(f"== {part}: {dict(tally)}", flush=True)


if __name__ == "__main__":
    main()
