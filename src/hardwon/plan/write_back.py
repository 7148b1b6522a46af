"""`write_back` in workflow.json: where the changes of a table's rows are sent."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from hardwon.text.formats import Strict, Text

Method = Annotated[
    Literal["POST", "PUT", "PATCH", "DELETE"],
    BeforeValidator(lambda name: name.upper() if isinstance(name, str) else name),
]


class WriteBack(Strict):
    table: Text
    url: Text
    method: Method = "POST"
    headers: dict[str, str] = {}
    body: Any = None
    where: dict[str, Any] = {}
    seconds: float = Field(default=30, gt=0, le=3600)
