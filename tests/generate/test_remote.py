"""Endpoints and models."""

from pathlib import Path

import pytest

from gate.errors import GateError


def completion(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"object": "chat.completion", "model": "bot-2027-01", "choices": [choice]}


def model(server):
    return {"provider": "openai", "model": "bot", "base_url": server.url}


def test_an_endpoint_gets_the_case_without_its_reference(team, server):
    server.reply = lambda case: (200, {"data": [{"text": case["input"].upper()}]})
    team.system(http={"url": server.url}, output="data.0.text", concurrency=1)
    team.generate()
    assert team.answers() == ["ASK A", "ASK B", "ASK C"]
    assert server.requests[0][1] == {"id": "a", "input": "ask a", "context": None}


def test_a_body_template_keeps_types_and_treats_cases_as_data(team, server):
    messages = [{"role": "user", "content": 'say "{{ id }}"'}]
    team.cases({"id": "a", "input": messages})
    server.reply = lambda _: completion("hello")
    body = {"messages": "{{ input }}", "user": "case-{{ id }}", "stream": False}
    team.system(http={"url": server.url, "body": body})
    team.generate()
    assert server.requests[0][1] == {"messages": messages, "user": "case-a", "stream": False}
    assert (team.answers(), team.outputs()["a"].model) == (["hello"], "bot-2027-01")


def test_secrets_are_sent_and_never_written(team, server, monkeypatch):
    monkeypatch.setenv("BOT_AUTH", "first-secret")
    monkeypatch.setenv("BOT_TENANT", "Basic second-secret")
    server.reply = lambda case: (500 if case["id"] == "a" else 200, "first-secret second-secret")
    http = {"url": server.url, "api_key_env": "BOT_AUTH", "headers_env": {"X-T": "BOT_TENANT"}}
    team.system(http=http)
    said = team.generate()
    headers = server.requests[0][0]
    assert (headers["authorization"], headers["x-t"]) == (
        "Bearer first-secret",
        "Basic second-secret",
    )
    written = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    assert not any("-secret" in text for text in [said, *written])


def test_only_a_busy_server_is_asked_again(team, server):
    team.cases(*({"id": id, "input": "?"} for id in ("busy", "crash", "slow")))
    busy = [(200, "served"), (503, ""), (429, "")]

    def reply(case):
        if case["id"] == "slow":
            server.release.wait()
        return busy.pop() if case["id"] == "busy" else (500, "boom")

    server.reply = reply
    team.system(http={"url": server.url}, timeout_seconds=2)
    team.generate()
    served, crash, slow = team.answers()
    assert (served, crash, len(server.requests)) == ("served", "HTTP 500: boom", 5)
    assert "within 2 s" in slow


def test_a_model_is_asked_with_the_templates(team, server):
    team.cases({"id": "a", "input": "{{ 7 * 7 }}", "context": ["文档"], "plan": "pro"})
    Path("user.j2").write_text("{{ context | tojson }}\n{{ input }}\n")
    Path("system.j2").write_text("Plan: {{ plan }}")
    server.reply = lambda _: completion("hello")
    team.system(model=model(server), prompt="user.j2", system_prompt="system.j2")
    team.generate("--model", "other")
    body = server.requests[0][1]
    assert [each["content"] for each in body["messages"]] == ["Plan: pro", '["文档"]\n{{ 7 * 7 }}']
    assert body["model"] == "other" and "response_format" not in body
    assert (team.answers(), team.outputs()["a"].model) == (["hello"], "bot-2027-01")


def test_a_models_cut_or_empty_answer_is_an_error_and_is_not_retried(team, server):
    replies = {
        "ask a": completion("ok"),
        "ask b": completion("o", "length"),
        "ask c": completion(""),
    }
    server.reply = lambda body: replies[body["messages"][-1]["content"]]
    team.system(model=model(server))
    team.generate()
    fine, cut, empty = team.answers()
    assert (fine, "truncated" in cut, "empty" in empty) == ("ok", True, True)
    assert len(server.requests) == 3


def test_a_refused_key_stops_the_run(team, server):
    server.reply = lambda _: (401, {"error": {"message": "no"}})
    team.system(model=model(server), concurrency=1)
    with pytest.raises(GateError, match=r"model `bot` cannot run.*refused the key"):
        team.generate()
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ reference }}", "'reference' is undefined"),
        ("{{ context }}", "case `b`.*'context' is undefined"),
        ("{{ input.__class__ }}", "unsafe"),
        ("\n{% if %}", "user.j2:2: is not a valid template"),
        (None, "user.j2: cannot be read"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(team, server, template, message):
    team.cases(
        {"id": "a", "input": "?", "context": "c", "reference": "r"}, {"id": "b", "input": "?"}
    )
    if template:
        Path("user.j2").write_text(template)
    team.system(model=model(server), prompt="user.j2", concurrency=1)
    with pytest.raises(GateError, match=message):
        team.generate()
    assert not server.requests


@pytest.mark.parametrize(
    ("http", "message"),
    [
        ({"api_key_env": "UNSET_KEY"}, "`UNSET_KEY` is not set"),
        ({"headers_env": {"X-Key": "UNSET_KEY"}}, "Set `UNSET_KEY`"),
        ({"body": {"q": "{{ reference }}"}}, "'reference' is undefined"),
    ],
)
def test_a_bad_endpoint_is_refused_before_any_call(team, server, http, message):
    team.system(http={"url": server.url} | http)
    with pytest.raises(GateError, match=message):
        team.generate()
    assert not server.requests


def test_a_conversation_is_not_silently_flattened(team, server):
    turns = [{"role": role, "content": "hi"} for role in ("user", "assistant", "user")]
    team.cases({"id": "a", "input": turns})
    team.system(model=model(server))
    with pytest.raises(GateError, match="`a` is a conversation"):
        team.generate()
