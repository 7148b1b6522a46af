"""Serves one workspace's schedules and alert deliveries."""

from threading import Event

from hardwon.workspace import Workspace


def watch(workspace: Workspace, stop: Event) -> None:
    stop.wait()
