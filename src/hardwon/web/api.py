"""The HTTP API's routes. Each docstring is what its OpenAPI page says."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Security
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from pydantic import Field

from hardwon.errors import InputError
from hardwon.layout import SOUL
from hardwon.report.page import page
from hardwon.text.reading import parse_json
from hardwon.web.requests import FAILURES, AllServed, Body, Named, StrictRoute

Json = dict[str, Any]
Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
# The guard checks the token. This only puts it in the OpenAPI document.
router = APIRouter(
    prefix="/api",
    route_class=StrictRoute,
    responses=FAILURES,
    dependencies=[Security(HTTPBearer(auto_error=False))],
)
_ONE = "/workspaces/{workspace}"


class NewRun(Body):
    groups: list[str] = []
    step: str | None = None
    variables: Json = {}
    model: str | None = None
    test: bool = False
    redo: bool = False


class NewScore(Body):
    step: str | None = None
    models: list[str] = []
    descriptions: dict[str, str] = Field(default={}, description="Each text, by a name for its candidate")
    before: int | None = Field(default=None, description="A change, to compare with how it was before")
    limit: int | None = None
    group: str | None = None
    variables: Json = {}


class NewLearning(Body):
    step: str | None = None
    model: str | None = None
    code_only: bool = False
    group: str | None = None
    variables: Json = {}


class NewRows(Body):
    rows: list[Json]
    confirm: bool = False
    group: str | None = None
    reason: str | None = None


class Keys(Body):
    keys: list[str | int | list[str | int]]
    fields: list[str] = []
    group: str | None = None


class NewText(Body):
    text: str
    version: str = Field(description="The version that was read. It is empty for a new file.")
    reason: str | None = None


class NewFact(Body):
    topic: str
    text: str
    replaces: str | None = None


class Answer(Body):
    answer: str


class Update(Body):
    workspace_path: str = Field(description="A served workspace's name, or its folder's whole path")
    run_folder: str = Field(description='A run\'s id, its folder "runs/<id>", or "last"')
    merge_strategy: Literal["merge", "replace"] = "merge"


@router.get("/workspaces", tags=["Workspaces"])
def list_workspaces(served: AllServed) -> list[Json]:
    """Each one's name and path, and the error if it cannot be opened."""
    return served.states()


@router.get(f"{_ONE}/runs", tags=["Runs"])
def list_runs(workspace: Named, limit: Limit = 20) -> list[Json]:
    """The latest runs, newest first."""
    return workspace.runs(limit)


@router.post(f"{_ONE}/runs", tags=["Runs"], status_code=202)
def start_run(workspace: Named, run: NewRun | None = None) -> Json:
    """Checks the workflow and starts a run, without waiting for it."""
    return workspace.run(**(run or NewRun()).model_dump(), wait=False).summary


@router.get(f"{_ONE}/runs/{{run}}", tags=["Runs"])
def show_run(workspace: Named, run: str) -> Json:
    """Its status, steps, calls and cost so far. `run` may be "last"."""
    return workspace.show(run)


@router.post(f"{_ONE}/runs/{{run}}/cancel", tags=["Runs"])
def cancel_run(workspace: Named, run: str) -> Json:
    """Stops it. What it has committed stays."""
    return workspace.cancel(run)


@router.post(f"{_ONE}/runs/{{run}}/resume", tags=["Runs"], status_code=202)
def resume_run(workspace: Named, run: str) -> Json:
    """Goes on with a run that was interrupted, failed or waits."""
    return workspace.resume(run, wait=False).summary


@router.post(f"{_ONE}/score", tags=["Scores"])
def score(workspace: Named, asked: NewScore | None = None) -> Json:
    """Answers the confirmed rows with their answers hidden, and waits for the result. It saves nothing."""
    return workspace.score(**(asked or NewScore()).model_dump())


@router.post(f"{_ONE}/learn", tags=["Scores"])
def learn(workspace: Named, asked: NewLearning | None = None) -> Json:
    """Turns corrections into rules, and waits for the result. Rules in code go to the inbox."""
    return workspace.learn(**(asked or NewLearning()).model_dump())


@router.get(f"{_ONE}/accuracy", tags=["Scores"])
def accuracy(workspace: Named, step: str | None = None) -> list[Json]:
    """Each step's accuracy by week, and the spot checks that wait for review."""
    return workspace.accuracy(step)


@router.get(f"{_ONE}/tables", tags=["Rows"])
def list_tables(workspace: Named) -> list[Json]:
    """Each table's key, fields and number of rows."""
    return workspace.tables.list()


