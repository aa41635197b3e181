"""A small support assistant for an outdoor shop, in three versions. It uses rules, not a model."""

import re
from pathlib import Path

import yaml

SHOP = yaml.safe_load(Path(__file__).with_name("shop.yml").read_text(encoding="utf-8"))
HAND_OFF = "Sorry, I could not find that. A member of our team will reply by email."
ORDER_REPLIES = {
    "packing": "Your order is being packed. It ships on {day}.",
    "shipped": "Your order is on its way with {courier}. It should arrive on {day}.",
    "delayed": "Sorry, your order is delayed by {cause}. It should now arrive on {day}.",
    "delivered": "Your order was delivered on {day}. The courier left it {place}.",
}


def released(case):
    """The version in production. It searches the help centre for whole words."""
    return reply(case["input"], keyword=r"\b{}\b")


def better_search(case):
    """A good change: keywords match their plurals and other endings too."""
    return reply(case["input"], keyword=r"\b{}")


def shorter_replies(case):
    """A plausible mistake: to sound brisk, it keeps only the first sentence."""
    first = re.split(r"(?<=\.) ", released(case))[0]
    return f"Happy to help! {first}"


def reply(question, keyword):
    question = question.lower()
    for number, order in SHOP["orders"].items():
        if number in question:
            return ORDER_REPLIES[order["state"]].format(**order)
    for name, product in SHOP["products"].items():
        if name.lower() in question:
            return about_product(question, name, product)

    def relevance(article):
        phrases = article["keywords"].split(", ")
        return sum(len(each) for each in phrases if re.search(keyword.format(each), question))

    best = max(SHOP["articles"].values(), key=relevance)
    return best["text"] if relevance(best) else HAND_OFF


def about_product(question, name, product):
    if re.search("wash|clean|warranty|guarantee", question):
        care = "Do not machine wash it; a damp cloth is enough."
        if product["wash"]:
            care = f"Machine wash it at {product['wash']} degrees."
        return f"The warranty on the {name} lasts {product['warranty']} years. {care}"
    if re.search("weigh|heavy", question):
        return f"The packed weight of the {name} is {product['weight']} g."
    stock = "In stock now." if product["stock"] else "Not in stock at the moment."
    return f"The price of the {name} is £{product['price']}. {stock}"
