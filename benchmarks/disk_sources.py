"""Time and memory for a sheet of 100,000 rows and a folder of 1,000 documents, and for a tenth of each."""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import xlsxwriter
from large_sources import Taken, command, item, with_saved_items
from loopback import Model
from speed import answer, make

SAMPLES = Path(__file__).parents[1] / "tests/sources/samples"
WIDTH = 80
Figures = dict[str, Taken]


def read_from(root: Path, source: str, key: str) -> None:
    plan = json.loads((root / "planning/plan.json").read_text())
    plan["steps"][0]["for_each"] |= {"source": source, "key": key}
    (root / "planning/plan.json").write_text(json.dumps(plan))
    (root / "db/schema.json").write_text(json.dumps({"tables": {"rows": {"key": [key]}}}))


def sheet(root: Path, count: int) -> Figures:
    """Every row is saved already, so the figures are those of the source and not of the model's calls."""
    with_saved_items(root, count, WIDTH)
    rows = [("id", "text"), *((number, item(number, WIDTH)["text"]) for number in range(count))]
    (root / "inbox.csv").write_text("".join(f"{key},{text}\n" for key, text in rows))
    figures = {"A rerun over the same rows as CSV": command(root, "run")}
    with xlsxwriter.Workbook(root / "inbox.xlsx") as book:
        page = book.add_worksheet()
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)
    read_from(root, "inbox.xlsx", "id")
    figures |= {"`check`": command(root, "check"), "A rerun": (rerun := command(root, "run"))}
    assert (rerun.printed["skipped"], rerun.printed["model_calls"]) == (count, 0)
    return figures


def folder(root: Path, count: int) -> Figures:
    """A fifth each of PDF, Word, HTML, mail and Markdown."""
    read_from(make(root, 0, 8), "in", "path")
    (root / "in").mkdir()
    text = "The parcel came late, and its box was torn. " * 50
    written = {".html": f"<p>{text}</p>", ".eml": f"Subject: Late\n\n{text}", ".md": text}
    for number, suffix in zip(range(count), cycle([".pdf", ".docx", *written])):
        if suffix in written:
            (root / f"in/{number}{suffix}").write_text(written[suffix])
        else:
            shutil.copy(SAMPLES / f"invoice{suffix}", root / f"in/{number}{suffix}")
    figures = {"`check`, the first time": command(root, "check"), "The first run": command(root, "run")}
    figures["A rerun"] = command(root, "run")
    assert [figures[name].printed["model_calls"] for name in ("The first run", "A rerun")] == [count, 0]
    return figures


PARTS: dict[str, tuple[Callable[[Path, int], Figures], int]] = {
    "sheet": (sheet, 100_000),
    "folder": (folder, 1000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    for name in parser.parse_args().parts or PARTS:
        measure, count = PARTS[name]
        with tempfile.TemporaryDirectory() as scratch, Model(answer):
            tenth, whole = (
                measure(Path(scratch).resolve() / str(size), size) for size in (count // 10, count)
            )
        print(f"A {name} of {count // 10:,}, and of {count:,}")
        for what in whole:
            told = (
                f"{one.seconds:5.1f} s, {one.cpu_seconds:5.1f} s of CPU, {one.most_mib:4.0f} MiB"
                for one in (tenth[what], whole[what])
            )
            print(f"  {what:34} {' | '.join(told)}", flush=True)


if __name__ == "__main__":
    main()
