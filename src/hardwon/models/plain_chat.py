"""Expresses tools and schemas as plain chat plus a grammar, which any chat template can carry.

Calls are in `<tool_call>` tags, the form that SmolLM3 was trained on, and Qwen and Hermes too.
Left to itself, a small model answers as soon as it has one result. So the answer is a call as well.
"""

import copy
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import jinja2
from pydantic_ai.messages import (
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from hardwon.models.answer_format import COMBINING_KEYWORDS, subschemas
from hardwon.models.call import Request

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hardwon.models", ""), undefined=jinja2.StrictUndefined, trim_blocks=True
)
# Free whitespace lets a small model fill its whole allowance with it, and it writes worse with none.
_GUIDANCE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
_LOOKS_AROUND_OR_BACK = re.compile(r"\(\?<?[=!]|\\[1-9bB]")
_OPEN, _CLOSE = "<tool_call>\n", "\n</tool_call>"
_ANSWER = "final_answer"
_DOTTED_WORD = re.compile(r"\b\w{1,40}(?:\.\w{1,40}){1,5}")
_MOST_DOTTED_WORDS = 100
# The grammar enforces these, and each token of a prompt takes time.
_UNSPOKEN_KEYWORDS = ("title", "default", "additionalProperties", "$schema")


def chat_fields(request: Request, template: str) -> dict[str, Any]:
    """The fields of a chat completion that hold the prompt, for a model with this chat template."""
    turns = [(role, _defused(text)) for role, text in turns_of(request)]
    system = [text for role, text in turns if role == "system"]
    turns = [(role, text) for role, text in turns if role != "system"]
    tools = [_defused(_signature(tool)) for tool in _with_answer(request.tools)]
    # A grammar leaves no room for a reasoning model's preamble, and neither does the answer's length.
    variables: dict[str, Any] = {"enable_thinking": False}
    if "custom_instructions" in template and "xml_tools" in template:
        # SmolLM3's template would take "/think" out of a system message, even from a path, and obey it.
        variables |= {"custom_instructions": "\n\n".join(system), "xml_tools": tools}
    else:
        guide = [_TEMPLATES.get_template("tool_use.md").render(tools=tools)] if tools else []
        turns = [*(("system", text) for text in (*system, *guide)), *turns]
    return {"messages": _alternating(turns), "chat_template_kwargs": variables}


def grammar(request: Request, tools: Sequence[ToolDefinition], opening: str | None) -> str | None:
    """An LLGuidance grammar for an answer, or a call of one of `tools`, after a sentence with this opening.

    Each schema is a rule of its own, so `$ref` still works.
    """
    if not request.tools:
        return None if request.schema is None else f"%llguidance {{}}\nstart: {_json_rule(request.schema)}"
    # Each choice is the text before a value, the value's schema, and the text after it.
    choices = [
        (f'{{"name": {_dump(one.name)}, "arguments": ', one.parameters_json_schema, "}") for one in tools
    ]
    answer = {"type": "string"} if request.schema is None else request.schema
    choices.append((f'{{"name": "{_ANSWER}", "arguments": {{"answer": ', answer, "}}"))
    calls = (f"{_dump(before)} value{n} {_dump(after)}" for n, (before, _, after) in enumerate(choices))
    rules = (f"value{n}: {_json_rule(schema)}" for n, (_, schema, _) in enumerate(choices))
    start = f"{_dump(_OPEN)} ({' | '.join(calls)}) {_dump(_CLOSE)}"
    if opening:
        start = f"{_sentence(request, opening)} {start}"
    return "\n".join(["%llguidance {}", f"start: {start}", *rules])


def read_parts(request: Request, text: str) -> list[TextPart | ToolCallPart]:
    """The answer in a reply, or its call and the sentence before that. One that was cut off stays text."""
    # The server counts the line end that follows a template's empty thoughts as part of the reply.
    text = text.lstrip("\n")
    sentence, _, call = text.partition(_OPEN)
    match _json_or_text(call.removesuffix(_CLOSE)) if request.tools else None:
        case {"name": name, "arguments": {"answer": answer}} if name == _ANSWER:
            return [TextPart(answer if request.schema is None else _dump(answer))]
        case {"name": str(name), "arguments": dict(arguments)}:
            said = [TextPart(sentence.rstrip("\n"))] if sentence else []
            return [*said, ToolCallPart(name, arguments)]
    return [TextPart(text)]