@router.get(f"{_ONE}/tables/{{table}}/rows", tags=["Rows"])
def page_of_rows(
    workspace: Named,
    table: str,
    where: Annotated[str, Query(description="A filter, as JSON")] = "{}",
    search: str = "",
    order_by: Annotated[str | None, Query(description='"field", or "-field" for largest first')] = None,
    unconfirmed: bool = False,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Json:
    """A page of rows, by default with the least certain answers first."""
    paging: Json = {"order_by": order_by, "unconfirmed": unconfirmed, "offset": offset, "limit": limit}
    return workspace.tables.page(table, parse_json(where, "where"), search=search, **paging)


@router.post(f"{_ONE}/tables/{{table}}/rows", tags=["Rows"])
def upsert_rows(workspace: Named, table: str, new: NewRows) -> Json:
    """Merges rows by key, as the owner. A changed answer is pinned, and `confirm` pins the answers given.

    A row's `_reason`, or else `reason`, says why it was corrected.
    """
    return workspace.tables.upsert(table, **new.model_dump())


@router.post(f"{_ONE}/tables/{{table}}/confirm", tags=["Rows"])
def confirm_rows(workspace: Named, table: str, rows: Keys) -> Json:
    """Pins these rows as they are."""
    return workspace.tables.confirm(table, **rows.model_dump())


@router.post(f"{_ONE}/tables/{{table}}/release", tags=["Rows"])
def release_rows(workspace: Named, table: str, rows: Keys) -> Json:
    """Lifts their pins."""
    return workspace.tables.release(table, **rows.model_dump())


@router.get(f"{_ONE}/report", tags=["Report"])
def get_report(workspace: Named) -> Json | None:
    """The widgets with their data, or null while there is no data."""
    return workspace.report()


# With HTMLResponse as its class, the route's failures would be described as HTML too.
@router.get(
    f"{_ONE}/report.html",
    tags=["Report"],
    response_class=Response,
    responses={200: {"content": {"text/html": {}}}},
)
def get_report_as_a_page(workspace: Named) -> HTMLResponse:
    """One self-contained page."""
    if (report := workspace.report(whole=True)) is None:
        raise InputError("There is no report yet, because there is no report plan or no data.")
    return HTMLResponse(page(report))


@router.get(f"{_ONE}/soul", tags=["Soul"])
def get_soul(workspace: Named) -> Json:
    """Its text and version."""
    return workspace.documents.read(SOUL)


@router.put(f"{_ONE}/soul", tags=["Soul"])
def update_soul(workspace: Named, new: NewText) -> Json:
    """Saves it, unless it has changed since that version."""
    return workspace.documents.save(SOUL, **new.model_dump())


@router.get(f"{_ONE}/knowledge", tags=["Knowledge"])
def list_knowledge(workspace: Named) -> Json:
    """The index of notes, the paths of notes and learnings, and the progress of the latest updates."""
    return {
        "notes": workspace.notes.list(),
        "paths": workspace.documents.paths(),
        "requests": workspace.kb.requests(),
    }


@router.get(f"{_ONE}/knowledge/search", tags=["Knowledge"])
def search_knowledge(workspace: Named, query: str, limit: Limit = 5) -> list[Json]:
    """The best passage of each matching note or learning."""
    return [asdict(hit) for hit in workspace.search(query, limit=limit)]


@router.get(f"{_ONE}/knowledge/file", tags=["Knowledge"])
def get_file(workspace: Named, path: str) -> Json:
    """A note's or a learning's text and version."""
    return workspace.documents.read(path)


@router.put(f"{_ONE}/knowledge/file", tags=["Knowledge"])
def update_file(workspace: Named, path: str, new: NewText) -> Json:
    """Saves it, unless it has changed since that version. Blank text removes it."""
    return workspace.documents.save(path, **new.model_dump())


@router.post(f"{_ONE}/knowledge/notes", tags=["Knowledge"])
def add_fact(workspace: Named, fact: NewFact) -> Json:
    """Adds a fact to a topic's note, unless the note has it."""
    return workspace.notes.add(**fact.model_dump())


@router.post("/workflow/knowledgebase/update", tags=["Knowledge"])
def update_notes_from_a_run(served: AllServed, update: Update) -> Json:
    """Enqueues the extraction of facts from a finished run. `job_count` is the steps that contribute."""
    run = update.run_folder.removeprefix("runs/").rstrip("/")
    notes = served.get(update.workspace_path.rstrip("/")).kb
    return notes.enqueue_update(run, replace=update.merge_strategy == "replace")


@router.get(f"{_ONE}/inbox", tags=["Inbox"])
def list_inbox(workspace: Named) -> list[Json]:
    """The questions, proposals and decisions that wait."""
    return workspace.inbox()


@router.post(f"{_ONE}/inbox/{{item}}", tags=["Inbox"])
def answer_item(workspace: Named, item: str, given: Answer) -> Json:
    """Answers one. A question's run goes on by itself."""
    return workspace.respond(item, given.answer)
