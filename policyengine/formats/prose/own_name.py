"""Many policies say "Acme collects" where others say "we collect"."""

import re
from collections import Counter
from collections.abc import Sequence

from policyengine.model.knowledge import table

_WORDS = table("prose/grammar")["own_name"]
_BEFORE_VERB = rf" (?=(?:{'|'.join(_WORDS['verbs'].split())})\b)"
_NOT_AFTER_PRONOUN = r"(?<!\b[Ww]e )(?<!\b[Yy]ou )"
_BEFORE_OBJECT = re.compile(rf"\b(?:{'|'.join(_WORDS['before_object'].split())}) $")
_NOT_NAMES = frozenset(_WORDS["not_names"].split())
_FEWEST_USES = 2
_OPENING = 800
"""A service names itself within so many characters, which a company that it merely uses seldom is."""
_LONGEST_NAME = 30


class OwnName:
    """The name that a service calls itself by."""

    def __init__(self, name: str) -> None:
        self.name = name
        # A pattern that opens with the name is searched for much faster than one that looks behind first.
        self._as_subject = re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)}){_BEFORE_VERB}")
        self._as_object = re.compile(rf"{re.escape(name)}(?![\w'’]| [A-Z])")

    def as_pronoun(self, text: str) -> str:
        if self.name not in text:
            return text
        return self._as_object.sub(_as_us, self._as_subject.sub("we ", text))


def _as_us(name: re.Match[str]) -> str:
    before = name.string[max(0, name.start() - _LONGEST_NAME) : name.start()]
    return "us" if _BEFORE_OBJECT.search(before) else name[0]


def own_name_in(texts: Sequence[str]) -> OwnName | None:
    whole = "\n".join(texts)
    uses = Counter[str]()
    for verb in re.finditer(_BEFORE_VERB + _NOT_AFTER_PRONOUN, whole):
        before = whole[max(0, verb.start() - _LONGEST_NAME) : verb.start()].split()
        if name := _name_at_end(before):
            uses[name] += 1
    opening = whole[:_OPENING]
    for name, count in uses.most_common(3):
        if count >= _FEWEST_USES and name in opening:
            return OwnName(name)
    return None


def _name_at_end(words: list[str]) -> str | None:
    """One word, or two if the last is in capitals, as in "Acme IT" and "Acme LLC"."""
    if len(words) > 1 and words[-1].isupper() and words[-2].istitle() and words[-2].lower() not in _NOT_NAMES:
        return " ".join(words[-2:])
    return words[-1] if words and words[-1][0].isupper() and words[-1].lower() not in _NOT_NAMES else None
