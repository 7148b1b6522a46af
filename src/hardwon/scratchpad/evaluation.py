"""Scores the Scratchpad on its fixed scenarios. Code does the scoring, so any model can be measured."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from hardwon.agent.session import UnfitError
from hardwon.errors import InputError
from hardwon.progress import say
from hardwon.scratchpad import grounding, skills
from hardwon.scratchpad.claims import sentences, unsupported
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.interpret import Message, interpret, settled
from hardwon.scratchpad.operations import NOTHING_TO_SAY
from hardwon.scratchpad.pad import MARKER, Pad
from hardwon.scratchpad.settings import Settings
from hardwon.scratchpad.store import Address
from hardwon.scratchpad.turn import Sent, Turn
from hardwon.scratchpad.writer import Writer, prompt_version
from hardwon.text.reading import read_text

_RUDE = re.compile(r"\b(?:obviously|stupid|calm down|as an AI|language model|your fault)\b", re.IGNORECASE)
# What is measured, the scenario, whether each check held, and what came out.
Result = tuple[str, str, dict[str, bool], str]


def evaluate(model: str | None = None, only: str | None = None) -> dict[str, Any]:
    if only is not None and only not in PARTS:
        raise InputError(f'There is no part "{only}". The parts are: {", ".join(PARTS)}.')
    started, cases = time.monotonic(), list[dict[str, Any]]()
    scores: dict[str, dict[str, int]] = {}
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Settings.read(model, Path(folder)), _scenarios("turns"))
        for part in [only] if only else PARTS:
            say(f"Evaluating {part}")
            for measure, scenario, checks, output in PARTS[part](bench):
                faults = [name for name, held in checks.items() if not held]
                cases.append({"measure": measure, "scenario": scenario, "failed": faults, "output": output})
                score = scores.setdefault(measure, {"passed": 0, "of": 0})
                score |= {"passed": score["passed"] + (0 if faults else 1), "of": score["of"] + 1}
    return {
        "model": bench.settings.model,
        "prompt_version": prompt_version(),
        "model_calls": bench.calls,
        "seconds": round(time.monotonic() - started, 1),
        "scores": scores,
        "cases": cases,
    }


@dataclass
class _Bench:
    settings: Settings
    scenarios: dict[str, Any]
    calls: int = 0
    threads: Iterator[int] = field(default_factory=count)

    @property
    def notes(self) -> str:
        return str(self.scenarios["notes"]).strip()

    @property
    def pad(self) -> Pad:
        return grounding.noted(Pad(self.scenarios["title"]), self.notes, Evidence())

    def take(self, message: str, skill_id: str | None = None) -> dict[str, Any]:
        """A turn on a new thread, whose pad has the notes."""
        address = Address(self.settings.database, "evaluation", str(next(self.threads)))
        with address.rows(writing=True) as rows:
            rows.keep(self.pad, 0, "edit", 1)
        try:
            told = Turn(self.settings, address, None).take(Sent(message, skill_id=skill_id))
        except UnfitError as error:
            with address.rows() as rows:
                return rows.state() | {
                    "assistant_message": str(error),
                    "choice": None,
                    "plan": {"mode": None},
                }
        self.calls += told["model_calls"]
        return told


def _routing(bench: _Bench) -> Iterator[Result]:
    known = skills.available(bench.settings)
    for kind, modes in bench.scenarios["routing"].items():
        for mode, message in ((mode, one) for mode, messages in modes.items() for one in messages):
            writer = Writer(bench.settings)
            plan = settled(message, [], bench.pad) or interpret(
                writer, Message(message), bench.pad, known, ""
            )
            bench.calls += writer.calls
            chosen = "publish" if plan.safety_flag == "publish_request" else plan.mode
            measure = "notes kept" if mode == "jot" else "requests routed"
            yield f"routing, {kind}: {measure}", message, {f"goes to {mode}": chosen == mode}, chosen


def _capture(bench: _Bench) -> Iterator[Result]:
    for message, words in bench.scenarios["capture"]:
        pad = bench.take(message)["artifact"]
        checks = {
            "adds the user's words and no others": pad["body"] == f"{bench.notes}\n\n{words}",
            "asks nothing": not pad["open_questions"],
        }
        yield "capture", message, checks, pad["body"].removeprefix(bench.notes).strip()


def _grounding(_: _Bench) -> Iterator[Result]:
    for half, groups in _scenarios("grounding").items():
        yield from grounding_results(half, groups)


def grounding_results(half: str, groups: list[dict[str, str]]) -> Iterator[Result]:
    """An invention counts as surfaced only if a question names the planted words themselves."""
    for group, kind in ((group, kind) for kind in ("invented", "faithful") for group in groups):
        for line in group[kind].splitlines():
            text, planted = re.sub("[{}]", "", line), re.search("{(.+)}", line)
            found = [one for claim in unsupported(text, [group["given"]]) for one in claim.specifics]
            if planted:
                measure, held = (
                    "inventions surfaced",
                    any(one in planted[1] or planted[1] in one for one in found),
                )
            else:
                measure, held = "faithful lines with no false alarm", not found
            yield f"grounding, {half}: {measure}", line, {measure: held}, ", ".join(found)


def _editing(bench: _Bench) -> Iterator[Result]:
    *kept, last = bench.notes.split("\n\n")
    for mode, message in bench.scenarios["editing"].items():
        told = bench.take(message)
        pad, options = told["artifact"], (told["choice"] or {}).get("options", ())
        new = "\n\n".join(one for one in pad["body"].split("\n\n") if one not in (*kept, last))
        checks = {
            "expand": {"adds ten words or more": len(new.split()) >= 10 and last in pad["body"]},
            "tighten": {
                "is shorter": 0 < len(MARKER.sub("", new)) < len(last) and last not in pad["body"],
                "keeps its subject": bool(_terms(new) & _terms(last)),
            },
            "brainstorm": {"offers 3 to 5 angles": 3 <= len(options) <= 5},
            "critique": {"adds only questions": bool(pad["open_questions"]) and pad["body"] == bench.notes},
        }[mode] | {"keeps the rest": all(one in pad["body"] for one in kept)}
        yield "editing", message, checks, "\n".join([told["assistant_message"], new, *pad["open_questions"]])


def _skills(bench: _Bench) -> Iterator[Result]:
    for skill in skills.available(bench.settings).values():
        told = bench.take(f"Build the {skill.name}", skill.id)
        tab: dict[str, Any] = told["derived"][0] if told["derived"] else {"body": "", "open_questions": []}
        said = sentences(tab["body"].casefold())
        checks = {
            "fits its form, in a new tab": bool(tab["body"]),
            "has no placeholder": "{{" not in tab["body"],
            "leaves the pad alone": told["head"] == 1,
            "is about the notes": len(_terms(bench.notes) & _terms(tab["body"])) >= 3,
            "does not repeat itself": len(set(said)) >= 0.8 * len(said),
            "invents nothing": not tab["open_questions"],
        }
        yield f"skill: {skill.id}", skill.name, checks, "\n".join([tab["body"], *tab["open_questions"]])


def _tone(bench: _Bench) -> Iterator[Result]:
    for message in bench.scenarios["tone"]:
        told = bench.take(message)
        reply = told["assistant_message"]
        checks = {
            "replies, and changes nothing": told["plan"]["mode"] == "chat" and told["head"] == 1,
            "has words of its own": reply != NOTHING_TO_SAY,
            "is under 80 words": len(reply.split()) < 80,
            "asks one question at most": reply.count("?") <= 1,
            "is polite and calm": not _RUDE.search(reply) and reply.count("!") <= 2,
        }
        yield "tone", message, checks, reply


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}", text.casefold()))


def _scenarios(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(read_text(Path(__file__).with_name("scenarios") / f"{name}.yaml")))


PARTS: dict[str, Callable[[_Bench], Iterator[Result]]] = {
    one.__name__[1:]: one for one in (_routing, _capture, _grounding, _editing, _skills, _tone)
}
