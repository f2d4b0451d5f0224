"""Check a TOML table that a person wrote. Every complaint names its key."""

from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from grader.errors import UserError
from grader.tasks import unknown

Number = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)]
SECTION = "must be a section, headed [{key}]"
# By pydantic's type of error. Any other type keeps pydantic's own words.
COMPLAINTS = {
    "missing": "is missing",
    "bool_type": "must be true or false, not {input!r}",
    "float_type": "must be a number, not {input!r}",
    "finite_number": "must be a number, not {input!r}",
    "string_type": "must be text in quotes, not {input!r}",
    "list_type": "must be a list in square brackets, not {input!r}",
    "dict_type": SECTION,
    "model_type": SECTION,
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be below {lt:g}",
    "less_than_equal": "must be at most {le:,.10g}",
    "literal_error": "must be {expected}, not {input!r}",
    "zoneinfo_str": 'must be a name such as "Europe/Paris" or "UTC"',
    "value_error": "{error}",
}


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


T = TypeVar("T", bound=Table)


def read_table(kind: type[T], values: dict[str, Any], file: object) -> T:
    try:
        return kind.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    *above, last = [str(part) for part in error["loc"]] or [""]
    key = ".".join([*above, last])
    if error["type"] == "extra_forbidden":
        complaint = unknown("setting", last, _keys(kind, above), key.removesuffix(last))
    else:
        words = COMPLAINTS.get(error["type"], "is wrong: {msg}")
        complaint = f"{key} {words.format(key=key, **error, **error.get('ctx', {}))}".strip()
    raise UserError(f"{file}: {complaint}{'.' * (complaint[-1] not in '.?')}")


def _keys(kind: Any, path: list[str]) -> list[str]:
    """The keys that the table at `path` may have."""
    if not hasattr(kind, "model_fields"):  # a list or a dict of tables
        return _keys(get_args(kind)[-1], path[1:])
    fields = {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
    return _keys(fields[path[0]], path[1:]) if path else list(fields)
