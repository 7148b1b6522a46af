"""The time to start a sandboxed command over a tree of 100,000 files, and to work in it, beside a release's.

    python benchmarks/sandbox.py PATH_TO_A_CHECKOUT_OF_THE_RELEASE

Each version runs in a process of its own, and they take turns.
"""

import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

FOLDERS, FILES_IN_EACH = 5_000, 20
# A name, a command, and how often it is timed.
CASES = [
    ("the first command", "true", 1),
    ("start", "true", 41),
    ("start Python", f"{sys.executable} -c pass", 11),
    ("import scipy.stats", f"{sys.executable} -c 'import scipy.stats'", 3),
    ("list every file", "find ../app -type f | wc -l", 3),
    ("read 10,000 files", "cat ../app/[0-4]/*/*.txt | wc -c", 3),
    ("copy and remove 2,000 files", "cp -r ../app/0 copy && rm -r copy", 3),
]


def make_tree(root: Path) -> None:
    """One folder in a hundred has a secret file."""
    (root / "step").mkdir()
    for number in range(FOLDERS):
        folder = root / "app" / str(number // 100) / str(number % 100)
        folder.mkdir(parents=True)
        for file in range(FILES_IN_EACH):
            (folder / f"{file}.txt").write_text("text\n")
        if number % 100 == 0:
            (folder / ".env").write_text("KEY=secret\n")


def serve(root: Path) -> None:
    """Times each command that arrives on standard input, with whichever Hardwon is on the path."""
    from hardwon.guard.confinement import Confinement
    from hardwon.guard.interpreter import interpreter_paths
    from hardwon.guard.sandbox import run_command

    read = (root / "app", *interpreter_paths(sys.executable))
    files = Confinement(read, (root / "step",), (root / "app/.env",), root, network=False)
    settings = {"confinement": files, "cwd": root / "step", "env": {"PATH": os.defpath}, "seconds": 600}
    if "quota" in inspect.signature(run_command).parameters:
        from hardwon.guard.quota import Quota

        settings["quota"] = Quota(8192, 1024, 10_240)
    for command in sys.stdin:
        started = time.perf_counter()
        done = run_command(["sh", "-c", command], stop=threading.Event(), **settings)
        assert done.exit_code == 0, done.output
        print(time.perf_counter() - started, flush=True)


def main(release: Path) -> None:
    with tempfile.TemporaryDirectory() as made:
        root = Path(made).resolve()
        make_tree(root)
        versions = {
            name: subprocess.Popen(
                [sys.executable, __file__, "--serve", root],
                env=os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            for name, checkout in {"release": release, "now": Path(__file__).parents[1]}.items()
        }
        for case, command, rounds in CASES:
            times: dict[str, list[float]] = {name: [] for name in versions}
            for _ in range(rounds):
                for name, version in versions.items():
                    print(command, file=version.stdin, flush=True)
                    times[name].append(1000 * float(version.stdout.readline()))
            medians = {f"{name}_ms": round(statistics.median(each), 1) for name, each in times.items()}
            least = {f"least_{name}_ms": round(min(each), 1) for name, each in times.items()}
            ratio = round(medians["now_ms"] / medians["release_ms"], 2)
            print(json.dumps({"case": case, **medians, "ratio": ratio, **least}), flush=True)
        for version in versions.values():
            version.communicate()


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--serve":
        serve(Path(sys.argv[2]))
    elif len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    else:
        sys.exit(__doc__)
