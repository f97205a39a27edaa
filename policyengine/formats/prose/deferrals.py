"""A policy that leaves part of what it has to say to another privacy notice."""

import re
from collections.abc import Iterator

from policyengine.formats.prose.claims import CONDITIONS
from policyengine.formats.prose.lexicon import Sentence, find, is_title, small_words
from policyengine.formats.prose.own_name import own_name_in
from policyengine.formats.prose.phrases import Mark, words_of
from policyengine.model.diagnostics import Diagnostic, warning

_OPENING = 15
"""Sentences. Further on, "this notice supplements…" opens an appendix to the same document."""
_LONGEST_NAME = 12
_MOST_LINKS = 4
_PRIVACY = words_of("privacy")[0]
_NOTICE = re.compile(r"(?P<name>(?:[A-Z][\w.’'&-]{0,30} ){0,4})(?i:privacy (?:policy|notice|statement))")
_SAME_DOCUMENT = small_words("same_document")
_WIDER = small_words("wider_notice")


def deferral_in(sentences: list[Sentence], source: str) -> list[Diagnostic]:
    """A warning that quotes the first sentence to do so, if there is one."""
    for sentence in _deferring(sentences):
        message = f"this policy defers to another privacy notice, which was not read: “{sentence.text}”"
        fault = warning("other-notice", message, "check that notice too")._replace(subject=sentence.text)
        return [fault.at(source, sentence.line)]
    return []


def _deferring(sentences: list[Sentence]) -> Iterator[Sentence]:
    own: set[str] | None = None
    for number, sentence in enumerate(sentences):
        if _PRIVACY not in sentence.words or sentence.words[0] in CONDITIONS or "buyer" in sentence.names("recipient"):
            continue
        marks = find("deferring", sentence.words)
        subjects = {"our_practice", "your_use", "this_notice"} if number < _OPENING else {"our_practice"}
        for link in [mark for mark in marks if mark.name in ("falls_under", "adds_to")][:_MOST_LINKS]:
            named = {mark.name for mark in marks if mark.start < link.start} & subjects
            if not named or not _leads_to_a_notice(link, sentence):
                continue
            is_supplement = link.name == "adds_to" and "this_notice" in named
            is_wider = not _WIDER.isdisjoint(sentence.words[link.end : link.end + 4])
            own = _own_names(sentences) if own is None else own
            owners = {_owner(found) for found in _NOTICE.finditer(sentence.text) if found.start()}
            if is_supplement or is_wider or owners - own - {""}:
                yield sentence


def _leads_to_a_notice(link: Mark, sentence: Sentence) -> bool:
    after = sentence.words[link.end : link.end + _LONGEST_NAME]
    if _PRIVACY not in after or "not" in sentence.words[max(0, link.start - 2) : link.start]:
        return False
    around = sentence.words[link.end : link.end + after.index(_PRIVACY) + 3]
    return _SAME_DOCUMENT.isdisjoint(around) and bool(_NOTICE.search(sentence.text))


def _own_names(sentences: list[Sentence]) -> set[str]:
    """The names with which "the Acme Privacy Notice" is the text at hand."""
    titles = [each.text for each in sentences[:_OPENING] if is_title([each]) and not each.text.endswith(".")]
    if in_titles := {_owner(found) for title in titles for found in _NOTICE.finditer(title)} - {""}:
        return in_titles
    own = own_name_in([each.text for each in sentences])
    return {own.name} if own else set()


def _owner(notice: re.Match[str]) -> str:
    return re.sub(r"['’]s$", "", notice["name"].strip())
