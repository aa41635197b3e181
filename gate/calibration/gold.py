"""From people's votes to the gold that a judge is measured against."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gate.calibration.report import Gold, Measured, Vote
from gate.contract.load import Contract
from gate.contract.policy import CalibrationSettings
from gate.contract.rubric import WINNER, Rubric
from gate.digest import digest
from gate.errors import InputError
from gate.inputs.readers import read_items, read_labels
from gate.inputs.records import Item, Json, Label, as_text
from gate.inputs.votes import person
from gate.text import code, count, listing, nearest

_FIX = "`gate label` makes it from a run."


@dataclass(frozen=True)
class GoldSet:
    items: dict[str, Item]
    entries: list[Measured]  # one per labelled item and subject, not yet judged
    notes: list[str]


def resolve(votes: Sequence[Vote | Label], settings: CalibrationSettings) -> Gold | None:
    """The adjudicator's label, else the annotators' unanimous one, else None."""
    counted = [vote for vote in votes if vote.source in settings.label_sources]
    if len({person(vote.annotator) for vote in counted}) < settings.min_annotators:
        return None
    deciding = [vote for vote in counted if vote.role == "adjudicator"] or counted
    labels = {vote.label for vote in deciding}
    return labels.pop() if len(labels) == 1 else None


def item_digest(item: Item, subject: str) -> str:
    """An item's content, whatever its id and whichever answer is `a`."""
    answers = (item.a, item.b) if subject == WINNER else (item.output,)
    return digest(item.case.digest(), sorted(answer.digest() for answer in answers if answer))


def gold_digest(entries: Iterable[Measured]) -> str:
    def votes(entry: Measured) -> list[tuple[str, ...]]:
        return sorted(
            (person(each.annotator), each.label, each.role, each.source) for each in entry.votes
        )

    rows = sorted((each.subject, each.digest, sorted(each.tags), votes(each)) for each in entries)
    return f"sha256:{digest(rows)}"


def read_gold(contract: Contract) -> GoldSet:
    settings = contract.policy.calibration
    items_file, labels_file = (
        contract.file(name, _FIX) for name in (settings.items, settings.labels)
    )
    items = {item.case.id: item for item in read_items(items_file)}
    subjects = {name.lower(): name for name in (WINNER, *contract.floor_criteria)}
    votes: dict[tuple[str, str], list[Vote]] = defaultdict(list)
    unused: set[str] = set()
    for label in read_labels(labels_file):
        if problem := _mismatch(label, items.get(label.item), items_file.name):
            raise InputError(labels_file.name, problem, label.line)
        if subject := subjects.get((label.criterion or WINNER).lower()):
            votes[label.item, subject].append(Vote.model_validate(label, from_attributes=True))
        else:
            unused.add(label.criterion or "")
    entries: dict[tuple[str, str], Measured] = {}
    repeats = []
    for (name, subject), cast in votes.items():
        item = items[name]
        entry = Measured(
            id=name,
            subject=subject,
            digest=item_digest(item, subject),
            question=question_digest(item.case.input),
            tags=item.case.tags,
            votes=tuple(cast),
        )
        if entries.setdefault((subject, entry.digest), entry) is not entry:
            repeats.append(name)
    notes = []
    if repeats:
        notes.append(f"Counted once, as they repeat another item: {listing(repeats)}.")
    if unused:
        notes.append(
            f"Labels for {listing(sorted(unused))} were not used: no such floor criterion."
        )
    if unlabelled := len(items) - len({name for name, _ in votes}):
        notes.append(f"Left out for want of any label: {count(unlabelled, 'item')}.")
    return GoldSet(items, list(entries.values()), notes)


def refuse_overlap(gold: GoldSet, rubric: Rubric, file: str) -> None:
    """A judge that was shown the right verdict on a question proves nothing by repeating it."""
    taught = {question_digest(example.input) for example in rubric.examples}
    if shared := sorted({entry.id for entry in gold.entries if entry.question in taught}):
        problem = f"the rubric's examples ask the same question as {listing(shared)}."
        raise InputError(file, f"{problem} Remove those items, or change the examples.")


def refuse_unknown_tags(gold: GoldSet, contract: Contract) -> None:
    tags = {tag for entry in gold.entries for tag in entry.tags}
    if unknown := sorted(contract.policy.calibration.min_kappa_by_tag.keys() - tags):
        problem = f"has a minimum kappa for the tag {code(unknown[0])}, which no item has."
        raise InputError(contract.config, f"{problem} {nearest(unknown[0], tags)}")


def _mismatch(label: Label, item: Item | None, items_file: str) -> str | None:
    name = code(label.item)
    if item is None:
        return f"there is no item {name} in {items_file}. Correct the id, or add the item."
    if label.criterion is None and not (item.a and item.b):
        return f"item {name} has no `a` and `b` to compare. Give this label a `criterion`."
    if label.criterion is not None and not item.output:
        return f"item {name} has no single `output` to grade. Add one, or remove this label."
    return None


def question_digest(asked: Json) -> str:
    """Equal for inputs that differ only in letter case or spacing."""
    return digest(" ".join(as_text(asked).casefold().split()))[:16]
