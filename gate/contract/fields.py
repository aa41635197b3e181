"""Value types that several sections of the config share."""

from typing import Annotated

from pydantic import Field

Rate = Annotated[float, Field(ge=0, le=1, strict=True)]
Kappa = Annotated[float, Field(gt=0, le=1, strict=True)]
Count = Annotated[int, Field(ge=1, strict=True)]
Seconds = Annotated[float, Field(gt=0, le=86_400, strict=True)]
Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=64)]
