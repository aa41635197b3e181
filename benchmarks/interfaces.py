"""One pull request through each interface, with a 200 ms judge. Median of 3 runs.

Needs root, and `docker` and `act` on PATH: `.ci/run` puts them in .tools/engine and .tools/bin.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.common import GATE, calibrated_project, forget, measure, median, table, write_suite
from tests.support.actions import Runner, image, only_loopback
from tests.support.github import GitHub
from tests.support.project import KEY

WORKFLOW = """\
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/pairwise-gate@v0.1.0
        env:
          TEST_JUDGE_KEY: ${{ secrets.TEST_JUDGE_KEY }}
"""


def row(cases):
    with calibrated_project() as project, GitHub() as github, tempfile.TemporaryDirectory() as name:
        folder, root = Path(name), project.root
        write_suite(project, "WWTTL" * (cases // 5), 1500)
        project.config["early_stop"], project.judge.latency = False, 0.2
        github.push(root, project.commit())
        variables = github.environ(folder) | {"TEST_JUDGE_KEY": KEY}
        project.env |= variables
        (folder / "workflow.yml").write_text(WORKFLOW)
        container = ["docker", "run", "--rm", "--network=host", f"--workdir={root}"]
        container += [f"--volume={path}:{path}" for path in (root, folder)]
        container += [*(f"--env={name}" for name in variables), image()]

        def action():
            runner = Runner(Path(tempfile.mkdtemp(dir=folder)), github)
            started = time.perf_counter()
            done = runner.run(
                folder / "workflow.yml", "pull_request", root, secrets={"TEST_JUDGE_KEY": KEY}
            )
            assert done.returncode == 0, done.stdout
            return time.perf_counter() - started

        def afresh(timed):
            forget(project)
            seconds = timed()
            assert len(project.judge.asked) == 2 * cases
            return seconds

        ways = (
            lambda: measure(project, GATE, "ci").seconds,
            lambda: measure(project, *container, "ci").seconds,
            action,
        )
        times = [median([afresh(way) for _ in range(3)]) for way in ways]
        return f"{cases:,}", *(f"{each:.1f} s ({each / times[0]:.2f}×)" for each in times)


def main():
    if os.geteuid() or not (shutil.which("docker") and shutil.which("act")):
        print("Not measured.", __doc__.splitlines()[-1])
        return
    image()
    with only_loopback():
        table(("cases", "CLI", "container", "Action under act"), map(row, (30, 1000)))
