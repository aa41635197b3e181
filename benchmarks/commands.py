"""Every command as a process, with an instant judge. Median of 3 runs."""

import shutil

from benchmarks.common import (
    CHINESE,
    GATE,
    calibrated_project,
    forget,
    measure,
    median,
    table,
    write_suite,
)

APP = "def reply(case):\n    return case['input']\n"
COMMANDS = {
    "--help": "",
    "init": "-c new/gate.yml --cases cases.jsonl --no-workflows --yes",
    "import": "table.jsonl --out new",
    "generate": "--python app:reply --out new/outputs.jsonl",
    "calibrate": "",
    "canary": "",
    "plan": "",
    "run": "",
    "run --exhaustive": "",
    "label sample": "-c labelling.yml",
    "run --shard 1/1": "--out shard",
    "merge": "shard",
}


def with_traces(project):
    """40 steps of 500 bytes behind each output, in OpenAI's format."""
    for name in ("candidate.jsonl", "baseline.jsonl"):
        rows = project.read(name)
        for row in rows:
            row["trace"] = []
            for n in range(20):
                function = {
                    "name": "look_up",
                    "arguments": f'{{"page": {n}, "note": "{row["output"][:180]}"}}',
                }
                row["trace"] += [
                    {
                        "role": "assistant",
                        "tool_calls": [{"id": f"{n}", "type": "function", "function": function}],
                    },
                    {"role": "tool", "tool_call_id": f"{n}", "content": row["output"][:180]},
                ]
        project.write(name, rows)
    project.rubric["sees"] = ["input", "output", "trace"]


def timings(cases, large):
    with calibrated_project() as project:
        write_suite(project, "WWTTL" * (cases // 5), 1000, *[CHINESE] * large)
        if large:
            with_traces(project)
        project.gold(300 if large else 100)
        del project.config["calibration"]["probes"]
        project.save()
        rows = zip(project.read("cases.jsonl"), project.read("candidate.jsonl"), strict=True)
        project.write("table.jsonl", (case | output for case, output in rows))
        (project.root / "app.py").write_text(APP)
        policy = (project.root / "gate.yml").read_text()
        (project.root / "labelling.yml").write_text(
            f"{policy}  items: new/items.jsonl\n  labels: new/labels.jsonl\n"
        )
        for command, options in COMMANDS.items():
            runs = []
            for _ in range(3):
                forget(project)
                shutil.rmtree(project.root / "new", ignore_errors=True)
                runs.append(measure(project, GATE, *command.split(), *options.split()))
            yield f"{median(runs).seconds:.2f} s, {median(runs).mebibytes:.0f} MiB"


def main():
    names = (f"`gate {command}`" for command in COMMANDS)
    header = (
        "command",
        "60 cases, 100 gold pairs",
        "3,000 Chinese cases with 40-step traces, 300 gold pairs",
    )
    table(header, zip(names, list(timings(60, False)), list(timings(3000, True)), strict=True))
