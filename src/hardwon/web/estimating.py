"""A run's estimate for the console, made in a process of its own.

Only such a process has the workspace's .env, on which a model's price can depend. It also keeps the model
libraries out of the server.
"""

from typing import Any

from hardwon.ledger.ledger import Ledger
from hardwon.workspace import Workspace


def estimate(workspace: Workspace, **options: Any) -> dict[str, Any]:
    return workspace._launcher.result_of(_estimate, options, if_killed="The estimate was killed.")


def _estimate(ledger: Ledger, options: dict[str, Any]) -> dict[str, Any]:
    with Workspace(ledger.root) as workspace:
        return workspace.estimate(**options)
