"""The `floor.checks` section of gate.yml."""

from typing import Annotated, Literal

from pydantic import Field

from gate.contract.fields import Name, Text
from gate.model import Settings


class BaseCheck(Settings):
    id: Name
    """Names the check in reports."""
    critical: bool = False
    """One failure fails the gate."""


class LengthCheck(BaseCheck):
    type: Literal["min_length", "max_length"]
    value: Annotated[int, Field(ge=0, strict=True)]
    """Characters, not counting white space at either end."""


class TextCheck(BaseCheck):
    type: Literal["contains", "not_contains", "regex", "not_regex"]
    value: Text
    """The text or pattern to look for, anywhere in the output."""
    ignore_case: bool = False
    """Match in any letter case."""


class ReferenceCheck(BaseCheck):
    type: Literal["equals_reference"]
    ignore_case: bool = False
    """Match in any letter case."""


Check = Annotated[LengthCheck | TextCheck | ReferenceCheck, Field(discriminator="type")]
