"""What every importer yields, and how samples become cases with ids that pair up."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import ValidationError

from gate.digest import digest
from gate.errors import InputError
from gate.inputs.records import Case, Json, Output
from gate.inputs.values import BadValue
from gate.model import Model
from gate.text import code, listing, one_line

M = TypeVar("M", bound=Model)


@dataclass(frozen=True, slots=True)
class Sample:
    """One run of one system on one case. Repeats of a case have the same `case.id`."""

    case: Case  # its input is None where the file holds only answers
    output: Output | None  # None where the file holds only questions
    system: str = ""
    line: int | None = None


@dataclass(frozen=True)
class Found:
    kind: str
    samples: list[Sample]
    notes: tuple[str, ...] = ()


def fingerprint(*content: Json) -> str:
    """Tools differ in the white space that they leave around a question."""
    return digest(*(part.strip() if isinstance(part, str) else part for part in content))


def derived_id(*content: Json) -> str:
    # The prefix keeps a spreadsheet from reading the id as a number.
    return f"case-{fingerprint(*content)[:12]}"


def shaped(model: type[M], value: Json) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(map(str, error["loc"])) or "a record"
        raise BadValue(f"{code(where)}: {one_line(error['msg'])}. Export the file again.") from None


def select(file: str, samples: list[Sample], wanted: str | None) -> list[Sample]:
    """The samples of one system, named in full or by a part that only its name has."""
    systems = sorted({sample.system for sample in samples})
    if wanted is None:
        if len(systems) > 1:
            problem = f"holds {len(systems)} systems: {listing(systems, 20)}."
            raise InputError(file, f"{problem} Choose one with `--select`.")
        return samples
    if systems == [""]:
        fix = "Leave out `--select`, or name their column with `--map COLUMN=model`."
        raise InputError(file, f"names no systems. {fix}")
    matches = [name for name in systems if wanted.casefold() in name.casefold()]
    if wanted in systems:
        matches = [wanted]
    if len(matches) != 1:
        how_many = "several systems" if matches else "no system"
        problem = f"has {how_many} like {code(wanted)}."
        raise InputError(file, f"{problem} Choose one of {listing(matches or systems, 20)}.")
    return [sample for sample in samples if sample.system == matches[0]]


def number_repeats(file: str, samples: list[Sample]) -> list[Sample]:
    """Repeats become `id`, `id#2` and so on, in one group, so that they count as one case."""
    totals = Counter(sample.case.id for sample in samples)
    firsts: dict[str, Sample] = {}
    seen: Counter[str] = Counter()
    numbered = []
    for sample in samples:
        case = sample.case
        if totals[case.id] > 1:
            first = firsts.setdefault(case.id, sample)
            seen[case.id] += 1
            name = case.id if first is sample else f"{case.id}#{seen[case.id]}"
            same = fingerprint(first.case.input) == fingerprint(case.input)
            if not same or (first is not sample and name in totals):
                where = f" (first on line {first.line})" if first.line else ""
                problem = (
                    f"id {code(case.id)} names two different cases{where}. Give each its own id, "
                    "or have ids derived from the content with `--map COLUMN=extra`."
                )
                raise InputError(file, problem, sample.line)
            case = replace(case, id=name, group=first.case.group or case.id)
        numbered.append(replace(sample, case=case))
    return numbered
