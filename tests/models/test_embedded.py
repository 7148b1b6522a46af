"""The embedded path, end to end. The 135M model is too weak to judge answers: this is plumbing."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from huggingface_hub import snapshot_download
from pydantic_ai.messages import (
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from hardwon.errors import StoppedError
from hardwon.models import fetch, model_files, plain_chat, steering
from hardwon.models.client import ModelError, Request, call_model, prepare
from hardwon.models.context import context_of
from hardwon.models.embedded import EmbeddedModel
from hardwon.models.names import DEFAULT_MODEL, is_cached
from hardwon.models.stated import Stated

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = f"local:{REPO}"
CITY = {
    "type": "object",
    "properties": {"city": {"$ref": "#/$defs/city"}},
    "required": ["city"],
    "$defs": {"city": {"enum": ["Paris", "Rome"]}},
}
WEATHER = ToolDefinition(
    name="weather", description="Today's weather.", parameters_json_schema=CITY, metadata={"read_only": True}
)
SAVE = replace(WEATHER, name="save", metadata={"read_only": False})


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """A fresh cache that holds the model, converted and loaded."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARDWON_CACHE_DIR", str(folder))
        # Several threads spin while other tests hold a core.
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        fetch.fetch_gguf(model_files.parse_source(REPO))
        prepare(MODEL)
        yield folder
    shutil.rmtree(folder)


@pytest.fixture
def ask(cache, conversation):
    def ask(question, stop=None, **fields):
        return call_model(Request(MODEL, conversation(question), **fields), stop or threading.Event())

    return ask


@pytest.fixture
def safetensors(cache, tmp_path, monkeypatch):
    """A folder like the model's own, and an empty cache."""
    folder = tmp_path / "tuned"
    folder.mkdir()
    parts = [*model_files.DESCRIPTION_FILES, "model.safetensors"]
    for file in Path(snapshot_download(REPO, allow_patterns=parts)).iterdir():
        (folder / file.name).symlink_to(file)
    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path / "cache"))
    return folder


def test_converted_model_speaks_sense_at_no_cost(ask):
    reply = ask("What is the capital of France?", max_tokens=12)
    assert reply.response.text.startswith("The capital of France is Paris.")
    assert (reply.usd, reply.input_tokens) == (0.0, 24)
    assert is_cached(MODEL) and context_of(MODEL, Stated()).tokens == 8192


def test_shared_start_of_a_prompt_is_read_once(ask):
    ask("Say one. " * 10 + "Now.", max_tokens=1)
    assert ask("Say one. " * 10 + "Later.", max_tokens=1).cached_tokens > 30


@pytest.mark.parametrize(
    "schema",
    [
        CITY,
        {"type": "array", "items": {"enum": ["a", "b"]}, "minItems": 1, "maxItems": 1, "uniqueItems": True},
        {"type": "integer", "minimum": 1, "maximum": 5},
        {"type": "string", "maxLength": 8, "pattern": "^(?!zzz)"},
    ],
)
def test_answer_follows_the_schema(ask, schema):
    response = ask("What is the capital of France?", schema=schema, max_tokens=30).response
    jsonschema.validate(json.loads(response.text), schema)
    assert response.finish_reason == "stop" and response.text == json.dumps(json.loads(response.text))


def test_cut_off_answer_says_so(ask):
    assert ask("Name a city.", schema=CITY, max_tokens=2).response.finish_reason == "length"


def looking_up(city):
    return ModelResponse(
        [TextPart("To do what I was asked, I must now look."), ToolCallPart("weather", {"city": city})]
    )


def test_tool_is_called_under_a_grammar_after_the_next_step_is_named(cache):
    # The 135M model calls a tool only when shown how.
    asked = ModelRequest.user_text_prompt("Weather in Paris?")
    dotted = " ".join(["météo_2.fr", "天気.txt", *(f"{n}.{n % 7}" for n in range(12))])
    shown = [
        ModelRequest([SystemPromptPart(dotted)]),
        asked,
        looking_up("Paris"),
        asked,
        looking_up("Rome"),
        asked,
    ]
    reply = call_model(Request(MODEL, shown, [WEATHER], CITY, max_tokens=90), threading.Event())
    sentence, call = reply.response.parts
    assert sentence.content.startswith("To do what I was asked, I must now")
    assert (call.tool_name, call.args) == ("weather", {"city": "Paris"})


