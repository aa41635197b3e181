"""The bases of every record that crosses a boundary."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Frozen, and built on first use so that a command pays only for the models it touches."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Settings(Model):
    """Written by a person, so an unknown key is a mistake."""

    model_config = ConfigDict(
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )
