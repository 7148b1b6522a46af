"""docs/recipes/sheet.md works as written."""

import re
import shlex
import subprocess
from pathlib import Path

import openpyxl
from typer.testing import CliRunner

from hardwon.cli import app

PAGE = Path(__file__).parents[2] / "docs/recipes/sheet.md"


def follow(block, monkeypatch):
    """Hardwon's commands run in this process, and the others in a shell."""
    told = ""
    for part in re.split(r"^((?:hardwon|cd) .*)\n", block, flags=re.MULTILINE):
        if part.startswith("cd "):
            monkeypatch.chdir(part.removeprefix("cd "))
        elif part.startswith("hardwon "):
            done = CliRunner().invoke(app, shlex.split(part)[1:])
            assert done.exit_code == 0, done.output
            told += done.stdout
        elif part:
            subprocess.run(["sh", "-ec", part], check=True)
    return told


def test_sheet_becomes_a_workflow_that_is_reviewed_and_takes_new_rows(tmp_path, model, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.always({"Queue": "billing"})
    start, export, review, later = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert "6 rows confirmed, and 2 items" in follow(start + export, monkeypatch)
    book = openpyxl.load_workbook("review.xlsx")
    (late,) = (row for row in book.active.rows if row[0].value == "008")
    late[2].value, late[3].value = "shipping", "It is about a parcel"
    book.save("review.xlsx")
    assert "1 confirmed, 1 corrected, 0 refused" in follow(review, monkeypatch)
    follow(later, monkeypatch)
    rows = list(openpyxl.load_workbook("review.xlsx").active.values)
    assert ("008", late[1].value, "shipping", "It is about a parcel") in rows
    assert rows[-1] == ("009", "I want to send these gloves back.", "billing", None)
