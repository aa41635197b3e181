import pytest

from tests.support.batches import AnthropicBatches, OpenAIBatches
from tests.support.judge import Asked, fair
from tests.support.project import ERROR, INCONCLUSIVE, PASS


def asked_in(body):
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    return Asked({"messages": system + body["messages"]}, {})


def reply(body):
    return asked_in(body).reply(fair(asked_in(body)))


@pytest.fixture(params=[OpenAIBatches, AnthropicBatches])
def server(request, project):
    with request.param(reply) as server:
        prices = {"input": 1, "output": 5}
        project.config["judge"] |= {
            "provider": server.provider,
            "base_url": server.url,
            "prices": prices,
        }
        project.config["floor"]["criteria"] = ["right"]
        assert project.calibrate().exit == PASS
        server.direct.clear()
        yield server


def test_a_batch_gives_the_same_verdict_at_half_price_across_jobs(project, server):
    server.running = True
    for _ in range(2):
        ran = project.run("--batch", "--wait", "0")
        assert (ran.exit, ran.result, len(server.batches)) == (INCONCLUSIVE, None, 1)
    server.running = False
    ran = project.run("--batch", "--wait", "0")
    assert (ran.exit, ran.pairwise("wins", "ties"), server.direct) == (PASS, (12, 8), [])
    assert ran.result["judge"]["cost"] == pytest.approx(60 * (100 + 5 * 20) / 1e6 / 2)
    assert project.run("--batch").result["judge"]["calls"] == 0


def test_what_a_batch_leaves_unanswered_is_asked_directly(project, server):
    expired = lambda body: asked_in(body).mentions("x0") and body not in server.direct  # noqa: E731
    server.answer = lambda body: None if expired(body) else reply(body)
    ran = project.run("--batch")
    assert (ran.exit, len(server.direct), ran.result["judge"]["calls"]) == (PASS, 3, 63)


def test_a_batch_obeys_the_cap_and_the_freeze(project, server):
    project.config["judge"]["max_calls"] = 25
    assert project.run("--batch").exit == INCONCLUSIVE
    assert (sum(map(len, server.batches.values())), server.direct) == (25, [])
    server.model = "another"
    assert project.run("--batch").result["verdict"] == "untrusted"


def test_a_provider_without_batches_says_so(project):
    project.config |= {"mode": "advisory", "judge": {"provider": "offline", "model": "coverage"}}
    ran = project.run("--batch")
    assert ran.exit == ERROR and "Run without `--batch`" in ran.text


@pytest.mark.parametrize("server", [OpenAIBatches], indirect=True)
def test_a_rejected_batch_is_not_waited_for_again(project, server):
    errors = {"data": [{"message": "Queue limit reached"}]}
    server.state = {"status": "failed", "output_file_id": None, "errors": errors}
    ran = project.run("--batch")
    assert ran.exit == ERROR and "Queue limit reached" in ran.text
    server.state = {}
    assert (project.run("--batch").exit, len(server.batches)) == (PASS, 2)
