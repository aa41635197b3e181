"""The `system` section of gate.yml: how `gate generate` runs the system under test."""

from gate.model import Settings


class SystemSettings(Settings):
    command: list[str] | None = None
    """A program and its arguments."""
