"""Systems behind HTTP: the team's own endpoint, or a model with a prompt template."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from gate.contract.judge import ModelSettings
from gate.contract.system import EndpointSettings, SystemSettings
from gate.errors import GateError, InputError
from gate.generate.system import (
    CaseFailed,
    System,
    encode,
    read_reply,
    request_for,
)
from gate.generate.templates import Template, json_template, text_template
from gate.inputs.records import Case, Output, as_text
from gate.inputs.traces import conversation
from gate.inputs.values import json_or_text
from gate.judge.call import CallFailed, Connection, Prompt, Request, Response
from gate.judge.providers.keys import read_key
from gate.judge.providers.registry import open_backend
from gate.judge.providers.waits import wait_hint
from gate.judge.retry import Dispatcher, within
from gate.text import code

Attempt = Callable[[Case, Connection], Awaitable[Output]]
RETRIES = 4


@asynccontextmanager
async def _dispatched(
    attempt: Attempt, settings: SystemSettings, secrets: Sequence[str]
) -> AsyncIterator[System]:
    async def once(case: Case, connection: Connection) -> Output:
        try:
            return await within(settings.timeout_seconds, attempt(case, connection))
        except CallFailed as failure:
            # A busy server gets another chance. A slow or empty answer is what users would get.
            failure.retry &= failure.kind in ("rate_limited", "unavailable")
            raise

    async def answer(case: Case) -> Output:
        try:
            return await dispatcher.call(lambda connection: once(case, connection))
        except CallFailed as failure:
            raise CaseFailed(failure.message) from None

    retries = RETRIES if settings.max_retries is None else settings.max_retries
    async with Dispatcher(settings.concurrency, retries) as dispatcher:
        yield System(answer, tuple(secrets))


@asynccontextmanager
async def endpoint_system(
    endpoint: EndpointSettings,
    settings: SystemSettings,
    cases: Sequence[Case],
    environ: Mapping[str, str],
) -> AsyncIterator[System]:
    hidden = {name: _secret_header(name, endpoint, environ) for name in endpoint.headers_env}
    if endpoint.api_key_env:
        hidden["authorization"] = f"Bearer {read_key(endpoint.api_key_env, environ)}"
    # Servers drop a connection after a crash, and reusing it would fail the next case too.
    headers = {"content-type": "application/json", "connection": "close"}
    headers |= {name.lower(): value for name, value in (endpoint.headers | hidden).items()}
    secrets = [part for value in hidden.values() for part in (value, value.split()[-1])]
    query = parse_qsl(urlsplit(endpoint.url).query)
    secrets += [value for name, value in query if name.lower().endswith(("key", "token"))]
    body = request_for if endpoint.body is None else json_template(endpoint.body, "http.body")
    for case in cases:
        body(case)  # a fault must show before the first request

    async def attempt(case: Case, connection: Connection) -> Output:
        try:
            response = await connection.send(Request(endpoint.url, headers, encode(body(case))))
        except CallFailed as failure:
            failure.retry = False  # the system may have crashed on this case, or acted on it
            raise
        return read_reply(json_or_text(_text_of(response)), settings)

    async with _dispatched(attempt, settings, secrets) as system:
        yield system


def _secret_header(name: str, endpoint: EndpointSettings, environ: Mapping[str, str]) -> str:
    variable = endpoint.headers_env[name]
    value = environ.get(variable, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        raise GateError(f"Set `{variable}` to the value of the header `{name}`: one line of ASCII.")
    return value


def _text_of(response: Response) -> str:
    if not 200 <= response.status < 300:
        said = f"HTTP {response.status}: {response.body[:4000].decode(errors='replace')}"
        if response.status in (429, 503):
            wait = wait_hint(response.headers)
            raise CallFailed(
                "rate_limited" if response.status == 429 else "unavailable", said, True, wait
            )
        raise CaseFailed(said.removesuffix(": "))
    if response.headers.get("content-type", "").startswith("text/event-stream"):
        raise CaseFailed("the reply is a stream of events. Ask for a whole reply in `http.body`")
    try:
        return response.body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CaseFailed("the reply is not UTF-8") from None


@asynccontextmanager
async def model_system(
    model: ModelSettings,
    settings: SystemSettings,
    folder: Path,
    cases: Sequence[Case],
    environ: Mapping[str, str],
) -> AsyncIterator[System]:
    backend = open_backend(model, environ, folder)
    user, system = (_template(folder, name) for name in (settings.prompt, settings.system_prompt))

    def prompt(case: Case) -> Prompt:
        own = Prompt("", user(case)) if user else _as_prompt(case)
        return Prompt("\n\n".join(filter(None, [system and system(case), own.system])), own.user)

    for case in cases:
        prompt(case)  # a fault must show before the first paid call

    async def attempt(case: Case, connection: Connection) -> Output:
        reply = await backend.ask(prompt(case), connection)
        return Output(reply.text, model=reply.served_model)

    async with _dispatched(attempt, settings, backend.secrets) as opened:
        yield opened


def _template(folder: Path, name: str | None) -> Template | None:
    if name is None:
        return None
    try:
        return text_template((folder / name).read_text(encoding="utf-8-sig"), name)
    except OSError as error:
        raise InputError(name, f"cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(name, "is not plain UTF-8 text. Save it as UTF-8.") from None


def _as_prompt(case: Case) -> Prompt:
    steps = conversation(case.input)
    if steps is None:
        return Prompt("", as_text(case.input))
    turns = [step for step in steps if step.kind != "system"]
    if [step.kind for step in turns] != ["user"]:
        raise GateError(
            f"Case {code(case.id)} is a conversation, and a model is sent one message. Write it "
            "out in a `prompt` template, or use `http` with `messages: '{{ input }}'`."
        )
    return Prompt("\n\n".join(step.text for step in steps if step.kind == "system"), turns[0].text)
