"""Seeded properties of the no-loss check, on generated documents."""

import json
import textwrap
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.no_loss.check import check_no_loss

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
VERBS = ["Keep", "Never send", "Always check", "Do not drop", "Prüfe", "확인"]
OBJECTS = ["`job_id`", "*.log files", "1,200 rows", "-5 points", "€3.50", "the 备份", "docs/a.txt", '"Done"']
ENDINGS = ["before noon", "unless it is empty", "and tell the owner", "for >= 3 days"]
rules = st.tuples(*map(st.sampled_from, (VERBS, OBJECTS, ENDINGS))).map(lambda parts: " ".join(parts) + ".")
documents = st.lists(rules, min_size=4, max_size=12, unique=True).map(
    lambda found: {"Billing": found[::2], "Shipping": found[1::2]}
)
MARKS = ["\n", "\n\n", " ", "  ", "- ", "1. ", "# ", "> ", "|", "|-|", "`", "```", "*", "**", "_", ":", ". "]
MARKS += [
    "<!--",
    "-->",
    "<a>",
    "</a>",
    "~~",
    "---",
    "\0",
    "\\",
    "[a]",
    "&#0;",
    "&nbsp;",
    "Then",
    "a",
    "3",
    "好",
]
noise = st.lists(st.sampled_from(MARKS) | st.characters(), max_size=40).map("".join)


def render(document, random):
    """The document in a random layout, over two texts."""
    texts = ["# Handbook\n\n", ""]
    for title in random.sample(list(document), len(document)):
        some = [rule.replace("Do not", random.choice(["Don't", "**Do not**"])) for rule in document[title]]
        some = [rule.replace("1,200", random.choice(["1,200", "1200"])).replace(">=", "≥") for rule in some]
        bullet = random.choice(["- ", "* ", ""])
        lines = [bullet + rule for rule in some] if bullet else [" ".join(some)]
        width, indent = random.randint(20, 80), " " * len(bullet)
        body = "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line in lines)
        texts[random.randrange(2)] += f"{random.choice(['##', '###'])} Rules\n#### {title}\n\n{body}\n\n"
    return [text.replace("\n", random.choice(["\n", "\r\n"])) for text in texts]


@seeded
@given(documents, st.randoms())
def test_layout_never_matters(document, random):
    assert check_no_loss(render(document, random), render(document, random)).ok


@seeded
@given(documents, st.randoms(), st.sampled_from(["delete", "move", "drop a word", "add"]))
def test_layout_never_hides_harm(document, random, harm):
    old = render(document, random)
    billing, shipping = list(document["Billing"]), list(document["Shipping"])
    rule = billing.pop(random.randrange(len(billing)))
    if harm == "move":
        shipping.append(rule)
    elif harm == "add":
        billing += [rule, "Sundays are free."]
    elif harm == "drop a word":
        words = rule.split()
        del words[random.randrange(len(words) - 1)]
        billing.append(" ".join(words))
    assert not check_no_loss(old, render({"Billing": billing, "Shipping": shipping}, random)).ok


@seeded
@given(st.lists(rules, min_size=2, max_size=6, unique=True), st.data())
def test_steps_pass_in_their_order_only(steps, data):
    shuffled = data.draw(st.permutations(steps))
    old, new = ("".join(f"{at}. {step}\n" for at, step in enumerate(side, 1)) for side in (steps, shuffled))
    assert check_no_loss(old, new).ok == (shuffled == steps)


@settings(seeded, max_examples=250)
@given(noise, noise)
def test_any_text_equals_itself_and_any_report_is_json(old, new):
    assert check_no_loss(old, old).ok
    report = check_no_loss(old, new)
    assert json.loads(json.dumps(asdict(report))) == asdict(report)
