"""The OpenAPI document, as a page that loads nothing from outside."""

from typing import Any

from nicegui import app, ui

from hardwon.web.console import parts
from hardwon.web.console.frame import shell


@ui.page("/docs")
def api_docs() -> None:
    document, by_tag = app.state.openapi(), dict[str, list[Any]]()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            by_tag.setdefault(route["tags"][0], []).append((f"{method.upper()} {path}", route))
    with shell("HTTP API") as main:
        with main.actions:
            ui.link("openapi.json", "/openapi.json")
        parts.muted(
            'Send the token as "Authorization: Bearer TOKEN". A failure gives {"error": "its cause"}.'
        )
        for tag, routes in by_tag.items():
            with parts.card(tag):
                for title, route in routes:
                    with ui.expansion(title, caption=route["description"].replace("`", "")).props("dense"):
                        parts.table(["Name", "In", "Type", "Required", ""], _inputs(document, route))


def _inputs(document: dict[str, Any], route: dict[str, Any]) -> list[list[str]]:
    found = [(one["name"], one["in"], one["schema"], one["required"]) for one in route.get("parameters", ())]
    if "requestBody" in route:
        named = route["requestBody"]["content"]["application/json"]["schema"]
        body = document["components"]["schemas"][named.get("anyOf", [named])[0]["$ref"].split("/")[-1]]
        found += [
            (name, "body", one, name in body.get("required", ())) for name, one in body["properties"].items()
        ]
    return [
        [name, place, _type(schema), "yes" if needed else "", schema.get("description", "")]
        for name, place, schema, needed in found
    ]


def _type(schema: dict[str, Any]) -> str:
    return " or ".join(schema.get("enum") or [one["type"] for one in schema.get("anyOf", [schema])])
