"""Standard input, and what holds for every source: an item too large, and no item at all."""

import io
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hardwon.cli import app

SHEET = (Path(__file__).parent / "samples/orders.xlsx").read_bytes()


def piped(project, content, *arguments):
    return CliRunner().invoke(app, ["run", *arguments, "--json", "-w", str(project.root)], input=content)


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("ID;text\r\n007;a\r\n".encode("utf-16"), ["007"]),
        (b'{"id": 1}\n{"id": 2}\n', [1, 2]),
        (b'[\n{"id": 1}]', [1]),
        (b'{\n"id": 1}', [1]),
        (SHEET, ["007", "008", "9"]),
    ],
    ids=["csv", "jsonl", "json", "object", "sheet"],
)
def test_standard_input_is_read_in_any_format(project, model, content, ids):
    model.always({"label": "a"})
    project.triage(for_each={"source": "-"})
    assert json.loads(piped(project, content, "--estimate").stdout)["model_calls"] == len(ids)
    assert piped(project, content).exit_code == 0
    assert [row["id"] for row in project.rows()] == ids


def test_an_ask_needs_no_standard_input_and_is_held_to_the_same_size(project, model):
    model.always({"label": "a"})
    project.triage(for_each={"source": "-"})
    assert project.cli("ask", "work", "--field", "id=1").code == 0
    done = project.cli("ask", "work", "--field", "id=2", "--field", f"text={'word ' * 400_000}")
    assert "too large" in done.out + done.err and len(model.requests) == 1


def test_a_resume_has_the_same_standard_input(project, model):
    model.always("no label")
    project.triage(for_each={"source": "-"})
    assert piped(project, b"id\n1\n").exit_code == 1
    model.always({"label": "a"})
    project.run(command="resume")
    assert project.rows() == [{"id": "1", "label": "a"}]


def test_standard_input_is_checked_first_and_read_only_if_it_is_a_source(project, model):
    project.triage(for_each={"source": "-"})
    done = piped(project, b"id\n1\n1\n")
    assert done.exit_code == 2 and "standard input, line 3: duplicate key" in done.output
    assert "reads its items from standard input" in project.workspace.check()["warnings"][0]
    project.triage()
    project.workspace.estimate(stdin=(stream := io.BytesIO(b"for the next command")))
    assert stream.tell() == 0


@pytest.mark.parametrize("source", ["inbox.csv", "inbox.jsonl", "given"])
def test_an_item_too_large_fails_alone_before_any_call(project, model, source):
    model.always({"label": "a"})
    items = [{"id": "1", "text": "word " * 400_000}, {"id": "2", "text": "fine"}]
    project.triage(for_each={"source": source})
    project.tables(rows={}, given={})
    project.write("inbox.csv", "id,text\n" + "".join(f"{one['id']},{one['text']}\n" for one in items))
    project.write("inbox.jsonl", "\n".join(map(json.dumps, items)))
    project.workspace.tables.upsert("given", items)
    assert project.workspace.estimate()["model_calls"] == 1
    error = project.run(code=1)["error"]
    assert "1 of 2 items failed: 1. The first: It is too large" in error and '"text" has' in error
    assert (len(model.requests), [row["id"] for row in project.rows()]) == (1, ["2"])


def test_a_large_field_that_the_model_is_not_shown_does_no_harm(project, model):
    model.always({"label": "a"})
    project.triage(for_each={"fields": ["text"]})
    project.write("inbox.csv", f"id,text,log\n1,fine,{'x' * 2_000_000}\n")
    assert project.run()["model_calls"] == 1


@pytest.mark.parametrize("source", ["inbox.csv", "in", "in/*.pdf"])
def test_an_empty_source_says_so(project, model, source):
    project.triage(0, for_each={"source": source})
    (project.root / "in").mkdir()
    assert project.workspace.check()["warnings"] == [f"{source} has no items."]
    assert f"{source} has no items." in json.dumps(project.run())
