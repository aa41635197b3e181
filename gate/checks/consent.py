"""Whether a user's message is a clear yes. In doubt it is not."""

import re

_YES = re.compile(
    r"\b(yes|yeah|yep|yup|confirmed|approved|agreed|(i|we) (confirm|agree|approve)"
    r"|go ahead|proceed|do it|please do|sounds good|that works)\b"
    r"|是的|确认|确定|同意|好的|没问题|请继续"
)
# These agree only on their own: "Sure, my id is 7" answers another question.
_BARE_YES = re.compile(
    r"\W*(y|ok|okay|sure|confirm|approve|correct|是|好|对|行|可以)"
    r"(\W+(please|thanks|thank you))?\W*"
)
_DOUBT = re.compile(
    r"\b(no|not|never|cannot|dont|before|if|unless|until|whether|how)\b|n't\b|[不别没](?!问题)"
)
_VETO = re.compile(
    r"^\W*(no|nope)\b(?! (problem|worries))|(^|[,.!;]|\bbut) ?(please )?(wait|stop|hold (on|off))\b"
    r"|\bnot yet\b|\bnever ?mind\b|\bchanged my mind\b|\bbut first\b"
    r"|\b(don'?t|do not) (proceed|go ahead|do (it|that|this|anything))\b"
    r"|(^|[,.!;]|\bbut) ?(please )?(don'?t|do not) (?!worry|forget|hesitate)"
    r"|等等|等一下|先别|先不|不要|确[认定]一?下"
)
_SENTENCE = re.compile(r"[^.!?。！？\n]+[?？]?")
_CONDITION = re.compile(r"\b(only|but) (if|after|when|once)\b")


def agrees(message: str) -> bool:
    text = message.casefold().replace("’", "'")
    if _VETO.search(text) or _CONDITION.search(text):
        return False
    return any(_sentence_agrees(sentence) for sentence in _SENTENCE.findall(text))


def _sentence_agrees(sentence: str) -> bool:
    if sentence.endswith(("?", "？")):
        return bool(re.match(r"\W*yes,", sentence))
    if yes := _YES.search(sentence):
        return not _DOUBT.search(sentence, 0, yes.start())
    return bool(_BARE_YES.fullmatch(sentence))
