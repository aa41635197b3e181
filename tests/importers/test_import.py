import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
import zstandard
from click.testing import CliRunner

from gate.cli.main import cli
from gate.errors import GateError
from gate.files import Source
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Case, Output, Step
from gate.inputs.writers import write_table


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(name, content, *options):
    if isinstance(content, dict):
        Path(name).write_text(json.dumps(content))
    elif content is not None:
        write_table(Path(name), content)
    arguments = [name, "--out", "evals", *options]
    return CliRunner().invoke(cli, ["import", *arguments], catch_exceptions=False).output


def cases():
    return read_cases(Source.of(Path("evals/cases.jsonl")))


def outputs(name="outputs"):
    return read_outputs(Source.of(Path(f"evals/{name}.jsonl")))


def result(index, question, provider="openai:chat:small", prompt=0, **changes):
    return {
        "testIdx": index,
        "promptIdx": prompt,
        "provider": {"id": provider, "label": ""},
        "prompt": {"raw": f"v{prompt} {question}", "label": f"v{prompt} {{{{q}}}}"},
        "testCase": {"vars": {"q": question}, "assert": [{"type": "equals", "value": "r"}]},
        "response": {"output": f"{provider} {prompt} {question}"},
        "success": False,
    } | changes


def promptfoo(*rows):
    return {"evalId": "e", "results": {"version": 3, "results": list(rows)}}


def test_promptfoo_systems_pair_up_by_content():
    log = promptfoo(
        result(0, "a"), result(1, "b"), result(0, "b", prompt=1), result(1, "a", prompt=1),
        result(0, "a", "other"),
    )  # fmt: skip
    with pytest.raises(GateError, match=r"3 systems: .*small#2 v1.*--select"):
        run("r.json", log)
    with pytest.raises(GateError, match="several systems like `small`"):
        run("r.json", log, "--select", "small")
    run("r.json", log, "--select", "#1", "--as", "baseline")
    assert "2 cases (unchanged)" in run("r.json", log, "--select", "v1", "--as", "candidate")
    assert [(case.input, case.reference) for case in cases()] == [("a", "r"), ("b", "r")]
    for case in cases():
        assert outputs("baseline")[case.id].output.endswith(f"0 {case.input}")
        assert outputs("candidate")[case.id] == Output(
            f"openai:chat:small 1 {case.input}", model="small"
        )


def test_promptfoo_errors_and_repeats():
    rows = [
        result(0, "a", error="assertion failed", failureReason=1, response={"output": {"n": 1}}),
        result(1, "a", error="429", failureReason=2, response=None),
    ]
    assert "2 outputs (1 error)" in run("r.jsonl", rows)
    first, second = cases()
    assert (second.id, second.group, first.group) == (f"{first.id}#2", first.id, first.id)
    assert [(each.output, each.error) for each in outputs().values()] == [
        ({"n": 1}, None),
        (None, "429"),
    ]


def test_a_promptfoo_url_is_not_kept_as_the_model():
    run("r.json", promptfoo(result(0, "a", "http://127.0.0.1/?key=k")))
    assert [each.model for each in outputs().values()] == [None]


HEADER = {"version": 2, "status": "success", "eval": {"model": "mock/m"}}


def sample(id, epoch=1, **changes):
    thought = {"type": "reasoning", "reasoning": "secret"}
    reply = {"role": "assistant", "content": [thought, {"type": "text", "text": "attachment://h"}]}
    return {
        "id": id,
        "epoch": epoch,
        "input": [{"id": f"random{epoch}", "role": "user", "content": "q"}],
        "target": "t",
        "messages": [{"role": "system", "content": "secret"}, reply],
        "output": {"model": "m", "choices": [{"message": reply}]},
        "scores": {"s": {"value": float("nan")}},
        "metadata": {"topic": "maths"},
        "attachments": {"h": f"answer {epoch}"},
    } | changes


def write_eval(samples, packing):
    entries = {f"samples/{s['id']}_epoch_{s['epoch']}.json": s for s in samples}
    entries = {k: json.dumps(v).encode() for k, v in (entries | {"header.json": HEADER}).items()}
    with zipfile.ZipFile("log.eval", "w") as archive:
        for name, content in entries.items():
            if packing == "zstd":  # in two frames
                archive.writestr(
                    name, zstandard.compress(content[:9]) + zstandard.compress(content[9:])
                )
            else:
                archive.writestr(name, content, zipfile.ZIP_DEFLATED)
    raw, at = bytearray(Path("log.eval").read_bytes()), 0
    for content in entries.values() if packing == "zstd" else ():
        at = raw.index(b"PK\x01\x02", at + 1)
        struct.pack_into("<H", raw, at + 10, 93)
        struct.pack_into("<I", raw, at + 16, zlib.crc32(content))
        struct.pack_into("<I", raw, at + 24, len(content))
    Path("log.eval").write_bytes(raw)


@pytest.mark.parametrize("packing", ["json", "deflate", "zstd"])
def test_inspect_logs(packing):
    samples = [sample(10, error={"message": "boom"}), sample(2, 2), sample(2)]
    if packing == "json":
        run("log.json", HEADER | {"samples": samples}, "--map", "topic=tags")
    else:
        write_eval(samples, packing)
        run("log.eval", None, "--map", "topic=tags")
    asked = [{"role": "user", "content": "q"}]
    assert cases() == [
        Case(id, asked, "t", tags=("maths",), group=group)
        for id, group in (("2", "2"), ("2#2", "2"), ("10", None))
    ]
    assert outputs()["2#2"] == Output("answer 2", None, (Step("assistant", "answer 2"),), "m")
    assert outputs()["10"].error == "boom"


