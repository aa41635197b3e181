"""False verdicts and power of the shipped decision code, by seeded simulation."""

import random
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from benchmarks.common import table
from gate.stats.quota import Quota, passes_needed
from tests.support.simulate import World

# Fewer runs where each is long. Standard errors at 5% are 0.15 to 0.7 points.
RUNS = {20: 20_000, 50: 10_000, 100: 10_000, 200: 4_000, 805: 2_000, 5_000: 1_000}
SETTINGS = {
    "no ties": {"ties": 0},
    "40% ties": {},
    "90% ties": {"ties": 0.9, "minimum": 0.45},
    "groups of 4": {"group": 4},
    "30% flips": {"flips": 0.3},
    "4% errors": {"errors": 0.04},
}


def false_verdicts(world):
    runs = RUNS[world.cases]
    at_minimum, level = replace(world, truth=world.minimum).simulate(runs), world.simulate(runs)
    return at_minimum["pass"], level["fail"], min(at_minimum["covered"], level["covered"])


def power(world):
    return world.simulate(4_000)["pass"]


def false_floor(cases):
    """The hardest suite to tell: one pass short of 90%."""
    draw, needed, wrong, runs = random.Random(cases), passes_needed(0.9, cases), 0, 4_000
    hits = [n < needed - 1 for n in range(cases)]
    for _ in range(runs):
        quota = Quota(cases, needed)
        wrong += any(quota.draw(hit) or quota.met for hit in draw.sample(hits, cases))
    return wrong / runs


def main():
    with ProcessPoolExecutor() as pool:
        worlds = [World(cases, 0.5, **settings) for settings in SETTINGS.values() for cases in RUNS]
        found = list(pool.map(false_verdicts, worlds))
        cells = iter(f"{passes:.1%} / {fails:.1%}" for passes, fails, _ in found)
        rows = [(name, *(next(cells) for _ in RUNS)) for name in SETTINGS]
        table(("false passes / false fails", *(f"{cases:,} cases" for cases in RUNS)), rows)
        least = min(covered for *_, covered in found)
        print(f"The interval held the true win rate in at least {least:.1%} of runs.\n")

        harmless = [World(100, 0.5), World(200, 0.5), World(805, 0.5, minimum=0.45)]
        rows = [
            (w.cases, w.minimum, f"{p:.1%}")
            for w, p in zip(harmless, pool.map(power, harmless), strict=True)
        ]
        table(("cases", "`min_win_rate`", "a harmless change passes"), rows)

        sizes = (150, 805, 2_000)
        rows = [
            (n, f"{wrong:.2%}")
            for n, wrong in zip(sizes, pool.map(false_floor, sizes), strict=True)
        ]
        table(("cases", "the floor's sample passes a suite that is one short"), rows)
