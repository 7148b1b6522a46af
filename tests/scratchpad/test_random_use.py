"""Random jots, edits, turns, failures, confirmations and going back, against a plain record of what is true.

HARDWON_PAD_SEEDS sets how many threads are played.
"""

import json
import os
import random
import re
from dataclasses import dataclass, field
from itertools import count, product

import pytest
from pydantic_ai.messages import ModelResponse, TextPart

from hardwon import HardwonError, run_conversation
from hardwon.models import client
from hardwon.scratchpad import handover
from hardwon.scratchpad.statements import is_specific
from hardwon.scratchpad.threads import Threads

STEPS = 30
THINGS = [
    "revenue",
    "refunds",
    "churn",
    "traffic",
    "margin",
    "signups",
    "postage",
    "storage",
    "wages",
    "rent",
]
PLACES = ["retail", "export", "wholesale", "online", "airport", "harbour", "campus", "village"]
ACTIONS = {"jot": 3, "expand": 2, "overlap": 2, "answer": 2} | dict.fromkeys(
    ["tighten", "build", "fail", "edit", "delete", "correct", "go_back"], 1
)
FIGURE = re.compile(r"(?P<thing>\w+ \w+) (?:really )?rose (?P<figure>\d+)%\.(?P<marker> \[TK[^]]*\])?")
TO_DOS = [
    "Send the draft out for review",
    "Schedule a call with the designer",
    "Remember we need a demo video",
    "a*b*c and __init__",
    "why do people leave",
    "Shorten the onboarding",
]


@dataclass
class Truth:
    """Her texts that must be in the pad, and the figure that she last gave for each thing."""

    texts: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    def copy(self):
        return Truth([*self.texts], {**self.facts})

    def let_go(self, text):
        self.texts = [one for one in self.texts if one != text]


