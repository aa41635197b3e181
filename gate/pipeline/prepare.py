"""Everything that is free: reading, pairing and checking. Bad input stops here, before any call."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from gate.calibration.trust import Trust, assess
from gate.checks.run import Checks
from gate.contract.load import Contract, locate
from gate.contract.tree import GitTree
from gate.decision.cases import CaseResult, Finding, unit_of
from gate.decision.decide import Circumstances
from gate.digest import digest
from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs.readers import read_outputs, read_rulings
from gate.inputs.records import Output, Ruling
from gate.judge.identity import identify
from gate.judge.models import same_family, same_model
from gate.judge.prompts import seen_of_answer
from gate.pipeline.baselines import Baseline, commit_at, find_baseline
from gate.pipeline.registration import Registration, register
from gate.pipeline.setup import Change, Inputs
from gate.text import code, count, listing, nearest


@dataclass(frozen=True)
class Prepared:
    config: Path
    contract: Contract
    cases: list[CaseResult]
    rulings: dict[tuple[str, str | None], Ruling]  # by digest and criterion
    around: Circumstances
    may_judge: bool


def prepare(inputs: Inputs, change: Change | None) -> Prepared:
    started, root, warnings = datetime.now(UTC), locate(inputs.config)[0].root, []
    if change and (inputs.contract_ref or inputs.accept_contract):
        warnings.append("`--contract-ref` and `--accept-contract` do not count on a pull request.")
    change = change or _change_against_ref(inputs, root)
    registration = register(inputs.config, change)
    contract, own = registration.contract, registration.own
    if change and change.head and not inputs.candidate:
        # The outputs on disk are then the default branch's, and would pass for the change's.
        raise GateError("This job has not checked out the change. Use `gate ci`, or `--candidate`.")
    path = inputs.candidate or Path(os.path.relpath(root / own.path(own.policy.candidate)))
    candidate = _read_candidate(path, registration, warnings)
    baseline = find_baseline(root, inputs, registration, change, (path, candidate))
    warnings += baseline.warnings
    _refuse_empty_rules(registration, candidate, baseline)
    cases = _pair(registration, candidate, baseline)
    _run_checks(cases, registration)
    rulings = _read_rulings(contract, warnings)

    identity = identify(contract)
    trust = assess(contract, identity, registration.reports, started)
    conflicts = list(_own_model(cases, contract, trust, warnings))
    may_judge = not conflicts and (not trust.problems or contract.policy.mode == "advisory")
    if conflicts:
        trust = replace(
            trust, problems=conflicts, next_step="Judge with another model, and calibrate it."
        )
    state = registration.state
    state = state.model_copy(
        update={"baseline": baseline.name, "changes": state.changes + baseline.changes}
    )
    starts_gating = (contract.policy.mode, own.policy.mode) == ("advisory", "gating")
    around = Circumstances(identity, trust, state, warnings, started, starts_gating)
    return Prepared(inputs.config, contract, cases, rulings, around, may_judge)


def _change_against_ref(inputs: Inputs, root: Path) -> Change | None:
    if not inputs.contract_ref:
        if inputs.accept_contract:
            raise GateError("`--accept-contract` goes with `--contract-ref`. Add that, or drop it.")
        return None
    base, head = commit_at(root, inputs.contract_ref, "--contract-ref"), GitTree.find(root, "HEAD")
    return Change(base, base.sha, head.sha if head else None, inputs.accept_contract)


def _read_candidate(
    path: Path, registration: Registration, warnings: list[str]
) -> dict[str, Output]:
    if not path.exists():
        raise InputError(
            path, "is missing. Write the candidate's outputs there, as `gate generate` does."
        )
    outputs = read_outputs(Source.of(path))
    if missing := [case.id for case in registration.cases if case.id not in outputs]:
        problem = f"has no row for {count(len(missing), 'case')}: {listing(missing)}."
        raise InputError(path, f"{problem} Give each case an `output`, or an `error` if it failed.")
    if extra := outputs.keys() - {case.id for case in registration.cases}:
        warnings.append(f"The candidate has rows for no case, left out: {listing(sorted(extra))}.")
    return outputs


def _read_rulings(contract: Contract, warnings: list[str]) -> dict[tuple[str, str | None], Ruling]:
    source = contract.tree.file(contract.path(contract.policy.rulings))
    rulings = read_rulings(source) if source else []
    names = {name.lower(): name for name in contract.floor_criteria}
    if unused := {r.criterion for r in rulings if r.criterion and r.criterion.lower() not in names}:
        warnings.append(f"Rulings on {listing(sorted(unused))} count for no floor criterion.")
    return {
        (each.digest, each.criterion and names.get(each.criterion.lower(), each.criterion)): each
        for each in rulings
    }


def _refuse_empty_rules(
    registration: Registration, candidate: dict[str, Output], baseline: Baseline
) -> None:
    """A rule with nothing to apply to would look like a rule that holds."""
    contract, policy = registration.contract, registration.contract.policy
    tags = {tag for case in registration.registered_cases for tag in case.tags}
    for tag in (*policy.pairwise.min_win_rate_by_tag, *policy.floor.min_pass_rate_by_tag):
        if tag not in tags:
            problem = f"has a minimum for the tag {code(tag)}, which no case has."
            raise InputError(contract.config, f"{problem} {nearest(tag, tags)}")
    for name, outputs in (("the candidate", candidate), ("the baseline", baseline.outputs)):
        answered = [output for output in outputs.values() if output.error is None]
        if "trace" in contract.rubric.sees and answered and not any(o.trace for o in answered):
            problem = f"the rubric sees `trace`, and no output of {name} has one."
            raise InputError(contract.config, f"{problem} Record traces, or take it out of `sees`.")


def _pair(
    registration: Registration, candidate: dict[str, Output], baseline: Baseline
) -> list[CaseResult]:
    rubric, results = registration.contract.rubric, []
    for case in registration.cases:
        registered, ours = case.id not in registration.unregistered, candidate[case.id]
        theirs = baseline.outputs.get(case.id) if registered else None
        theirs = theirs if theirs and theirs.error is None else None
        shown = digest(seen_of_answer(rubric, ours))
        against = theirs and digest(seen_of_answer(rubric, theirs))
        asked = case.digest()
        result = CaseResult(
            case,
            ours,
            theirs,
            unit=unit_of(case, asked),
            rank=digest(asked, shown, against, case.id)[:32],
            registered=registered,
            new=case.id in baseline.new,
            identical=ours.error is None and shown == against,
        )
        if theirs is None:
            result.outcome = "unpaired"
        elif ours.error is not None or result.identical:
            result.outcome = "tie" if result.identical else "loss"
        results.append(result)
    return results


def _run_checks(cases: Sequence[CaseResult], registration: Registration) -> None:
    contract = registration.contract
    checks = Checks(contract.policy.floor.checks, contract.config)
    checks.validate(
        [*registration.registered_cases, *registration.cases], (c.candidate for c in cases)
    )
    judged, judged_anyway = bool(contract.floor_criteria), bool(contract.critical_criteria)
    for result in cases:
        case, crash = result.case, result.candidate.error
        findings = [
            Finding(check.id, "check", "fail", check.critical or case.critical, detail)
            for check, detail in checks.failures(case, result.candidate)
        ]
        if crash is not None:
            findings.append(Finding("error", "crash", "fail", case.critical, crash))
        result.findings = tuple(findings)
        # An output that misses the floor may still break a critical criterion.
        if findings and not (judged_anyway and (crash is None or result.candidate.trace)):
            result.floor = "fail"
        elif not judged:
            result.floor = "pass"


def _own_model(
    cases: Sequence[CaseResult], contract: Contract, trust: Trust, warnings: list[str]
) -> Iterator[str]:
    """Models favour their own writing."""
    judges = {
        member.model for member in contract.policy.judge.members if member.provider != "offline"
    }
    judges |= {served for served in trust.served_models if served and judges}
    authors = Counter(
        o.model for case in cases for o in (case.candidate, case.baseline) if o and o.model
    )
    for author, outputs in authors.items():
        if any(same_model(author, judge) for judge in judges):
            yield f"The judge's own model, {code(author)}, wrote {count(outputs, 'output')}."
        elif any(same_family(author, judge) for judge in judges):
            warnings.append(
                f"The judge is of the same family as {code(author)}, and may favour it."
            )
