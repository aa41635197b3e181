"""Telling which tool wrote a file, and reading it."""

from contextlib import closing
from itertools import chain

from gate.errors import InputError
from gate.files import Source
from gate.importers import arena_hard, inspect_logs, promptfoo, table
from gate.importers.mapping import Mapping
from gate.importers.samples import Found
from gate.inputs import limits
from gate.inputs.readers import at_line
from gate.inputs.tables import json_values, read_table, suffix_of
from gate.inputs.values import BadValue
from gate.text import listing


def read(source: Source, mapping: Mapping) -> Found:
    try:
        found = _log(source, mapping) or _rows(source, mapping)
        if not found.samples:
            raise BadValue("holds no rows. Check that it is the right file.")
        mapping.check_used()
    except BadValue as error:
        raise InputError(source.name, str(error)) from None
    return found


def _log(source: Source, mapping: Mapping) -> Found | None:
    suffix = suffix_of(source.name)
    if suffix == "eval":
        return inspect_logs.from_eval(source, mapping)
    if suffix != "json":
        return None
    with closing(json_values(source, limits.MAX_DOCUMENT_BYTES)) as values:
        _, document = next(values, (0, None))
        if not isinstance(document, dict):
            return None
        rows = promptfoo.rows_of(document)
        if rows is None and not inspect_logs.is_log(document):
            return None
        if next(values, None):
            raise BadValue("holds several logs. Import each from a file of its own.")
    if rows is None:
        return inspect_logs.from_json(document, mapping)
    return Found("promptfoo results", list(promptfoo.samples(rows, mapping)))


def _rows(source: Source, mapping: Mapping) -> Found:
    rest = read_table(source, table.columns_for(mapping))
    if (first := next(rest, None)) is None:
        return Found("a table", [])
    rows = chain([first], rest)
    if promptfoo.is_row(first.values):
        results = [row.values for row in rows]
        return Found("promptfoo results", list(promptfoo.samples(results, mapping)))
    if first.decoded is None and arena_hard.is_row(first.values):
        nested = (
            at_line(source, row, lambda row: arena_hard.samples(row, mapping)) for row in rows
        )
        return Found("Arena-Hard", list(chain.from_iterable(nested)))
    reader = table.Table(mapping)
    samples = [at_line(source, row, reader.sample) for row in rows]
    aside = dict.fromkeys(name for sample in samples for name in sample.case.extra or ())
    note = (
        f"Kept aside, where no judge sees them: {listing(aside, 10)}. `--map` gives them a field."
    )
    return Found("a table", samples, (note,) if aside else ())
