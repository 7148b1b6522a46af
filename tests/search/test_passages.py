"""Passages are short and verbatim, and lose nothing."""

from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.search.passages import passages

PIECES = [
    "# ",
    "## T",
    "\n",
    "\n\n",
    "- ",
    "```",
    "---",
    "a: b",
    "word ",
    "End. ",
    "x" * 399,
    "猫" * 450,
    "\t",
]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_passages_cover_the_text_and_fit_the_embedder(text):
    found = passages("learnings/a.md", text)
    assert all(passage.text in text and 0 < len(passage.text) <= 400 for passage in found)
    assert all(len(passage.titled) <= 500 for passage in found)
    joined = iter("".join(passage.text for passage in found))
    assert all(char in joined for char in "".join(text.split()))


def test_neighbours_share_a_line_and_know_their_headings():
    one, two, three = (letter * 180 for letter in "abc")
    found = passages("learnings/a.md", f"# Acme\n## Prices\n{one}\n{two}\n{three}\n")
    assert [passage.text for passage in found] == [f"# Acme\n## Prices\n{one}\n{two}", f"{two}\n{three}"]
    assert found[1].titled == f"Acme, Prices\n{two}\n{three}"


def test_short_lines_go_three_to_a_passage():
    found = passages("learnings/a.md", "# T\n- a\n- b\n- c\n- d\n")
    assert [passage.text for passage in found] == ["# T\n- a\n- b\n- c", "- c\n- d"]
