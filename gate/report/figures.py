"""What every format says about a calibration, as messages and tables."""

from gate.calibration.report import Figures, Report, Requirement
from gate.contract.rubric import WINNER
from gate.report.summary import label_notice, spend_facts
from gate.report.table import Table, facts
from gate.text import code, count, listing, percent

_ORDER = ("a", "b", "tie", "pass", "fail", "disagreement", "uncertain", "error")


def standing(report: Report) -> str:
    if report.split == "dev":
        return "tuning run, which earns no trust"
    return "the judge is trusted" if report.trusted else "the judge is not trusted"


def status(report: Report) -> str:
    return "advisory" if report.split == "dev" else "pass" if report.trusted else "untrusted"


def requirements(report: Report, subject: str) -> list[Requirement]:
    return [rule for rule in report.requirements if rule.subject == subject]


def subjects(report: Report) -> dict[str, Figures]:
    return {WINNER: report.pairwise, **report.criteria}


def subject_title(subject: str) -> str:
    return "The pairwise winner" if subject == WINNER else f"Criterion {code(subject)}"


def decimal(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def kappa(figures: Figures) -> str:
    if figures.kappa_interval is None:
        return decimal(figures.kappa)
    low, high = figures.kappa_interval
    return f"{decimal(figures.kappa)} (95% interval {low:.2f} to {high:.2f})"


def notes(report: Report) -> list[str]:
    notice = label_notice(report.label_sources)
    return [notice, *report.notes] if notice else report.notes


def overview(figures: Figures) -> Table:
    position, alarms = figures.position, figures.false_alarms_per_run
    values: dict[str, str | None] = {
        "Cohen's kappa": kappa(figures),
        "Kappa among annotators": f"{decimal(figures.human_kappa)}, "
        f"with {count(figures.annotators, 'annotator')}",
        "Agreement with gold": f"{percent(figures.agreement)} of {count(figures.items, 'item')}",
        "Recall": ", ".join(f"{code(gold)} {percent(r)}" for gold, r in figures.recall.items()),
        "Judge errors": f"{figures.errors:,}",
    }
    if figures.unresolved:
        values["Unresolved"] = f"{figures.unresolved:,}: {listing(figures.unresolved_ids)}"
    if figures.disagreement_rate is not None:
        values["Order disagreement"] = percent(figures.disagreement_rate)
    if position:
        lean = f"leans to the {position.leans}" if position.leans else "no clear lean"
        values["Position"] = f"{position.first:,} first, {position.second:,} second: {lean}"
    if figures.repeated:
        values["Asked again"] = f"{figures.changed_on_repeat:,} of {figures.repeated:,} changed"
    if figures.false_alarm_rate is not None:
        per_run = "" if alarms is None else f", about {alarms:.1f} a run"
        values["False alarms"] = percent(figures.false_alarm_rate) + per_run
    values["With another `min_kappa`"] = ", ".join(
        f"{minimum} {'met' if met else 'missed'}" for minimum, met in figures.trusted_at.items()
    )
    if figures.more_items_to_settle:
        more = count(figures.more_items_to_settle, "more labelled item")
        values["A close call"] = f"about {more} would settle it"
    return facts("", values)


def confusion(figures: Figures) -> tuple[list[str], dict[str, list[int]]]:
    """The judge's verdicts, and the counts of each by gold label, in one order on both axes."""
    golds = [label for label in _ORDER if label in figures.confusion]
    given = {verdict for row in figures.confusion.values() for verdict, n in row.items() if n}
    verdicts = [label for label in _ORDER if label in given or label in golds]
    return verdicts, {g: [figures.confusion[g].get(v, 0) for v in verdicts] for g in golds}


def details(figures: Figures) -> list[Table]:
    probes = [
        (code(probe), percent(found.rate), f"{found.swayed} of {found.measured}", f"{found.asked}")
        for probe, found in figures.probes.items()
    ]
    tags = [
        (code(tag), f"{stratum.items:,}", percent(stratum.agreement), decimal(stratum.kappa))
        for tag, stratum in sorted(figures.by_tag.items(), key=lambda entry: entry[1].agreement)
    ]
    return [
        Table("Bias probes", ("probe", "swayed", "items", "asked"), probes),
        Table("By tag", ("tag", "items", "agreement", "kappa"), tags),
    ]


def upgrade(report: Report) -> Table:
    before = report.upgrade
    if before is None:
        return Table("", (), [])
    rows = [
        (
            code(subject),
            decimal(before.kappa_before[subject]) if subject in before.kappa_before else "n/a",
            decimal(figures.kappa),
            listing(before.newly_right.get(subject, [])) or "none",
            listing(before.newly_wrong.get(subject, [])) or "none",
        )
        for subject, figures in subjects(report).items()
    ]
    changed = f"Changed: {listing(before.changed, 10)}." if before.changed else "The same judge."
    return Table(
        f"Against {code(before.previous)}. {changed}",
        ("judged", "kappa before", "kappa now", "newly right", "newly wrong"),
        rows,
    )


def provenance(report: Report) -> Table:
    return facts(
        "",
        {
            "Identity": code(report.identity.digest),
            **{part.capitalize(): code(value) for part, value in report.identity.parts.items()},
            "Served as": listing(model for model in report.served_models if model),
            "Gold": code(report.gold),
            "Label sources": ", ".join(report.label_sources),
            "Judges tried on this gold": f"{report.judges_tried:,}",
            **spend_facts(report.spend),
            "Created": f"{report.created:%Y-%m-%d %H:%M %Z}",
        },
    )
