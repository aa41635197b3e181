"""A plan on the terminal."""

from gate.judge.spend import dollars
from gate.pipeline.plan import Effort, Plan
from gate.report.table import aligned
from gate.text import count


def render_plan(plan: Plan) -> str:
    rows = [("true win rate", "pass", "fail", "inconclusive", "calls", "tokens", "cost", "time")]
    for each in plan.outlooks:
        label = f"{each.true_win_rate:.0%}" + " (harmless)" * (each.true_win_rate == 0.5)
        chances = (each.passes, each.fails, max(0, 1 - each.passes - each.fails))
        passes, fails, left_open = (f"{chance:.0%}" for chance in chances)
        rows.append((label, passes, fails, left_open, *_effort(each.effort)))
    rows.append(("any, exhaustive", "", "", "", *_effort(plan.exhaustive)))
    needed = (f"{n:,} for {minimum}" for minimum, n in plan.cases_needed.items() if n)
    return "\n".join(
        [
            f"{plan.name}: {count(plan.cases, 'case')}, `min_win_rate` {plan.min_win_rate:g}. "
            "All figures are estimates, and all but a pass blocks.",
            "",
            *aligned(rows),
            "",
            plan.advice,
            f"Cases needed: {', '.join(needed) or 'no suite is large enough'}.",
            "",
            "Assumed:",
            *(f"- {line}" for line in plan.assumptions),
            *(f"Warning: {line}" for line in plan.warnings),
        ]
    )


def _effort(effort: Effort) -> tuple[str, str, str, str]:
    minutes, seconds = divmod(round(effort.seconds), 60)
    tokens = effort.input_tokens + effort.output_tokens
    return f"{effort.calls:,}", f"{tokens:,}", dollars(effort.cost), f"{minutes}:{seconds:02}"
