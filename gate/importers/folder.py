"""Adding an import to a folder, with nothing that is already there lost."""

from dataclasses import replace
from pathlib import Path

from gate.errors import InputError
from gate.files import Source
from gate.importers.samples import Sample, fingerprint
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Case
from gate.inputs.writers import case_row, output_row, write_table
from gate.text import code, count, listing

_TEXTS = ("input", "reference", "context")


def save(file: Path, samples: list[Sample], folder: Path, name: str, *, force: bool) -> list[str]:
    """Writes only once nothing stands in the way. Returns what to tell the user."""
    cases_path, outputs_path = folder / "cases.jsonl", folder / f"{name}.jsonl"
    for path in (cases_path, outputs_path):
        if path.exists() and path.samefile(file):
            raise InputError(path, "is the file being imported. Choose another `--out`.")
    before = read_cases(Source.of(cases_path)) if cases_path.exists() else []
    imported = [sample.case for sample in samples]
    differences = _differences(cases_path, before, imported, force=force)
    if not force:
        _refuse_second_copies(cases_path, before, imported)
    cases = _merged(cases_path, before, imported, force=force)
    outputs = {sample.case.id: sample.output for sample in samples if sample.output}
    taken = outputs and outputs_path.exists() and not force
    if taken and read_outputs(Source.of(outputs_path)) != outputs:
        raise InputError(
            outputs_path,
            "holds other outputs. Keep both with `--as baseline` and `--as candidate`, "
            "or replace it with `--force`.",
        )
    if cases != before:
        write_table(cases_path, map(case_row, cases))
    change = "unchanged" if cases == before else f"{len(cases) - len(before):,} new"
    told = [f"{cases_path}: {count(len(cases), 'case')} ({change})", *differences]
    if not outputs:
        return [*told, "No outputs were found. If a column holds them: `--map COLUMN=output`."]
    write_table(outputs_path, (output_row(*each) for each in outputs.items()))
    errors = sum(output.error is not None for output in outputs.values())
    told.append(f"{outputs_path}: {count(len(outputs), 'output')} ({count(errors, 'error')})")
    if absent := [case.id for case in cases if case.id not in outputs]:
        told.append(
            f"No output for {count(len(absent), 'case')} in the folder: {listing(absent)}. "
            "A candidate needs a row for every case."
        )
    return told


def _refuse_second_copies(path: Path, before: list[Case], imported: list[Case]) -> None:
    """Ids come from the content, so another `--map` gives the same question another id."""
    ids, known = {case.id for case in imported}, {case.id for case in before}
    others = {fingerprint(case.input): case for case in before if case.id not in ids}
    for case in imported if others else ():
        twin = (
            None if case.id in known or case.group in known else others.get(fingerprint(case.input))
        )
        if twin and (None in (twin.context, case.context) or twin.context == case.context):
            raise InputError(
                path,
                f"has the question of {code(case.id)} already, as {code(twin.id)}. To change a "
                "mapping, import into an empty folder. To keep both, add `--force`.",
            )


def _merged(path: Path, before: list[Case], imported: list[Case], *, force: bool) -> list[Case]:
    """A case that is already there keeps its tags and whatever else people added to it."""
    cases = {case.id: case for case in before}
    if unknown := [case.id for case in imported if case.input is None and case.id not in cases]:
        problem = f"lacks the questions to these answers: {listing(unknown)}."
        raise InputError(path, f"{problem} Import `question.jsonl` into this folder first.")
    for case in imported:
        old = cases.get(case.id, case)
        first, second = (case, old) if force else (old, case)
        texts = {name: getattr(first, name) for name in _TEXTS}
        texts |= {name: getattr(second, name) for name in _TEXTS if texts[name] is None}
        # A new repeat joins the group that its case already has.
        is_repeat = case.group in cases and case.id.startswith(f"{case.group}#")
        cases[case.id] = replace(
            old,
            **texts,
            tags=tuple(dict.fromkeys(old.tags + case.tags)),
            critical=old.critical or case.critical,
            group=cases[str(case.group)].group if is_repeat else old.group or case.group,
        )
    return list(cases.values())


def _differences(path: Path, before: list[Case], imported: list[Case], *, force: bool) -> list[str]:
    """Answers to different questions must not pair up. A reference is no part of the question."""
    old, told = {case.id: case for case in before}, []
    for name in _TEXTS:
        pairs = (
            (c.id, getattr(c, name), getattr(old[c.id], name)) for c in imported if c.id in old
        )
        differing = [
            case_id
            for case_id, new, was in pairs
            if None not in (new, was) and new != was and fingerprint(new) != fingerprint(was)
        ]
        if not differing:
            continue
        asked = name != "reference"
        if asked and not force:
            raise InputError(
                path,
                f"has another {name} for {listing(differing)}, so the outputs would not pair up. "
                "Choose another `--out`, or take the new text with `--force`.",
            )
        done = "It was replaced." if force else "The folder's was kept; `--force` replaces it."
        stale = " Older outputs answer the old text: produce them again." if asked else ""
        told.append(f"The {name} differs for {listing(differing)}. {done}{stale}")
    return told
