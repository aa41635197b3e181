"""What every format says about a run as a whole, as messages and tables."""

from collections.abc import Iterable

from gate.decision.result import Result, Rule, Tally, Verdict
from gate.inputs.records import LabelSource
from gate.judge.spend import Spend, dollars
from gate.report.table import Table, facts
from gate.text import code, count, listing, percent

_STANDING: dict[Verdict, str] = {
    "pass": "passed",
    "fail": "failed",
    "inconclusive": "inconclusive",
    "untrusted": "untrusted judge",
}
_CONTRACT = {
    "local": "The contract was read from the work tree.",
    "base": "The contract comes from the base{base}.",
    "accepted": "This change's own contract counts: a maintainer added `gate:accept-contract`.",
    "first": "This change's own contract counts: the base{base} has none, so this registers it.",
}
_LABELS = {"model": "model labels", "synthetic": "synthetic labels"}


def standing(result: Result) -> str:
    if result.advisory:
        return "uncalibrated, not gating"
    waived = result.verdict != "pass" and result.exit_code == 0
    return _STANDING[result.verdict] + (", not blocking" if waived else "")


def shown_status(result: Result, rule: Rule) -> str:
    """An uncalibrated judge earns no pass mark."""
    return "advisory" if result.advisory and rule.status == "pass" else rule.status


def further_reasons(result: Result) -> list[str]:
    """Those that the headline does not give, then those of rules that did not decide."""
    said = " ".join(result.reasons)
    others = [rule.reason for rule in result.rules if rule.reason not in said]
    return [reason for reason in result.reasons + others if reason not in result.headline]


def label_notice(sources: Iterable[LabelSource]) -> str:
    others = " and ".join(_LABELS[source] for source in sources if source != "human")
    return others and f"The calibration counts {others}, which no person gave."


def warnings(result: Result) -> list[str]:
    notice = label_notice(result.calibration.label_sources if result.calibration else [])
    return [notice, *result.warnings] if notice else result.warnings


def most_losses_first(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    return sorted(tallies.items(), key=lambda entry: -entry[1].losses)


def where_losses_are(result: Result) -> str:
    pairwise = result.pairwise
    places = [
        f"{preposition} {code(name)} ({tally.losses:,})"
        for preposition, tallies in (("on", pairwise.by_criterion), ("in", pairwise.by_tag))
        for name, tally in most_losses_first(tallies)[:1]
        if tally.losses
    ]
    return f"Most losses are {' and '.join(places)}." if places and pairwise.losses else ""


def contract_source(result: Result) -> str:
    base = result.contract.base
    return _CONTRACT[result.contract.source].format(base=f" ({code(base[:12])})" if base else "")


def contract_changes(result: Result) -> list[str]:
    guarded = " (needs `gate:accept-contract`)" if result.contract.source == "base" else ""
    return [
        change.description.removesuffix(".") + (" (free)" if change.free else guarded)
        for change in sorted(result.contract.changes, key=lambda change: change.free)
    ]


def undecided(tally: Tally) -> int:
    return tally.disagreements + tally.uncertain + tally.errors


def tally_table(title: str, noun: str, rows: Iterable[tuple[str, Tally]]) -> Table:
    def cells(tally: Tally) -> list[str]:
        counts = (tally.wins, tally.ties, tally.losses, undecided(tally))
        return [percent(tally.win_rate), *(f"{number:,}" for number in counts)]

    header = (noun, "win rate", "wins", "ties", "losses", "undecided")
    return Table(title, header, [[name, *cells(tally)] for name, tally in rows])


def floor_tables(result: Result) -> list[Table]:
    failures = sorted(result.floor.failures.items(), key=lambda entry: -entry[1])
    tags = sorted(result.floor.by_tag.items(), key=lambda entry: -entry[1].failed)
    return [
        Table(
            "Floor failures",
            ("check or criterion", "cases"),
            [(code(name), f"{cases:,}") for name, cases in failures if cases],
        ),
        Table(
            "Floor by tag",
            ("tag", "pass rate", "passed", "failed", "undecided"),
            [
                [code(tag), percent(floor.pass_rate)]
                + [f"{n:,}" for n in (floor.passed, floor.failed, floor.uncertain + floor.errors)]
                for tag, floor in tags
            ],
        ),
    ]


def length_tables(result: Result) -> list[Table]:
    length = result.pairwise.length
    if length is None or length.ratio is None:
        return []
    figures: dict[str, str | None] = {
        "Candidate's length": f"{length.ratio:.2f}× the baseline's, where they differ",
        "Win rate where they differ": f"{percent(length.raw_win_rate)} raw, "
        f"{percent(length.adjusted_win_rate)} adjusted for length",
    }
    split = [("longer", length.when_longer), ("shorter", length.when_shorter)]
    return [facts("", figures), tally_table("", "the candidate is", split)]


def spend_facts(spend: Spend) -> dict[str, str | None]:
    tokens = spend.tokens
    cached = f" ({tokens.cache_read:,} cached)" if tokens.cache_read else ""
    reasoning = f" ({tokens.reasoning:,} reasoning)" if tokens.reasoning else ""
    return {
        "Calls": f"{spend.calls:,}, and {count(spend.cache_hits, 'cache hit')}",
        "Tokens": f"{tokens.input:,} in{cached}, {tokens.output:,} out{reasoning}",
        "Cost": dollars(spend.cost),
    }


def provenance(result: Result) -> Table:
    judge, calibration, contract = result.judge, result.calibration, result.contract
    errors = (f"{number:,} {code(kind)}" for kind, number in judge.errors_by_kind.items())
    return facts(
        "",
        {
            "Judge": f"{code(judge.model)} through {code(judge.provider)}",
            "Served as": listing(judge.served_models),
            "Identity": code(judge.identity),
            "Calibration": f"{code(calibration.report)}, {count(calibration.age_days, 'day')} old"
            if calibration
            else None,
            **spend_facts(judge),
            "Judge errors": ", ".join(errors),
            "Contract": contract_source(result),
            "Baseline": contract.baseline and code(contract.baseline, 200),
            "Base commit": contract.base and code(contract.base),
            "Head commit": contract.head and code(contract.head),
            "Run": f"{count(result.cases, 'case')} in {result.seconds:,.1f} s, "
            f"{result.created:%Y-%m-%d %H:%M %Z}, Pairwise Gate {result.version}",
        },
    )
