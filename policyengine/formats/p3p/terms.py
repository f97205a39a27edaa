"""What P3P's values and data references mean in the vocabulary."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import cast

from policyengine.model.base_schema import BASE_REFS, BASE_SCHEMA, Contents, ancestry
from policyengine.model.diagnostics import Diagnostic, quote, suggest, unreadable, warning
from policyengine.model.elements import CHOICES, Broad, Choice, Element, Name, Term, data_element
from policyengine.model.knowledge import table
from policyengine.model.vocabulary import UNREADABLE, VOCABULARY, Axis, canonical

_P3P = table("formats/p3p")

VALUES: Mapping[str, frozenset[str]] = {
    parent: frozenset(tokens.values()) for parent, tokens in _P3P["tokens"].items() if parent != "FLAGS"
}
"""The values that may stand inside `PURPOSE`, `ACCESS` and their like."""

OWN_SCHEMA = "."
"""Stands for the empty URI, by which a policy points to its own schema."""

_LONGEST_REF = 200
_BASE_PARENTS = {ref.rpartition(".")[0] for ref in BASE_REFS}
_NEVER_OPTIONAL = ("current", "ours")

Noted = tuple[Diagnostic, ...]


class Schema:
    """A policy's own `DATASCHEMA`: the categories of each element that it defines."""

    def __init__(self, definitions: Iterable[tuple[str, frozenset[str]]] = ()) -> None:
        defined = {_bounded(name): categories for name, categories in definitions}
        parents = {parent for name in defined for parent in ancestry(name) if parent != name}
        self._leaves = defined.keys() - parents
        self._contents: dict[str, Contents] = {}
        for leaf in self._leaves:
            categories = next(filter(None, map(defined.get, ancestry(leaf))), frozenset())
            for name in ancestry(leaf):
                self._contents[name] = self._contents.get(name, Contents()) | Contents(
                    categories, variable=not categories
                )

    def under(self, ref: str) -> Contents | None:
        """What a ref holds, if it is defined or lies under a leaf that is."""
        return next(
            (
                self._contents[name]
                for name in ancestry(ref)
                if name in (self._contents if name == ref else self._leaves)
            ),
            None,
        )


NO_SCHEMA = Schema()


def _bounded(path: str) -> str:
    """A dotted name, cut off far below any real one's depth. A shorter name only means more."""
    return path if len(path) <= _LONGEST_REF else path[:_LONGEST_REF].rpartition(".")[0]


def p3p_spelling(name: str) -> str:
    return name.replace("_", "-")


def value_name(written: str) -> str:
    """The vocabulary's name for a value, whichever draft of P3P spelt it."""
    name = canonical(written)
    return str(_P3P["draft_spellings"].get(name, name))


def check_value(parent: str, written: str, consequence: str | None = None) -> Noted:
    """A value that is not known is unreadable, unless it has some other consequence."""
    name = value_name(written)
    if name not in VALUES[parent]:
        hint = suggest(written, map(p3p_spelling, VALUES[parent]))
        message = f"{quote(written)} is no value of {parent}"
        if consequence:
            return (warning("unknown-value", f"{message}; {consequence}", hint),)
        return (unreadable("unknown-value", message, hint)._replace(subject=written),)
    if written != p3p_spelling(name):
        return (warning("spelling", f"{quote(written)} is read as {p3p_spelling(name)!r}", "write it that way"),)
    return ()


def use(axis: Axis, written: str, required: str | None) -> tuple[Term, Noted]:
    """A purpose, recipient or retention. Equal ones are one object, so the engine works each out once."""
    is_short = len(written) + len(required or "") <= _LONGEST_REF
    return (_remembered_use if is_short else _use)(axis, written, required)


def _use(axis: Axis, written: str, required: str | None) -> tuple[Term, Noted]:
    name = value_name(written)
    faults = check_value(axis.upper(), written)
    names = [name if name in VALUES[axis.upper()] else UNREADABLE]
    if axis == "retention":
        return Term(Element(name), axis, names, days=0 if name == "no_retention" else None), faults
    choice = p3p_spelling(canonical(required or "always"))
    if choice not in CHOICES:
        message = f"required={quote(required)} is read as 'always'"
        choice, faults = "always", (*faults, warning("unknown-value", message, suggest(choice, CHOICES)))
    elif choice != "always" and name in _NEVER_OPTIONAL:
        message = f"{name!r} cannot be {choice}, so it is read as required"
        choice, faults = "always", (*faults, warning("never-optional", message, "drop the choice"))
    return Term(Element(name, attributes={"required": choice}), axis, names, cast(Choice, choice)), faults


