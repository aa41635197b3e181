import pytest

from gate.github import api
from gate.github.api import ApiError
from gate.github.job import Job
from gate.github.sticky import Sticky
from tests.support.github import BOT, FORBIDDEN, NOT_FOUND, TOKEN, GitHub, Reply

OLD, NEW = "a" * 40, "b" * 40
PAGE = b"<html><h1>Unicorn!</h1></html>"


@pytest.fixture
def write(github, tmp_path, waits):
    github.base, github.head = "0" * 40, OLD

    def write(text, name="shop", head=OLD, run=100, attempt=1, token=TOKEN, **options):
        environ = github.environ(tmp_path) | {
            "GITHUB_RUN_ID": str(run),
            "GITHUB_RUN_ATTEMPT": str(attempt),
            "GITHUB_TOKEN": token,
        }
        Sticky(Job(environ), 7, name, head).write(text, **options)

    return write


def texts(github):
    return [body.split("\n\n", 1)[1] for body in github.posted()]


def test_each_name_keeps_its_own_comment(github, write):
    names = ["shop", "shop 2", "客服", "a--b"]
    for text in ("first", "second"):
        for name in names:
            write(f"{text} {name}", name)
    assert texts(github) == [f"second {name}" for name in names]


def test_a_pasted_or_quoted_marker_is_left_alone(github, write):
    write("first")
    ours = github.comments.pop()["body"]
    github.comment(ours, "reviewer")
    github.comment(f"Another workflow quotes\n\n{ours}", BOT)
    before = [comment["body"] for comment in github.comments]
    write("second")
    assert [comment["body"] for comment in github.comments[:2]] == before
    assert texts(github)[-1] == "second"


@pytest.mark.parametrize("login", ["a-person", "an-app[bot]"])
def test_other_kinds_of_token_find_their_comment(github, write, login):
    github.login = login
    viewer = {"data": {"viewer": {"login": login.removesuffix("[bot]")}}}
    github.fail("graphql", Reply(body=viewer))
    write("first")
    write("second")
    assert texts(github) == ["second"]


def test_without_graphql_the_token_is_taken_for_the_workflows(github, write):
    github.fail("graphql", Reply(body={"data": None, "errors": []}))
    write("first")
    write("second")
    assert texts(github) == ["second"]


def test_later_pages_are_read_without_following_the_link(github, write):
    for _ in range(230):
        github.comment("Looks good.", "reviewer")
    with GitHub() as github.storage:
        write("first")
        write("second")
    assert texts(github) == ["second"]
    assert github.storage.requests == []


def test_duplicates_from_a_race_are_all_updated(github, write):
    write("green")
    github.comment(github.comments[0]["body"], BOT)
    write("red")
    assert texts(github) == ["red", "red"]


def test_a_comment_deleted_meanwhile_is_made_again(github, write):
    write("first")
    github.fail("PATCH", NOT_FOUND)
    write("second")
    assert texts(github)[-1] == "second"


@pytest.mark.parametrize("fault", ["hang", "reset", Reply(502, PAGE)], ids=str)
@pytest.mark.parametrize("lands", [True, False])
def test_a_post_of_unknown_fate_leaves_one_comment(github, write, monkeypatch, fault, lands):
    monkeypatch.setattr(api, "TIMEOUT", 1)
    github.fail("POST .*/comments", fault, times=1, lands=lands)
    write("verdict")
    assert texts(github) == ["verdict"]


@pytest.mark.parametrize("api_answers", [True, False])
def test_an_older_commit_never_overwrites_a_newer(github, write, api_answers):
    github.head = NEW
    write("new", head=NEW, run=101)
    if not api_answers:
        github.fail("pulls/7", NOT_FOUND)
    write("old", head=OLD, run=100, attempt=2)
    assert texts(github) == ["new"]


def test_on_one_commit_the_later_run_or_a_rerun_has_the_word(github, write):
    write("later", run=101)
    write("earlier", run=100)
    assert texts(github) == ["later"]
    write("rerun", run=100, attempt=2)
    assert texts(github) == ["rerun"]


def test_a_run_without_a_key_replaces_only_an_older_commits_verdict(github, write):
    write("judged")
    write("not evaluated", run=101, replace_own_commit=False)
    assert texts(github) == ["judged"]
    github.head = NEW
    write("not evaluated", head=NEW, run=102, replace_own_commit=False)
    assert texts(github) == ["not evaluated"]


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (Reply(429, {}, {"Retry-After": "7"}), 7),
        (Reply(403, {}, {"Retry-After": "9"}), 9),
        (Reply(403, {"message": "You have exceeded a secondary rate limit"}), 60),
        (Reply(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1020"}), 21),
        (Reply(503, PAGE), api.BACKOFF),
    ],
)
def test_a_short_wait_is_obeyed(github, write, waits, monkeypatch, reply, seconds):
    monkeypatch.setattr(api, "time", lambda: 1000)
    github.fail("comments", reply, times=1)
    write("verdict")
    assert (texts(github), waits) == (["verdict"], [seconds])


@pytest.mark.parametrize(
    "reply",
    [
        Reply(429, {}, {"Retry-After": "86400"}),
        Reply(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 10**11}),
        FORBIDDEN,
    ],
)
def test_a_long_wait_or_a_refusal_ends_at_once(github, write, waits, reply):
    github.fail("", reply)
    with pytest.raises(ApiError):
        write("verdict")
    assert (len(github.requests), waits) == (1, [])


@pytest.mark.parametrize(
    "fault",
    [
        "hang",
        "trickle",
        "reset",
        Reply(200, PAGE),
        Reply(200, {"message": "not a list"}),
        Reply(500, {"message": f"Bearer {TOKEN} broke us"}),
        Reply(429, {}, {"Retry-After": "50"}),
        Reply(200, [], {"Link": '</more>; rel="next"'}),
        Reply(302, headers={"Location": "/api/v3/comments"}),
    ],
    ids=str,
)
def test_a_lasting_fault_ends_with_a_message_and_no_token(github, write, waits, monkeypatch, fault):
    monkeypatch.setattr(api, "TIMEOUT", 0.15)
    github.fail("comments", fault)
    with pytest.raises(ApiError) as raised:
        write("verdict")
    assert TOKEN not in str(raised.value)
    assert sum(waits) <= api.PATIENCE


def test_a_malformed_token_is_not_quoted(write):
    with pytest.raises(ApiError, match="GITHUB_TOKEN") as raised:
        write("verdict", token=f"{TOKEN}\nsecond line")
    assert TOKEN not in str(raised.value)
