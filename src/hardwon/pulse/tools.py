"""A reviewer's tools. None of them changes anything."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.agent.deadline import Deadline
from hardwon.agent.tools.context import Arguments, Result, cut, spill
from hardwon.agent.tools.toolbox import decoded, definition, parsed
from hardwon.authoring.looking import LOOKS, View
from hardwon.errors import InputError, RefusedError, did_you_mean

_TOOLS = {tool.name: tool for tool in LOOKS}


@dataclass(frozen=True)
class ReviewerTools:
    """A long result is kept whole in `folder`."""

    view: View
    folder: Path
    deadline: Deadline

    def definitions(self) -> list[dict[str, Any]]:
        return [definition(tool) for tool in LOOKS]

    def call(self, name: str, arguments: Arguments) -> Result:
        self.deadline.seconds_left()
        try:
            if name not in _TOOLS:
                raise RefusedError(f'There is no tool "{name:.80}".' + did_you_mean(name, _TOOLS))
            # A score's calls have their own limits.
            with self.deadline.paused():
                text = "\n".join(parsed(_TOOLS[name], name, decoded(arguments)).look(self.view))
        except (InputError, RefusedError, OSError) as error:
            return {"text": f"Refused: {error}", "arguments": arguments, "failed": True}
        return {
            "text": cut(text, self.view.room // 8, self.view.ledger.root, self.folder),
            "arguments": arguments,
        }

    def take(self, result: Result) -> None:
        """Nothing is staged."""

    def spill(self, text: str) -> str:
        return spill(text, self.view.ledger.root, self.folder)