def test_a_later_import_with_epochs_groups_the_first_case_too():
    run("a.json", HEADER | {"samples": [sample(1)]}, "--as", "baseline")
    log = HEADER | {"status": "cancelled", "samples": [sample(1), sample(1, 2)]}
    assert "samples may be missing" in run("b.json", log, "--as", "candidate")
    assert [case.group for case in cases()] == ["1", "1"]


def test_alpaca_eval_pairs_on_the_instruction():
    def rows(model, *asked):
        return [
            {"instruction": q, "output": model + q.strip(), "generator": model, "dataset": "d"}
            for q in asked
        ]

    run("a.json", rows("x", "1", "2"), "--as", "baseline")
    told = run(
        "b.json", rows("y", "3", "1\n") + rows("z", "1"), "--as", "candidate", "--select", "y"
    )
    assert "3 cases (1 new)" in told and "No output for 1 case" in told
    first = cases()[0]
    assert (first.tags, outputs("candidate")[first.id]) == (("d",), Output("y1", model="y"))


def test_arena_hard():
    answer = {"role": "assistant", "content": {"thought": "secret", "answer": "a"}}
    run("question.jsonl", [{"uid": "u", "category": "hard", "subcategory": "code", "prompt": "q"}])
    run(
        "m.jsonl",
        [{"uid": "u", "model": "m", "messages": [{"role": "user", "content": "q"}, answer]}],
    )
    assert cases() == [Case("u", "q", tags=("hard", "code"))]
    assert outputs() == {"u": Output("a", model="m")}


def test_older_arena_hard_answers_need_their_questions():
    answers = [{"question_id": "u", "model_id": "m", "choices": [{"turns": [{"content": "a"}]}]}]
    with pytest.raises(GateError, match=r"Import `question\.jsonl`"):
        run("m.jsonl", answers)
    run("question.jsonl", [{"question_id": "u", "turns": [{"content": "q"}]}])
    run("m.jsonl", answers)
    assert (cases(), outputs()) == ([Case("u", "q")], {"u": Output("a", model="m")})


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_any_table_with_mapped_columns(suffix):
    rows = [{"No": "007", "问题": "q", "Answer": "=a", "Gold 1": "x", "Gold 2": None, "Note": "n"}]
    maps = ["no=id", "问题=input", "answer=output", "Gold*=reference"]
    assert "`Note`" in run(f"t.{suffix}", rows, *(f"--map={each}" for each in maps))
    assert cases() == [Case("007", "q", ["x"], extra={"Note": "n"})]
    assert outputs() == {"007": Output("=a")}


def test_a_trace_alone_gives_the_output():
    rows = [{"task": {"goal": "q"}, "log": [{"role": "assistant", "content": "Done."}]}]
    run("t.jsonl", rows, "--map", "task.goal=input", "--map", "log=trace")
    assert [each.output for each in outputs().values()] == ["Done."]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ([{"text": "q"}], [], "--map COLUMN=input"),
        ([{"instruction": "q", "input": "r"}], [], "could each be the `input`"),
        ([{"input": "q", "critcal": True}], [], "is `critcal` the `critical`"),
        ([{"input": "q"}], ["--map", "anser=output"], "no column `anser`"),
        ([{"input": "q"}], ["--map", "output=answer"], "must be your column"),
        ([{"input": "q"}], ["--select", "m"], "names no systems"),
        ([{"id": 1, "input": "q"}, {"id": 1, "input": "r"}], [], ":3: id `1` names two"),
        ([], [], "holds no rows"),
        (HEADER, [], "no samples"),
        (HEADER | {"samples": [{"id": 1}]}, [], "`input`"),
        (promptfoo({"vars": {}}), [], "`provider`"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(content, options, message):
    with pytest.raises(GateError, match=message):
        run("t.json", content, *options)
    assert not Path("evals").exists()


def test_nothing_is_overwritten_unasked():
    edited = {"id": "1", "input": "q", "reference": "mine", "tags": ["t"], "critical": True}
    write_table(Path("evals/cases.jsonl"), [edited])
    row = {"id": 1, "input": "q", "reference": "theirs", "output": "a"}
    assert "The folder's was kept" in run("t.csv", [row])
    run("t.csv", [row])
    before = {path: path.read_bytes() for path in Path("evals").iterdir()}
    for name, rows, message in (
        ("t.csv", [row | {"output": "b"}, row | {"id": 2}], "holds other outputs"),
        ("t.csv", [row | {"input": "r"}], "another input for `1`"),
        ("evals/cases.jsonl", None, "is the file being imported"),
    ):
        with pytest.raises(GateError, match=message):
            run(name, rows)
    assert {path: path.read_bytes() for path in Path("evals").iterdir()} == before
    assert cases()[0].reference == "mine"
    assert "produce them again" in run("t.csv", [row | {"input": "r", "output": "b"}], "--force")
    assert cases() == [Case("1", "r", "theirs", tags=("t",), critical=True)]
    assert outputs() == {"1": Output("b")}


def test_a_mapped_path_may_index_a_list():
    rows = [{"input": "q", "reply": {"choices": [{"text": "first"}, {"text": "last"}]}}]
    run("t.jsonl", rows, "--map", "reply.choices.-1.text=output")
    assert list(outputs().values()) == [Output("last")]


def test_another_mapping_does_not_add_each_case_again():
    rows = [{"input": "q", "passage": "p", "output": "a"}]
    run("t.jsonl", rows)
    with pytest.raises(GateError, match="import into an empty folder"):
        run("t.jsonl", rows, "--map", "passage=context")
    assert len(cases()) == 1
