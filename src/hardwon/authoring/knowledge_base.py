"""`Workspace.kb`: requests on the notes as a whole, which wait their turn in the curator's queue."""

from functools import partial
from typing import Any

from hardwon.curation import jobs, queue, sources
from hardwon.errors import InputError
from hardwon.inbox import proposals
from hardwon.ledger import history, runs
from hardwon.ledger.change import OWNER
from hardwon.memory import knowledge
from hardwon.models.names import check_name
from hardwon.plan.workflow import load
from hardwon.run.launcher import Launcher, behind


class KnowledgeBase:
    """Each request is one change, which `undo` reverses. One that fails changes nothing."""

    def __init__(self, launcher: Launcher) -> None:
        self._ledger, self._drain = launcher.ledger, partial(launcher.call, queue.drain)

    def update(self, run: str, *, replace: bool = False, model: str | None = None) -> dict[str, Any]:
        """Extract facts again from a finished run, by today's contributions.

        `replace` rebuilds the curator's facts from all the saved work. If any would go, it is "proposed".
        """
        request = self._with_model(model, run=self._finished(run).id, replace=replace)
        return self._request("update", request)

    def enqueue_update(self, run: str, *, replace: bool = False, model: str | None = None) -> dict[str, Any]:
        """The same, without waiting. "job_count" steps have something to give; if none, "why" says why."""
        found, workflow = self._finished(run), load(self._ledger.root)
        request = self._with_model(model, run=found.id, replace=replace)
        try:
            count = len((sources.of_saved_work if replace else sources.of_run)(self._ledger, workflow, found))
        except InputError as error:
            return {"run_id": found.id, "job_count": 0, "job_id": None, "why": str(error)}
        with self._ledger.database.write() as connection:
            job = jobs.add(connection, "knowledgebase", "update", request)
        behind(self._drain)
        return {"run_id": found.id, "job_count": count, "job_id": job}

    def requests(self, limit: int = 5) -> list[dict[str, Any]]:
        """The latest updates and reorganizations, newest first, and how far each has come."""
        with self._ledger.database.read() as connection:
            return jobs.requests(connection, limit)

    def reorganize(
        self, instruction: str, *, model: str | None = None, allow_loss: bool = False
    ) -> dict[str, Any]:
        """A loss is "rejected"; if the instruction or `allow_loss` asks for one, it is "proposed"."""
        if not instruction.strip() or not knowledge.paths(knowledge.Draft(self._ledger.root), "notes"):
            raise InputError(
                "There are no notes to reorganize."
                if instruction.strip()
                else "Say how to reorganize the notes."
            )
        request = self._with_model(model, instruction=instruction, allow_loss=allow_loss)
        return self._request("reorganize", request)

    def clear(self) -> dict[str, Any]:
        return self._request("clear", {})

    def export(self) -> list[dict[str, str]]:
        """Every note, once the jobs that are waiting have been done."""
        self._drain()
        # Under the lock, no change is half in place.
        with self._ledger.rehearsal(OWNER) as change:
            draft = knowledge.Draft(change.root)
            paths = knowledge.paths(draft, "notes")
            return [
                {"topic": knowledge.topic_of(path), "path": path, "text": knowledge.read(draft, path) or ""}
                for path in paths
            ]

    def _finished(self, run: str) -> Any:
        with self._ledger.database.read() as connection:
            found = runs.find(connection, run)
        if found.test or runs.status_of(self._ledger, found.id) == "running":
            raise InputError(
                f"Run {found.id} is {'a test, which teaches nothing' if found.test else 'still running'}."
            )
        return found

    def _with_model(self, model: str | None, **request: Any) -> dict[str, Any]:
        if not load(self._ledger.root).settings.use_knowledgebase:
            raise InputError("use_knowledgebase is false in workflow.json, so no curator may write notes.")
        if model:
            check_name(model)
        return {**request, "model": model}

    def _request(self, kind: str, request: dict[str, Any]) -> dict[str, Any]:
        result = jobs.submit(self._ledger, "knowledgebase", kind, request, self._drain)
        told = {
            "status": "applied",
            "change": result["change"],
            "proposal": None,
            "why": [],
            "notices": result["notices"],
        }
        with self._ledger.database.read() as connection:
            if "proposal" in result:
                held = proposals.find(connection, result["proposal"])
                return told | {
                    "proposal": held["id"],
                    **{name: held[name] for name in ("status", "why", "files")},
                }
            return told | {
                "files": history.diff(connection, str(result["change"]))["files"] if result["change"] else []
            }
