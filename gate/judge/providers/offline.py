"""A judge with no model and no network: it grades coverage of the reference's required points.

It compares words, so it misses a point made in other words, and it cannot read a criterion: each
gets the same verdict. Calibration shows whether that is good enough for a suite.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from gate.contract.judge import ModelSettings
from gate.errors import GateError
from gate.inputs.records import Json, Output, as_text
from gate.judge.call import Connection, Prompt, Question, Reply
from gate.text import code, count, shorten

REVISION = "1"  # part of the judge's identity: raise it with any change that can move a verdict
MODEL = "coverage"
ENOUGH = 0.6  # the share of a point's terms that a passage must hold


def _words(text: str) -> list[str]:
    return text.split()


_FILLER = frozenset(
    _words(
        "a an the and or but if so as at by for from in into of on to with than then that this "
        "these those it its i me my we us our you your they them their there is are was were be "
        "been being am do does did has have had can could will would may might shall should must "
        "please also just s ll re ve d m"
    )
)
_NEGATIONS = frozenset(_words("no not never none neither nor non without nothing nobody unable"))
_UNITS = frozenset(_words("second minut hour day week month year percent kg g km cm mm ml"))
_SMALL = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
_NUMBERS = {word: n for n, word in enumerate(_SMALL)} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS)
}
_IRREGULAR = dict(
    pair.split(":")
    for pair in _words(
        "paid:pay sent:send bought:buy kept:keep made:make took:take taken:take gave:give "
        "given:give held:hold sold:sell lost:lose left:leave got:get wore:wear worn:wear"
    )
)
_HAN = "\u3400-\u9fff"
_HAN_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
# Numerals count only before a measure word: 一 alone is part of many ordinary words.
_HAN_NUMBER = re.compile(
    "[零一二两三四五六七八九十百千]{1,9}(?=[天日年月周元次件倍岁万]|小时|分钟|个[月工小])"
)
_HAN_NEGATION = re.compile(
    f"不(?![仅但过论管])|(?<=[{_HAN}])不(?=过)|没有?|无(?![论线])法?|未(?!来)|(?<!除)非(?!常)|勿|禁止"
)
_HAN_FILLER = re.compile("可以|我们|[的了吗呢吧是在您你我请将会都也可]")
_SENTENCE_END = re.compile(r"[.!?;](?=\s|$)|[。\n]" + f"|(?<=[{_HAN}])[!?;！？；]")
_CLAUSE_END = re.compile(r"[:()—]|,(?!\d{3})|\b(?:but|and|so|because|unless|if)\b|但是?")
_LIST_MARK = re.compile(r"(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+")
_TOKEN = re.compile(
    rf"\d{{1,20}}(?:,\d{{3}}){{0,6}}(?:\.\d{{1,20}})?|[{_HAN}]+|[^\W\d_{_HAN}]+",
)


@dataclass(frozen=True, slots=True)
class Clause:
    terms: frozenset[str]
    denied: frozenset[str]  # those that follow a negation


@dataclass(frozen=True, slots=True)
class Passage:
    terms: frozenset[str]
    clauses: tuple[Clause, ...]


@dataclass(frozen=True, slots=True)
class Coverage:
    points: int
    missing: list[str]
    contradicted: list[str]

    @property
    def covered(self) -> int:
        return self.points - len(self.missing) - len(self.contradicted)

    @property
    def score(self) -> tuple[int, int]:
        """Of two answers that cover as much, the silent one beats the wrong one."""
        return self.covered, -len(self.contradicted)

    def explain(self) -> str:
        text = f"Covers {self.covered} of {count(self.points, 'required point')}."
        for title, points in (("Contradicts", self.contradicted), ("Lacks", self.missing)):
            if points:
                text += f" {title}: {shorten('; '.join(points), 300)}."
        return text


class OfflineJudge:
    endpoint = "offline"
    secrets: tuple[str, ...] = ()
    output_limit: int | None = 0
    warm_first = False

    def __init__(self, settings: ModelSettings) -> None:
        if settings.model != MODEL:
            raise GateError(
                f"The offline judge has no model {code(settings.model)}. Write `model: {MODEL}`."
            )

    async def ask(self, prompt: Prompt, connection: Connection) -> Reply:
        if prompt.question is None:
            raise GateError("The offline judge only grades. Name a provider that has a model.")
        return Reply(json.dumps(_judge(prompt.question), ensure_ascii=False), MODEL)


def _judge(question: Question) -> dict[str, Json]:
    explanation, verdict = _decide(question)
    reply: dict[str, Json] = {
        criterion.id: {"explanation": explanation, "verdict": verdict}
        for criterion in question.rubric.criteria
    }
    if len(question.answers) == 2:
        reply |= {"explanation": explanation, "winner": verdict}
    return reply


def _decide(question: Question) -> tuple[str, str]:
    reference = question.case.reference if "reference" in question.rubric.sees else None
    points = {text: point for text in _points(reference) if (point := _read(text)).terms}
    if not points:
        return "There is no reference with points to look for.", "uncertain"
    first, *others = (_cover(points, _seen(question, answer)) for answer in question.answers)
    if not others:
        return first.explain(), "pass" if first.covered == first.points else "fail"
    second = others[0]
    winner = "tie" if first.score == second.score else "A" if first.score > second.score else "B"
    return f"A: {first.explain()} B: {second.explain()}", winner


def _points(reference: Json) -> Iterator[str]:
    if isinstance(reference, dict):
        reference = list(reference.values())
    if isinstance(reference, list):
        for each in reference:
            yield from _points(each)
    elif reference is not None:
        yield from _sentences(as_text(reference))


def _seen(question: Question, answer: Output) -> str:
    sees = question.rubric.sees
    # What a tool returned is not something that the user was told.
    said = [step.text for step in answer.trace if step.kind == "assistant" and "trace" in sees]
    return "\n".join([*said, answer.text] if "output" in sees else said)


def _cover(points: dict[str, Passage], answer: str) -> Coverage:
    sentences = [_read(sentence) for sentence in _sentences(answer)]
    neighbours = [Passage(a.terms | b.terms, a.clauses + b.clauses) for a, b in pairwise(sentences)]
    missing, contradicted = [], []
    for text, point in points.items():
        stated = _is_stated(point, sentences)
        if stated is None:
            stated = _is_stated(point, neighbours)
        if stated is None:
            missing.append(text)
        elif not stated:
            contradicted.append(text)
    return Coverage(len(points), missing, contradicted)


def _is_stated(point: Passage, passages: list[Passage]) -> bool | None:
    """Whether the passages closest to a point agree with it. None if none is about it."""
    figures = _figures(point.terms)
    words = point.terms - figures or figures
    found: list[tuple[int, bool]] = []
    for passage in passages:
        shared = point.terms & passage.terms
        if len(shared & words) < ENOUGH * len(words):
            continue
        if figures <= shared:
            found.append((len(shared), _agrees(point, passage)))
        elif _figures(passage.terms) - figures:
            found.append((len(shared), False))
    if not found:
        return None
    closest = max(size for size, _ in found)
    return all(agrees for size, agrees in found if size == closest)


def _agrees(point: Passage, passage: Passage) -> bool:
    """Whether each clause of a point is negated just when the passage's nearest clause is."""
    for clause in point.clauses:
        _, _, differs = max(
            (
                len(clause.terms & other.terms),
                -len(other.terms - point.terms),
                bool(clause.denied) != bool(clause.terms & other.denied),
            )
            for other in passage.clauses
        )
        if differs:
            return False
    return True


