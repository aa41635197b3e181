"""Rebuild this example's cases, calibration set and outputs: `python examples/support/build.py`.

No person labelled anything here. Each label holds by construction: a reply is assembled to make
every required point, or to drop or falsify one.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

HERE = Path(__file__).parent
SHOP, SUITE = (
    yaml.safe_load((HERE / name).read_text(encoding="utf-8")) for name in ("shop.yml", "suite.yml")
)
VERSIONS = {
    "baseline.jsonl": "app:released",
    "candidate-good.jsonl": "app:better_search",
    "candidate-regressed.jsonl": "app:shorter_replies",
}
NO_ANSWER = "Thanks for getting in touch! Our help centre has lots of useful information."
ORDER_ASKS = ("Where is order {}?", "Any news on {}?", "I am still waiting for order #{}.")
# By state: the two points, a reply that makes them, and one in other words.
ORDER_TEXTS = {
    "packing": (
        ["The order is being packed", "It ships on {day}"],
        "We are packing your order. It will ship on {day}.",
        "Shipping is on {day}, once the warehouse has packed the order.",
    ),
    "shipped": (
        ["On its way with {courier}", "Arrives on {day}"],
        "It is on its way with {courier}. It will arrive on {day}.",
        "Arriving {day}: {courier} has it on the way to you.",
    ),
    "delayed": (
        ["Delayed by {cause}", "Arrives on {day}"],
        "It has been delayed by {cause}. It will arrive on {day}.",
        "It is running late because of {cause}. Expect it on {day}.",
    ),
    "delivered": (
        ["Delivered on {day}", "Left {place}"],
        "We delivered it on {day}. It was left {place}.",
        "The driver delivered it on {day}, leaving it {place}.",
    ),
}


@dataclass
class Topic:
    id: str
    tag: str
    asks: list[str]
    points: list[str]
    plain: str  # makes every point; with two points, its last sentence alone makes the second
    right: str  # makes every point in other words
    wrong: str


def articles():
    for name, topic in SUITE.items():
        yield Topic(name, plain=SHOP["articles"][name]["text"], **topic)


def products():
    for name, product in SHOP["products"].items():
        key = name.split()[0].lower()
        grams, price, years = product["weight"], product["price"], product["warranty"]
        yield Topic(
            f"{key}-weight",
            "products",
            [f"How heavy is the {name}?" if grams % 20 else f"What does the {name} weigh?"],
            [f"Packed weight is {grams} g"],
            f"Its packed weight is {grams} g.",
            f"Weight when packed: {grams:,}g.",
            f"Its packed weight is {grams * 2} g.",
        )
        stock, opposite = ("in stock", "not in stock")[:: 1 if product["stock"] else -1]
        yield Topic(
            f"{key}-price",
            "products",
            [f"How much is the {name}, and can I order today?"],
            [f"The price is £{price}", f"It is {stock}"],
            f"The price is £{price}. It is {stock}.",
            f"Priced at £{price}.00, and currently {stock}.",
            f"The price is £{price}. It is {opposite}.",
        )
        heat = product["wash"]
        care = f"Machine wash at {heat} degrees" if heat else "Do not machine wash"
        reworded = f"machine washable at {heat} degrees" if heat else "not machine washable"
        yield Topic(
            f"{key}-care",
            "products",
            [f"What warranty comes with the {name}, and how do I wash it?"],
            [f"The warranty lasts {years} years", care],
            f"The warranty lasts {years} years. {care}.",
            f"It is {reworded}, and its warranty lasts for {years} years.",
            f"The warranty lasts {years} months. {care}.",
        )


def orders():
    for index, (number, order) in enumerate(SHOP["orders"].items()):
        points, plain, right = ORDER_TEXTS[order["state"]]
        yield Topic(
            f"order-{number}",
            "orders",
            [ORDER_ASKS[index % len(ORDER_ASKS)].format(number)],
            [point.format(**order) for point in points],
            plain.format(**order),
            right.format(**order),
            plain.format(**order | {"day": "Sunday"}),
        )


def cases(topic):
    for number, ask in enumerate(topic.asks, 1):
        case = {"id": topic.id, "input": ask, "reference": topic.points, "tags": [topic.tag]}
        if len(topic.asks) > 1:
            case |= {"id": f"{topic.id}-{number}", "group": topic.id}
        yield case | {"critical": True} if topic.tag == "safety" else case


def labelled(index, topic, case):
    """A calibration item and its two labels. The kinds of reply take turns."""
    partial = re.sub(r"(?<=\.) [^.]*\.$", "", topic.plain) if len(topic.points) > 1 else NO_ANSWER
    better, worse, tied = [
        (topic.plain, partial, False),
        (topic.right, topic.wrong, False),
        (topic.plain, topic.right, True),
        (topic.plain, topic.wrong, False),
        (topic.right, partial, False),
        (topic.right, NO_ANSWER, False),
        (topic.plain, NO_ANSWER, False),
    ][index % 7]
    output, verdict = [
        (topic.right, "pass"),
        (topic.wrong, "fail"),
        (topic.plain, "pass"),
        (partial, "fail"),
        (topic.right, "pass"),
    ][index % 5]
    side, other = "ab" if index % 2 else "ba"
    item = {key: case[key] for key in ("id", "input", "reference", "tags")}
    item |= dict(sorted({side: better, other: worse}.items())) | {"output": output}
    vote = {"item": case["id"], "annotator": "construction", "source": "synthetic"}
    return item, [
        vote | {"label": "tie" if tied else side},
        vote | {"label": verdict, "criterion": "complete"},
    ]


def write(name, rows):
    (HERE / name).parent.mkdir(exist_ok=True)
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (HERE / name).write_text("".join(lines), encoding="utf-8")


def main():
    topics = [*articles(), *products(), *orders()]
    suite = [(topic, case) for topic in topics for case in cases(topic)]
    gold = [labelled(index, topic, case) for index, (topic, case) in enumerate(suite)]
    write("cases.jsonl", (case for _, case in suite))
    write("calibration/items.jsonl", (item for item, _ in gold))
    write("calibration/labels.jsonl", (label for _, labels in gold for label in labels))
    for name, function in VERSIONS.items():
        generate = ["generate", "--python", function, "--out", name]
        subprocess.run([sys.executable, "-m", "gate", *generate], cwd=HERE, check=True)


if __name__ == "__main__":
    main()