def _sentence(request: Request, opening: str) -> str:
    """A full stop ends it, unless it is inside a path, a quoted name, or a word that the model was shown.

    Given more, the model rambles. Cut short at "12.", it saves 12 for 12.50. And were a stop allowed inside
    any number, a model that wants to go on after "a44." would write "a44.1".
    """
    shown = _DOTTED_WORD.findall(" ".join(text for _, text in turns_of(request)))
    latest = list(dict.fromkeys(reversed(shown)))[:_MOST_DOTTED_WORDS]
    pieces = [r"[^.\n<]", r"""[\/`'"][A-Za-z0-9_-]+\.[a-z]""", *(word.replace(".", r"\.") for word in latest)]
    return rf'{_dump(opening)} /({"|".join(pieces)}){{1,200}}\.?/ "\n"'


def _with_answer(tools: Sequence[ToolDefinition]) -> list[ToolDefinition]:
    """The instructions describe the answer, so its schema is not told again."""
    parameters = {"type": "object", "properties": {"answer": {}}, "required": ["answer"]}
    description = "Give your answer, once every part of the task is done."
    answer = ToolDefinition(name=_ANSWER, description=description, parameters_json_schema=parameters)
    return [*tools, answer] if tools else []


def _defused(text: str) -> str:
    """An item or a file that spells a control token such as <|im_end|> must not be able to end its turn."""
    return text.replace("<|", "<\u200b|")


def _signature(tool: ToolDefinition) -> str:
    parameters = copy.deepcopy(tool.parameters_json_schema)
    for part in list(subschemas(parameters)):
        match part.get("anyOf"):
            case [dict(kind), {"type": "null"}] if part.get("default", "") is None:
                del part["anyOf"]
                part.update({name: one for name, one in kind.items() if name not in _UNSPOKEN_KEYWORDS})
        for keyword in _UNSPOKEN_KEYWORDS:
            part.pop(keyword, None)
    return _dump({"name": tool.name, "description": tool.description or "", "parameters": parameters})


def _alternating(turns: list[tuple[str, str]]) -> list[dict[str, str]]:
    """Some templates refuse two turns of one role in a row."""
    messages: list[dict[str, str]] = []
    for role, text in turns:
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += "\n\n" + text
        else:
            messages.append({"role": role, "content": text})
    return messages


def turns_of(request: Request) -> Iterator[tuple[str, str]]:
    for message in request.messages:
        if isinstance(message, ModelResponse):
            yield "assistant", _spoken(request, message)
            continue
        for part in message.parts:
            if isinstance(part, SystemPromptPart):
                yield "system", part.content
            elif isinstance(part, UserPromptPart):
                pieces = [part.content] if isinstance(part.content, str) else part.content
                yield "user", "\n".join(map(str, pieces))
            elif isinstance(part, ToolReturnPart):
                template = _TEMPLATES.get_template("tool_result.md")
                yield "user", template.render(result=part.model_response_str())
            elif isinstance(part, RetryPromptPart):
                yield "user", part.model_response()


def _spoken(request: Request, response: ModelResponse) -> str:
    """An earlier turn in the very form that the grammar demands, since the model imitates it."""
    text = response.text or ""
    if response.tool_calls:
        calls = (
            _call(call.tool_name, _json_or_text(call.args_as_json_str())) for call in response.tool_calls
        )
        return "\n".join([text, *calls]).lstrip("\n")
    answer = text if request.schema is None else _json_or_text(text)
    if request.tools:
        return _call(_ANSWER, {"answer": answer})
    return _dump(answer) if isinstance(answer, dict | list) else text


def _call(name: str, arguments: object) -> str:
    return _OPEN + _dump({"name": name, "arguments": arguments}) + _CLOSE


def _json_rule(schema: dict[str, Any]) -> str:
    schema = copy.deepcopy(schema)
    parts = list(subschemas(schema))
    combined = any(COMBINING_KEYWORDS & part.keys() for part in parts)
    for part in parts:
        # Left open, a small model invents fields until its allowance runs out.
        listed = part.get("properties")
        extended = combined or {"$ref", "anyOf", "oneOf"} & part.keys()
        if listed and not extended and set(part.get("required", ())) <= listed.keys():
            part.setdefault("additionalProperties", False)
        # One pattern that LLGuidance cannot compile would switch off the whole grammar.
        if _LOOKS_AROUND_OR_BACK.search(part.get("pattern", "")):
            del part["pattern"]
    return "%json " + json.dumps({**schema, "x-guidance": _GUIDANCE})


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
