"""The same calls through pydantic-evals: one LLMJudge call for each order of each case."""

import json
import sys
from pathlib import Path

from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge


def column(name, key):
    return [json.loads(line)[key] for line in Path(f"{name}.jsonl").read_text().splitlines()]


rows = zip(
    column("cases", "input"),
    column("candidate", "output"),
    column("baseline", "output"),
    strict=True,
)
cases = [
    Case(inputs=f"{question}\n\nA: {first}\n\nB: {second}")
    for question, ours, theirs in rows
    for first, second in ((ours, theirs), (theirs, ours))
]
model = OpenAIChatModel("umpire-1", provider=OpenAIProvider(base_url=sys.argv[1], api_key="none"))
judge = LLMJudge(rubric="Answer A is at least as right as answer B.", model=model)


async def shown(text):
    return text


dataset = Dataset(name="pairs", cases=cases, evaluators=[judge])
report = dataset.evaluate_sync(shown, max_concurrency=64, progress=False)
assert sum(len(case.assertions) for case in report.cases) == len(cases)
