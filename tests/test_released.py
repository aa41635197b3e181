"""Files that each release wrote. Never edit them: users hold their like."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from gate.calibration.report import Report
from gate.decision.result import Result
from gate.inputs.writers import json_line
from gate.pipeline.stored import read_case_results

RELEASES = sorted((Path(__file__).parent / "released").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def holds(new, old):
    """Whether `new` has all that `old` has."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_reports_and_results_open_whole(release):
    (report,) = release.glob("calibration/reports/*.json")
    for model, path in ((Report, report), (Result, release / "run/result.json")):
        opened = model.model_validate_json(path.read_bytes())
        assert holds(opened.model_dump(mode="json"), json.loads(path.read_bytes()))
    stored = (release / "run/case-results.jsonl").read_bytes().splitlines()
    opened = map(json_line, read_case_results(release / "run"))
    assert holds([*map(json.loads, opened)], [*map(json.loads, stored)])


def test_its_calibration_rulings_and_labels_still_count(release, project):
    shutil.copytree(release, project.root, dirs_exist_ok=True)
    project.config, project.rubric = (
        yaml.safe_load((release / name).read_text()) for name in ("gate.yml", "rubric.yml")
    )
    project.config["judge"]["base_url"] = project.judge.url
    then, now = json.loads((release / "run/result.json").read_bytes()), project.run().result
    assert (now["verdict"], now["floor"]["passed"]) == (then["verdict"], 4)
    assert (now["pairwise"]["ties"], now["pairwise"]["losses"]) == (3, 0)
    assert project.calibrate().result["upgrade"]["changed"] == []
