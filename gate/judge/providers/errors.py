"""Every provider's error body, read into one record."""

import re
from dataclasses import dataclass

from gate.inputs.records import Json
from gate.judge.call import Response
from gate.judge.providers.values import count_at, dig, list_at, text_at
from gate.judge.providers.waits import duration

_TITLE = re.compile(r"<title[^>]{0,100}>([^<]*)</title>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ServerError:
    status: int  # for an error inside a 200, the status that it names
    message: str
    codes: str  # every machine-readable label, in lower case
    param: str
    wait: float | None
    structured: bool  # false for a proxy's page
    upstream: bool  # a router passes on what one of its hosts said


def read_error(response: Response, data: Json) -> ServerError:
    if isinstance(data, list) and data:  # Google's OpenAI-compatible endpoint
        data = data[0]
    # Bedrock and older vLLM keep the fields at the top.
    error = data["error"] if isinstance(dig(data, "error"), dict) else data
    details = list_at(error, "details")
    codes = [
        *(text_at(error, name) for name in ("code", "type", "status", "__type")),
        text_at(error, "details", "error_code"),
        text_at(error, "innererror", "code"),
        text_at(error, "inner_error", "code"),
        *(text_at(detail, "reason") for detail in details),
        *(text_at(one, "quotaId") for detail in details for one in list_at(detail, "violations")),
        "moderation" if list_at(error, "metadata", "reasons") else "",
        response.headers.get("x-amzn-errortype", "").partition(":")[0],
    ]
    delays = (duration(text_at(detail, "retryDelay")) for detail in details)
    named = count_at(error, "code")
    structured = isinstance(data, dict)
    return ServerError(
        status=named if response.status < 300 and 400 <= named < 600 else response.status,
        message=_message(error) if structured else _page(response.body),
        codes=" ".join(filter(None, codes)).lower(),
        param=text_at(error, "param"),
        wait=next((delay for delay in delays if delay is not None), None),
        structured=structured,
        upstream=bool(text_at(error, "metadata", "provider_name")),
    )


def _message(error: Json) -> str:
    parts = [text_at(error, name) for name in ("message", "Message", "error", "detail")]
    parts.append(text_at(error, "metadata", "raw"))
    for problem in list_at(error, "detail"):  # FastAPI, whose `input` repeats our prompt
        parts += [step for step in list_at(problem, "loc") if isinstance(step, str)]
        parts.append(text_at(problem, "msg"))
    return " ".join(filter(None, parts))


def _page(body: bytes) -> str:
    """An HTML page's title, or a plain-text error. Broken JSON and streams may hold thinking."""
    text = body.decode(errors="replace").strip()
    if text.startswith("<"):
        return title[1] if (title := _TITLE.search(text)) else "an HTML page"
    return "" if "{" in text else text
