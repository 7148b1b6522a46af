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
        if reference := named.get("anyOf", [named])[0].get("$ref"):
            body = document["components"]["schemas"][reference.split("/")[-1]]
            needed = body.get("required", ())
            found += [(name, "body", one, name in needed) for name, one in body["properties"].items()]
        else:
            found.append(("The whole body", "body", named, True))
    return [
        [name, place, _type(schema), "yes" if is_needed else "", schema.get("description", "")]
        for name, place, schema, is_needed in found
    ]


def _type(schema: dict[str, Any]) -> str:
    return " or ".join(schema.get("enum") or [one["type"] for one in schema.get("anyOf", [schema])])
