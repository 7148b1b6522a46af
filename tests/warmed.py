"""Does once, before any process is forked, the work that each would do for itself on first use."""

import os
from functools import cache
from pathlib import Path

import httpcore2
import typer.main
import typer.testing
from genai_prices.data_snapshot import get_snapshot
from pydantic_ai.messages import ModelMessagesTypeAdapter

from hardwon import agent, cli
from hardwon.search import embedder
from hardwon.text import rendering

typer.main.get_command = typer.testing._get_command = cache(typer.main.get_command)
typer.main.get_command(cli.app)
ModelMessagesTypeAdapter.rebuild()
get_snapshot()
for template in Path(agent.__file__).parent.glob("prompts/*.md"):
    rendering._compiled(template)

# Each HTTP client would read every certificate again.
_read_certificates = httpcore2.default_ssl_context
_certificates = cache(lambda file, trusted: _read_certificates(_trust_env=trusted))
httpcore2.default_ssl_context = lambda _trust_env=True: _certificates(os.getenv("SSL_CERT_FILE"), _trust_env)
httpcore2.default_ssl_context()
# The suite keeps every core busy, so a library's further threads would only spin.
embedder.keep_to_one_thread()