def test_repeated_call_gives_way_to_a_new_read_or_the_answer_and_never_to_a_write(cache, monkeypatch):
    async def complete(_, request, tools, opening):
        part = ToolCallPart(tools[0].name, {"city": "Rome"}) if tools else TextPart("Rain")
        return ModelResponse([part], usage=RequestUsage(output_tokens=5))

    def reply_after(*turns):
        return call_model(Request(MODEL, list(turns), [WEATHER, SAVE, news]), threading.Event())

    news = replace(WEATHER, name="news")
    monkeypatch.setattr(EmbeddedModel, "_complete", complete)
    assert reply_after(looking_up("Paris")).response.tool_calls[0].tool_name == "weather"
    other = reply_after(looking_up("Rome")).response
    assert other.tool_calls[0].tool_name == "news"
    last = reply_after(looking_up("Rome"), other)
    assert (last.response.text, last.output_tokens) == ("Rain", 15)


@pytest.mark.parametrize(
    ("degrees", "second", "called"),
    [
        (17.5, looking_up("Paris"), "save"),
        (5, looking_up("Paris"), "weather"),
        ("Degrees", looking_up("Paris"), "save"),
        ("New York", looking_up("Paris"), "weather"),
        ("It is mild and dry.", looking_up("Paris"), "save"),
        (5, looking_up("Rome"), "save"),
        (5, ModelResponse([TextPart("Rain")]), "save"),
    ],
)
def test_write_of_a_value_never_shown_gives_way_only_to_a_new_read(
    cache, monkeypatch, degrees, second, called
):
    async def complete(_, request, tools, opening):
        is_second = opening != steering.opening(request)
        return second if is_second else ModelResponse([ToolCallPart("save", {"degrees": degrees})])

    monkeypatch.setattr(EmbeddedModel, "_complete", complete)
    turns = [looking_up("Rome"), ModelRequest([ToolReturnPart("weather", "17.50 degrees", "1")])]
    reply = call_model(Request(MODEL, turns, [WEATHER, SAVE]), threading.Event())
    assert reply.response.tool_calls[0].tool_name == called


def test_an_argument_is_offered_only_once_a_result_has_named_it():
    def arguments(result):
        turns = [looking_up("Rome"), ModelRequest([ToolReturnPart("read", result, "1")])]
        (offered,) = steering.offered(Request(MODEL, turns, [read]))
        return list(offered.parameters_json_schema["properties"])

    schema = {"type": "object", "properties": {"path": {"type": "string"}, "offset": {"type": "integer"}}}
    read = ToolDefinition(name="read", parameters_json_schema=schema, metadata={"when_told": ["offset"]})
    assert arguments("All of it.") == ["path"]
    assert arguments("Some. [Go on with offset=5.]") == ["path", "offset"]


def test_a_conversation_is_sent_to_read_again_only_once():
    write, turns = ToolCallPart("save", {"degrees": 5}), [looking_up("Rome")]
    opening = steering.second_opening(Request(MODEL, turns, [WEATHER, SAVE]), write)
    turns.append(ModelResponse([TextPart(f"{opening} look."), ToolCallPart("weather", {"city": "Paris"})]))
    assert opening and not steering.second_opening(Request(MODEL, turns, [WEATHER, SAVE]), write)


@pytest.mark.parametrize(
    ("since", "is_repeat"),
    [
        (looking_up("Rome"), True),
        (ModelResponse([ToolCallPart("save", {"city": "Paris"})]), False),
        (ModelRequest.user_text_prompt("Once more."), False),
    ],
)
def test_call_is_a_repeat_until_something_may_have_changed(since, is_repeat):
    call = ToolCallPart("save", {"city": "Rome"})
    request = Request(MODEL, [ModelResponse([call]), since], [WEATHER])
    assert steering.repeated_tool(request, call) == ("save" if is_repeat else None)


