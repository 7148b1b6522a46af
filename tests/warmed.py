"""Does once, before any process is forked, the work that each would do for itself on first use."""

from functools import cache
from pathlib import Path

import typer.main
import typer.testing
from genai_prices.data_snapshot import get_snapshot
from pydantic_ai.messages import ModelMessagesTypeAdapter

from hardwon import agent, cli
from hardwon.text import rendering

typer.main.get_command = typer.testing._get_command = cache(typer.main.get_command)
typer.main.get_command(cli.app)
ModelMessagesTypeAdapter.rebuild()
get_snapshot()
for template in Path(agent.__file__).parent.glob("prompts/*.md"):
    rendering._compiled(template)
