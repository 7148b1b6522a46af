"""The API's routes for single items, and for the tokens that may ask."""

import re
from typing import Annotated, Any

import anyio
import fastapi
from fastapi import APIRouter, Query, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from hardwon.errors import HardwonError, WaitingError
from hardwon.run import ask_tokens
from hardwon.run.asks import Ask
from hardwon.run.resident import MOST_AT_ONCE
from hardwon.web.requests import FAILURES, Body, Named, StrictRoute
from hardwon.web.served import Served

Json = dict[str, Any]
_ASK = re.compile(r"/api/workspaces/([^/]+)/steps/([^/]+)/ask")
router = APIRouter(
    prefix="/api/workspaces/{workspace}",
    tags=["Asks"],
    route_class=StrictRoute,
    responses=FAILURES,
    dependencies=[Security(HTTPBearer(auto_error=False))],
)


class NewToken(Body):
    step: str
    name: str = ""


def threads_for_asks() -> anyio.CapacityLimiter:
    """Their own, so that asks which wait for a model hold up no other route."""
    return anyio.CapacityLimiter(MOST_AT_ONCE)


async def has_token_of_step(served: Served, request: HTTPConnection) -> bool:
    """Whether this is an ask, with a token that was made for that very step."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    named = _ASK.fullmatch(request.scope["path"]) if request.scope.get("method") == "POST" else None
    if not named or scheme.lower() != "bearer" or not token.strip().startswith(ask_tokens.PREFIX):
        return False
    workspace, step = named.groups()
    try:
        return await run_in_threadpool(lambda: served.get(workspace).tokens.opens(token.strip(), step))
    except HardwonError:
        return False


@router.post(
    "/steps/{step}/ask",
    response_model=Json | list[Json],
    responses={202: {"description": "A call waits for the owner's approval."}},
)
async def ask(
    request: Request,
    workspace: Named,
    step: str,
    item: Annotated[Json, fastapi.Body(description="The item's fields")],
    group: str | None = None,
) -> JSONResponse:
    """Answers one item now, and gives its saved row. It also takes a token that was made for this step.

    The header Hardwon-Answered-By is "rules", "precedents", "model" or "saved".
    """
    is_guest = not (request.user and request.user.is_owner)
    asked, threads = Ask(step, item, group, {}, None, is_guest=is_guest), request.app.state.threads_for_asks
    try:
        answered = await anyio.to_thread.run_sync(workspace._answer, asked, limiter=threads)
    except WaitingError as error:
        return JSONResponse({"status": "waiting", "why": str(error)}, 202)
    headers = {"Hardwon-Answered-By": answered.by} | ({"Hardwon-Run": answered.run} if answered.run else {})
    return JSONResponse(answered.row, headers=headers)


@router.get("/asks")
def list_asks(workspace: Named, days: Annotated[int, Query(ge=1, le=3660)] = 7) -> list[Json]:
    """Each day's asks of each step, and what they cost, newest first."""
    return workspace.asks(days)


@router.get("/tokens")
def list_tokens(workspace: Named) -> list[Json]:
    """The tokens that can ask a step, without their values."""
    return workspace.tokens.list()


@router.post("/tokens", status_code=201)
def create_token(workspace: Named, new: NewToken) -> Json:
    """Makes a token that can ask that step, and do nothing else. Its value is given only here."""
    return workspace.tokens.create(**new.model_dump())


@router.delete("/tokens/{token_id}")
def revoke_token(workspace: Named, token_id: str) -> Json:
    """Ends it, from the next request on."""
    return workspace.tokens.revoke(token_id)
