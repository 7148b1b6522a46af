"""Model names and the settings that they need."""

import subprocess
import sys

import pytest

from hardwon.errors import InputError
from hardwon.models.names import DEFAULT_MODEL, check_name, is_cached, missing_setting


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("antropic:claude", 'Did you mean "anthropic"?'),
        ("gemini:flash", 'Did you mean "google"?'),
        ("gpt-4o", "provider:name"),
        ("openai:", "provider:name"),
        ("openai: gpt-4o", "stray space"),
        ("openrouter:gpt-4o", "openrouter:<maker>/gpt-4o"),
        ("local:models/missing.gguf", "not a GGUF file"),
        ("local:owner/../../file.gguf", "not a GGUF file"),
    ],
)
def test_malformed_name_is_refused_with_advice(name, advice):
    with pytest.raises(InputError) as raised:
        check_name(name)
    assert advice in str(raised.value)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "local:owner/repo/q4/model.gguf", "ollama:qwen3:8b"])
def test_good_name_passes_and_needs_no_setting(name):
    check_name(name)
    assert missing_setting(name, {}) is None


@pytest.mark.parametrize(
    ("name", "environ", "variable"),
    [
        ("openai:gpt-5", {"OPENAI_API_KEY": " "}, "OPENAI_API_KEY"),
        ("openai:gpt-5", {"OPENAI_API_KEY": "sk-one\ntwo"}, "OPENAI_API_KEY"),
        ("google:gemini", {}, "GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("compat:m", {}, "HARDWON_BASE_URL"),
        ("compat:m", {"HARDWON_BASE_URL": "localhost:8000"}, "HARDWON_BASE_URL"),
    ],
)
def test_missing_setting_is_named(name, environ, variable):
    assert variable in missing_setting(name, environ)


def test_either_google_key_will_do():
    assert missing_setting("google:gemini", {"GEMINI_API_KEY": "key"}) is None


def test_only_an_embedded_model_can_need_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path))
    assert not is_cached(DEFAULT_MODEL)
    assert is_cached("openai:gpt-5")


def test_names_import_no_model_library():
    code = (
        "import sys, hardwon.models.names, hardwon.models.failure;"
        "print({'pydantic', 'numpy', 'httpx2', 'huggingface_hub', 'xllamacpp'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