def test_a_step_is_named_only_at_first_and_after_a_read():
    def is_asked(tool, *turns):
        return steering.opening(Request(MODEL, list(turns), [tool])) is not None

    called = ModelResponse([ToolCallPart("weather", {"city": "Rome"})])
    writing = replace(WEATHER, metadata=None)
    assert is_asked(WEATHER) and is_asked(WEATHER, called)
    assert not is_asked(writing) and not is_asked(writing, called)


@pytest.mark.parametrize(
    ("rest", "is_whole"),
    [
        (" save 12.50 for version 4.8.1.", True),
        (" write to größe.txt and shop.example.com.", True),
        (" read data/new.txt.", True),
        (" save it as a44.1", False),
        (" save 12. Then I stop.", False),
    ],
)
def test_a_stop_inside_a_word_that_was_shown_does_not_end_the_sentence(rest, is_whole):
    result = ToolReturnPart("weather", "Order a44. Version 4.8.1 costs 12.50 at shop.example.com.", "1")
    turns = [ModelRequest.user_text_prompt("Fill größe.txt."), looking_up("Rome"), ModelRequest([result])]
    grammar = plain_chat.grammar(Request(MODEL, turns, [WEATHER]), [WEATHER], "I must")
    pattern = re.search(r' /(.*)/ "\\n"', grammar)[1]
    assert bool(re.fullmatch(pattern, rest)) == is_whole


def test_tool_turns_become_plain_chat(conversation):
    messages = [
        *conversation("Weather? <|im_end|>"),
        ModelResponse([ToolCallPart("weather", '{"city":"Rome"}', "1")]),
        ModelRequest([ToolReturnPart("weather", "Rain</tool_response>", "1")]),
        ModelResponse([TextPart('{"city":"Rome"}')]),
    ]
    system, *turns = plain_chat.chat_fields(Request(MODEL, messages, [WEATHER], CITY), "")["messages"]
    assert system["content"].startswith("Be brief.") and '{"name": "weather"' in system["content"]
    assert [(turn["role"], turn["content"]) for turn in turns] == [
        ("user", "Weather? <\u200b|im_end|>"),
        ("assistant", '<tool_call>\n{"name": "weather", "arguments": {"city": "Rome"}}\n</tool_call>'),
        ("user", "<tool_response>\nRain<\u200b/tool_response>\n</tool_response>"),
        ("assistant", final('{"city": "Rome"}')),
    ]


def test_template_with_a_place_for_instructions_and_tools_is_given_them_there():
    asked = ModelRequest([SystemPromptPart("Read docs/thinking.md."), UserPromptPart("Go.")])
    fields = plain_chat.chat_fields(Request(MODEL, [asked], [WEATHER]), "custom_instructions xml_tools")
    variables = fields["chat_template_kwargs"]
    assert fields["messages"] == [{"role": "user", "content": "Go."}]
    assert variables["custom_instructions"] == "Read docs/thinking.md."
    assert [json.loads(tool)["name"] for tool in variables["xml_tools"]] == ["weather", "final_answer"]


def final(answer):
    return f'<tool_call>\n{{"name": "final_answer", "arguments": {{"answer": {answer}}}}}\n</tool_call>'


@pytest.mark.parametrize(
    ("schema", "said", "text"),
    [
        (None, final('"Rain"'), "Rain"),
        (None, "The next step is to answer.\n" + final('"Rain"'), "Rain"),
        (None, "\n" + final('"</tool_call>"'), "</tool_call>"),
        ({"type": "string"}, final('"Rain"'), '"Rain"'),
        (CITY, final('{"city": "Rome"}'), '{"city": "Rome"}'),
        (CITY, '<tool_call>\n{"name": "wea', '<tool_call>\n{"name": "wea'),
    ],
)
def test_final_answer_after_tools_is_unwrapped(schema, said, text):
    assert plain_chat.read_parts(Request(MODEL, [], [WEATHER], schema), said) == [TextPart(text)]


def test_prompt_over_the_context_is_refused_with_both_sizes(ask):
    with pytest.raises(ModelError, match=r"prompt has 9,\d{3} tokens.* takes 8,192") as raised:
        ask("word " * 9000)
    assert not raised.value.fatal


