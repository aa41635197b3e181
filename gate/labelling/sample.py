"""Drawing calibration items from a run, at random and without a look at the judge's verdicts."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from gate.calibration.gold import question_digest
from gate.calibration.selection import tuned_questions
from gate.calibration.store import list_reports
from gate.contract.rubric import WINNER, Rubric
from gate.decision.cases import CaseResult
from gate.digest import digest
from gate.inputs.records import Case, Item, Output
from gate.judge.prompts import seen_of_answer, seen_of_case
from gate.labelling.gold import outputs_of
from gate.labelling.status import Standing, standings
from gate.labelling.workspace import Workspace
from gate.text import count

SPARE = 0.2  # for items that get skipped or stay unresolved
Draw = tuple[Case, tuple[Output, ...]]


def sample(
    workspace: Workspace, seed: int = 0, pairs: int | None = None, singles: int | None = None
) -> list[str]:
    """Add items to the policy's table, and say what was added and what is still short."""
    rubric, minimum = workspace.contract.rubric, workspace.settings.min_items
    # Calibration counts no question that the rubric was taught or tuned on.
    taught = tuned_questions(list_reports(workspace.contract))
    taught |= {question_digest(example.input) for example in rubric.examples}
    results = [
        result
        for result in workspace.results
        if not taught or question_digest(result.case.input) not in taught
    ]
    with workspace.locked():
        winner, *criteria = standings(workspace)
        taken = {
            _content(rubric, item.case, outputs_of(item, subject))
            for item in workspace.items.records().values()
            for subject in (WINNER, "")
        }
        added: dict[Hashable, Item] = {}
        lines: list[str] = []
        for noun, draws, asked, now in (
            ("pair", _pairs(rubric, results, seed), pairs, [winner]),
            ("single output", _singles(results, seed), singles, criteria),
        ):
            if now:
                wanted = _wanted(now, minimum) if asked is None else asked
                items = list(_fresh(rubric, draws, taken, wanted))
                added |= {item.case.id: item for item in items}
                lines += _report(workspace, noun, len(items), wanted, now)
        workspace.items.put(added)
    return lines


def _wanted(now: list[Standing], minimum: int) -> int:
    return max(0, math.ceil(minimum * (1 + SPARE)) - min(each.possible for each in now))


def _report(
    workspace: Workspace, noun: str, added: int, wanted: int, before: list[Standing]
) -> Iterator[str]:
    yield f"Added {count(added, noun)} to {workspace.items.path}."
    short = workspace.settings.min_items - min(each.possible for each in before) - added
    if added < wanted:
        yield (
            f"The run in {workspace.out} is too small: it has no more {noun}s that are new and "
            "usable (crashed outputs and identical pairs are not)."
        ) + (
            f" `calibration.min_items` needs {short:,} more. Add cases or run another candidate, "
            f"then {workspace.command('label sample')} again."
            if short > 0
            else ""
        )


def _pairs(rubric: Rubric, results: list[CaseResult], seed: int) -> list[Draw]:
    return _by_lot(
        (
            (result.case, outputs)
            for result in results
            if len(outputs := _shuffled(result, seed)) == 2
            and len({digest(seen_of_answer(rubric, output)) for output in outputs}) == 2
        ),
        seed,
    )


def _singles(results: list[CaseResult], seed: int) -> list[Draw]:
    """One output of every case before a second of any, as two answers to one case are alike."""
    draws = _by_lot(((result.case, _shuffled(result, seed)) for result in results), seed)
    return [(case, (both[turn],)) for turn in (0, 1) for case, both in draws if turn < len(both)]


def _shuffled(result: CaseResult, seed: int) -> tuple[Output, ...]:
    """The case's usable outputs, with no sign of which system wrote which."""
    outputs = (result.candidate, result.baseline)
    usable = [replace(each, model=None) for each in outputs if each and each.error is None]
    return tuple(sorted(usable, key=lambda each: digest(seed, result.case.digest(), each.digest())))


def _by_lot(draws: Iterable[Draw], seed: int) -> list[Draw]:
    return sorted(draws, key=lambda draw: (digest(seed, draw[0].digest()), draw[0].id))


def _fresh(rubric: Rubric, draws: list[Draw], taken: set[str], wanted: int) -> Iterator[Item]:
    enough = len(taken) + wanted
    for case, outputs in draws:
        if len(taken) == enough:
            return
        if (content := _content(rubric, case, outputs)) not in taken:
            taken.add(content)
            named = replace(case, id=f"{case.id}-{content[:8]}", extra=None)
            yield Item(named, *outputs) if len(outputs) == 2 else Item(named, output=outputs[0])


def _content(rubric: Rubric, case: Case, outputs: tuple[Output, ...]) -> str:
    """Equal for items that look the same, whichever answer is `a`."""
    answers = sorted(digest(seen_of_answer(rubric, output)) for output in outputs)
    return digest(seen_of_case(rubric, case), answers)
