"""Gold items with the judge's verdicts already on them."""

from gate.calibration.figures import all_figures
from gate.calibration.report import Measured, Vote
from tests.decision.builders import contract


def vote(annotator, label, role="annotator", source="human"):
    return Vote(annotator=annotator, label=label, role=role, source=source)


def items(*groups, subject="winner"):
    """From (how many, the gold, the verdict[, further fields]). A gold of None is a split vote."""
    found = []
    for times, gold, verdict, *more in groups:
        votes = (vote("one", gold or "a"), vote("two", gold or "b"))
        for n in range(len(found), len(found) + times):
            names = {"id": f"i{n}", "digest": f"d{n}", "question": f"{n:08x}"}
            fields = {"votes": votes, **names, **dict(*more)}
            found.append(Measured(subject=subject, verdict=verdict, **fields))
    return found


def figures(entries, cases=None, **settings):
    return all_figures(entries, contract(**settings), cases)[entries[0].subject]
