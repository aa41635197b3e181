"""Where labelling stands against the policy's thresholds, and what to do next."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from gate.calibration.gold import read_gold, resolve
from gate.calibration.requirements import MIN_CRITICAL_FAILURES
from gate.calibration.selection import select
from gate.calibration.store import list_reports
from gate.contract.rubric import WINNER
from gate.labelling.gold import questions
from gate.labelling.review import Review
from gate.labelling.workspace import Workspace
from gate.report.table import aligned
from gate.text import code, count, listing, one_line


@dataclass(frozen=True)
class Standing:
    subject: str
    gold: Counter[str]  # by label, counted as `gate calibrate` counts it
    unresolved: int  # with votes, and no gold label
    waiting: list[str]  # ids of the items that need more votes
    split: list[str]

    @property
    def possible(self) -> int:
        """The gold items that there will be once everything is labelled."""
        return self.gold.total() + len(self.waiting) + len(self.split)


def standings(workspace: Workspace) -> list[Standing]:
    """The winner's, then each floor criterion's."""
    contract, asked = workspace.contract, questions(workspace)
    entries = read_gold(contract).entries if workspace.labels.records() else []
    entries = select(entries, list_reports(contract), dev=False)
    found = []
    for subject in (WINNER, *contract.floor_criteria):
        labels = [resolve(e.votes, workspace.settings) for e in entries if e.subject == subject]
        waiting, split = (
            [q.item.case.id for q in asked if (q.subject, q.state) == (subject, state)]
            for state in ("waiting", "split")
        )
        gold: Counter[str] = Counter(label for label in labels if label)
        found.append(Standing(subject, gold, labels.count(None), waiting, split))
    return found


def status(workspace: Workspace) -> list[str]:
    now, settings = standings(workspace), workspace.settings
    rows, labels = [["", "gold", "needed", "waiting", "split"]], ["gold labels"]
    for each in now:
        figures = (each.gold.total(), settings.min_items, len(each.waiting), len(each.split))
        rows.append([each.subject, *map(str, figures)])
        labels.append(", ".join(f"{n} {label}" for label, n in sorted(each.gold.items())))
    lines = [f"{row}  {gold}".rstrip() for row, gold in zip(aligned(rows), labels, strict=True)]
    voted = defaultdict(list)
    for vote in workspace.labels.records().values():
        voted[vote.annotator, vote.role, vote.source].append(vote.item)
    lines.append("")
    for (name, role, source), items in sorted(voted.items()):
        line = f"{one_line(name)} ({role}, {source}): {count(len(items), 'vote')}"
        ignored = "" if source in settings.label_sources else ", not counted (`label_sources`)"
        lines.append(f"{line} on {count(len(set(items)), 'item')}{ignored}")
    if split := sorted({name for each in now for name in each.split}):
        lines.append(f"Split: {listing(split)}")
    if workspace.has_run and (doubts := sum(t.is_open for t in Review(workspace, "").tasks())):
        review = workspace.command("label review")
        lines.append(f"The run has {count(doubts, 'item')} to rule on, apart from this: {review}")
    return [*lines, next_step(workspace, now)]


def next_step(workspace: Workspace, now: list[Standing] | None = None) -> str:
    return "Next: " + next(_steps(workspace, now or standings(workspace)))


def _steps(workspace: Workspace, now: list[Standing]) -> Iterator[str]:
    settings, command = workspace.settings, workspace.command
    run_first = "" if workspace.has_run else f"{command('run')} (`mode: advisory` will do), then "
    waiting, split = (
        len({name for each in now for name in getattr(each, state)})
        for state in ("waiting", "split")
    )
    unmet = [each for each in now if _shortfall(workspace, each)]
    if any(each.waiting for each in unmet):
        yield (
            f"{command('label --as NAME')}. Votes are missing on {count(waiting, 'item')}, and "
            f"each needs {settings.min_annotators} from different people."
        )
    # Even with enough gold: leaving out the hard items would flatter the judge.
    if split:
        yield f"{command('label adjudicate --as NAME')}, to settle {count(split, 'split item')}."
    for each in unmet:
        if each.gold.total() < settings.min_items:
            yield f"{run_first}{command('label sample')}. {_shortfall(workspace, each)}"
        more = f"--pairs {settings.min_items} --singles 0"
        more = more if each.subject == WINNER else f"--pairs 0 --singles {settings.min_items}"
        yield (
            f"run a candidate that does worse, then {command(f'label sample {more}')}. "
            f"{_shortfall(workspace, each)}"
        )
    spare = f" Votes are still missing on {count(waiting, 'spare item')}." if waiting else ""
    yield f"{command('calibrate')}. There is enough gold.{spare}"


def _shortfall(workspace: Workspace, standing: Standing) -> str | None:
    """Why no judge could be trusted on this gold."""
    settings, gold, name = workspace.settings, standing.gold, code(standing.subject)
    if gold.total() < settings.min_items:
        return f"{name} needs {count(settings.min_items - gold.total(), 'more gold item')}."
    if standing.unresolved / (standing.unresolved + gold.total()) > settings.max_unresolved_rate:
        return f"{name} has too many unresolved items."
    critical = standing.subject in workspace.contract.critical_criteria
    if critical and gold["fail"] < MIN_CRITICAL_FAILURES:
        return f"{name} is critical, and has {gold['fail']} of {MIN_CRITICAL_FAILURES} failures."
    if len(gold) < 2:
        return f"All the gold for {name} has one label, so kappa means nothing."
    return None
