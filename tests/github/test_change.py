import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from gate.contract.tree import GitTree
from gate.errors import GateError
from gate.github.api import Api
from gate.github.change import change_under_test
from gate.github.commits import ApiTree
from tests.support.github import FORBIDDEN, FORK, NOT_FOUND, Reply, commit, git, shallow_clone


def read(tree, path):
    with tree.file(path).open() as file:
        return file.read().decode()


@pytest.fixture
def origin(tmp_path, github, waits):
    """A pull request that changes `rules` from "base" to "head"."""
    root = tmp_path / "origin"
    (root / "evals/deep").mkdir(parents=True)
    for name in ("rules", "evals/a b.txt", "evals/deep/客服.txt"):
        (root / name).write_text("base")
    base = commit(root)
    (root / "rules").write_text("head")
    github.push(root, base)
    return root


@pytest.fixture
def change(github, origin, tmp_path):
    def change(*event, root=origin, **options):
        return change_under_test(github.environ(tmp_path, *event, **options), root)

    return change


def test_elsewhere_there_is_no_change_and_no_http_client():
    script = (
        "import pathlib, sys, gate.pipeline.setup; sys.modules['httpx'] = None;"
        "from gate.github.change import change_under_test;"
        "print(change_under_test({'GITHUB_EVENT_NAME': 'push'}, pathlib.Path()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "None"


@pytest.mark.parametrize("checkout", ["full", "shallow", "no origin", "no git"])
def test_the_base_is_the_merges_first_parent_though_the_event_lags(
    github, origin, change, tmp_path, checkout
):
    lagging = github.base
    git(origin, "checkout", "-q", lagging)
    (origin / "rules").write_text("tightened")
    true_base = commit(origin)
    github.push(origin, true_base)
    github.base = lagging
    root = origin if checkout == "full" else shallow_clone(origin, tmp_path / "clone")
    if checkout == "no origin":
        git(root, "remote", "remove", "origin")
    if checkout == "no git":
        shutil.rmtree(root / ".git")
    found = change(root=root)
    assert (found.base_sha, found.head_sha) == (true_base, github.head)
    assert read(found.base, "rules") == "tightened"
    assert isinstance(found.base, ApiTree if checkout.startswith("no") else GitTree)
    assert (found.head, found.foreign) == (None, False)


def test_a_head_that_is_itself_a_merge_does_not_choose_its_base(github, origin, change):
    base = github.base
    github.head, github.merge = github.merge, None
    own = git(origin, "commit-tree", "HEAD^{tree}", "-p", f"{github.head}^2", "-p", base, "-m", "M")
    git(origin, "checkout", "-q", own)
    github.head = own
    assert change().base_sha == base


def test_a_fetch_leaves_a_full_clone_full(github, origin, change, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", origin.as_uri(), clone)
    git(origin, "checkout", "-q", "main")
    github.base, github.merge = commit(origin), None
    git(clone, "checkout", "-q", github.head)
    assert isinstance(change(root=clone).base, GitTree)
    assert git(clone, "rev-parse", "--is-shallow-repository") == "false"


@pytest.mark.parametrize("reply", [NOT_FOUND, Reply(500), Reply(200, b"<html>"), "reset"], ids=str)
def test_a_base_that_cannot_be_read_is_an_error_and_never_empty(github, change, tmp_path, reply):
    github.fail("/git/", reply)
    with pytest.raises(GateError, match="contents: read"):
        change(root=tmp_path)


@pytest.mark.parametrize("event", [{"pull_request": None}, {"pull_request": {"number": 7}}])
def test_a_broken_event_is_an_error(change, event):
    with pytest.raises(GateError, match="GITHUB_EVENT_PATH"):
        change(event=event)


@pytest.mark.parametrize("limit", [100_000, 3])
def test_the_api_shows_the_same_files_as_git(github, origin, tmp_path, limit):
    (origin / "evals/large").write_text("x" * 1_500_000)
    sha, github.listing_limit = commit(origin), limit
    local, remote = GitTree(origin, sha), ApiTree(Api(github.environ(tmp_path)), tmp_path, sha)
    for path in (".", "evals", "evals/deep", "rules", "rules/below", "absent", "../rules"):
        assert remote.files_under(path) == sorted(local.files_under(path))
        assert (remote.file(path) is None) == (local.file(path) is None)
    for path in local.files_under("."):
        assert read(remote, path) == read(local, path)


def test_the_api_never_gives_part_of_a_folder_or_the_wrong_bytes(github, origin, tmp_path):
    (origin / "link").symlink_to("rules")
    for number in range(4):
        (origin / f"evals/{number}").touch()
    github.listing_limit = 3
    tree = ApiTree(Api(github.environ(tmp_path)), tmp_path, commit(origin))
    github.fail("blobs", Reply(200, b"<html>Sign in</html>"))
    for path, problem in {"rules": "damaged", "evals/absent": "too large", "link": "link"}.items():
        with pytest.raises(GateError, match=problem):
            read(tree, path)


def test_a_merge_queue_finds_its_label_by_the_ref(github, change):
    assert not change("merge_group").accepted
    github.label()
    found = change("merge_group")
    assert (found.accepted, found.base_sha, found.head_sha) == (True, github.base, github.merge)


@pytest.mark.parametrize("trigger", ["workflow_run", "pull_request_target"])
def test_a_forks_files_come_from_the_api(github, origin, change, trigger):
    github.head_repository = FORK
    git(origin, "checkout", "-q", github.base)
    found = change(trigger)
    assert (read(found.base, "rules"), read(found.head, "rules")) == ("base", "head")
    assert (found.foreign, found.head_sha) == (True, github.head)


def test_a_workflow_run_must_be_about_the_head_of_one_open_pull_request(github, origin, change):
    event = github.event("workflow_run")
    github.fail("pulls$", Reply(body=[github.pull(), github.pull() | {"number": 8}]), times=1)
    with pytest.raises(GateError, match="7 and 8"):
        change("workflow_run", event=event)
    github.push(origin, github.base)
    with pytest.raises(GateError, match="newer commit"):
        change("workflow_run", event=event)


def test_a_workflow_run_after_a_push_has_no_change(github, change):
    event = github.event("workflow_run")
    event["workflow_run"]["event"] = "push"
    assert change("workflow_run", event=event) is None


def test_the_label_is_read_live(github, change):
    before = github.event("pull_request")
    github.label()
    assert change(event=before).accepted
    after = github.event("pull_request", "labeled")
    github.labels.clear()
    assert not change(event=after).accepted


def test_without_the_api_the_events_label_counts(github, change):
    github.label()
    github.fail("", "reset")
    assert change("pull_request", "labeled").accepted


@pytest.mark.parametrize(
    "event",
    [["pull_request", action] for action in ("synchronize", "reopened", "unlabeled")]
    + [["workflow_run"]],
    ids=str,
)
def test_a_label_does_not_outlast_the_next_push(github, origin, change, capsys, event):
    github.head_repository = FORK
    github.label()
    assert change(*event).accepted
    github.push(origin, github.base)
    assert not change(*event).accepted
    assert "add the label again" in capsys.readouterr().out
    github.labels.clear()
    github.label()
    assert change(*event).accepted


def test_a_label_for_a_newer_commit_does_not_bless_an_older(github, origin, change):
    old = github.event("pull_request")
    github.push(origin, github.base)
    github.label()
    assert not change(event=old).accepted


@pytest.mark.parametrize(
    ("event", "accepted"),
    [
        (["pull_request", "labeled"], True),
        (["pull_request", "synchronize"], False),
        (["pull_request", "opened"], True),
        (["pull_request", "reopened"], False),
        (["pull_request", "unlabeled"], False),
        (["workflow_run"], False),
    ],
)
def test_with_no_history_of_pushes_only_the_event_can_vouch(github, change, event, accepted):
    github.label()
    github.fail("activity", NOT_FOUND)
    assert change(*event).accepted is accepted


def test_a_bots_label_does_not_revive_ours_while_the_list_of_pushes_lags(github, origin, change):
    github.label()
    github.push(origin, github.base)
    del github.pushes[0]
    github.label("size/L")
    assert not change("pull_request", "labeled").accepted


@pytest.mark.parametrize("action", ["opened", "synchronize", "reopened", "unlabeled", "edited"])
def test_on_a_server_with_no_history_the_label_counts_as_it_stands(github, change, action):
    github.fail("/(activity|events)", NOT_FOUND)
    assert not change("pull_request", action).accepted
    github.label()
    assert change("pull_request", action).accepted


@pytest.mark.parametrize(
    ("asked", "reply"), [("events", Reply(500)), ("events", FORBIDDEN), ("", NOT_FOUND)], ids=str
)
def test_a_history_that_cannot_be_read_is_not_an_empty_one(github, change, asked, reply):
    github.label()
    github.fail(asked, reply)
    assert not change("pull_request", "synchronize").accepted


def retarget(github, **offset):
    when = datetime.now(UTC) + timedelta(**offset)
    github.label_events.append({"event": "base_ref_changed", "created_at": when.isoformat()})


@pytest.mark.parametrize("trigger", ["pull_request", "workflow_run"])
def test_a_merge_into_the_former_target_is_not_judged(github, origin, change, tmp_path, trigger):
    root = origin if trigger == "pull_request" else tmp_path
    retarget(github, hours=-1)
    assert change(trigger, "edited", root=root).base_sha == github.base
    retarget(github, minutes=1)
    with pytest.raises(GateError, match="target branch changed"):
        change(trigger, "edited", root=root)


def test_a_label_does_not_outlast_a_change_of_target(github, change):
    github.label()
    github.label_events[0]["created_at"] = "2020-01-02T00:00:00Z"
    github.pushes[0]["timestamp"] = "2020-01-01T00:00:00Z"
    assert change("pull_request", "edited").accepted
    retarget(github, hours=-1)
    assert not change("pull_request", "edited").accepted


def test_a_private_base_costs_one_listing_and_no_file_that_the_clone_has(github, change, tmp_path):
    root = shallow_clone(github.origin, tmp_path / "clone")
    git(root, "remote", "remove", "origin")
    base = change(root=root).base
    assert [read(base, path) for path in base.files_under(".")] == ["base"] * 3
    assert sum("/git/" in line for line, _ in github.requests) == 1
