"""Gives meaning to the conditions of the text language."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from policyengine.inputs.document import Document
from policyengine.model.basis import BASIS_WORDS
from policyengine.model.diagnostics import Diagnostic, error, quote, suggest, warning
from policyengine.model.elements import CHOICES, TEXT, Choice
from policyengine.model.rules import (
    FALSE,
    TRUE,
    BasisIs,
    ChoiceIs,
    Condition,
    Declares,
    Every,
    Has,
    KeptLonger,
    Only,
    all_of,
    any_of,
    exactly,
    negation,
)
from policyengine.model.vocabulary import AXES, Axis, canonical
from policyengine.preferences import Names
from policyengine.preferences.matching.subject import API_TAGS, NAME_TAGS, TRAITS
from policyengine.preferences.patterns import ROOT, resolve_attributes, resolve_tag, scope_inside
from policyengine.preferences.shorthands import FLAGS, SUBJECTS, cookie_older, quantified
from policyengine.preferences.traits import known_values, names_in, resolve_trait
from policyengine.support.periods import DAYS_IN

Tree = dict[str, Any]

CHOICE_WORDS: Mapping[str, tuple[Choice, ...]] = {
    "always": ("always",),
    "required": ("always",),
    "opt_out": ("opt-out",),
    "opt_in": ("opt-in",),
    "optional": ("opt-out", "opt-in"),
}
MINUTE = 1 / 1440
"""Periods are compared in whole minutes, so `>=` is `>` with one less."""


class Place(NamedTuple):
    """An item of a file. The offsets in its tree count from `start`."""

    document: Document
    start: int

    def of(self, tree: Tree, fault: Diagnostic) -> Diagnostic:
        return fault.within(self.document.source, self.document.text, self.start + tree["at"])


class ListedValue(NamedTuple):
    """A value in a list. One that came through a set is still blamed where it was written."""

    tree: Tree
    place: Place

    @property
    def text(self) -> str:
        return str(self.tree["text"])


def with_promises(tree: Tree, rewrite: Callable[[Tree], Tree], every: bool = False, positive: bool = True) -> Tree:
    """The condition of a rule that accepts, with each `not in` that it asks of every statement rewritten."""
    match tree["kind"]:
        case "and" | "or":
            return tree | {"parts": [with_promises(part, rewrite, every, positive) for part in tree["parts"]]}
        case "not":
            inside = not positive if len(tree["words"]) % 2 else positive
            return tree | {"part": with_promises(tree["part"], rewrite, every, inside)}
        case "statements" if tree["quantifier"] == "every":
            return tree | {"body": with_promises(tree["body"], rewrite, every=True, positive=positive)}
        case "comparison" if every and positive and tree["operator"] == "not in":
            return rewrite(tree)
    return tree


def _none_in(comparison: Tree) -> Tree:
    return {"kind": "not", "words": ["no"], "part": comparison | {"operator": "in"}}


class ConditionReader:
    """Turns the syntax trees of one item into conditions, noting each fault in `faults`."""

    def __init__(
        self, place: Place, names: Names, sets: Mapping[str, list[ListedValue]], faults: list[Diagnostic]
    ) -> None:
        self._place = place
        self._names = names
        self._sets = sets
        self._faults = faults

    def _refuse(self, tree: Tree, code: str, message: str, hint: str) -> Condition:
        self._faults.append(self._place.of(tree, error(code, message, hint)))
        return FALSE

    def entries(self, values: Tree) -> list[ListedValue]:
        """The values of a list, with named sets written out."""
        found: dict[str, ListedValue] = {}
        for tree in values.get("entries", [values]):
            if self._sets and tree["kind"] == "name" and (name := canonical(tree["text"])) in self._sets:
                found.update((entry.text, entry) for entry in self._sets[name])
            else:
                found[tree["text"]] = ListedValue(tree, self._place)
        return list(found.values())

    def of_rule(self, item: Tree) -> Condition:
        if "condition" not in item:
            return TRUE
        if item["behaviour"] == "accept":
            return self.read(with_promises(item["condition"], _none_in))
        with_promises(item["condition"], self._warn_of_gap, positive=item["behaviour"] == "weigh")
        return self.read(item["condition"])

    def _warn_of_gap(self, comparison: Tree) -> Tree:
        """Only in a rule that accepts does it mean "none is in", though it reads the same here."""
        message = "here `not in` is true of a statement that has one of these, if it also has something else"
        hint = "to mean that it has none of them, write `no ... in [...]`"
        self._faults.append(self._place.of(comparison, warning("loose-not-in", message, hint)))
        return comparison

    def read(self, tree: Tree, scope: str = ROOT) -> Condition:
        match tree["kind"]:
            case "and":
                return all_of(self.read(part, scope) for part in tree["parts"])
            case "or":
                return any_of(self.read(part, scope) for part in tree["parts"])
            case "not":
                part = self.read(tree["part"], scope)
                return negation(part) if len(tree["words"]) % 2 else part
            case "text" | "element":
                pattern = self._pattern(tree, scope)
                return Every(pattern) if tree.get("word") == "each" else pattern
            case "cover":
                return self._cover(tree, scope)
            case "flag" if tree["word"] in ("always", "never"):
                return FLAGS[tree["word"]]
        subject = tree.get("subject", "")
        subject = subject.removesuffix("s") if subject in ("purposes", "recipients", "apis") else subject
        if tree.get("readable") and subject not in AXES:
            hint = "put it before data, purpose, recipient or retention"
            return self._refuse(tree, "misplaced", f"`readable` says nothing about {subject}", hint)
        if tree["kind"] == "period" or subject in (*AXES, "choice", "basis"):
            if scope != "STATEMENT":
                hint = "put it inside `some statement (...)` or `every statement (...)`"
                return self._refuse(tree, "misplaced", "this condition is about one statement", hint)
            return self._about_statement(tree, subject)
        if scope != ROOT:
            return self._refuse(
                tree, "misplaced", "this condition is about the whole service", "move it out of the brackets"
            )
        match tree["kind"]:
            case "statements":
                return quantified(tree["quantifier"], self.read(tree["body"], "STATEMENT"))
            case "flag":
                return FLAGS[canonical(tree["word"])]
            case "age":
                return self._period(tree, cookie_older)
        if TRAITS.get(subject) in API_TAGS:
            return self._about_apis(tree, subject)
        return self._about_service(tree, subject or "enables")

    def _period(self, tree: Tree, longer_than: Callable[[float], Condition]) -> Condition:
        operator, days = tree["operator"], tree["amount"] * DAYS_IN[tree["unit"].removesuffix("s")]
        if operator in ("<", ">=") and not days:
            hint = "write `<= 0 days` for not kept, `> 0 days` for kept"
            return self._refuse(tree, "bad-period", "no period is shorter than 0", hint)
        longer = longer_than(days - MINUTE if operator in ("<", ">=") else days)
        return longer if operator.startswith(">") else negation(longer)

    def _about_apis(self, tree: Tree, subject: str) -> Condition:
        if tree["operator"] not in ("in", "only") or "qualifier" in tree:
            hint = (
                f"write `{subject} in [...]` for some, `{subject} only [...]` for all, `no {subject} in [...]` for none"
            )
            return self._refuse(tree, "ambiguous", f"a manifest can have more than one {subject}", hint)
        if tree["operator"] == "in":
            return self._about_service(tree, subject)
        tag, allowed = TRAITS[subject], set()
        for entry in self.entries(tree["values"]):
            faults: list[Diagnostic] = []
            allowed.add(resolve_trait(tag, entry.text, faults))
            self._faults.extend(entry.place.of(entry.tree, fault) for fault in faults)
        others = (Has(tag, TRUE, (("is", value),)) for value in known_values(tag) if value not in allowed)
        return negation(SUBJECTS[subject].condition(others))

    def _about_statement(self, tree: Tree, subject: str) -> Condition:
        operator = tree["operator"]
        if tree["kind"] == "period":
            return self._period(tree, KeptLonger)
        if "qualifier" in tree and subject in ("choice", "basis", "retention"):
            return self._refuse(tree["qualifier"], "misplaced", f"{subject} offers no choice", "remove this part")
        if subject == "choice":
            is_one = ChoiceIs(self._choices(tree["values"]))
            return negation(is_one) if "not" in operator else is_one
        if subject == "basis":
            return self._basis(tree)
        if operator in ("is", "is not"):
            hint = (
                f"write `{subject} in [...]` for some, `{subject} only [...]` for all, `no {subject} in [...]` for none"
            )
            return self._refuse(tree, "ambiguous", f"a statement can have more than one {subject}", hint)
        choices = CHOICES
        if qualifier := tree.get("qualifier"):
            named = self._choices(qualifier["values"])
            choices = tuple(choice for choice in CHOICES if (choice in named) == (qualifier["word"] == "when"))
            if not choices:
                return self._refuse(qualifier, "unknown-choice", "this leaves no choice at all", "name fewer")
        axis = cast(Axis, subject)
        names = self._terms(axis, tree["values"])
        declares = Declares(axis, names, outside=operator != "in", choices=choices, readable="readable" in tree)
        return negation(declares) if operator == "only" else declares

    def _terms(self, axis: Axis, values: Tree) -> tuple[str, ...]:
        vocabulary = self._names.vocabulary
        terms = []
        for entry in self.entries(values):
            term = canonical(entry.text)
            terms.append(term)
            if not vocabulary.knows(axis, term):
                fault = vocabulary.unknown(axis, term)
                hint = suggest(term, [*vocabulary.names(axis), *self._sets], fault.hint)
                self._faults.append(entry.place.of(entry.tree, fault._replace(hint=hint)))
        return tuple(terms)

    def _choices(self, values: Tree) -> tuple[Choice, ...]:
        named: set[Choice] = set()
        for entry in self.entries(values):
            if canonical(entry.text) not in CHOICE_WORDS:
                fault = error(
                    "unknown-choice", f"unknown choice {quote(entry.text)}", suggest(entry.text, [*CHOICES, "optional"])
                )
                self._faults.append(entry.place.of(entry.tree, fault))
            named.update(CHOICE_WORDS.get(canonical(entry.text), ["opt-out"]))
        if not named:
            self._refuse(values, "unknown-choice", "no choice is named", "write always, opt-out or opt-in")
        return tuple(choice for choice in CHOICES if choice in named)

    def _basis(self, tree: Tree) -> Condition:
        if tree["operator"] == "only":
            return self._refuse(tree, "syntax", "basis takes `is` or `in`", "write `basis in [...]`")
        named = set()
        for entry in self.entries(tree["values"]):
            named.add(word := canonical(entry.text))
            if word not in BASIS_WORDS:
                fault = error("unknown-basis", f"unknown basis {quote(entry.text)}", suggest(entry.text, BASIS_WORDS))
                self._faults.append(entry.place.of(entry.tree, fault))
        if not named:
            return self._refuse(tree["values"], "unknown-basis", "no basis is named", suggest("", BASIS_WORDS))
        is_one = BasisIs(tuple(word for word in BASIS_WORDS if word in named))
        return negation(is_one) if "not" in tree["operator"] else is_one

    def _about_service(self, tree: Tree, subject: str) -> Condition:
        if tree.get("operator") == "only" or "qualifier" in tree:
            return self._refuse(
                tree, "syntax", f"{subject} takes `is` or `in`, and nothing after", f"write `{subject} in [...]`"
            )
        where = SUBJECTS[subject]
        alternatives = []
        for entry in self.entries(tree["values"]):
            faults: list[Diagnostic] = []
            is_bare = entry.tree["kind"] == "name" and not entry.text.isdecimal()
            if is_bare and (subject in ("host", "url", "site") or TRAITS.get(subject) in NAME_TAGS):
                hint = suggest(
                    entry.text, self._sets, "put a pattern in double quotes, and define a set before its use"
                )
                faults.append(error("unknown-set", f"no set is called {quote(entry.text)}", hint))
            elif where.attribute:
                for name in names_in(where.path[-1], entry.text):
                    attributes = resolve_attributes(where.path[-1], [(where.attribute, name)], self._names, faults)
                    alternatives.append(Has(where.path[-1], TRUE, attributes))
            else:
                alternatives.append(Has(resolve_tag(where.path[-1], entry.text, faults)))
            self._faults.extend(entry.place.of(entry.tree, fault) for fault in faults)
        found = where.condition(alternatives)
        return negation(found) if "not" in tree.get("operator", "") else found

    def _pattern(self, tree: Tree, scope: str) -> Has:
        faults: list[Diagnostic] = []
        tag = resolve_tag(scope, tree.get("tag", TEXT), faults)
        inside = scope_inside(scope, tag)
        attributes = tree.get("attributes", [{"key": "text", "pattern": tree.get("pattern")}])
        resolved = resolve_attributes(
            inside, [(each["key"], each["pattern"]) for each in attributes], self._names, faults
        )
        self._faults.extend(self._place.of(tree, fault) for fault in faults)
        return Has(tag, self.read(tree["body"], inside) if "body" in tree else TRUE, resolved)

    def _cover(self, tree: Tree, scope: str) -> Condition:
        for part in tree["patterns"]:
            if part.get("word") == "each":
                self._refuse(part, "misplaced", f"`each` cannot stand in `{tree['word']}`", "write `has`")
        patterns = tuple(self._pattern(part, scope) for part in tree["patterns"])
        if tree["word"] == "only":
            return Only(patterns)
        return exactly(any_of if tree["word"] == "any exactly" else all_of, patterns)