def _figures(terms: frozenset[str]) -> frozenset[str]:
    """Numbers and their units, which no other words can stand in for."""
    numbers = frozenset(term for term in terms if term[0].isdecimal())
    return numbers | (terms & _UNITS) if numbers else numbers


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(_LIST_MARK.sub("", text))
    return [part.strip() for part in parts if part.strip()]


def _read(sentence: str) -> Passage:
    text = unicodedata.normalize("NFKC", sentence).casefold().replace("’", "'")
    text = re.sub(r"\b(?:can't|cannot|won't)|n't\b", " not", text).replace("not only", "")
    text = _HAN_NUMBER.sub(lambda match: str(_han_number(match[0])), text)
    text = _HAN_FILLER.sub(" ", _HAN_NEGATION.sub(" not ", text)).replace("%", " percent ")
    clauses = tuple(map(_clause, _CLAUSE_END.split(text)))
    return Passage(frozenset().union(*(clause.terms for clause in clauses)), clauses)


def _clause(text: str) -> Clause:
    before: set[str] = set()
    after: set[str] = set()
    negated = False
    for token in _join_numbers(_TOKEN.findall(text)):
        if token in _NEGATIONS:
            negated = True
        elif token not in _FILLER:
            (after if negated else before).update(_terms(token))
    # A negation at the end, as in "gift cards are not", denies what came before it.
    return Clause(frozenset(before | after), frozenset((after or before) if negated else ()))


def _join_numbers(tokens: list[str]) -> list[str]:
    joined: list[str] = []
    for previous, token in pairwise(["", *tokens]):
        if previous in _TENS and token in _SMALL[1:10]:
            joined[-1] = str(_NUMBERS[previous] + _NUMBERS[token])
        else:
            joined.append(str(_NUMBERS.get(token, token)))
    return joined


def _han_number(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in _HAN_POWERS:
            total, digits = total + (digits or 1) * _HAN_POWERS[character], 0
        else:
            digits = digits * 10 + _HAN_DIGITS[character]
    return total + digits


def _terms(token: str) -> list[str]:
    if token[0].isdecimal():
        return [f"{Decimal(token.replace(',', '')).normalize():f}"]
    if re.match(f"[{_HAN}]", token):
        # Chinese has no spaces: pairs of characters stand in for words.
        return [*token, *(a + b for a, b in pairwise(token))]
    return [_stem(token)]


def _stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=..[^su])s$", "", word)
    word = re.sub(r"(?<=...)(?:ing|ed|ly|ment|able|ation)$", "", word)
    return re.sub(r"(?<=..)(?:e|(?<=([^aeiou]))\1)$", "", word)
