"""Situations that end a command. A message names the place, the cause and the fix."""


class GateError(Exception):
    """Bad usage, config or input, or a service that refuses us: exit 2, with no traceback."""


class InputError(GateError):
    """A fault in one of the user's files."""

    def __init__(self, file: object, problem: str, line: int | None = None) -> None:
        super().__init__(f"{file}:{line}: {problem}" if line else f"{file}: {problem}")
        self.file, self.line = str(file), line


class JudgeStopped(GateError):
    """No further call can succeed: a refused key, a spent quota or a rejected parameter."""


class JudgeChanged(GateError):
    """The model behind the judge's name is gone, or is not the calibrated one."""
