"""What every provider that speaks HTTP has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal
from urllib.parse import parse_qsl, urlsplit

from gate.contract.judge import Member, ModelSettings
from gate.errors import GateError
from gate.inputs.records import Json
from gate.judge.call import CallFailed, Connection, Prompt, Reply, Request, Response, Usage
from gate.judge.providers.faults import Faults
from gate.judge.providers.keys import read_key
from gate.judge.providers.params import merge, refuse_reserved
from gate.judge.providers.values import count_at, decode, dig, encode, quoted
from gate.judge.providers.waits import quota_pause
from gate.text import code, one_line, redact

Ending = Literal["done", "output_limit", "context_limit", "refused", "malformed"]


@dataclass(frozen=True, slots=True)
class Completion:
    """A 200 response in terms that all providers share."""

    text: str
    stop: str  # the provider's own word
    model: str
    usage: Usage
    refusal: str = ""  # set when the provider says so apart from the stop reason
    error: Json = None  # reported beside a partial answer


class HttpBackend(ABC):
    default_url: ClassVar[str]
    key_variable: ClassVar[str]
    key_hosts: ClassVar[str]  # a pattern for the provider's own hosts
    reserved: ClassVar[tuple[str, ...]]  # dotted paths that `params` may not set
    schema_fields: ClassVar[tuple[str, ...]]  # those that only a judge's may not
    limit_fields: tuple[str, ...]  # the output limit's spellings, the usual one first
    endings: ClassVar[Mapping[str, Ending]]
    schema_advice: ClassVar[str] = "Choose a model that has structured output."
    warm_first = False

    def __init__(self, settings: ModelSettings, environ: Mapping[str, str]) -> None:
        self.settings, self.model = settings, settings.model
        self.judging = isinstance(settings, Member)
        refuse_reserved(
            settings.params, self.reserved + (self.schema_fields if self.judging else ())
        )
        try:
            address = urlsplit(settings.base_url or self.own_url(environ))
            _ = address.port  # checked only when read
        except ValueError:
            raise GateError("`base_url` is not a valid URL. Correct its host or port.") from None
        self.host, self.query = address.hostname or "", address.query
        self.official = address.scheme == "https" and bool(re.fullmatch(self.key_hosts, self.host))
        origin = f"{address.scheme}://{address.netloc}"
        url = self.url = origin + self.path(address.path.rstrip("/"))

        # The usual variable's key goes only to the provider itself.
        variable = settings.api_key_env or (self.key_variable if self.official else None)
        key = read_key(variable, environ) if variable else ""
        self.headers = {"content-type": "application/json", **(self.auth(key) if key else {})}

        # Some gateways take their key in the query.
        query = dict(parse_qsl(self.query))
        version = query.pop("api-version", None)
        self.secrets = tuple(filter(None, (key, *query.values())))
        self.endpoint = redact(f"{url}?api-version={version}" if version else url, self.secrets)
        self.faults = Faults(
            self.endpoint, self.model, settings.params, variable, self.secrets, self.schema_advice
        )

        self.configure()
        body = self.body(Prompt("", ""))
        limits = {path: count_at(body, *path.split(".")) for path in self.limit_fields}
        self._limit_field = max(limits, key=limits.__getitem__)
        self.output_limit = limits[self._limit_field] or None

    def own_url(self, environ: Mapping[str, str]) -> str:
        return self.default_url

    def auth(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    @abstractmethod
    def configure(self) -> None:
        """Check the settings, and settle what is the same for every call."""

    @abstractmethod
    def path(self, base: str) -> str:
        """The path to post to, given that of `base_url`."""

    @abstractmethod
    def fields(self, prompt: Prompt) -> dict[str, Json]:
        """The request, before the user's params."""

    @abstractmethod
    def completion(self, data: Json) -> Completion:
        """Read a 200 response, whatever its shape."""

    def with_query(self, url: str) -> str:
        return f"{url}?{self.query}" if self.query else url

    def body(self, prompt: Prompt) -> dict[str, Json]:
        return merge(self.fields(prompt), self.settings.params)

    async def ask(self, prompt: Prompt, connection: Connection) -> Reply:
        request = Request(self.with_query(self.url), self.headers, encode(self.body(prompt)))
        response = await connection.send(request)
        return self.read(response, decode(response.body))

    def read(self, response: Response, data: Json) -> Reply:
        if not 200 <= response.status < 300:
            raise self.faults.of(response, data)
        answer = self.completion(data)
        served = one_line(redact(answer.model, self.secrets))
        usage = answer.usage if answer.usage.input or answer.usage.output else None
        if error := answer.error or dig(data, "error"):
            failure = self.faults.of(response, {"error": error})
        elif (unusable := self._unusable(answer)) is not None:
            failure = unusable
        else:
            self.faults.answered = True
            pause = quota_pause(response.headers)
            return Reply(answer.text, served or self.model, usage, pause, named=bool(served))
        if isinstance(failure, CallFailed):
            failure.usage, failure.served_model = usage, served or None
        raise failure

    def _unusable(self, answer: Completion) -> CallFailed | None:
        ending = "refused" if answer.refusal else self.endings.get(answer.stop)
        if answer.stop == "stop_sequence" and not self.judging:
            ending = "done"  # where the system under test asked to stop
        if ending == "done" and answer.text.strip():
            return None
        reason = quoted(answer.refusal or answer.stop, self.secrets)
        match ending:
            case "done":
                return CallFailed("unreadable", "the reply is empty", retry=True)
            case "refused":
                return CallFailed("refused", f"the model or its filter refused ({reason})")
            case "output_limit":
                return CallFailed("truncated", self.truncation_advice())
            case "context_limit":
                return CallFailed(
                    "truncated",
                    "the reply was truncated when the context filled; choose a model with more",
                )
            case "malformed":
                return CallFailed("unreadable", f"the reply is malformed ({reason})", retry=True)
        if answer.stop:
            message = f"the reply did not end normally ({reason})"
        else:
            message = (
                f"the response is not a whole reply in the format of {code(self.settings.provider)}"
                "; if this goes on, check `base_url`"
            )
        return CallFailed("unavailable", message, retry=True)

    def truncation_advice(self) -> str:
        return (
            "the reply was truncated at the output limit, which thinking also uses up; "
            f"raise `params.{self._limit_field}`"
        )


def chat_messages(prompt: Prompt) -> list[dict[str, Json]]:
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    return [*system, {"role": "user", "content": prompt.user}]
