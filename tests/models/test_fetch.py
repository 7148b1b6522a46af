"""What a download asks of the Hub."""

import httpx2
import pytest
from huggingface_hub.utils import _http

from hardwon.models.failure import ModelError
from hardwon.models.fetch import fetch_gguf
from hardwon.models.model_files import HubSource


def test_first_request_has_a_time_limit(tmp_path, monkeypatch):
    limits = []

    def hub(request):
        limits.append(request.extensions["timeout"]["read"])
        return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})

    monkeypatch.setenv("HARDWON_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(
        _http, "_GLOBAL_CLIENT", httpx2.Client(transport=httpx2.MockTransport(hub), timeout=None)
    )
    with pytest.raises(ModelError, match="Could not download or convert owner/repo"):
        fetch_gguf(HubSource("owner/repo", None))
    assert limits and all(limits)
