"""The fields that choose a model, and take its key."""

from pathlib import Path

from hardwon.authoring.setup.model import ModelChoice, place_variable
from hardwon.models.names import DEFAULT_MODEL, PROVIDERS, split_name
from hardwon.plan.settings import environment
from hardwon.web.console import fields, parts

# Each provider's title, and what one of its models is called.
PROVIDER_TITLES = {
    "local": ("Embedded: free, and needs no key", ""),
    "anthropic": ("Anthropic", "such as claude-haiku-4-5"),
    "openai": ("OpenAI", "such as gpt-5-mini"),
    "google": ("Google", "such as gemini-2.5-flash"),
    "openrouter": ("OpenRouter", "such as openai/gpt-5-mini"),
    "azure": ("Azure OpenAI", "which is your deployment's"),
    "bedrock": ("Amazon Bedrock", "which is its model id"),
    "vertex": ("Google Vertex AI", "such as gemini-2.5-flash"),
    "ollama": ("Ollama", "such as qwen3:8b"),
    "compat": ("Another server", "as the server lists it"),
}
_EMBEDDED = {
    split_name(DEFAULT_MODEL)[1]: "SmolLM3, 3B",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "SmolLM2, 1.7B: smaller and quicker",
}
_PLACES = {"bedrock": "Region", "vertex": "Project"}


def fixed_model(root: Path | None) -> str | None:
    """A sentence, if the environment names a model, which then comes before the workflow's."""
    name = environment(root).get("HARDWON_MODEL")
    return (
        f"The server's HARDWON_MODEL is {name}, which comes before a workflow's own model." if name else None
    )


class ModelPicker:
    def __init__(self, root: Path | None = None, current: str | None = None) -> None:
        self._environ = environment(root)
        provider, model = split_name(current or DEFAULT_MODEL)
        provider = provider if provider in PROVIDER_TITLES else "local"
        embedded = _EMBEDDED if provider != "local" or model in _EMBEDDED else _EMBEDDED | {model: model}
        titles = {name: title for name, (title, _) in PROVIDER_TITLES.items()}
        with fields.row_of_fields():
            self._provider = fields.select("Provider", titles, provider, on_change=self._change_provider)
            self._embedded = fields.select(
                "Model", embedded, model if provider == "local" else next(iter(embedded))
            )
            self._model = fields.text("Model name", "" if provider == "local" else model)
            self._place, self._key = fields.text("Address"), fields.secret("API key", "")
        self._about = parts.muted("")
        self._fit()

    def choice(self) -> ModelChoice:
        provider = self._provider.value
        if provider == "local":
            return ModelChoice(f"local:{self._embedded.value}")
        model = (self._model.value or "").strip().removeprefix(f"{provider}:")
        return ModelChoice(f"{provider}:{model}", self._key.value or "", self._place.value or "")

    def _change_provider(self) -> None:
        # One provider's key is not for another.
        self._model.value = self._key.value = self._place.value = ""
        self._fit()

    def _fit(self) -> None:
        provider = self._provider.value
        known, where = PROVIDERS.get(provider), place_variable(provider)
        self._embedded.visible, self._place.visible = known is None, where is not None
        self._model.visible = self._key.visible = known is not None
        if known is None:
            self._about.text = (
                "It runs on the server, so your items stay there. Its first use downloads a few gigabytes."
                " A hosted model is usually more accurate."
            )
            return
        self._about.text = (
            "Your items are sent to this provider. The key stays on the server, and is never shown."
        )
        fields.hinted(self._model, f"Its name, {PROVIDER_TITLES[provider][1]}")
        optional = "" if known.needs_key else "If it needs one"
        fields.hinted(self._key, fields.IS_SET if known.key(self._environ) else optional)
        self._place.label = _PLACES.get(provider, "Address")
        example = "" if provider in _PLACES else f"Such as {known.default_url or known.example_url}"
        is_set = where and self._environ.get(where)
        fields.hinted(self._place, fields.IS_SET if is_set else example)
