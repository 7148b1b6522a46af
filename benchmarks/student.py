"""The student's promise, savings, drift and cost, with a simulated model.

FILE is a CSV with `id`, `label` and the columns that the model would be shown, in random order.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from simulation import Item, Workflow, embed, model_of

from hardwon.search import embedder
from hardwon.tables.row_files import read_rows

RUN, NEW = 1000, 300
# TRACER's target is a share of the items that it answers, not of all.
AGREEMENT = 0.98
Case = tuple[list[Item], list[Item], Callable[[Item], str]]


def items_of(path: Path) -> list[Item]:
    rows = read_rows(path, required=["id", "label"]).rows
    return [Item(name=row.pop("id"), label=row.pop("label"), fields=row) for row in rows]


def labels_of(items: list[Item]) -> list[str]:
    return sorted({item.label for item in items})


def cases(items: list[Item], seed: int) -> Iterator[tuple[str, Case]]:
    """The confirmed rows, the new items and the model of each case."""
    labels, chance = labels_of(items), random.Random(seed)
    items = chance.sample(items, len(items))
    new, old = items[:NEW], items[NEW:]
    strong, weak = model_of(0.95, labels, seed), model_of(0.6, labels, seed)
    for count in (10, 100, 300, 1000):
        yield f"{count} confirmed", (old[:count], new, strong)
    mistakes = [item for item in old if strong(item) != item.label][:300]
    yield "only mistakes confirmed", (mistakes, new, strong)
    yield "half are mistakes", (mistakes[:150] + [i for i in old if strong(i) == i.label][:150], new, strong)
    # Whole labels are held back, so these items are off the topic and yet worded like the rest.
    held_back = set(chance.sample(labels, len(labels) // 5))
    known = [item for item in old if item.label not in held_back][:1000]
    yield "a fifth off the topic", (known, new, strong)
    yield "300 confirmed, model 60% right", (old[:300], new, weak)


def promise(items: list[Item], seeds: int) -> None:
    results: dict[str, list[Counter[str]]] = {}
    for seed in range(seeds):
        for name, (confirmed, new, model) in cases(items, seed):
            workflow = Workflow(labels_of(items), confirmed, 0.01, seed)
            results.setdefault(name, []).append(workflow.run(new, model))
    for name, runs in results.items():
        over = sum(run["lost"] > 0.01 * NEW for run in runs)
        mean = {key: statistics.mean(run[key] for run in runs) for key in ("lost", "answered", "record")}
        print(
            f"{name:32} over the bound {over} of {seeds}; lost {mean['lost'] / NEW:+.2%}, at worst"
            f" {max(run['lost'] for run in runs) / NEW:+.1%}; answered {mean['answered'] / NEW:.0%};"
            f" {mean['record']:.0f} record calls"
        )


def stream(items: list[Item], seeds: int) -> None:
    """Ten runs with no review. The labels play the model, and a seed changes only the audits."""
    for max_error in (0.01, 0.05):
        for seed in range(seeds):
            workflow = Workflow(labels_of(items), [], max_error, seed)
            runs = [workflow.run(items[n * RUN :][:RUN], lambda item: item.label) for n in range(10)]
            late = sum(runs[7:], Counter[str]())
            answered = [(item, one) for item, one in workflow.decisions if one.is_answered and one.confidence]
            print(
                f"max_error {max_error}, seed {seed}: runs 8 to 10 saved {late['answered'] / RUN / 3:.1%},"
                f" lost {late['lost'] / RUN / 3:.2%}, audited {late['audit'] / RUN / 3:.1%}."
                f" Lost by run: {[run['lost'] for run in runs]}. Mean confidence"
                f" {statistics.mean(one.confidence for _, one in answered):.3f}, right"
                f" {statistics.mean(one.guess['label'] == item.label for item, one in answered):.3f}.",
                flush=True,
            )


def tracer(items: list[Item], _: int) -> None:
    """It is given the answers to all of the first seven runs, and routes the last three."""
    import tracer

    known, late = items[: 7 * RUN], items[7 * RUN : 10 * RUN]
    texts, new_texts = ([" ".join(item.fields.values()) for item in some] for some in (known, late))
    with tempfile.TemporaryDirectory() as folder:
        traces = Path(folder, "traces.jsonl")
        lines = ({"input": text, "teacher": item.label} for text, item in zip(texts, known, strict=True))
        traces.write_text("\n".join(map(json.dumps, lines)))
        trees = ("dt", "rf", "et", "gbt", "xgb")
        config = tracer.FitConfig(AGREEMENT, (AGREEMENT,), verbose=False, skip_candidates=trees)
        if not tracer.fit(traces, folder, embed(texts), config).manifest.selected_method:
            print(f"TRACER at {AGREEMENT:.0%} agreement deploys nothing")
            return
        routed = tracer.load_router(folder).predict_batch(embed(new_texts))
    wrong = [label != item.label for label, item in zip(routed["labels"], late, strict=True) if label]
    saved, lost = len(wrong) / len(late), sum(wrong) / len(late)
    print(f"TRACER at {AGREEMENT:.0%} agreement: saved {saved:.1%}, lost {lost:.2%}")


def drift(items: list[Item], seeds: int) -> None:
    """After three runs, a tenth of the labels each come to mean another."""
    labels = labels_of(items)
    for seed in range(seeds):
        chance, workflow = random.Random(seed), Workflow(labels, [], 0.01, seed)
        shuffled, moved = chance.sample(items, len(items)), chance.sample(labels, round(len(labels) / 10))
        meanings = dict(zip(moved, moved[1:] + moved[:1], strict=True))
        workflow.run(shuffled[: 3 * RUN], lambda item: item.label)
        later = [replace(one, label=meanings.get(one.label, one.label)) for one in shuffled[3 * RUN :][:RUN]]
        workflow.run(later, lambda item: item.label)
        decisions = workflow.decisions[3 * RUN :]
        off = next((n for n, (_, one) in enumerate(decisions) if one.reason == "off"), None)
        wrong = sum(one.is_answered and one.guess["label"] != item.label for item, one in decisions[:off])
        print(f"seed {seed}: off after {off} items, with {wrong} wrong rows saved", flush=True)


def cost(items: list[Item], _: int) -> None:
    texts = [text for item in items[:10_000] for text in item.fields.values()]
    embed(texts)
    embedder.load()
    times = [time.perf_counter()]
    embedder.compute(texts)
    times.append(time.perf_counter())
    workflow = Workflow(labels_of(items), items[:10_000], 0.01, 0)
    for _ in range(2):
        workflow.run([], lambda item: item.label)
        times.append(time.perf_counter())
    embedding, fitting, loading = (after - before for before, after in pairwise(times))
    print(
        f"embedding {embedding:.1f} s; fitting and testing {fitting:.1f} s; loading the fit {loading:.1f} s"
    )


def main() -> None:
    measures = {one.__name__: one for one in (promise, stream, tracer, drift, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    measures[arguments.measure](items_of(arguments.file), arguments.seeds)


if __name__ == "__main__":
    main()
