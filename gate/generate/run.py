"""One run of the system over the cases."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace

from gate.digest import digest
from gate.errors import GateError
from gate.files import Source
from gate.generate.command import command_system
from gate.generate.function import function_system
from gate.generate.job import Job
from gate.generate.journal import Journal, open_journal
from gate.generate.state import state_of
from gate.generate.system import CaseFailed, System
from gate.inputs.readers import read_cases
from gate.inputs.records import Case, Json, Output
from gate.inputs.writers import output_row, write_table
from gate.judge import schedule
from gate.process import ChildFailed
from gate.report.progress import progress
from gate.text import count, one_line, redact, secrets_in


@dataclass(frozen=True)
class Outcome:
    cases: int
    errors: dict[str, str]  # by case


def generate(
    job: Job, environ: Mapping[str, str], resume: bool | None, say: Callable[[str], None]
) -> Outcome:
    """`resume` is None to resume wherever the system's code can be seen to be unchanged."""
    cases = read_cases(Source.of(job.cases))
    key = digest(str(job.target.resolve()))[:12]
    with open_journal(job.store / f"{key}.journal", job.target) as journal:
        previous = job.store / f"{key}-{job.target.name}"
        # However this run ends, no older outputs may pass for its own.
        if job.target.is_file():
            shutil.move(job.target, previous)
            say(f"Moved the old {job.target} to {previous}.")
        if reason := journal.begin(state_of(job, cases, environ), _refusal(job, resume)):
            say(f"Not resuming the interrupted run: {reason}.")
        elif journal.outputs:
            say(f"Resuming: {len(journal.outputs):,} of {count(len(cases), 'case')} are done.")
        schedule.run(_run(job, cases, environ, journal))
        outputs = {case.id: journal.outputs[case.id] for case in cases}
        errors = {id: output.error for id, output in outputs.items() if output.error is not None}
        if len(errors) == len(cases):
            journal.clear()
            cause, times = Counter(errors.values()).most_common(1)[0]
            raise GateError(
                f"The {job.name} failed on every case, so {job.target} was not written. "
                f"On {times:,} of {len(cases):,}: {cause}"
            )
        write_table(job.target, (output_row(id, output) for id, output in outputs.items()))
        journal.clear()
    return Outcome(len(cases), errors)


def _refusal(job: Job, resume: bool | None) -> str | None:
    if resume is None and job.system.http:
        return "the code behind an endpoint cannot be checked, so that takes `--resume`"
    return "`--fresh` was given" if resume is False else None


async def _run(
    job: Job, cases: Sequence[Case], environ: Mapping[str, str], journal: Journal
) -> None:
    waiting = [case for case in cases if case.id not in journal.outputs]
    resumed = len(journal.outputs)
    secrets = secrets_in(environ)

    async def work(case: Case) -> None:
        try:
            output = await system.answer(case)
        except (CaseFailed, ChildFailed) as failure:
            output = Output(error=str(failure))
        journal.add(case.id, _without(secrets, output))
        update(len(journal.outputs), len(cases), len(journal.outputs) - resumed)

    try:
        async with _open(job, waiting, environ) as system:
            secrets += system.secrets
            with progress("Generating") as update:
                await schedule.for_each(waiting, work, job.system.concurrency)
    except GateError as error:
        raise GateError(f"The {job.name} cannot run. {redact(str(error), secrets)}") from None


def _open(
    job: Job, cases: Sequence[Case], environ: Mapping[str, str]
) -> AbstractAsyncContextManager[System]:
    settings = job.system
    if settings.command:
        return nullcontext(command_system(settings.command, settings, job.folder))
    if settings.python:
        return function_system(settings.python, settings, job.folder)

    from gate.generate import remote  # only these need templates and HTTP

    if settings.http:
        return remote.endpoint_system(settings.http, settings, cases, environ)
    assert settings.model
    return remote.model_system(settings.model, settings, job.folder, cases, environ)


def _without(secrets: Sequence[str], output: Output) -> Output:
    def clean(value: Json) -> Json:
        if isinstance(value, dict):
            return {clean(key): clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return [clean(item) for item in value]
        return redact(value, secrets) if isinstance(value, str) else value

    return Output(
        clean(output.output),
        output.error and one_line(clean(output.error), 600),
        tuple(replace(s, tool=clean(s.tool), text=clean(s.text)) for s in output.trace),
        clean(output.model),
    )
