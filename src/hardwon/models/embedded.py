"""Runs a GGUF model inside this process, on llama.cpp's server."""

import asyncio
import atexit
import json
import os
import secrets
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import httpx2
import joblib
import xllamacpp
from pydantic_ai.messages import ModelResponse
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from hardwon import progress
from hardwon.errors import StoppedError
from hardwon.models import model_files, plain_chat, steering
from hardwon.models.call import Request
from hardwon.models.download_notice import download_notice
from hardwon.models.failure import ModelError
from hardwon.models.names import DEFAULT_MODEL, split_name

_ANSWER_TOKENS = 1024


class EmbeddedModel:
    """Calls go over loopback HTTP, because closing the connection is what stops a generation."""

    def __init__(self, name: str) -> None:
        self._name = name
        source = model_files.parse_source(split_name(name)[1])
        file = model_files.gguf_path(source)
        if not file.is_file():
            from hardwon.models.fetch import fetch_gguf

            if name == DEFAULT_MODEL:
                progress.say("\n".join(download_notice()))
            fetch_gguf(source)
        key = secrets.token_urlsafe()
        try:
            with progress.task(f"Loading {name}"):
                self._server = xllamacpp.Server(_parameters(file, model_files.context_tokens(source), key))
        except RuntimeError:
            cure = "" if file == source else " Delete the file to fetch it again."
            raise ModelError(
                f"Could not load {file}: it is not a whole GGUF file of a model that llama.cpp knows, "
                f"or memory is short.{cure}",
                fatal=True,
            ) from None
        address, headers = self._server.listening_address, {"Authorization": f"Bearer {key}"}
        properties = httpx2.get(f"{address}/props", headers=headers, timeout=None, trust_env=False)
        self._template: str = properties.json()["chat_template"]
        self._http = httpx2.AsyncClient(
            base_url=address,
            headers=headers,
            timeout=None,
            # An idle connection holds one of the server's few threads, and delays its shutdown.
            limits=httpx2.Limits(max_connections=1, max_keepalive_connections=0),
            trust_env=False,
        )
        self._posts: set[asyncio.Task[Any]] = set()
        self._closed = False
        atexit.register(self._close)

    async def respond(self, request: Request) -> ModelResponse:
        tools, opening = steering.offered(request), steering.opening(request)
        reply = await self._complete(request, tools, opening)
        written = reply.usage.output_tokens
        while repeated := steering.repeated_tool(request, reply.parts[-1]):
            # A grammar that forbade only these arguments would get the same call with a letter changed.
            tools = steering.instead_of(repeated, tools)
            reply = await self._complete(request, tools, opening and steering.AFTER_A_REPEAT)
            # Its sentence may name a tool that was withheld, and teach it to say one thing and do another.
            reply.parts = reply.parts[-1:]
            written += reply.usage.output_tokens
        if opening := steering.second_opening(request, reply.parts[-1]):
            second = await self._complete(request, tools, opening)
            written += second.usage.output_tokens
            reply = second if steering.is_new_read(request, second.parts[-1]) else reply
        reply.usage.output_tokens = written
        return reply

    async def _complete(
        self, request: Request, tools: Sequence[ToolDefinition], opening: str | None
    ) -> ModelResponse:
        """One reply, which may call only `tools`."""
        body: dict[str, Any] = {
            **plain_chat.chat_fields(request, self._template),
            "max_tokens": request.answer_tokens(_ANSWER_TOKENS),
            "temperature": request.temperature or 0,
            "cache_prompt": True,
        }
        if grammar := plain_chat.grammar(request, tools, opening):
            body["grammar"] = grammar
        try:
            reply = await self._post(body, request.on_text)
        except (httpx2.HTTPError, ValueError) as error:
            raise ModelError(f"{self._name} stopped answering: {error!r}") from error
        if "error" in reply:
            raise self._error(reply["error"])
        choice, counts = reply["choices"][0], reply["usage"]
        usage = RequestUsage(
            input_tokens=counts["prompt_tokens"],
            output_tokens=counts["completion_tokens"],
            cache_read_tokens=counts["prompt_tokens_details"]["cached_tokens"],
            cost=Decimal(0),
        )
        return ModelResponse(
            plain_chat.read_parts(request, choice["message"].get("content") or ""),
            usage=usage,
            model_name=split_name(self._name)[1],
            provider_name="local",
            finish_reason="length" if choice["finish_reason"] == "length" else "stop",
        )

    async def _exchange(self, body: dict[str, Any], on_text: Callable[[str], None] | None) -> Any:
        """The reply, put together from its pieces if it is streamed."""
        body |= {"stream": True, "stream_options": {"include_usage": True}} if on_text else {}
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        async with self._http.stream("POST", "/v1/chat/completions", content=content) as response:
            if not on_text or response.is_error:
                return json.loads(await response.aread())
            choice: dict[str, Any] = {"message": {"content": ""}}
            whole: dict[str, Any] = {"error": {"message": "its stream ended early"}}
            # Not by text lines, which would also end at a line separator inside a piece.
            rest = b""
            async for received in response.aiter_bytes():
                *lines, rest = (rest + received).split(b"\n")
                for piece in (json.loads(line[6:]) for line in lines if line.startswith(b"data: {")):
                    for part in piece.get("choices", ()):
                        choice["finish_reason"] = part["finish_reason"]
                        choice["message"]["content"] += (text := part["delta"].get("content") or "")
                        on_text(text)
                    whole = piece | {"choices": [choice]} if piece.get("usage") or "error" in piece else whole
            return whole

    def _post(self, body: dict[str, Any], on_text: Callable[[str], None] | None) -> asyncio.Task[Any]:
        if self._closed:
            raise StoppedError("Hardwon is exiting.")
        post = asyncio.create_task(self._exchange(body, on_text))
        self._posts.add(post)
        post.add_done_callback(self._posts.discard)
        return post

    def _close(self) -> None:
        """End the server's threads before the C++ runtime goes. It waits for callers, so hang up first."""
        self._closed = True
        if posts := list(self._posts):
            asyncio.run_coroutine_threadsafe(_hang_up(posts), posts[0].get_loop()).result()
        del self._server

    def _error(self, error: dict[str, Any]) -> ModelError:
        if error.get("type") == "exceed_context_size_error":
            return ModelError(
                f"The prompt has {error['n_prompt_tokens']:,} tokens, and {self._name} takes "
                f"{error['n_ctx']:,}. Shorten the step's description or inputs, or name a larger model."
            )
        return ModelError(f"{self._name} failed: {error.get('message')}")


async def _hang_up(posts: list[asyncio.Task[Any]]) -> None:
    for post in posts:
        if not post.cancelling():
            post.cancel()
    await asyncio.wait(posts)


def _parameters(file: Path, context_tokens: int, key: str) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(file)
    parameters.n_ctx = context_tokens
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = -1
    parameters.warmup = False
    # llama.cpp counts the machine's cores, and its threads spin where a container or taskset allows fewer.
    if (allowed := joblib.cpu_count()) < (os.cpu_count() or 1):
        threads = joblib.cpu_count(only_physical_cores=True)
        parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = min(allowed, threads)
    # A batch cannot be interrupted, so its size is how long a stopped call keeps the processor.
    parameters.n_batch = parameters.n_ubatch = 128
    parameters.cache_ram_mib = 1024
    return parameters
