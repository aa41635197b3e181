"""Anthropic's Message Batches API. It takes keys of up to 64 letters, digits, `_` and `-`."""

from collections.abc import Mapping
from urllib.parse import quote

from gate.contract.judge import Member
from gate.inputs.records import Json
from gate.judge.call import Connection
from gate.judge.providers.anthropic import Anthropic
from gate.judge.providers.batch import Batches, Results, unreadable
from gate.judge.providers.values import decode, dig, text_at

# A result names its error's type where a direct call would have a status.
_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "timeout_error": 504,
}


class AnthropicBatch(Batches):
    max_requests = 100_000
    max_bytes = 255_000_000  # of 256 MB

    def __init__(self, member: Member, environ: Mapping[str, str]) -> None:
        super().__init__(Anthropic(member, environ), "/messages")

    def entry(self, key: str, body: Json) -> Json:
        return {"custom_id": key, "params": body}

    async def create(self, entries: list[bytes], connection: Connection) -> str:
        body = b'{"requests":[%b]}' % b",".join(entries)
        return await self.post("/messages/batches", body, connection)

    async def collect(self, batch: str, connection: Connection) -> Results | None:
        path = f"/messages/batches/{quote(batch, safe='')}"
        if (body := await self.get(path, connection)) is None:
            return {}
        state = decode(body)
        if not (status := text_at(state, "processing_status")):
            raise unreadable()
        if status != "ended":
            return None
        # The key goes with this request, so `results_url` counts only under our own address.
        url, ours = text_at(state, "results_url"), f"{self.root}/"
        path = url[len(self.root) :] if url.startswith(ours) else f"{path}/results"
        return self.results([await self.get(path, connection) or b""])

    def outcome(self, line: Json) -> tuple[int, Json] | None:
        result = dig(line, "result")
        match text_at(result, "type"):
            case "succeeded":
                return 200, dig(result, "message")
            case "errored":
                error = dig(result, "error")
                return _STATUS.get(text_at(error, "error", "type"), 500), error
        return None
