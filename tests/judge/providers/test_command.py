import asyncio
import json
import os
import time
from pathlib import Path

import pytest

from gate.contract.judge import Member
from gate.errors import GateError, JudgeStopped
from gate.judge.call import CallFailed, Prompt, Reply, Usage
from gate.judge.providers.registry import open_backend
from tests.support.wires import KEY, PROMPT, SCHEMA


def backend(command, folder=Path(), **settings):
    member = Member(provider="command", model="mine", command=command, **settings)
    return open_backend(member, {"PATH": os.environ["PATH"], "SOME_TOKEN": KEY}, folder)


def run(*command, prompt=PROMPT, **settings):
    return asyncio.run(backend(list(command), **settings).ask(prompt, None))


def printing(value):
    return run("printf", "%s", json.dumps(value))


def test_the_program_reads_the_request_and_its_output_is_the_reply():
    prompt = Prompt("评分", "$(exit 1) " * 50_000, SCHEMA)
    reply = run("cat", prompt=prompt, params={"level": 2})
    assert (reply.served_model, reply.usage) == ("mine", None)
    assert json.loads(reply.text) == {
        "model": "mine",
        "system": prompt.system,
        "user": prompt.user,
        "schema": SCHEMA,
        "params": {"level": 2},
    }


def test_no_shell_reads_the_arguments_and_the_request_may_go_unread():
    assert run("echo", "$PATH;", prompt=Prompt("", "x" * 1_000_000)).text == "$PATH;\n"


def test_an_envelope_adds_the_model_and_usage():
    usage = {"input": 9, "output": 4, "cache_read": 3, "cache_write": 2, "reasoning": 1}
    envelope = {"text": "{}", "model": "v2", "usage": usage}
    assert printing(envelope) == Reply("{}", "v2", Usage(9, 4, 3, 2, 1))


@pytest.mark.parametrize("criterion", ["text", "error", "model"])
def test_a_verdict_is_never_taken_for_an_envelope(criterion):
    verdict = {criterion: {"explanation": "e", "verdict": "pass"}}
    assert json.loads(printing(verdict).text) == verdict


@pytest.mark.parametrize(
    ("kind", "retry"),
    [("refused", False), ("truncated", False), ("too_long", False), ("rate_limited", True)],
)
def test_reported_failures(kind, retry):
    with pytest.raises(CallFailed) as caught:
        printing({"error": {"kind": kind, "retry_after": 2.5}, "usage": {"input": 9}})
    failure = caught.value
    assert (failure.kind, failure.retry, failure.wait, failure.usage) == (
        kind,
        retry,
        2.5,
        Usage(9),
    )


def test_what_stops_the_run():
    with pytest.raises(JudgeStopped, match="no licence"):
        printing({"error": {"kind": "fatal", "message": "no licence"}})
    with pytest.raises(GateError, match="without a shell"):
        run("python judge.py")


@pytest.mark.parametrize(
    ("script", "kind", "said"),
    [
        ('echo {}; echo "bad $SOME_TOKEN" >&2; exit 3', "unavailable", "3: bad [redacted]"),
        ("true", "unreadable", "no reply"),
        ("yes", "truncated", "8 MiB"),
    ],
)
def test_a_program_that_misbehaves(script, kind, said):
    with pytest.raises(CallFailed) as caught:
        run("sh", "-c", script)
    assert caught.value.kind == kind and said in caught.value.message


def ends(pid):
    for _ in range(1000):
        try:
            if ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


def test_children_end_with_the_program():
    assert ends(int(run("sh", "-c", "sleep 60 & echo $!").text))


def test_cancelling_ends_the_program_and_its_children(tmp_path):
    async def cancel():
        script = "sleep 60 & echo $$ $! > new; mv new pids; wait"
        call = asyncio.create_task(backend(["sh", "-c", script], tmp_path).ask(PROMPT, None))
        while not (tmp_path / "pids").exists() and not call.done():
            await asyncio.sleep(0.01)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call

    asyncio.run(cancel())
    assert all(map(ends, (tmp_path / "pids").read_text().split()))
