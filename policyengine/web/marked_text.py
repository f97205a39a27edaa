"""A policy in prose, with a mark on each sentence that something was read from."""

from collections import defaultdict
from typing import NamedTuple

from policyengine.engine import wording
from policyengine.engine.explanation import Explanation
from policyengine.model.policy import Paragraph, Policy, Remark, RemarkKind

_REMARKS: dict[RemarkKind, str] = {
    "denial": "something that it does not do",
    "opt-out": "a way to opt out",
    "retention": "how long data is kept",
    "unclear": "leaves open what is done",
    "unread": "data that was not recognised",
}


class MarkedSentence(NamedTuple):
    """One with no `readings` is not marked."""

    text: str
    readings: list[str]
    is_cited: bool
    """The explanation quotes it."""


class MarkedParagraph(NamedTuple):
    """A heading, a paragraph or a list item."""

    paragraph: Paragraph
    sentences: list[MarkedSentence]

    @property
    def readings(self) -> list[str]:
        return list(dict.fromkeys(reading for sentence in self.sentences for reading in sentence.readings))


def marked(policy: Policy, told: Explanation) -> list[MarkedParagraph]:
    """Empty unless the policy was read from prose just now."""
    if not policy.text:
        return []
    known = {sentence for paragraph in policy.text for sentence in paragraph.sentences}

    def sentences_of(quote: str) -> list[str]:
        """A denial is quoted together with the sentence that leads up to it."""
        if quote in known:
            return [quote]
        return [sentence for sentence in known if _is_part(sentence, quote)]

    quotes = [(quote, wording.summary(statement)) for statement in policy.statements for quote in statement.quotes]
    quotes += [(remark.quote, _reading_of(remark)) for remark in policy.remarks]
    readings = defaultdict(list)
    for quote, reading in quotes:
        for sentence in sentences_of(quote):
            readings[sentence].append(reading)
    cited_quotes = [quote for answer in told.overview for quote in answer.quotes]
    cited_quotes += [quote for statement in told.quoted for quote in statement.quotes]
    cited = {sentence for quote in cited_quotes for sentence in sentences_of(quote)}
    return [
        MarkedParagraph(
            paragraph, [MarkedSentence(each, readings[each], each in cited) for each in paragraph.sentences]
        )
        for paragraph in policy.text
    ]


def _reading_of(remark: Remark) -> str:
    if remark.kind == "unclear" and "company_revenue" in remark.about:
        return "may be a sale"
    return _REMARKS[remark.kind]


def _is_part(sentence: str, quote: str) -> bool:
    return quote.startswith(f"{sentence} ") or quote.endswith(f" {sentence}")
