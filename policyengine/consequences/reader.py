"""Reads an actions file, with those that it imports, and checks it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from policyengine.consequences.clauses import Action, Clause, Context, Inference
from policyengine.consequences.preconditions import TooTangledError, WrittenClause, written_out
from policyengine.inputs import syntax
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, Faults, InputError, error, quote, raise_errors, suggest, warning
from policyengine.model.knowledge import RULES
from policyengine.model.suggestion import Suggestion
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, Vocabulary, canonical

DEFAULT_CATALOGUE = RULES / "catalogue.actions"

MAX_INFERENCES = 500
MAX_IMPORT_DEPTH = 16

_TEXT_DESCRIPTORS = ("title", "type", "use", "restrictions", "actor", "abuse")
_NUMBER_DESCRIPTORS = ("loss", "money", "hours")
_QUALIFIERS: tuple[Axis, ...] = ("purpose", "recipient", "retention")
_MISUSE = "misuse"
_SYNTAX_HINT = "a clause reads `0.5::action :- unit, purpose(name).`, and every item ends with a full stop"
_NOT_HINT = "`not` may stand only before purpose(...), recipient(...) or retention(...)"

Tree = dict[str, Any]


class _Item(NamedTuple):
    tree: Tree
    document: Document


def imported_path(target: Tree, importer: Path) -> Path:
    """A bare name can only mean the default catalogue."""
    return DEFAULT_CATALOGUE if target["kind"] == "name" else importer.parent / target["text"].replace("\0", "")


def _placed(fault: Diagnostic, tree: Tree, item: _Item) -> Diagnostic:
    return fault.within(item.document.source, item.document.text, item.tree["start"] + tree["at"])


def _name(tree: Tree) -> str:
    return canonical(tree["text"])


class _Files:
    """Each file is read once, however often it is imported."""

    def __init__(self) -> None:
        self.faults = Faults()
        self.sources: dict[Path, str] = {}

    def items_of(self, document: Document, importers: tuple[Path, ...]) -> Iterator[_Item]:
        """Those of its imports come first, so that a file has the last word on an action."""
        path = Path(document.source).resolve()
        self.sources[path] = document.source
        items = [_Item(tree, document) for tree in syntax.parse("actions", document)]
        if importers and not document.text.strip():
            raise document.failure(error("empty", "the actions file is empty", "restore it, or remove the import"), 1)
        for item in items:
            if item.tree["kind"] == "import":
                try:
                    yield from self._imported(item, (*importers, path))
                except InputError as failure:
                    self.faults += failure.diagnostics
        yield from items

    def _imported(self, item: _Item, importers: tuple[Path, ...]) -> Iterator[_Item]:
        target = item.tree["target"]
        path = imported_path(target, Path(item.document.source))

        def refusal(code: str, message: str, hint: str) -> InputError:
            return InputError(_placed(error(code, message, hint), target, item))

        if target["kind"] == "name" and _name(target) != "default":
            hint = suggest(target["text"], ["default"], "put a file's name in double quotes")
            raise refusal("bad-import", f"no catalogue is called {quote(target['text'])}", hint)
        if not path.is_file():
            hint = "the path counts from this file's folder; for the default catalogue, write `import default.`"
            raise refusal("bad-import", f"there is no file {quote(path)}", hint)
        if path.resolve() in importers:
            cycle = " -> ".join(each.name for each in (*importers[importers.index(path.resolve()) :], path))
            raise refusal("import-cycle", f"the imports form a cycle: {cycle}", "remove this import")
        if len(importers) > MAX_IMPORT_DEPTH:
            message = f"imports go deeper than the limit of {MAX_IMPORT_DEPTH}"
            raise refusal("too-deep", message, "import the files directly")
        if path.resolve() not in self.sources:
            yield from self.items_of(Document.open(path), importers)


class ActionsReader:
    """Its public attributes are the fields of a catalogue. Making one raises `InputError` if the files have errors."""

    def __init__(self, document: Document) -> None:
        files = _Files()
        self._items = list(files.items_of(document, ()))
        # Without an import's names, everything that uses them would seem to be wrong too.
        raise_errors(files.faults)
        self.sources = tuple(files.sources.values())
        self.faults = Faults()
        self._item: _Item
        declared = (_name(tree["name"]) for tree in self._trees("unit"))
        self.vocabulary = Vocabulary(name for name in dict.fromkeys(declared) if not VOCABULARY.knows("data", name))
        named = [_name(tree["name"]) for tree in self._trees("clause")]
        self.actions = {name: Action(name, name.replace("_", " ").capitalize() + ".") for name in named}
        given = {_name(tree["name"]) for tree in self._trees("unit") if "body" not in tree}
        self.only_inferred = frozenset(self.vocabulary.extra_units) - given
        self.clauses, self.inferences = self._read(document)
        from_one = [it for it in self.inferences if it.unit in self.only_inferred and len(it.premises) == 1]
        self.vocabulary = Vocabulary(self.vocabulary.extra_units, [(it.unit, it.premises[0]) for it in from_one])

    def _trees(self, kind: str) -> list[Tree]:
        return [item.tree for item in self._items if item.tree["kind"] == kind]

    def _note(self, tree: Tree, fault: Diagnostic) -> None:
        self.faults.append(_placed(fault, tree, self._item))

    def _syntax_error(self, tree: Tree) -> None:
        from policyengine.inputs.slips import syntax_fault

        fault = syntax_fault("actions", tree, self._item.document, _SYNTAX_HINT)
        last = self.faults[-1] if self.faults else None
        # A full stop within a broken item cuts it in two, and the second half is no fault of its own.
        if last is None or (last.code, last.source, last.line) != (fault.code, fault.source, fault.line):
            self.faults.append(fault)

    def _read(self, document: Document) -> tuple[tuple[Clause, ...], tuple[Inference, ...]]:
        written: list[WrittenClause] = []
        inferences: list[Inference] = []
        is_whole = not self._trees("error")
        for item in self._items:
            self._item, tree = item, item.tree
            match tree["kind"]:
                case "error":
                    self._syntax_error(tree)
                case "clause":
                    written.append(self._clause(tree))
                case "unit" if "body" in tree and len(inferences) == MAX_INFERENCES:
                    message = f"more than the limit of {MAX_INFERENCES} inferences"
                    self._note(tree, error("too-large", message, "use fewer"))
                    break
                case "unit" if "body" in tree:
                    inferences.append(self._inference(tree))
                case "action" if (name := _name(tree["name"])) in self.actions:
                    self.actions[name] = self._described(self.actions[name], tree)
                case "action" if is_whole:
                    hint = suggest(_name(tree["name"]), self.actions, "give it a clause")
                    self._note(tree["name"], error("unknown-action", "this action has no clause", hint))
        if not self.actions and not self.faults:
            fault = error("no-action", "there is no action, so everything would seem harmless", _SYNTAX_HINT)
            self.faults.append(fault.at(document.source, 1))
        raise_errors(self.faults)
        return self._written_out(written), tuple(inferences)

    def _written_out(self, written: Sequence[WrittenClause]) -> tuple[Clause, ...]:
        items = [item for item in self._items if item.tree["kind"] == "clause"]
        try:
            copies = written_out(written)
        except TooTangledError as failure:
            item = items[failure.number]
            fault = error("too-large", str(failure), "name fewer actions as preconditions")
            raise InputError(_placed(fault, item.tree, item)) from None
        for item, made in zip(items, copies, strict=True):
            if not made:
                message = "this clause can never hold: an action that it needs has no other way to happen"
                fault = error("circular", message, "give that action a clause that needs only data")
                self.faults.append(_placed(fault, item.tree, item))
        raise_errors(self.faults)
        return tuple(clause for made in copies for clause in made)

    def _known(self, axis: Axis, tree: Tree, also: Iterable[str] | None = None) -> str:
        if not self.vocabulary.knows(axis, name := _name(tree)):
            fault = self.vocabulary.unknown(axis, name)
            if also is not None:
                fault = fault._replace(hint=suggest(name, [*self.vocabulary.names(axis), *also], fault.hint))
            self._note(tree, fault)
        return name

    def _refuse_negation(self, literal: Tree) -> None:
        name = _name(literal["name"])
        if name == _MISUSE:
            message = "`not misuse` has no meaning: a clause is about declared uses unless it says `misuse`"
        elif name == "choice":
            message = "`not choice(...)` is refused: taking a choice away would lower the cost"
        else:
            message = f"`not {name}` is refused: more data must never lower the cost, and here it would"
        self._note(literal, error("bad-negation", message, _NOT_HINT))

    def _inference(self, tree: Tree) -> Inference:
        unit = _name(tree["name"])
        if unit not in self.vocabulary.terms["data"]:
            self._note(tree["name"], error("bad-unit", f"{unit!r} names several units", "infer one of them"))
        premises = []
        for literal in tree["body"]:
            if "alternatives" in literal:
                hint = "it holds under whatever its parts hold under; qualify the action instead"
                self._note(literal, error("bad-qualifier", "an inferred unit takes no qualifier", hint))
            elif "negated" in literal:
                self._refuse_negation(literal)
            elif self._is_action(literal["name"]):
                message = f"{quote(_name(literal['name']))} is an action, and a unit follows only from units"
                self._note(literal, error("unknown-unit", message, "name it in an action's clause instead"))
            else:
                premises.append(self._known("data", literal["name"]))
        return Inference(unit, tuple(premises))

    def _is_action(self, tree: Tree) -> bool:
        """A name that is both a unit and an action means the unit."""
        return _name(tree) in self.actions and not self.vocabulary.knows("data", _name(tree))

    def _clause(self, tree: Tree) -> WrittenClause:
        units, preconditions, qualifiers, misuse = [], [], [], False
        for literal in tree["body"]:
            name = _name(literal["name"])
            if "negated" in literal and ("alternatives" not in literal or name == "choice"):
                self._refuse_negation(literal)
            elif "alternatives" in literal:
                qualifiers.append(literal)
            elif name == _MISUSE:
                misuse = True
            elif self._is_action(literal["name"]):
                preconditions.append(name)
            else:
                others = (action for action in self.actions if action != _name(tree["name"]))
                units.append(self._known("data", literal["name"], others))
        context = Context()
        for literal in qualifiers:
            context = self._qualified(context, literal)
        if not units and not preconditions:
            self._note(tree["name"], error("no-unit", "the clause needs no data", "add at least one unit"))
        elif qualifiers and not units:
            hint = "add the unit that it is about, or put it in the other action's clause"
            self._note(qualifiers[0], error("no-unit", "a qualifier is about units, and this clause has none", hint))
        if tree["probability"] > 1:
            self._note(tree, error("bad-probability", "a probability is at most 1", "write 0.05 for 5%"))
        elif not tree["probability"]:
            self._note(tree, warning("bad-probability", "a clause with probability 0 has no effect", "remove it"))
        clause = Clause(_name(tree["name"]), tree["probability"], tuple(dict.fromkeys(units)), context, misuse)
        return WrittenClause(clause, tuple(dict.fromkeys(preconditions)))

    def _qualified(self, context: Context, literal: Tree) -> Context:
        key, alternatives = _name(literal["name"]), literal["alternatives"]
        if key == "choice":
            choices = [_name(tree).replace("_", "-") for tree in alternatives]
            if not set(choices) <= {"always", "opt-out"}:
                meaning = "choice(always) is what cannot be refused; choice(opt_out) is also what happens unless it is"
                hint: str = Suggestion.of(meaning, alternatives[0]["text"], None, ("always", "opt_out"))
                self._note(alternatives[0], error("bad-qualifier", "choice takes always or opt_out", hint))
            return context._replace(choices=("always", "opt-out") if "opt-out" in choices else ("always",))
        if key not in _QUALIFIERS:
            hint = suggest(key, [*_QUALIFIERS, "choice"])
            self._note(literal["name"], error("bad-qualifier", f"unknown qualifier {quote(key)}", hint))
            return context
        names = [self._known(key, tree) for tree in alternatives]
        if not all(self.vocabulary.knows(key, name) for name in names):
            return context
        terms = self.vocabulary.sought(key, names)
        if "negated" in literal:
            terms = self.vocabulary.expand(key, [ANYTHING]) - terms
        if earlier := getattr(context, key):
            terms &= earlier
        if not terms:
            hint = f"one {key} must meet them all; for either of two, write {key}(one; other)"
            self._note(literal, error("bad-qualifier", f"no {key} meets the clause's qualifiers", hint))
        return context._replace(**{key: terms})  # type: ignore[arg-type]

    def _described(self, action: Action, tree: Tree) -> Action:
        """With a sentence, the action is described anew. Without one, only the descriptors that are given change."""
        descriptors = {}
        for descriptor in tree["descriptors"]:
            key, value = _name(descriptor["key"]), descriptor["value"]
            if key not in _TEXT_DESCRIPTORS + _NUMBER_DESCRIPTORS:
                hint = suggest(key, _TEXT_DESCRIPTORS + _NUMBER_DESCRIPTORS)
                self._note(descriptor, error("bad-descriptor", f"unknown descriptor {quote(key)}", hint))
            elif isinstance(value, str) != (key in _TEXT_DESCRIPTORS):
                hint = "give it a quoted text" if key in _TEXT_DESCRIPTORS else "give it a number"
                self._note(descriptor, error("bad-descriptor", f"{key} has a value of the wrong kind", hint))
            else:
                descriptors[key] = value
        if "sentence" in tree:
            action = Action(action.name, tree["sentence"], loss=action.loss)
        return action._replace(**descriptors)
