"""The thresholds that a judge must meet, each as one small function."""

from collections.abc import Iterator, Mapping, Sequence

from gate.calibration.measure import probes_for
from gate.calibration.report import Figures, Measured, Requirement
from gate.contract.policy import CalibrationSettings, Probe
from gate.contract.rubric import WINNER
from gate.text import code, listing, percent, share

MIN_CRITICAL_FAILURES = 20
_BETTER_JUDGE = "Sharpen the rubric on `gate calibrate --split dev`, or try a stronger model."


def requirements(
    figures: Mapping[str, Figures], entries: Sequence[Measured], settings: CalibrationSettings
) -> list[Requirement]:
    found = []
    for subject, measured in figures.items():
        mine = [entry for entry in entries if entry.subject == subject]
        found += list(_for_subject(subject, measured, mine, settings))
    return found


def show_kappa(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _for_subject(
    subject: str, figures: Figures, entries: Sequence[Measured], settings: CalibrationSettings
) -> Iterator[Requirement]:
    def require(title: str, figure: str, threshold: str, met: bool, fix: str) -> Requirement:
        about = "the winner" if subject == WINNER else f"`{subject}`"
        problem = "" if met else f"For {about}: {title} is {figure}, and must be {threshold}. {fix}"
        heading = title[0].upper() + title[1:]
        return Requirement(
            subject=subject,
            title=heading,
            figure=figure,
            threshold=threshold,
            met=met,
            problem=problem,
        )

    yield require("the number of gold items", *_items(figures, entries, settings))
    if not figures.items:
        return
    yield require("the unresolved share", *_unresolved(figures, settings))
    yield require("kappa", *_kappa(figures.kappa, settings.min_kappa))
    for tag, minimum in settings.min_kappa_by_tag.items():
        stratum = figures.by_tag.get(tag)
        yield require(f"kappa on {code(tag)}", *_kappa(stratum.kappa if stratum else None, minimum))
    if subject == WINNER:
        yield require("the order-disagreement rate", *_disagreement(figures, settings))
    if figures.critical:
        yield require("recall of true failures", *_recall(figures, settings))
    for probe in probes_for(subject, settings):
        yield require(f"the share swayed by `{probe}`", *_probe(figures, probe, settings))


Standing = tuple[str, str, bool, str]  # the figure, the threshold, whether it is met, and the fix


def _items(
    figures: Figures, entries: Sequence[Measured], settings: CalibrationSettings
) -> Standing:
    sources = {vote.source for entry in entries for vote in entry.votes}
    if uncounted := sorted(sources - set(settings.label_sources)):
        fix = (
            f"Labels from {listing(uncounted)} count only if `calibration.label_sources` lists it."
        )
    elif figures.unresolved:
        fix = (
            f"An item needs {settings.min_annotators} votes (`min_annotators`) that agree or are "
            "adjudicated. Add them with `gate label`."
        )
    else:
        fix = "Label more with `gate label`."
    return (
        str(figures.items),
        f"at least {settings.min_items}",
        figures.items >= settings.min_items,
        fix,
    )


def _unresolved(figures: Figures, settings: CalibrationSettings) -> Standing:
    rate, limit = (
        figures.unresolved / (figures.items + figures.unresolved),
        settings.max_unresolved_rate,
    )
    fix = "Finish and adjudicate those items with `gate label`."
    return percent(rate, limit), f"at most {share(limit)}", rate <= limit, fix


def _kappa(value: float | None, minimum: float) -> Standing:
    fix = "The gold needs items of more than one label." if value is None else _BETTER_JUDGE
    return show_kappa(value), f"at least {minimum:g}", value is not None and value >= minimum, fix


def _disagreement(figures: Figures, settings: CalibrationSettings) -> Standing:
    rate, limit = figures.disagreement_rate, settings.max_disagreement_rate
    leans = figures.position and figures.position.leans
    fix = f"The judge favours the answer shown {leans}. {_BETTER_JUDGE}" if leans else _BETTER_JUDGE
    return percent(rate, limit), f"at most {share(limit)}", rate is not None and rate <= limit, fix


def _recall(figures: Figures, settings: CalibrationSettings) -> Standing:
    failures, recall = (
        sum(figures.confusion.get("fail", {}).values()),
        figures.recall.get("fail", 0),
    )
    enough = failures >= MIN_CRITICAL_FAILURES
    return (
        f"{percent(recall, settings.min_critical_recall)} of {failures}",
        f"at least {share(settings.min_critical_recall)} of {MIN_CRITICAL_FAILURES} or more",
        enough and recall >= settings.min_critical_recall,
        _BETTER_JUDGE if enough else "Add items that fail this criterion to the gold.",
    )


def _probe(figures: Figures, probe: Probe, settings: CalibrationSettings) -> Standing:
    result, limit = figures.probes.get(probe), settings.probe_limit(probe)
    threshold = f"at most {share(limit)}"
    if result is None or result.rate is None or 2 * result.measured < result.asked:
        fix = "`gate calibrate` probes the items on which the judge sees the fault."
        return "not measured", threshold, False, fix
    figure = f"{percent(result.rate, limit)} ({result.swayed} of {result.measured})"
    return figure, threshold, result.rate <= limit, _BETTER_JUDGE
