"""Parses the JSON that people write into typed models, with errors that name the file and place."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from hardwon.errors import InputError, did_you_mean


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _whole_numbers(cls, raw: Any) -> Any:
        """In JSON, 3.0 is 3."""
        if not isinstance(raw, dict):
            return raw
        return raw | {
            name: int(value)
            for name, value in raw.items()
            if isinstance(value, float)
            and value.is_integer()
            and (field := cls.model_fields.get(name))
            and field.annotation in (int, int | None)
        }


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Text], BeforeValidator(one_or_many)]
Model = TypeVar("Model", bound=Strict)


def parse(model: type[Model], raw: Any, place: str) -> Model:
    """Raises an InputError with one line for each fault."""
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise InputError("\n".join(_describe(model, fault, place) for fault in error.errors())) from None


def _describe(model: type[BaseModel], fault: ErrorDetails, place: str) -> str:
    path = list(fault["loc"])
    if fault["type"] == "extra_forbidden":
        name = str(path.pop())
        problem = f'unknown field "{name}".' + did_you_mean(name, _model_at(model, path).model_fields)
    elif fault["type"] == "missing":
        problem = f'the field "{path.pop()}" is missing.'
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        wanted = (
            "should be an object" if fault["type"] == "model_type" else fault["msg"].removeprefix("Input ")
        )
        problem = f"{wanted}; it is {fault['input']!r:.60}."
    inner = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    return f"{place}, {inner}: {problem}" if inner else f"{place}: {problem}"


def _model_at(model: type[BaseModel], path: Sequence[int | str]) -> type[BaseModel]:
    for part in path:
        if part in model.model_fields:
            annotation = model.model_fields[str(part)].annotation
            nested = (kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type))
            model = next((kind for kind in nested if issubclass(kind, BaseModel)), model)
    return model
