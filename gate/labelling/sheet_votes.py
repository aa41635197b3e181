"""Taking the votes from a filled-in spreadsheet: all of them, or none."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gate.contract.rubric import WINNER
from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs.columns import Columns
from gate.inputs.records import LabelSource
from gate.inputs.tables import Row, read_table
from gate.inputs.values import BadValue, as_word
from gate.inputs.votes import parse_label, person
from gate.labelling.jobs import JOBS, open_job
from gate.labelling.sheet import ANNOTATOR, KEY, NO_VOTE, RUBRIC, TEXTS, VOTE, row_key, stamp
from gate.labelling.tasks import Job, Task, Vote
from gate.labelling.workspace import Workspace
from gate.text import code, count, listing

MOST_PROBLEMS = 10
_SKIPPED = ("", NO_VOTE, "skip", "-")
_SHORT = {"t": "tie", "p": "pass", "f": "fail", "answer_a": "a", "answer_b": "b"}


def import_sheet(
    workspace: Workspace, path: Path, source: LabelSource, *, overwrite: bool
) -> tuple[Job, str]:
    """The job that the sheet belongs to, and what came of it."""
    subjects = {as_word(VOTE + name): name for name in (WINNER, *workspace.contract.floor_criteria)}
    columns = Columns((KEY, ANNOTATOR), (*subjects, *map(as_word, TEXTS)))
    rows = [row for row in read_table(Source.of(path), columns) if any(_vote_cells(row))]
    if not rows:
        raise InputError(path, "holds no votes. Fill in its `vote` columns, and save it.")
    job = open_job(workspace, _kind(path, rows), _annotator(path, rows), source)
    tasks = {
        row_key(job, shown): shown
        for task in job.tasks(everything=True)
        for shown in (replace(task, swapped=True), task)
    }
    votes: dict[tuple[object, ...], tuple[int, Vote]] = {}
    problems = []
    for row in rows:
        try:
            task = _task(row, tasks)
            for column, word in _vote_cells(row):
                vote = _vote(task, column, subjects.get(column), word, overwrite)
                about = (row_key(job, replace(task, swapped=False)), vote.subject)
                line, first = votes.setdefault(about, (row.line, vote))
                if first.label != vote.label:
                    raise BadValue(f"has another vote on the same item than line {line}. Keep one.")
        except BadValue as problem:
            problems.append(str(InputError(path, str(problem), row.line)))
    if problems:
        heading = f"Nothing was imported. Correct {count(len(problems), 'row')}, and import again."
        raise GateError("\n".join([heading, *problems[:MOST_PROBLEMS]]))
    new = [vote for _, vote in votes.values() if vote.label != vote.task.labels[vote.subject]]
    job.save(new)
    known = f" {len(votes) - len(new):,} were saved already." if len(new) < len(votes) else ""
    return job, f"Imported {count(len(new), 'vote')} by {code(job.annotator)}.{known}"


def _vote_cells(row: Row) -> Iterator[tuple[str, str]]:
    for column, value in row.values.items():
        if as_word(column).startswith(VOTE.strip()) and as_word(value) not in _SKIPPED:
            yield column, as_word(value)


def _kind(path: Path, rows: list[Row]) -> str:
    kinds = {as_word(row.values.get(KEY)).partition("_")[0] for row in rows} & JOBS.keys()
    if len(kinds) != 1:
        problem = "is not one sheet from `gate label export`. Keep its `key` column as it was."
        raise InputError(path, problem)
    return kinds.pop()


def _annotator(path: Path, rows: list[Row]) -> str:
    given = (str(row.values.get(ANNOTATOR) or "").strip() for row in rows)
    names = list({person(name): name for name in given if name}.values())
    if len(names) != 1:
        found = f"names {listing(names)}" if names else "is empty"
        raise InputError(path, f"`{ANNOTATOR}` {found}. A sheet holds one person's votes.")
    return names[0]


def _task(row: Row, tasks: dict[str, Task]) -> Task:
    key = as_word(row.values.get(KEY)).replace("_", "-")
    if key not in tasks:
        if key in ("", RUBRIC):
            raise BadValue("has a vote, but no item's `key`. Move the vote to its item's row.")
        raise BadValue(
            f"no item has the key {code(key)}. The key was edited, the item has changed, or "
            "someone else has settled it. Restore the key, or empty this row's votes."
        )
    for column in TEXTS:
        text = as_word(str(row.values.get(as_word(column)) or "")[:100])
        if text and not text.startswith(as_word(stamp(column, key))):
            raise BadValue(
                f"the text under `{column}` was moved or typed over, so the vote could go "
                "to the wrong answer. Undo that. Sort whole rows only."
            )
    return tasks[key]


def _vote(task: Task, column: str, subject: str | None, word: str, overwrite: bool) -> Vote:
    where = code(VOTE + subject if subject else column)
    if subject is None:
        raise BadValue(f"{where} is for no floor criterion. Restore its name, or remove it.")
    if subject not in task.labels:
        raise BadValue(f"{where} is not asked of this item. Empty the cell.")
    values = {"item": "-", "annotator": "-", "criterion": subject, "label": _SHORT.get(word, word)}
    try:
        parsed = parse_label(Row(0, values))
    except BadValue:
        parsed = None
    if parsed is None:
        raise BadValue(f"{where} is {code(word)}. Use one of {listing(task.choices)}.")
    label = {choice.lower(): label for choice, label in task.choices.items()}[parsed.label]
    if task.labels[subject] not in (None, label) and not overwrite:
        raise BadValue(
            f"{where} differs from this person's saved vote, `{task.chosen[subject]}`. "
            "Add `--overwrite` if the sheet is right."
        )
    return Vote(task, subject, label)
