"""The base model and the vocabulary that both sides use."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Mode = Literal["conversation", "terminal"]
Permissions = Literal["plan", "ask", "edits", "all"]
"""From narrow to wide. In "plan" an agent only reads."""
Billing = Literal["own_login", "api_key"]
MergeStrategy = Literal["squash", "merge", "rebase"]
ImageType = Literal["image/png", "image/jpeg", "image/gif", "image/webp"]
Instant = Annotated[float, Field(ge=0, lt=1e11)]
"""In seconds since 1970, and within what a calendar can show."""
Handle = Annotated[str, StringConstraints(pattern=r"^\w[\w.:/@\[\]=,+-]*$", max_length=200)]
"""An agent's name for a model or a conversation. On a command line, it cannot pass for a flag."""


class Model(BaseModel):
    # Validators are built on first use, so a process pays only for the models that it meets.
    # NaN would be stored as null, and the record could not be read again.
    model_config = ConfigDict(
        defer_build=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )


class Failure(Model):
    """Why something did not happen. `code` is stable; `message` says what to do next."""

    code: str
    message: str
    files: list[str] = []


def without_invisible(text: str) -> str:
    """So that nothing hides from a person behind a mark that is invisible or turns the writing."""
    return "".join(mark for mark in text if mark.isprintable() or mark in "\n\t")
