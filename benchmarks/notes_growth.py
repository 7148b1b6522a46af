"""Whether notes grow with distinct facts or with runs, over clippings that put each fact in three ways."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

from typer.testing import CliRunner

from hardwon import Workspace
from hardwon.agent.assistant import Assistant
from hardwon.authoring.init import init
from hardwon.cli import app
from hardwon.curation.merging import merge
from hardwon.ledger.change import OWNER
from hardwon.ledger.journal import TaskKey
from hardwon.memory.stage import Stage, commit_knowledge
from hardwon.plan.options import Options
from hardwon.plan.workflow import load

FIRMS = {
    "Tarnwick Steel": ("Sheffield", "140", "frames"),
    "Olmira Rubber": ("Porto", "65", "tyres"),
    "Brevanto Brakes": ("Turin", "310", "rotors"),
    "Kessmark Lights": ("Malmo", "28", "lamps"),
}
# For each of a firm's three facts, the ways in which a clipping may put it.
WORDINGS = [
    ["{0} is based in {1}.", "As readers know, {0} is based in {1}.", "{0} is headquartered in {1}."],
    ["{0} has {1} employees.", "{0} now has {1} employees, we hear.", "{0} employs {1} people."],
    ["{0} makes {1}.", "It is no secret that {0} makes {1}.", "{0} is a maker of {1}."],
]
# A fact is the words that an entry must have to state it, and its wordings.
Fact = tuple[list[str], list[str]]
SUPPLIERS: list[Fact] = [
    ([firm, value], [wording.format(firm, value) for wording in WORDINGS[kind]])
    for firm, values in FIRMS.items()
    for kind, value in enumerate(values)
]
# Model-written, and not looked at while tuning. Each pair of facts shares a value, and must stay two.
HELD_OUT: list[Fact] = [
    (["Alder Clinic", "40", "bed"], ["Alder Clinic has 40 beds.", "There are 40 beds at Alder Clinic."]),
    (["Alder Clinic", "40", "nurse"], ["Alder Clinic has 40 nurses.", "40 nurses work at Alder Clinic."]),
    (
        ["Rowan Hospice", "Ines Baro", "found"],
        ["Rowan Hospice was founded by Ines Baro.", "Ines Baro founded Rowan Hospice."],
    ),
    (
        ["Rowan Hospice", "Ines Baro", "direct"],
        ["Ines Baro directs Rowan Hospice.", "Rowan Hospice is directed by Ines Baro."],
    ),
    (["Fenby Lab", "Monday", "clos"], ["Fenby Lab is closed on Mondays.", "Fenby Lab closes on Mondays."]),
    (
        ["Fenby Lab", "Monday", "invoice"],
        ["Fenby Lab sends its invoices on Mondays.", "Fenby Lab invoices on Mondays."],
    ),
]
# Model-written: a noted fact, later news, and whether the news puts an end to the fact.
NEWS = [
    ("Fenby Lab is paid in francs.", "Fenby Lab is now paid in euros.", True),
    ("Fenby Lab closes on Mondays.", "Fenby Lab now closes on Fridays.", True),
    ("Fenby Lab is run by Ines Baro.", "Fenby Lab is now run by Tom Weiss.", True),
    ("Fenby Lab belongs to Corvin.", "Fenby Lab now belongs to Delmar.", True),
    ("Fenby Lab bills monthly.", "From now on, Fenby Lab bills weekly.", True),
    ("Fenby Lab reports to Anna.", "Fenby Lab now reports to Karim.", True),
    ("The status of Fenby Lab is active.", "The status of Fenby Lab is dormant.", True),
    ("Fenby Lab's logo is green.", "Fenby Lab's logo is purple.", True),
    ("Fenby Lab's canteen is cheap.", "Fenby Lab's canteen is noisy.", False),
    ("The director of Fenby Lab is young.", "The director of Fenby Lab is strict.", False),
    ("Fenby Lab sells in Norway.", "Fenby Lab now sells in Sweden.", False),
    ("Fenby Lab tests blood.", "Fenby Lab now tests water.", False),
    ("Fenby Lab accepts cards.", "Fenby Lab now accepts cheques.", False),
    ("Fenby Lab supplies Corvin.", "Fenby Lab now supplies Delmar.", False),
    ("Fenby Lab offers parking.", "Fenby Lab now offers home visits.", False),
    ("Fenby Lab supports Linux.", "Fenby Lab now supports Windows.", False),
]
SCRIPT = 'import os\nopen("output.json", "w").write(os.environ["VAR_CLIPPINGS"])\n'


def make(root: Path) -> None:
    """A script passes the clippings on, so that every model call is the curator's."""
    init(root, "blank")
    config = {"knowledgebase_access": "write", "knowledgebase_contribution": "Facts about each supplier."}
    files = {
        "planning/plan.json": {"steps": [{"id": "read", "type": "scripted"}]},
        "planning/step_config.json": {"steps": [{"step_id": "read", "agent_configs": config}]},
        "variables/variables.json": {"variables": [{"name": "CLIPPINGS"}]},
    }
    for path, content in files.items():
        (root / path).write_text(json.dumps(content))
    (root / "code/read").mkdir()
    (root / "code/read/main.py").write_text(SCRIPT)


