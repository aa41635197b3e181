"""What an error means: try again, give up on one item, or stop the run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from gate.errors import JudgeChanged, JudgeStopped
from gate.inputs.records import Json
from gate.judge.call import CallFailed, FailureKind, Response
from gate.judge.providers.errors import ServerError, read_error
from gate.judge.providers.params import named_param
from gate.judge.providers.values import quoted
from gate.judge.providers.waits import quota_pause, wait_hint
from gate.text import code, redact

Fault = CallFailed | JudgeStopped | JudgeChanged

# Searched in an error's codes and message. No provider promises its wording, so each is broad.
_FILTERED = (
    r"content_filter|content filtering|content_policy_violation|responsibleaipolicy|invalid_prompt"
    r"|data_?inspection_?failed|content exists risk|\bmoderation\b.*\bflagged|^moderation\b"
)
_TOO_LONG = (
    r"context_length_exceeded|exceed_context_size|request_too_large|request too large"
    r"|string_above_max_length|(prompt|input) (is )?too long|maximum context length"
    r"|input token count.*exceeds the maximum|range of input length|too many input tokens"
    r"|exceeds? (the )?(model's |available |maximum )?context|longer than the (context|maximum)"
)
_SPENT = (
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|billing_error|arrearage"
    r"|usage_limit_exceeded|spend_limit_(exceeded|reached)|billing_hard_limit|budget_exceeded"
    r"|credit balance is too low|specified (\w+ )?api usage limits|limit: 0(?![.,]?\d)"
)
_BAD_KEY = r"invalid_api_key|api_key_invalid|authentication_error|api key (not valid|expired)"
_GONE = (
    r"model_not_found|model_decommissioned|deploymentnotfound|modeldeprecated"
    r"|^not_found_error model:"
    r"|not a valid model|model identifier is invalid|(invalid|unknown) model|no endpoints found for"
    r"|\bmodels?\b.{0,150}(not found|(not|n't) exist|no longer (available|supported)"
    r"|end of (its )?life|(been|is|was) (deprecated|retired|decommissioned|shut down))"
)
_SCHEMA = r"response_?format|json_?schema|output_?config|structured output"


@dataclass(slots=True)
class Faults:
    """Reads the errors of one model at one address."""

    url: str
    model: str
    params: Mapping[str, Json]
    key_variable: str | None
    secrets: tuple[str, ...]
    schema_advice: str
    # Once a call has succeeded, the address and the parameters are known to be right.
    answered: bool = False

    def at(self, url: str) -> "Faults":
        """For another address of the same API."""
        return replace(self, url=redact(url, self.secrets), answered=False)

    def of(self, response: Response, data: Json) -> Fault:
        if 300 <= response.status < 400:
            target = self._quote(response.headers.get("location", "").partition("?")[0])
            return JudgeStopped(
                f"{code(self.url)} redirects to {target}. The gate follows no redirect, so that "
                "the key goes nowhere else. Set `base_url` to the final address."
            )
        error = read_error(response, data)
        said = f"HTTP {error.status}"
        if error.message or error.codes:
            said += f", {self._quote(error.message or error.codes)}"
        # A wrong-URL error may quote the path, which may hold the word "model".
        message = error.message[:2000].replace(urlsplit(self.url).path, "")
        words = f"{error.codes[:2000]} {message}".strip().lower()

        if re.search(_FILTERED, words):
            return CallFailed("refused", f"a content filter blocked the request ({said})")
        if error.status == 413 or re.search(_TOO_LONG, words):
            return CallFailed("too_long", f"the prompt is too long for the model ({said})")
        if "json_validate_failed" in words:
            return CallFailed("unreadable", f"the model broke the schema ({said})", retry=True)
        if self._spent(error, words):
            return JudgeStopped(
                f"The quota or credit for {code(self.model)} is spent ({said}). "
                "Add credit, raise the limit or wait for it to reset, then run again."
            )
        advice = response.headers.get("x-should-retry")
        passing = error.status in (408, 409, 424, 425, 429, 499) or error.status >= 500
        if not passing and advice != "true" and (fatal := self._fatal(error, words, said)):
            return fatal

        item_rejected = error.structured and error.status in (400, 422)
        kinds: dict[int, FailureKind] = {429: "rate_limited", 408: "timeout", 504: "timeout"}
        wait = wait_hint(response.headers)
        if wait is None:
            wait = error.wait or quota_pause(response.headers) or None
        return CallFailed(
            kinds.get(error.status, "unavailable"),
            said,
            retry=advice == "true" or (advice != "false" and not item_rejected),
            wait=wait,
        )

    def _spent(self, error: ServerError, words: str) -> bool:
        if error.status >= 500 or error.upstream:
            return False
        if ".aliyuncs.com" in self.url and error.status == 429:
            return False  # its `insufficient_quota` is a limit on tokens a minute
        daily = re.search("perday|daily", error.codes)
        return error.status == 402 or bool(daily or re.search(_SPENT, words))

    def _fatal(self, error: ServerError, words: str, said: str) -> Fault | None:
        status = error.status
        if error.upstream and status not in (400, 422):
            return None  # the router may pick another host next time
        if self.answered and not error.structured and status != 401:
            return None  # a gateway in the middle of a deployment
        if status == 401 or (status == 403 and error.structured) or re.search(_BAD_KEY, words):
            fix = (
                f"Check the key in {code(self.key_variable)}, and that it may use this model."
                if self.key_variable
                else "No key was sent: name the variable that holds it in `api_key_env`."
            )
            return JudgeStopped(f"{code(self.url)} refused the key ({said}). {fix}")
        param = named_param(self.params, f"{error.param} {error.message[:2000]}")
        if status in (400, 422) and param:
            return JudgeStopped(
                f"{code(self.model)} rejects {code(param)} ({said}). Change or remove it."
            )
        if status in (400, 422) and re.search(_SCHEMA, f"{error.param} {words}"):
            if self.answered:
                return None
            return JudgeStopped(
                f"{code(self.model)} rejects the reply schema ({said}). {self.schema_advice}"
            )
        if error.structured and re.search(_GONE, words):
            return JudgeChanged(
                f"The model {code(self.model)} is retired, or unknown to the server ({said}). "
                "Correct or replace `model`. A new judge needs `gate calibrate`."
            )
        if self.answered or status < 400:
            return None
        if status in (400, 422) and error.structured:
            return JudgeStopped(
                f"{code(self.model)} rejects the request ({said}). Check `model` and `params`."
            )
        return JudgeStopped(
            f"{code(self.url)} does not take this request ({said}). "
            "Check `base_url`, with its version such as `/v1`, and `provider`."
        )

    def _quote(self, said: str) -> str:
        return quoted(said, self.secrets)
