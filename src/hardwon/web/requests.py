"""What the API's routes share: strict bodies, the workspace that a path names, and errors as JSON."""

import json
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from hardwon.errors import ConflictError, HardwonError, InputError, RejectedError
from hardwon.text.reading import decode, parse_json
from hardwon.web.served import NotServedError, Served
from hardwon.workspace import Workspace

_STATUS = {NotServedError: 404, InputError: 400, ConflictError: 409, RejectedError: 409}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Failure(BaseModel):
    error: str


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning}
    for status, meaning in {
        400: "Bad input. Nothing was changed.",
        401: "No token, or a wrong one",
        403: "Another origin or host name",
        404: "No such workspace",
        409: "It has changed since it was read. Nothing was changed.",
        413: "The body is too large",
        422: "A malformed body or parameter",
        503: "The workspace, its database or a model failed",
    }.items()
}


class StrictRoute(APIRoute):
    """Refuses what Python's JSON reader lets through and no store can hold: NaN, half a surrogate pair."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def checked(request: Request) -> Response:
            if "\0" in "".join([*request.path_params.values(), *request.query_params.values()]):
                raise InputError("The address holds a NUL character.")
            if body := await request.body():
                parse_json(decode(body, "The body"), "The body")
            return await handle(request)

        return checked


def _served(request: Request) -> Served:
    served: Served = request.app.state.served
    return served


AllServed = Annotated[Served, Depends(_served)]


def _named(served: AllServed, workspace: Annotated[str, Path(description="A served name")]) -> Workspace:
    return served.get(workspace)


Named = Annotated[Workspace, Depends(_named)]


def answer_errors_as_json(app: FastAPI) -> None:
    def failure(status: int, why: str, headers: Any = None) -> Response:
        return Response(json.dumps({"error": why}), status, headers, "application/json")

    @app.exception_handler(OSError)
    @app.exception_handler(HardwonError)
    def named_cause(_: Request, error: HardwonError | OSError) -> Response:
        return failure(
            next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 503), str(error)
        )

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:20])
        return failure(422, "\n".join(faults))

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        return failure(error.status_code, error.detail, error.headers)
