"""The first thing that a newcomer reads."""

import shlex

import pytest
import typer
from typer.testing import CliRunner

from hardwon.cli import app
from hardwon.cli.overview import EXAMPLES, TASKS


def test_every_command_is_under_one_task_and_examples_come_first():
    listed = [name for names in TASKS.values() for name in names]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    shown = CliRunner().invoke(app, ["--help"]).stdout
    assert shown.index("Examples:") < shown.index("Start:") < shown.index("Operate:")
    assert "...\n" not in shown.partition("Examples:")[2]


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_names_real_commands_and_options(example):
    assert CliRunner().invoke(app, [*shlex.split(example)[1:], "--help"]).exit_code == 0
