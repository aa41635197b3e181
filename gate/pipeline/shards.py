"""One exhaustive run, spread over several jobs. Only the merge gives a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from gate.decision.cases import CaseResult
from gate.decision.evidence import Evidence
from gate.decision.result import Run
from gate.digest import digest
from gate.errors import GateError, InputError
from gate.files import write_text
from gate.judge.judgment import Judgment
from gate.judge.spend import Spend
from gate.judge.voting import Comparison, Grading
from gate.model import Model
from gate.pipeline.judging import open_floors, open_pairs
from gate.pipeline.prepare import Prepared
from gate.pipeline.record import record_floor, record_pair
from gate.pipeline.run import How, conclude, judge_cases
from gate.text import listing

SHARD = "shard.json"


class Shard(Model):
    format: Literal[1] = 1
    index: int
    count: int
    made_with: dict[str, str]  # digests of all that the shards must share
    cap: str | None
    spend: Spend
    judgments: list[Judgment]


def run_shard(prepared: Prepared, how: How, index: int, count: int, out: Path) -> Shard | Run:
    """The shard, or the untrusted result if the judge may not judge."""
    evidence, made_with = _exhaustive(prepared), _made_with(prepared)
    mine = _share(prepared, index, count)
    prepared, spend = judge_cases(prepared, evidence, how, mine)
    if not prepared.may_judge:
        return conclude(prepared, evidence, spend)
    judgments = [judgment for case in mine for judgment in case.judgments]
    shard = Shard(
        index=index,
        count=count,
        made_with=made_with,
        cap=evidence.cap,
        spend=spend,
        judgments=judgments,
    )
    write_text(out / SHARD, shard.model_dump_json())
    return shard


def merge(prepared: Prepared, folders: Sequence[Path]) -> Run:
    evidence, spend = _exhaustive(prepared), Spend()
    if not prepared.may_judge:
        return conclude(prepared, evidence, spend)
    shards = _complete_set(prepared, folders)
    shares = {path: _share(prepared, shard.index, shard.count) for path, shard in shards.items()}
    for path, shard in shards.items():
        _replay(prepared, shard, shares[path])
        if not shard.cap and (open_pairs(shares[path]) or open_floors(shares[path])):
            raise InputError(path, "lacks judgments for some of its cases. Run that shard again.")
        evidence.cap, spend = evidence.cap or shard.cap, spend.plus(shard.spend)
    return conclude(prepared, evidence, spend)


def _exhaustive(prepared: Prepared) -> Evidence:
    return Evidence(prepared.cases, prepared.contract, early_stop=False)


def _share(prepared: Prepared, index: int, count: int) -> list[CaseResult]:
    """Dealt from the cases that need calls, so that each shard has as many."""
    waiting = [case for case in prepared.cases if "not_judged" in (case.outcome, case.floor)]
    return sorted(waiting, key=lambda case: case.rank)[index - 1 :: count]


def _made_with(prepared: Prepared) -> dict[str, str]:
    policy = prepared.contract.policy
    return {
        "judge": digest(prepared.around.identity.digest, prepared.around.trust.served_models),
        "floor": digest(policy.floor.model_dump(mode="json")),
        "cases or outputs": digest(
            sorted((c.rank, c.case.critical, c.floor) for c in prepared.cases)
        ),
    }


def _complete_set(prepared: Prepared, folders: Sequence[Path]) -> dict[Path, Shard]:
    expected, shards = _made_with(prepared), {}
    by_index: dict[int, Path] = {}
    for folder in folders:
        paths = sorted(folder.rglob(SHARD))
        if not paths:
            raise InputError(folder, f"holds no {SHARD}. Name the `--out` folder of each shard.")
        for path in paths:
            try:
                shard = Shard.model_validate_json(path.read_bytes())
            except ValidationError:
                raise InputError(path, "is not a whole shard. Run that shard again.") from None
            if differs := [
                name for name in expected if shard.made_with.get(name) != expected[name]
            ]:
                raise InputError(
                    path, f"does not match this run in its {differs[0]}. Run it again."
                )
            if shard.index in by_index:
                raise InputError(
                    path, f"repeats shard {shard.index} ({by_index[shard.index]}). Keep one."
                )
            by_index[shard.index], shards[path] = path, shard
    counts = {shard.count for shard in shards.values()}
    if len(counts) > 1:
        raise GateError(
            f"The shards are from splits into {listing(sorted(counts))}. Use one N for all."
        )
    total = counts.pop()
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in by_index]:
        raise GateError(f"Missing shards: {listing(missing)}. Run them, and merge again.")
    return shards


def _replay(prepared: Prepared, shard: Shard, cases: Sequence[CaseResult]) -> None:
    found: dict[tuple[str, bool], list[Judgment]] = defaultdict(list)
    for judgment in shard.judgments:
        found[judgment.case, judgment.order != "single"].append(judgment)
    for case in cases:
        if judgments := found.get((case.case.id, True)):
            record_pair(case, Comparison(tuple(judgments)), prepared)
        if judgments := found.get((case.case.id, False)):
            record_floor(case, Grading(tuple(judgments)), prepared)
