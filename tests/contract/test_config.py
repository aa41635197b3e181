from pathlib import Path

import pytest

from gate.contract.load import load_local
from gate.errors import InputError
from gate.judge.identity import identify

POLICY = """\
name: bot
cases: cases.jsonl
baseline: baseline.jsonl
candidate: candidate.jsonl
rubric: rubric.yml
judge:
  provider: openai
  model: umpire-1
pairwise:
  min_win_rate: 0.4
floor:
  min_pass_rate: 0.9
  checks:
    - {id: short, type: max_length, value: 90}
"""
RUBRIC = """\
name: plain
version: 1
criteria:
  - id: right
    question: |
      Is it right?
      对吗？
    pass: yes
    fail: no
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(policy=POLICY, rubric=RUBRIC, encoding="utf-8"):
        Path("gate.yml").write_bytes(policy.encode(encoding))
        Path("rubric.yml").write_bytes(rubric.encode(encoding))
        return load_local(Path("gate.yml"))

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "min_win_rate",
            "min_winrate",
            "gate.yml:10: unknown key `pairwise.min_winrate`. Did you mean `min_win_rate`?",
        ),
        (
            "value: 90",
            "valeu: 90",
            "gate.yml:14: unknown key `floor.checks.0.valeu`. Did you mean `value`?",
        ),
        ("judge:", "Judge:", "gate.yml:6: unknown key `Judge`. Did you mean `judge`?"),
        ("  model: umpire-1\n", "", "gate.yml:6: `judge.model` is required"),
        ("0.4", "40", "gate.yml:10: `pairwise.min_win_rate`: should be less than 1. Write a share"),
        ("0.4", "40%", "Write a share as a number such as 0.4"),
        ("0.4", "0,4", "Write a share as a number such as 0.4"),
        ("0.9", "true", "gate.yml:12: `floor.min_pass_rate`"),
        (
            "0.4\n",
            "0.4\n  min_win_rate: 0.1\n",
            "gate.yml:11: `min_win_rate` appears twice (first on line 10)",
        ),
        ("  provider", "\tprovider", "gate.yml:7: is not valid YAML"),
        ("openai", "openia", "'openai'"),
        ("max_length", "maxlength", "unknown type `maxlength`. Did you mean `max_length`?"),
        ("type: max_length, ", "", "gate.yml:14: `floor.checks.0` needs a `type`"),
        ("umpire-1", "m\n  api_key_env: sk-live-123", "Never the key itself"),
        ("umpire-1", "m\n  base_url: https://me:sk-live-123@host/v1", "no user name or password"),
        ("  checks:", "  criteria: [rigth]\n  checks:", "Did you mean `right`?"),
        ("id: short", "id: right", "names a criterion"),
        (
            "checks:\n    - {id: short, type: max_length, value: 90}",
            "criteria: []",
            "tests nothing",
        ),
        ("rubric.yml", "builtin:support", "`builtin:assistant`"),
        ("rubric.yml", "gone.yml", "`gone.yml` is missing"),
        ("name: bot", "name: !!python/object/apply:os.getcwd []", "gate.yml:1: is not valid YAML"),
        (POLICY, "", "holds no settings"),
        (POLICY, "a: " + "[" * 5000, "nests deeper"),
        (POLICY, "a: &a [*a]", "nests deeper"),
        (POLICY, "#" * 1_000_001, "is over 1,000,000 bytes"),
        (
            POLICY,
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "holds over 100,000 values",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_line_and_fix(load, old, new, message):
    with pytest.raises(InputError) as error:
        load(POLICY.replace(old, new))
    assert message in str(error.value) and "sk-live" not in str(error.value)


@pytest.mark.parametrize(
    ("rubric", "message"),
    [
        (RUBRIC.replace("id: right", "id: Winner"), "field of the judge's reply"),
        (RUBRIC + RUBRIC[RUBRIC.index("  - id") :], "appears twice"),
        (RUBRIC + "sees: [input]", "would see no answer"),
        (RUBRIC.replace("    fail: no\n", ""), "rubric.yml:4: `criteria.0.fail` is required"),
        (RUBRIC + "examples: [{input: x, a: y, explanation: z}]", "or `a`, `b` and `winner`"),
        (
            RUBRIC + "examples: [{input: x, output: y, verdicts: {k: pass}, explanation: z}]",
            "only right",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_a_rubric_that_cannot_work(load, rubric, message):
    with pytest.raises(InputError, match=message):
        load(rubric=rubric)


def test_a_critical_criterion_must_be_in_the_floor(load):
    with pytest.raises(InputError, match="is critical in the rubric"):
        load(POLICY + "  criteria: []", RUBRIC + "    critical: true")


def test_plain_words_stay_words(load):
    contract = load(POLICY.replace("umpire-1", "2027-01-02").replace("0.9", "9e-1"))
    assert (contract.policy.judge.model, contract.policy.floor.min_pass_rate) == ("2027-01-02", 0.9)
    assert contract.rubric.criteria[0].pass_ == "yes"


def test_the_released_identity_stays(load):
    """If this fails, every user's calibration is void. That is a breaking change."""
    assert (
        identify(load()).digest
        == "sha256:1c3616da57d872bb8da7b78ffe9296a7f221604805202e87f965752ee8923a9b"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_how_a_file_is_saved_and_what_is_no_part_of_the_judge(load, encoding):
    policy = POLICY.replace("0.4", "0.3").replace(
        "umpire-1",
        "umpire-1  # ours\n  base_url: http://127.0.0.1:9/v1\n  api_key_env: K\n  concurrency: 2",
    )
    texts = (text.replace("\n", "\r\n") for text in (policy, "# A comment\n" + RUBRIC))
    assert identify(load(*texts, encoding)) == identify(load())


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("openai", "ollama", "provider"),
        ("umpire-1", "umpire-1\n  response_format: json_object", "provider"),
        ("umpire-1", "umpire-2", "model"),
        ("umpire-1", "umpire-1\n  samples: 3", "model"),
        ("umpire-1", "umpire-1\n  params: {seed: 1}", "params"),
        ("对吗", "好吗", "rubric"),
        ("id: right", "id: true_", "rubric"),
    ],
)
def test_what_changes_the_judge_is_named(load, old, new, part):
    (change,) = identify(load(POLICY.replace(old, new), RUBRIC.replace(old, new))).changes_from(
        identify(load())
    )
    assert change.startswith(f"the {part}")


def test_a_command_judges_script_is_part_of_it(load):
    policy = POLICY.replace("openai", "command\n  command: [python3, judge.py]")
    digests = []
    for script in (b"a\nb", b"a\r\nb", b"a\nc"):
        Path("judge.py").write_bytes(script)
        digests.append(identify(load(policy)).digest)
    assert digests[0] == digests[1] != digests[2]
