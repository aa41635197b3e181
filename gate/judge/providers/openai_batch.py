"""OpenAI's Batch API: upload a file of requests, start a batch, download its result files."""

import secrets
from collections.abc import Mapping
from urllib.parse import quote

from gate.contract.judge import Member
from gate.inputs.records import Json
from gate.judge.call import Connection
from gate.judge.providers.batch import Batches, BatchRejected, Results, unreadable
from gate.judge.providers.openai import CHAT, OpenAI
from gate.judge.providers.values import count_at, decode, dig, encode, list_at, quoted, text_at

_ENDPOINT = f"/v1{CHAT}"


class OpenAIBatch(Batches):
    max_requests = 50_000
    max_bytes = 199_000_000  # of 200 MB

    def __init__(self, member: Member, environ: Mapping[str, str]) -> None:
        super().__init__(OpenAI(member, environ), CHAT)

    def entry(self, key: str, body: Json) -> Json:
        return {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}

    async def create(self, entries: list[bytes], connection: Connection) -> str:
        boundary = secrets.token_hex(16)
        field = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = (
            f'{field}"purpose"\r\n\r\nbatch\r\n'
            f'{field}"file"; filename="gate.jsonl"\r\nContent-Type: application/jsonl\r\n\r'
        )
        form = b"\n".join([head.encode(), *entries, f"\r\n--{boundary}--\r\n".encode()])
        content_type = {"content-type": f"multipart/form-data; boundary={boundary}"}
        file = await self.post("/files", form, connection, content_type)
        batch = {"input_file_id": file, "endpoint": _ENDPOINT, "completion_window": "24h"}
        return await self.post("/batches", encode(batch), connection)

    async def collect(self, batch: str, connection: Connection) -> Results | None:
        if (body := await self.get(f"/batches/{quote(batch, safe='')}", connection)) is None:
            return {}
        state = decode(body)
        if not (status := text_at(state, "status")):
            raise unreadable()
        if status not in ("completed", "failed", "expired", "cancelled"):
            return None
        # An expired or cancelled batch still has, and bills, what it finished.
        files = [
            file for name in ("output", "error") if (file := text_at(state, f"{name}_file_id"))
        ]
        if status == "failed" and not files:
            causes = (text_at(error, "message") for error in list_at(state, "errors", "data"))
            cause = quoted(next(causes, "no reason given"), self.backend.secrets)
            raise BatchRejected(
                f"The provider rejected the batch ({cause}). Correct it, or drop `--batch`."
            )
        paths = [f"/files/{quote(file, safe='')}/content" for file in files]
        return self.results([await self.get(path, connection) or b"" for path in paths])

    def outcome(self, line: Json) -> tuple[int, Json] | None:
        if status := count_at(line, "response", "status_code"):
            return status, dig(line, "response", "body")
        if dig(line, "error", "code") in ("batch_expired", "batch_cancelled"):
            return None
        return 200, {"error": dig(line, "error")}