class Session:
    def __init__(self, seed):
        self.random, self.threads, self.thread = random.Random(seed), Threads("ann"), str(seed)
        things = [f"{place.title()} {thing}" for place, thing in product(PLACES, THINGS)]
        # A word that passes for a name would be a doubt of its own.
        things = [one for one in things if not is_specific(f"{one} rose.")]
        self.random.shuffle(things)
        self.things, self.figures, self.numbers = iter(things), map(str, count(101)), count()
        self.state, self.truth, self.history = self.threads.state(self.thread), Truth(), {}
        self.text, self.is_down, self.built_from, self.log = "", False, {}, []

    def reply(self, request, *_):
        if self.is_down:
            raise client.ModelError("down", fatal=True)
        fields = (request.schema or {}).get("properties", {})
        answer = self.text
        if "mode" in fields:
            # However badly it routes, no note may be lost.
            mode = self.random.choice(fields["mode"]["enum"])
            plan = {"mode": mode, "skill_id": "", "subject": "", "question": ""}
            answer = json.dumps(plan | {"subject_changed": False, "passages": []})
        elif "hook" in fields:
            answer = json.dumps(dict.fromkeys(fields, "") | {"body": self.text})
        return client.Reply(ModelResponse([TextPart(answer)]), 1, 1, 0)

    @property
    def body(self):
        return self.state["artifact"]["body"]

    def say(self, message, base=None, **options):
        self.log.append((message, base, options, self.text))
        self.state = run_conversation("ann", self.thread, message, base, model="openai:gpt-4o", **options)

    def pick(self, is_marked):
        """A sentence that is the only one on its thing, or for a marked one the only one in those words."""
        found = list(FIGURE.finditer(self.body))
        fitting = [one for one in found if bool(one["marker"]) == is_marked]
        if is_marked:
            return self.choice([one for one in fitting if self.body.count(one["thing"]) == 1])
        return self.choice([one for one in fitting if one[0] in self.truth.texts])

    def choice(self, options):
        return self.random.choice(options) if options else None

    def give(self, thing, figure=None):
        self.truth.facts[thing] = figure or next(self.figures)
        self.truth.texts.append(text := f"{thing} rose {self.truth.facts[thing]}%.")
        return text

    def invention(self):
        """A new figure, one of hers said of another thing, or one of hers again."""
        known = self.choice(list(self.truth.facts.items())) or (next(self.things), next(self.figures))
        other = (
            f"{self.random.choice(['Winter', 'Evening', 'Student'])} {self.random.choice(['fines', 'sales'])}"
        )
        options = [(next(self.things), next(self.figures)), (other, known[1]), known]
        return "{} rose {}%.".format(*self.random.choice(options))

    def jot(self, base=None):
        self.is_down = self.random.random() < 0.3
        if self.random.random() < 0.4:
            self.truth.texts.append(note := f"{self.random.choice(TO_DOS)} (x{'x' * next(self.numbers)})")
        else:
            note = self.give(next(self.things))
        self.say(note, base)

    def go_back(self):
        if base := self.choice([one["version"] for one in self.state["versions"][:-1]]):
            self.truth = self.history[base].copy()
            self.jot(base)

    def expand(self):
        self.text = f"{self.invention()} It matters{'!' * next(self.numbers)}"
        self.say("Expand this")

    def tighten(self):
        if old := self.pick(is_marked=False):
            self.truth.let_go(old[0])
            self.text = f"{old['thing']} really rose {old['figure']}%."
            self.say("Tighten this", selection=old[0], selection_start=old.start())
            # The model's own sentence in the same words may have been the one that was tightened.
            self.truth.texts += [self.text] if self.text in self.body else [old[0]]

    def build(self):
        self.text = self.invention()
        self.say("Go", skill_id="social_post")
        for tab in self.state["derived"]:
            self.built_from.setdefault(tab["id"], self.body)

    def fail(self):
        before, self.is_down = self.state["artifact"], True
        if self.body:
            with pytest.raises(HardwonError, match="down"):
                self.say(self.random.choice(["Expand this", "Can you make it punchier?", "Brainstorm"]))
        assert self.threads.state(self.thread)["artifact"] == before

    def edit(self, meanwhile=None):
        was, old = self.body, self.pick(is_marked=self.random.random() < 0.4)
        if not old or was.count(old["thing"]) > 1:
            return
        if meanwhile:
            meanwhile()
            self.remember()
        for text in (old[0], f"{old['thing']} really rose {old['figure']}%."):
            self.truth.let_go(text)
        body = was.replace(old[0], self.give(old["thing"]) + (old["marker"] or ""))
        self.log.append(("edit", was, body))
        for _ in range(self.random.choice([1, 2])):
            self.state = self.threads.edit(self.thread, body, was=was)

    def overlap(self):
        self.edit(self.random.choice([self.jot, self.expand, self.tighten]))

    def delete(self):
        if (old := self.pick(is_marked=False)) and self.body.count(old["thing"]) == 1:
            self.truth.let_go(old[0])
            del self.truth.facts[old["thing"]]
            self.log.append(("delete", old[0]))
            self.state = self.threads.edit(self.thread, self.body.replace(old[0], ""), was=self.body)

    def correct(self):
        if (old := self.pick(is_marked=False)) and self.body.count(old["thing"]) == 1:
            new = self.give(old["thing"])
            way = self.random.choice(["again", "actually", "change"])
            if way != "again":
                self.truth.let_go(old[0])
                self.truth.texts[-1] = old[0].replace(old["figure"], self.truth.facts[old["thing"]])
            order = f'Change "{old[0]}" to "{self.truth.texts[-1]}"'
            self.say({"again": new, "actually": f"Actually, {new}", "change": order}[way])

    def answer(self):
        old = self.pick(is_marked=True)
        if old and old["thing"] not in self.truth.facts and not old["thing"].endswith(("fines", "sales")):
            (question,) = (one for one in self.state["artifact"]["open_questions"] if old["thing"] in one)
            figure = self.random.choice([old["figure"], next(self.figures)])
            answer = self.random.choice([f"{figure}%", f"It rose {figure}%", f"No, {figure}%"])
            answer = None if figure == old["figure"] else answer
            self.give(old["thing"], figure)
            self.log.append(("answer", question, answer))
            self.state = self.threads.confirm(self.thread, question, answer)

    def remember(self):
        self.history[self.state["head"]] = self.truth.copy()

    def check(self):
        pad, facts = self.threads.pad(self.thread), self.truth.facts
        assert [text for text in self.truth.texts if text not in self.body] == []
        kept = {(one["thing"], one["figure"]) for one in map(FIGURE.search, pad.current_facts) if one}
        assert kept == set(facts.items()) and pad.sources == self.state["artifact"]["sources"]
        for text in (self.body, *(tab["body"] for tab in self.state["derived"])):
            unmarked = [one for one in FIGURE.finditer(text) if not one["marker"]]
            assert [one[0] for one in unmarked if facts.get(one["thing"]) != one["figure"]] == []
        assert not self.body or "superseded" not in handover.brief(pad)
        bodies = {one["version"]: one["body"] for one in self.state["versions"]}
        for tab in (tab for tab in self.state["derived"] if tab["version"] is not None):
            assert bodies[tab["version"]] == self.built_from[tab["id"]]


@pytest.mark.parametrize("seed", range(int(os.environ.get("HARDWON_PAD_SEEDS", "3"))))
def test_her_text_stays_her_facts_are_current_and_no_other_figure_is_unmarked(seed, monkeypatch):
    session = Session(seed)
    monkeypatch.setattr(client, "prepare", lambda _: None)
    monkeypatch.setattr(client, "call_model", session.reply)
    for name in session.random.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS):
        session.is_down = False
        try:
            getattr(session, name)()
            session.check()
        except AssertionError as error:
            error.add_note("\n".join(map(repr, [*session.log[-4:], name, session.state["artifact"]])))
            raise
        session.remember()
