"""Files that were pasted from a web page or a chat, or written by another program."""

import pytest

from hardwon import check_no_loss
from hardwon.errors import InputError
from hardwon.plan.settings import Limits, StepLimits
from hardwon.report import plan
from hardwon.tables.row_files import read_rows
from hardwon.text.formats import parse
from hardwon.text.front_matter import split
from hardwon.text.markdown import blocks, section
from hardwon.text.reading import parse_json


def pasted(text):
    return text.replace(" ", "\xa0")


def test_no_break_spaces_leave_headings_and_items_what_they_are():
    text = pasted("## Success Criteria\n- One fact.\n- Another.")
    assert [(block.kind, block.text) for block in blocks(text)[1:]] == [
        ("item", "One fact."),
        ("item", "Another."),
    ]
    assert section(text, "Success Criteria") == pasted("- One fact.\n- Another.")
    assert "\n".join(block.source for block in blocks(text)) == text


def test_no_break_spaces_in_a_header_and_a_widget_are_spaces():
    assert split(pasted("---\ndescription: Use when: asked\n---\n"), "f")[0] == {
        "description": "Use when: asked"
    }
    widget = '```widget:stat\nsource: db/a.json\nfilter: {"queue": "key accounts"}\n```\n'
    (found,) = plan.parse(pasted(widget)).widgets
    assert (found.faults, found.where) == ([], {"queue": "key accounts"})


@pytest.mark.parametrize(
    ("text", "cause"), [("```json\n{}\n```", "no ``` lines"), (pasted('{"a": 1}'), "a no-break space")]
)
def test_pasted_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_json(text, "f")


@pytest.mark.parametrize("model", [Limits, StepLimits])
def test_a_whole_number_may_have_a_point(model):
    assert repr(parse(model, {"turns": 3.0}, "f").turns) == "3"
    with pytest.raises(InputError, match="turns: should be a valid integer"):
        parse(model, {"turns": 3.5}, "f")


def test_an_array_named_jsonl_gives_its_rows(tmp_path):
    (tmp_path / "a.jsonl").write_text('[\n  {"id": 1},\n  {"id": 2}\n]\n')
    assert read_rows(tmp_path / "a.jsonl").rows == [{"id": 1}, {"id": 2}]


def test_a_row_of_totals_is_kept_and_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("id,amount\n1,5\n2,7\nTotal,12\n")
    found = read_rows(tmp_path / "a.csv", label="a.csv")
    assert found.rows[-1] == {"id": "Total", "amount": "12"}
    assert found.notices == ['a.csv, line 4: "Total" is read as a row. If it sums the others, remove it.']


def test_no_break_spaces_change_no_rule_and_hide_no_field(project):
    rules = "# Rules\n\n- Never send more than 20 messages a day.\n"
    assert check_no_loss(rules, [pasted(rules)]).ok
    project.write("knowledgebase/pitfalls.md", pasted("### PF-001: Totals\n\n- **Area**: src/money.py\n"))
    assert project.workspace.registry.list()[0]["fields"] == {"Area": "src/money.py"}
