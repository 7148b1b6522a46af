"""What a script is given, and where its results go."""

import json
import os
import sys
from pathlib import Path

FOLDER = Path(os.environ["STEP_OUTPUT_DIR"])
WORKSPACE = Path(__file__).parents[2]


def variable(name):
    return os.environ.get(f"VAR_{name}", "").strip()


def required(name, what):
    return variable(name) or sys.exit(f'Say {what}: hardwon run --var {name}="..."')


def number(name):
    if not variable(name).isdecimal() or not int(variable(name)):
        sys.exit(f'{name} should be a whole number above 0, not "{variable(name)}".')
    return int(variable(name))


def path_in(name):
    """Relative to the workspace, as in step_config.json. HOME is a scratch folder, so "~" does without it."""
    home = os.environ.pop("HOME")
    path = os.path.expanduser(os.environ[f"VAR_{name}"])
    os.environ["HOME"] = home
    return (WORKSPACE / path).resolve()


def output_of(step):
    """None if that step has not run."""
    path = os.environ.get(f"INPUT_{step.upper().replace('-', '_')}")
    return json.loads(Path(path).read_bytes()) if path else None


def give(**output):
    (FOLDER / "output.json").write_text(json.dumps(output, indent=2))


def is_test():
    """Only a test run has a scratch folder, and only once a step with write_paths has begun."""
    return (FOLDER.parents[1] / "scratch").exists()


def publish(name, text):
    """Into out/, where the next run replaces it, and into the run's own folder."""
    for folder in (Path(os.environ["WORKSPACE_DIR"], "out"), FOLDER):
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