_remembered_use = lru_cache(maxsize=1024)(_use)


def split_ref(ref: str, base: str) -> tuple[str, str]:
    """The schema and the dotted name that a `DATA ref` points to."""
    schema, _, path = ref.strip().rpartition("#")
    return (schema or base).strip() or OWN_SCHEMA, _bounded(path.removesuffix(".*"))


def datum(ref: str, optional: str | None, written: tuple[str, ...], base: str, own: Schema) -> tuple[Term, Noted]:
    """A `DATA` element, given the categories written inside it. As with uses, equal ones are one object."""
    is_short = len("".join([ref, optional or "", *written, base])) <= _LONGEST_REF
    return (_remembered_datum if is_short and own is NO_SCHEMA else _datum)(ref, optional, written, base, own)


def _datum(ref: str, optional: str | None, written: tuple[str, ...], base: str, own: Schema) -> tuple[Term, Noted]:
    schema, path = split_ref(ref, base)
    faults = [fault for name in written for fault in check_value("CATEGORIES", name)]
    declared = frozenset(map(value_name, written))
    built_in = BASE_REFS.get(path) if schema == BASE_SCHEMA else None
    if built_in:
        categories, names = _from_base_schema(path, built_in, declared, faults)
    else:
        defined = own.under(path) if schema in (BASE_SCHEMA, OWN_SCHEMA) else None
        categories, names = _from_elsewhere(path, defined, declared, faults)
    answer = canonical(optional or "no")
    if answer not in ("yes", "no"):
        faults.append(warning("unknown-value", f"optional={quote(optional)} is read as 'no'", "write yes or no"))
    choice: Choice = "opt-in" if answer == "yes" else "always"
    return Term(data_element(path, categories, choice, schema), "data", sorted(names, key=str), choice), tuple(faults)


_remembered_datum = lru_cache(maxsize=1024)(_datum)


def _possible(categories: Iterable[str]) -> set[Name]:
    return {_covered_by(name) if name in VOCABULARY.categories else UNREADABLE for name in categories}


def _covered_by(category: str) -> Name:
    units = _P3P["categories"].get(category) or sorted(VOCABULARY.expand("data", [category]))
    return Broad(VOCABULARY.label(category), tuple(units), category) if len(units) > 1 else str(units[0])


def _from_base_schema(
    path: str, contents: Contents, declared: frozenset[str], faults: list[Diagnostic]
) -> tuple[frozenset[str], set[Name]]:
    if not contents.variable:
        if extra := declared - contents.categories:
            message = f"#{path} has fixed categories, so {quote(', '.join(sorted(extra)))} is not counted"
            faults.append(warning("fixed-categories", message, "declare other data as #dynamic.miscdata"))
        return contents.categories, set(contents.units)
    if not declared:
        faults.append(_uncategorised(path))
    return contents.categories | declared, (_possible(declared) or {UNREADABLE}) | contents.units


def _from_elsewhere(
    path: str, defined: Contents | None, declared: frozenset[str], faults: list[Diagnostic]
) -> tuple[frozenset[str], set[Name]]:
    """A ref outside the base schema. Its name still counts where the base schema has one like it."""
    categories = declared | (defined.categories if defined else frozenset())
    names = _possible(categories)
    nearest = next((name for name in ancestry(path.lower()) if name in BASE_REFS), None)
    explained = bool(declared or (defined and not defined.variable))
    under_leaf = nearest is not None and nearest not in _BASE_PARENTS
    if nearest and (nearest == path.lower() or under_leaf or not explained):
        contents = BASE_REFS[nearest]
        names |= contents.units
        explained = explained or not contents.variable
        if under_leaf or not defined:
            categories |= contents.categories
    if not explained:
        names.add(UNREADABLE)
    if not defined:
        fault = unreadable if UNREADABLE in names else warning
        message = f"{quote('#' + path)} is in no known schema"
        if UNREADABLE not in names:
            message += "; it may be any data in its categories" if declared else f"; it counts as #{nearest}"
        faults.append(fault("unknown-ref", message, _nearest_ref(path)))
    elif not explained:
        faults.append(_uncategorised(path))
    return categories, names


@lru_cache(maxsize=1024)
def _nearest_ref(path: str) -> str:
    """Looking takes longer than reading a whole policy, and sites copy each other's slips."""
    return suggest(path, BASE_REFS, "define it in a DATASCHEMA")


def _uncategorised(path: str) -> Diagnostic:
    message = f"{quote('#' + path)} names no category, so it does not say what data it is"
    return unreadable("missing-category", message, "add CATEGORIES to it")
