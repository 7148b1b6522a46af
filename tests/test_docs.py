"""The manual's examples work as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_tutorial_and_python_example_run(tmp_path, model):
    model.always({"label": "returns"})
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks("tutorial.md", "sh"))
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "student, like 001" in done.stdout and "Undid 2 changes" in done.stdout
    (example,) = blocks("commands.md", "python")
    assert b"completed 0" in subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = (page.parent / path if path else page).read_text(errors="replace")
        headings = [
            re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
            for text in re.findall(r"^#+ (.*)", target, re.M)
        ]
        assert not anchor or anchor in headings


def test_every_page_is_listed_by_task():
    listed = set(re.findall(r"\]\(([^)#]+)", (ROOT / "docs/README.md").read_text()))
    pages = {page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md")}
    assert pages - listed == {"README.md"}