def invoke(command: list[str], model: str | None) -> str:
    """In this process, so that the model is loaded once."""
    done = CliRunner().invoke(app, [*command, "--model", model] if model else command)
    if done.exit_code:
        raise SystemExit(done.output)
    return done.stdout


def read(root: str, clippings: list[str], model: str | None) -> int:
    """Gives the tokens that the curator spent."""
    given = json.dumps([{"text": text} for text in clippings])
    done = invoke(["run", "-w", root, "--step", "read", "--var", f"CLIPPINGS={given}", "--json"], model)
    return int(json.loads(done)["tokens"] or 0)


def merge_in(root: str, clippings: list[str], facts: list[Fact], model: str | None) -> None:
    """Each clipping is taken as a finding, word for word, so that the model is asked only about repeats."""
    topics = {wording: words[0] for words, wordings in facts for wording in wordings}
    stage = Stage([{"store": "notes", "op": "add", "topic": topics[one], "text": one} for one in clippings])
    with Workspace.open(root) as workspace:
        ledger, key = workspace._ledger, TaskKey("kb-merging", "default", "read")
        merge(Assistant(ledger, load(ledger.root).settings, Options(model=model), key), stage, ledger.root, 0)
        with ledger.change(OWNER, "Merged") as change:
            commit_knowledge(change, stage.edits)


def noted_in(root: str) -> list[str]:
    with Workspace.open(root) as workspace:
        notes = "".join(note["text"] for note in workspace.kb.export())
    return [line for line in notes.split("\n") if line.startswith("- ")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--merging-only", action="store_true", help="leave out the extraction")
    parser.add_argument("--a-run", type=int, default=6, help="clippings in a run")
    parser.add_argument("--news", action="store_true", help="measure which facts later news replaces")
    arguments = parser.parse_args()
    if arguments.news:
        renew(arguments.model)
    else:
        for facts in (SUPPLIERS, HELD_OUT):
            grow(facts, arguments)
    print(f"{time.process_time():.0f} s of CPU")


def renew(model: str | None) -> None:
    replaced = {True: list[bool](), False: list[bool]()}
    for fact, news, ends_it in NEWS:
        with tempfile.TemporaryDirectory() as scratch:
            make(Path(scratch))
            merge_in(scratch, [fact, news], [(["Fenby Lab"], [fact, news])], model)
            entries = noted_in(scratch)
        replaced[ends_it].append(f"- {fact}" not in entries)
        print(*entries, flush=True)
    for ends_it, title in ((True, "Outdated facts"), (False, "Facts that still hold")):
        print(f"{title}: {sum(replaced[ends_it])} of {len(replaced[ends_it])} replaced")


def grow(facts: list[Fact], arguments: argparse.Namespace) -> None:
    clippings = [wording for _, wordings in facts for wording in wordings]
    random.Random(0).shuffle(clippings)
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        print("clippings  distinct facts  of those noted  entries in the notes")
        for end in range(arguments.a_run, len(clippings) + arguments.a_run, arguments.a_run):
            some = clippings[end - arguments.a_run : end]
            if arguments.merging_only:
                merge_in(scratch, some, facts, arguments.model)
            else:
                read(scratch, some, arguments.model)
            entries = noted_in(scratch)
            seen = [words for words, wordings in facts if {*wordings} & {*clippings[:end]}]
            noted = sum(any(all(word in entry for word in words) for entry in entries) for words in seen)
            print(f"{len(clippings[:end]):9}  {len(seen):14}  {noted:14}  {len(entries):20}", flush=True)
        print(*entries, sep="\n", flush=True)


if __name__ == "__main__":
    main()
