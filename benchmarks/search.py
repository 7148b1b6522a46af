"""Warm search time at 1,000 and 10,000 generated notes, and the cost of one edited note."""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from hardwon.search.index import Index

GOODS = ["cables", "paper", "pumps", "timber", "coffee", "valves", "paint", "glass", "tyres", "flour"]
CITIES = ["Oslo", "Lima", "Accra", "Hanoi", "Porto", "Perth", "Quito", "Turin", "Osaka", "Leeds"]
SYLLABLES = ["ba", "cor", "del", "fin", "gal", "hol", "ka", "lum", "mer", "nor"]
SEARCHES = 30


def supplier(number: int) -> str:
    return "".join(SYLLABLES[int(digit)] for digit in f"{number:04}").title()


def note_path(root: Path, number: int) -> Path:
    return root / "knowledgebase" / "notes" / f"{supplier(number).lower()}.md"


def note(number: int) -> str:
    """One passage long."""
    pick, name = random.Random(number), supplier(number)
    return (
        f"# {name}\n\n- {name} ships {pick.choice(GOODS)} from {pick.choice(CITIES)}.\n"
        f"- Delivery takes {pick.randint(2, 40)} days.\n- Orders start at ${pick.randint(1, 90)}00.\n"
    )


def seconds(index: Index, number: int) -> float:
    """Every note has words of this query, which is the costly case for BM25."""
    started = time.perf_counter()
    hits, notices = index.search(f"How many days does delivery from {supplier(number)} take?")
    elapsed = time.perf_counter() - started
    if notices or supplier(number) not in hits[0].text:
        raise SystemExit(f"The search for {supplier(number)} went wrong: {notices or hits[0]}")
    return elapsed


def measure(root: Path, count: int) -> dict[str, float]:
    note_path(root, 0).parent.mkdir(parents=True)
    for number in range(count):
        note_path(root, number).write_text(note(number))
    # Files written in the last two seconds are read again by every search.
    time.sleep(2.1)
    index, reopened = (Index(root, ["knowledgebase"], root / "state") for _ in range(2))
    first = seconds(index, 0)
    numbers = random.Random(0).sample(range(count), SEARCHES)
    warm = [seconds(index, number) for number in numbers]
    cold = seconds(reopened, 0)
    edited = []
    for number in numbers:
        note_path(root, number).write_text(f"{note(number)}- Returns are free.\n")
        edited.append(seconds(index, number))
    return {
        "first_search_s": round(first, 1),
        "reopened_ms": round(cold * 1000, 1),
        "warm_ms": round(statistics.median(warm) * 1000, 1),
        "after_one_edit_ms": round(statistics.median(edited) * 1000, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = {count: measure(Path(scratch, str(count)), count) for count in (1000, 10_000)}
    ratio = round(results[10_000]["warm_ms"] / results[1000]["warm_ms"], 1)
    if arguments.json:
        print(json.dumps({"notes": results, "warm_ratio": ratio}))
        return
    for count, figures in results.items():
        print(f"{count:>6,} notes: " + ", ".join(f"{name} {value}" for name, value in figures.items()))
    print(f"A warm search of ten times the notes takes {ratio} times as long.")


if __name__ == "__main__":
    main()
