"""Reading a provider's key from the environment."""

from collections.abc import Mapping

from gate.errors import GateError
from gate.text import code


class MissingKey(GateError):
    """The variable that should hold the key is unset or empty, as on a fork's pull request."""

    def __init__(self, variable: str) -> None:
        super().__init__(
            f"{code(variable)} is not set, or is empty. Put the model's key in it, "
            "or name another variable in `api_key_env`."
        )
        self.variable = variable


def read_key(variable: str, environ: Mapping[str, str]) -> str:
    key = environ.get(variable, "").strip()
    if not key:
        raise MissingKey(variable)
    # An HTTP client would refuse the header, and quote it in the error.
    if not all("!" <= character <= "~" for character in key):
        raise GateError(
            f"The key in {code(variable)} holds a space, a line break or a character that is "
            "not ASCII. Copy it again, with nothing around it."
        )
    return key
