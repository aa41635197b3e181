"""What the runner reads: annotations, the job summary and the step's outputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from gate.text import log_safe, shorten


def annotate(level: Literal["error", "warning"], message: str, **properties: object) -> None:
    listed = ",".join(
        f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in {"title": "Pairwise Gate", **properties}.items()
        if value is not None
    )
    print(f"::{level} {listed}::{_escape(shorten(message, 4000))}", flush=True)


def write_summary(environ: Mapping[str, str], markdown: str) -> None:
    _append(environ, "GITHUB_STEP_SUMMARY", f"{markdown}\n")


def write_outputs(
    environ: Mapping[str, str],
    verdict: str,
    win_rate: float | None = None,
    disagreement_rate: float | None = None,
    judge_error_rate: float | None = None,
) -> None:
    rates = {
        "win-rate": win_rate,
        "disagreement-rate": disagreement_rate,
        "judge-error-rate": judge_error_rate,
    }
    lines = [f"{name}={'' if rate is None else round(rate, 4)}\n" for name, rate in rates.items()]
    _append(environ, "GITHUB_OUTPUT", "".join([f"verdict={verdict}\n", *lines]))


def _escape(text: str) -> str:
    return log_safe(text).replace("%", "%25").replace("\n", "%0A")


def _append(environ: Mapping[str, str], variable: str, text: str) -> None:
    if path := environ.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
        except OSError as error:
            annotate("warning", f"`{variable}` cannot be written ({error.strerror}).")
