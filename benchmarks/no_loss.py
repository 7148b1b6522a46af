"""How many harmful rewrites the no-loss check catches, how many harmless ones it refuses, and its time."""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from rewrites import BACKWARDS, HARMFUL, HARMLESS, NEXT_FILE, reformat

from hardwon.no_loss.check import check_no_loss
from hardwon.text.reading import read_text

TOKEN = re.compile(r'`([^`\n]+)`|"([^"\n]+)"|(\d+(?:[.,]\d+)*|\w+(?:[_./]\w+)+|\b[a-z]+[A-Z]\w*)')
# Rules that the old and the new text have, by their number.
SHAPES: dict[str, tuple[Callable[[int], str], Callable[[int], str]]] = {
    "all equal": ("- Keep `job_{0}` under {0} MB.\n".format, "* Keep `job_{0}` under **{0}** MB.\n".format),
    "all different": ("- Keep a{0} beside b{0} daily.\n".format, "- Drop c{0} from d{0} weekly.\n".format),
    "near-identical": ("- Retry the job {0}1 times.\n".format, "- Retry the job {0}2 times.\n".format),
    "one rule, many scopes": ("## Job a{0}\n\nRetry it.\n\n".format, "## Job b{0}\n\nRetry it.\n\n".format),
    "one paragraph": ("Keep job {0} small. ".format, "Keep job {0} large. ".format),
}


def tokens_are_present(old: str, new: str) -> bool:
    """The simpler check: each identifier, number, path and quoted literal still appears somewhere."""
    flat = " ".join(new.split())
    return all(" ".join("".join(token).split()) in flat for token in TOKEN.findall(old))


def cases(texts: dict[str, str], seed: int, rounds: int) -> Iterator[tuple[bool, str, str, str, str]]:
    """Whether it is harmful, its kind, its name, and both sides. Every second harmful one is reformatted."""
    for name, text in texts.items():
        for kind, rewrite in (HARMFUL | HARMLESS).items():
            seen = {text}
            for turn in range(rounds):
                random = Random(f"{seed} {name} {kind} {turn}")
                if (new := rewrite(text, random)) not in seen:
                    seen.add(new)
                    new = reformat(new, random) if kind in HARMFUL and turn % 2 else new
                    old, new = (new, text) if kind in BACKWARDS else (text, new)
                    yield kind in HARMFUL, kind, f"{name} #{turn}", old, new


def rates(texts: dict[str, str], seed: int, rounds: int, show: bool) -> None:
    counts = {kind: Counter[str]() for kind in HARMFUL | HARMLESS}
    for harmful, kind, name, old, new in cases(texts, seed, rounds):
        report = check_no_loss(old, new.split(NEXT_FILE))
        suspect = any(one.why.startswith("looks like") for one in report.added)
        lenient = bool(report.lost or report.changed or suspect)
        counts[kind].update(
            all=1, check=not report.ok, lenient=lenient, tokens=not tokens_are_present(old, new)
        )
        if show and (harmful != lenient or harmful == report.ok):
            print(kind, name, [*report.lost, *report.changed, *report.added][:2])
    for title, kinds in (("Harmful, caught", HARMFUL), ("Harmless, refused", HARMLESS)):
        print(f"\n| {title} | Rewrites | No-loss check | With additions allowed | Token presence |")
        print("|---|---|---|---|---|")
        rows = {kind: counts[kind] for kind in kinds}
        for kind, count in (rows | {"**all**": sum(rows.values(), Counter[str]())}).items():
            total = count["all"]
            shares = (f"{count[way] / total:.1%}" if total else "-" for way in ("check", "lenient", "tokens"))
            print(f"| {kind} | {total:,} | {' | '.join(shares)} |")


def timings() -> None:
    print("\n| Rules | 100 KB | 1 MB | Ratio |\n|---|---|---|---|")
    for name, shape in SHAPES.items():
        seconds = []
        for size in (100_000, 1_000_000):
            numbers = range(100_000, 100_000 + size // len(shape[0](100_000)))
            old, new = ("".join(map(rule, numbers)) for rule in shape)
            started = time.process_time()
            check_no_loss(old, new)
            seconds.append(time.process_time() - started)
        print(f"| {name} | {seconds[0]:.2f} s | {seconds[1]:.1f} s | {seconds[1] / seconds[0]:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of Markdown instruction files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=4, help="rewrites of each kind for each file")
    parser.add_argument("--show", action="store_true", help="print each wrong verdict")
    parser.add_argument("--only", choices=["rates", "time"])
    options = parser.parse_args()
    texts = {path.name: read_text(path) for path in sorted(options.folder.rglob("*.md"))}
    if not texts:
        parser.error(f"{options.folder} holds no .md file.")
    if options.only != "time":
        rates(texts, options.seed, options.rounds, options.show)
    if options.only != "rates":
        timings()


if __name__ == "__main__":
    main()
