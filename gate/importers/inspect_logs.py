"""Inspect's logs, as .json and as .eval."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gate.files import Source
from gate.importers.mapping import Mapping
from gate.importers.samples import Found, Sample, shaped
from gate.importers.table import case_of
from gate.inputs import limits
from gate.inputs.archives import Archive, open_archive
from gate.inputs.records import Case, Json, Output, as_text
from gate.inputs.tables import Row
from gate.inputs.traces import final_answer, read_trace
from gate.inputs.values import BadValue, parse_json
from gate.model import Model
from gate.text import code

_ATTACHMENT = "attachment://"
# These differ from run to run, and would make one case look like two.
_PER_RUN_KEYS = ("id", "source", "metadata", "internal", "model")


class _Eval(Model):
    model: str


class _Header(Model):
    eval: _Eval
    status: str = "started"


class _Choice(Model):
    message: dict[str, Json]


class _Output(Model):
    model: str | None = None
    completion: str | None = None
    choices: list[_Choice] = []
    error: str | None = None


class _Sample(Model):
    id: int | str
    epoch: int = 1
    input: str | list[dict[str, Json]]
    choices: list[str] | None = None
    target: Json = None
    messages: list[Json] = []
    output: _Output = _Output()
    metadata: dict[str, Json] | None = None
    error: dict[str, Json] | None = None
    attachments: dict[str, str] = {}


def is_log(document: Json) -> bool:
    return isinstance(document.get("eval"), dict) and "version" in document


def from_json(log: dict[str, Json], mapping: Mapping) -> Found:
    samples = log.get("samples")
    return _found(log, samples if isinstance(samples, list) else [], mapping)


def from_eval(source: Source, mapping: Mapping) -> Found:
    with open_archive(source, limits.MAX_LOG_BYTES) as archive:
        # A run that was cut short has only its journal.
        headers = [name for name in ("header.json", "_journal/start.json") if name in archive.names]
        if not headers:
            raise BadValue("is not an Inspect log: it has no `header.json`. Check the path.")
        names = (n for n in archive.names if n.startswith("samples/") and n.endswith(".json"))
        return _found(_entry(archive, headers[0]), (_entry(archive, n) for n in names), mapping)


def _entry(archive: Archive, name: str) -> Json:
    try:
        return parse_json(archive.read(name).decode())
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise BadValue(f"its part {code(name)} is not valid JSON. Run the eval again.") from None


def _found(log: Json, samples: Iterable[Json], mapping: Mapping) -> Found:
    header = shaped(_Header, log)
    ordered = sorted(_samples(header, samples, mapping), key=lambda each: each[0])
    if not ordered:
        raise BadValue("is an Inspect log with no samples. Run it without `--no-log-samples`.")
    note = f"The log's status is {code(header.status)}, so samples may be missing."
    notes = () if header.status == "success" else (note,)
    return Found("an Inspect log", [sample for _, sample in ordered], notes)


def _samples(
    header: _Header, samples: Iterable[Json], mapping: Mapping
) -> Iterator[tuple[tuple[str, int], Sample]]:
    for value in samples:
        sample = shaped(_Sample, value)
        try:
            made = Sample(_case(sample, mapping), _output(sample), header.eval.model)
        except BadValue as error:
            raise BadValue(f"sample {code(sample.id)}: {error}") from None
        yield (str(sample.id).zfill(20), sample.epoch), made


def _case(sample: _Sample, mapping: Mapping) -> Case:
    given: Json = sample.input
    if isinstance(given, list):
        given = [
            {k: v for k, v in message.items() if k not in _PER_RUN_KEYS and v is not None}
            for message in given
        ]
    values = {
        "id": sample.id,
        "input": _attached(given, sample.attachments),
        "reference": sample.target or None,
        # A target such as `B` means nothing without them.
        "context": {chr(ord("A") + i): text for i, text in enumerate(sample.choices or ())} or None,
    }
    mapped, rest = mapping.split(sample.metadata or {})
    extra = rest | mapped.pop("extra", {})
    values |= {name: mapping.join(name, columns) for name, columns in mapped.items()}
    return case_of(Row(0, values), extra)


def _output(sample: _Sample) -> Output:
    reply, trace = sample.output, read_trace(_attached(sample.messages, sample.attachments))
    output = Output(trace=trace, model=reply.model or None)
    if sample.error is not None or reply.error:
        return replace(
            output, error=as_text((sample.error or {}).get("message") or reply.error or "error")
        )
    if reply.completion:  # a solver may set it to something other than the last message
        return replace(output, output=_attached(reply.completion, sample.attachments))
    if not reply.choices:
        return replace(output, error="Inspect recorded no output")
    last = read_trace([_attached(reply.choices[0].message, sample.attachments)])
    return replace(output, output=final_answer(last))


def _attached(value: Json, attachments: dict[str, str]) -> Json:
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [_attached(item, attachments) for item in value]
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    return value