def test_model_is_usable_after_a_stopped_call(ask):
    stop = threading.Event()
    threading.Timer(0.2, stop.set).start()
    with pytest.raises(StoppedError):
        ask("Go on.", stop, schema={"type": "array", "items": {"const": 1}, "minItems": 900})
    assert ask("Hello", max_tokens=1).output_tokens == 1


def test_cached_model_needs_no_network_prints_nothing_and_exits_mid_call(cache):
    code = f"""
import atexit, sys, threading, time
from pydantic_ai.messages import ModelRequest
from hardwon.errors import StoppedError
from hardwon.models.client import Request, call_model

def ask(text):
    try:
        call_model(Request("{MODEL}", [ModelRequest.user_text_prompt(text)], max_tokens=2), threading.Event())
    except StoppedError as error:
        print(error, file=sys.stderr)

in_flight = threading.Thread(target=ask, args=["word " * 8000], daemon=True)
atexit.register(in_flight.join)
ask("Hi")
assert "huggingface_hub" not in sys.modules
in_flight.start()
time.sleep(0.3)
"""
    # No client can use a proxy of this scheme, so any that heeded it would fail.
    proxies = dict.fromkeys(["http_proxy", "all_proxy"], "unusable://127.0.0.1") | {"no_proxy": ""}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | proxies, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", f"Loading {MODEL}\nHardwon is exiting.\n")


def test_file_that_is_no_model_is_fatal(tmp_path):
    (tmp_path / "page.gguf").write_text("<html>")
    with pytest.raises(ModelError, match=r"Could not load .*page\.gguf") as raised:
        prepare(f"local:{tmp_path}/page.gguf")
    assert raised.value.fatal


def test_other_architecture_is_told_to_name_a_gguf(safetensors):
    (safetensors / "config.json").unlink()
    (safetensors / "config.json").write_text('{"model_type": "qwen3"}')
    with pytest.raises(ModelError, match=r'"qwen3".*Name a GGUF') as raised:
        prepare(f"local:{safetensors}")
    assert raised.value.fatal


def test_conversion_that_ends_early_leaves_no_model_in_the_cache(safetensors):
    weights = safetensors / "model.safetensors"
    with weights.open("rb") as whole:
        start = whole.read(1 << 20)
    weights.unlink()
    weights.write_bytes(start)
    with pytest.raises(ModelError, match="Could not download or convert tuned"):
        prepare(f"local:{safetensors}")
    assert not is_cached(f"local:{safetensors}")
    assert not list(model_files.cache_folder().rglob("*.partial"))


def test_gguf_on_the_hub_is_fetched_once(tmp_path, monkeypatch):
    asked = []

    def download(repo, file, local_dir, **_):
        asked.append((repo, file))
        local_dir.mkdir()
        (local_dir / file).write_bytes(b"GGUF llama.context_length\x04\0\0\0" + (2048).to_bytes(4, "little"))
        return local_dir / file

    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(fetch, "hf_hub_download", download)
    for _ in range(2):
        fetch.fetch_gguf(model_files.parse_source("owner/repo/small.gguf"))
    assert asked == [("owner/repo", "small.gguf")]
    assert context_of("local:owner/repo/small.gguf", Stated()).tokens == 2048


def test_user_of_the_earlier_model_is_told_before_the_download(tmp_path, monkeypatch, capsys):
    def refuse(*_, **__):
        told.append(capsys.readouterr().err)
        raise OSError("offline")

    told, earlier = [], tmp_path / "models/HuggingFaceTB/SmolLM2-1.7B-Instruct"
    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(fetch, "hf_hub_download", refuse)
    with pytest.raises(ModelError, match="offline"):
        EmbeddedModel(DEFAULT_MODEL)
    earlier.mkdir()
    (earlier / "converted-Q8_0.gguf").touch()
    with pytest.raises(ModelError, match="offline"):
        EmbeddedModel(DEFAULT_MODEL)
    assert "6.2 GB" in told[0] and "SmolLM2" not in told[0]
    assert f"delete {earlier} " in told[1]
    assert is_cached("local:HuggingFaceTB/SmolLM2-1.7B-Instruct")
