"""The plan as a graph."""

from collections.abc import Callable, Mapping
from typing import Any

from nicegui import ui

from hardwon.web.console.parts import card

_SHAPES = {"routing": '{{"%s"}}', "human_input": '(["%s"])', "scripted": '[["%s"]]'}


def graph(steps: list[dict[str, Any]], link: Callable[[str], str], states: Mapping[str, str]) -> None:
    """A click on a step opens its `link`. `states` colour the steps."""
    nodes = {step["id"]: f"s{number}" for number, step in enumerate(steps)}
    lines = ["flowchart LR", 'stop(("end"))']
    for step in steps:
        about = [step["id"], step["for_each"] and f"each of {step['for_each']}", states.get(step["id"])]
        label = "<br>".join(_as_text(text) for text in about if text)
        shape = _SHAPES.get(step["type"], '("%s")') % label
        lines.append(f"{nodes[step['id']]}{shape}:::{states.get(step['id'], 'idle')}")
        for way in step["next"]:
            arrow = f'-- "{_as_text(way["when"])}" -->' if way["when"] else "-->"
            lines.append(f"{nodes[step['id']]} {arrow} {nodes.get(way['step'], 'stop')}")
    ids = {node: step for step, node in nodes.items()}

    def open_step(event: Any) -> None:
        if event.node_id in ids:
            ui.navigate.to(link(ids[event.node_id]))

    config = {"securityLevel": "strict", "look": "classic", "theme": "base", "fontFamily": "inherit"}
    with card(), ui.element().classes("scroll"):
        ui.mermaid(
            "\n".join(lines), config | {"flowchart": {"useMaxWidth": False}}, on_node_click=open_step
        ).classes("graph")


def _as_text(text: str) -> str:
    """Mermaid reads its own syntax, Markdown and HTML in a label, and none of them in character codes."""
    return "".join(letter if letter.isalnum() else f"#{ord(letter)};" for letter in text[:60])
