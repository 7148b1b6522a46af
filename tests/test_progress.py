"""Progress where standard error is no terminal."""

from types import SimpleNamespace

import pytest

from hardwon import progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(progress, "_recurring", {})
    return clock


def test_an_hour_of_items_takes_ten_lines(clock, capsys):
    with progress.task("triage", 3600) as advance:
        for _ in range(3600):
            clock.now += 1
            advance(1)
    label, *lines = capsys.readouterr().err.splitlines()
    assert (label, len(lines), lines[-1]) == ("triage", 10, "triage: 93%")


def test_work_that_recurs_for_each_item_is_named_now_and_then(clock, capsys):
    for _ in range(100):
        with progress.task("read: curating the notes"):
            clock.now += 1
    assert capsys.readouterr().err.splitlines() == ["read: curating the notes"] * 3
