"""Finds the rules that do not do what they seem to. Every witness is replayed through the real matcher."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

from policyengine.authoring.search import Search
from policyengine.authoring.solver import Atom, Solver
from policyengine.authoring.universe import AXIS_OF
from policyengine.authoring.witnesses import Witness
from policyengine.engine.engine import Engine
from policyengine.model.base_schema import BASE_SCHEMA
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.elements import GROUP_TAGS, Term
from policyengine.model.policy import Policy
from policyengine.model.rules import TRUE, Declares, Has, Rule
from policyengine.model.vocabulary import ANYTHING
from policyengine.preferences.matching.core import Some, signed
from policyengine.preferences.matching.element_tests import ref_ancestry
from policyengine.preferences.text.writer import spell
from policyengine.support.parallel import ordered_map
from policyengine.support.text import listing

MOST_CONFLICTS = 3
"""For each rule. Rules about different data nearly all overlap, so more would only be noise."""

RULES_IN_A_STAGE = 125

_SIDE = "rules"
_STRANGER = "stranger.example"
_STRICTNESS = ("accept", "weigh", "limit", "block")


class LintFinding(NamedTuple):
    """Something wrong with a rule, with a declaration that shows it where there is one."""

    code: str
    severity: Literal["error", "warning", "note"]
    rules: tuple[Rule, ...]
    """The one at fault comes first."""
    message: str
    hint: str
    witness: Witness | None = None
    fault: Diagnostic | None = None
    """The reader's warning, if that is what this is. It has no rules."""

    @property
    def place(self) -> tuple[str | None, int | None]:
        """The file and line to edit. For a rule of a preset, that is its import."""
        if self.fault:
            return self.fault.source, self.fault.line
        rule = self.rules[0]
        return rule.imported_at or (rule.source, rule.line)

    def to_dict(self) -> dict[str, Any]:
        shown = self.witness or Witness()
        source, line = self.place
        indexes = [rule.index for rule in self.rules]
        fields = {key: value for key, value in self._asdict().items() if key != "fault"}
        return fields | {"rules": indexes} | shown.to_dict() | {"source": source, "line": line}


def findings_by_rule(engine: Engine, workers: int) -> Iterator[list[LintFinding]]:
    """For each rule in order. The stages are the same however many workers there are, and so are the findings."""
    starts = range(0, len(engine.ruleset.rules), RULES_IN_A_STAGE)
    return chain.from_iterable(ordered_map(partial(_stage, engine), starts, workers))


def _stage(engine: Engine, start: int) -> list[list[LintFinding]]:
    """Later rules do not bear on a rule, and each that the solver is shown slows every question."""
    rules = engine.ruleset.rules[: start + RULES_IN_A_STAGE]
    linter = Linter(Engine(replace(engine.ruleset, rules=rules), engine.catalogue, engine.weights, prior=engine.prior))
    return [list(linter.findings(rule)) for rule in rules[start:]]


class Linter:
    """Checks one engine's rules, one by one."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._rules = engine.matcher.rules
        self._search = Search({_SIDE: engine})
        self._false = [~self._atom("fires", rule) for rule in self._rules]

    def _atom(self, predicate: str, rule: Rule) -> Atom:
        return self._search.rule(predicate, _SIDE, rule.index)

    def _true_rules(self, witness: Witness, policy: Policy | None) -> list[Rule]:
        return self._engine.matcher.true_rules(self._engine.evidence(policy, **witness.request))

    def _replayed(self, solver: Solver, atoms: Sequence[Atom], true: Rule) -> tuple[Witness, Rule] | None:
        """The smallest witness, and its first true rule, if the real matcher agrees that a rule is true of it."""
        witness = solver.smallest(atoms)
        if witness and true in (rules := self._true_rules(witness, witness.policy)):
            return witness, rules[0]
        return None

    def findings(self, rule: Rule) -> Iterator[LintFinding]:
        earlier = self._rules[: rule.index - 1]
        answer = self._search.ask([self._atom("fires", rule), *self._false[: rule.index - 1]])
        if answer.contradiction is not None:
            shadowing = [each for each in earlier if self._false[each.index - 1] in answer.contradiction]
            # Presets overlap. Where the earlier rules are as strict, nothing is lost, and there is nothing to edit.
            is_enforced = shadowing and all(each.behaviour in (rule.behaviour, "block") for each in shadowing)
            if not (rule.imported_at and is_enforced):
                yield self._dead(rule, shadowing)
        elif answer.solver is None:
            message = f"no policy was found that rule {rule.index} decides, but that is no proof: {answer.doubt}"
            yield LintFinding("undecided", "note", (rule,), message, "write a test case that reaches it")
        elif rule.condition != TRUE:
            if rule.behaviour == "accept":
                yield from self._one_statement(rule, answer.solver)
                yield from self._leaks(rule, answer.solver)
                yield from self._url_leaks(rule, answer.solver)
            yield from self._conflicts(rule, earlier, answer.solver)

    def _dead(self, rule: Rule, shadowing: list[Rule]) -> LintFinding:
        alone = self._search.ask([self._atom("fires", rule)])
        if not shadowing or alone.contradiction is not None:
            message = f"rule {rule.index} can never fire: no policy meets its condition"
            return LintFinding("unsatisfiable", "error", (rule,), message, "look for parts that contradict each other")
        replayed = alone.solver and self._replayed(alone.solver, [self._atom("fires", rule)], rule)
        numbers = listing((str(each.index) for each in shadowing), 12)
        culprits = f"rule {numbers} decides" if len(shadowing) == 1 else f"rules {numbers} between them decide"
        message = f"rule {rule.index} can never fire: {culprits} every policy that it matches"
        hint = "move the import up" if rule.imported_at else "move it up, or remove it"
        return LintFinding("shadowed", "error", (rule, *shadowing), message, hint, replayed[0] if replayed else None)

    def _conflicts(self, rule: Rule, earlier: Sequence[Rule], solver: Solver) -> Iterator[LintFinding]:
        atoms, found = [self._atom("fires", rule), ~self._atom("first", rule)], 0
        # A lenient rule that overrides a strict one is the dangerous order, so those are looked for first.
        for behaviour in [each for each in _STRICTNESS if each != rule.behaviour]:
            if all(each.behaviour != behaviour for each in earlier):
                continue
            while found < MOST_CONFLICTS:
                replayed = self._replayed(solver, [*atoms, Atom("behaves", (_SIDE, behaviour))], rule)
                if not replayed or replayed[1].behaviour != behaviour or ~self._atom("first", replayed[1]) in atoms:
                    break
                witness, winner = replayed
                atoms.append(~self._atom("first", winner))
                found += 1
                lenient = _STRICTNESS.index(behaviour) < _STRICTNESS.index(rule.behaviour)
                message = (
                    f"rule {rule.index} ({rule.behaviour}) and rule {winner.index} ({behaviour}) can both be true, "
                    f"and then rule {winner.index} wins only because it comes first"
                )
                rules = (rule, winner)
                if lenient:
                    remedy = "move the import up" if rule.imported_at else "swap them"
                    hint = f"{remedy}, unless the exception is meant"
                    yield LintFinding("conflict", "warning", rules, message, hint, witness)
                else:
                    hint = "the stricter wins, which is usually meant"
                    yield LintFinding("conflict", "note", rules, message, hint, witness)

    def _one_statement(self, rule: Rule, solver: Solver) -> Iterator[LintFinding]:
        lowered = self._engine.matcher.conditions[rule.index - 1]
        quantified = [
            (part, sign) for part, sign in signed(lowered) if isinstance(part, Some) and part.tags == {"STATEMENT"}
        ]
        if not quantified or not all(positive for _, positive in quantified):
            return
        last = solver.statements()[1]
        atoms = [self._atom("first", rule), Atom("stated", (last, "data"))]
        replayed = self._replayed(solver, atoms + [~solver.holds(part.part, last) for part, _ in quantified], rule)
        if not replayed or replayed[1] is not rule or not (policy := replayed[0].policy):
            return
        if rule not in self._true_rules(replayed[0], policy.replace(statements=policy.statements[1:])):
            message = f"rule {rule.index} accepts a whole policy for the sake of one statement, whatever the others say"
            hint = "write `every statement (...)`, or x:EVERY in APPEL; here, it would not accept statement 2 alone"
            yield LintFinding("one-statement", "warning", (rule,), message, hint, replayed[0])

    def _leaks(self, rule: Rule, solver: Solver) -> Iterator[LintFinding]:
        parts = [part for part, positive in signed(rule.condition) if positive]
        refs = [ref for part in parts if isinstance(part, Has) for key, ref in part.attributes if key == "ref"]
        named = {ref: None for ref in refs if "*" not in ref}
        for ref in named:
            above = [each for each in ref_ancestry(ref)[1:] if not named.keys() & set(ref_ancestry(each))]
            if above and (witness := self._accepted_with(rule, solver, "DATA-GROUP", above[-1])):
                allowed, passed = (each.removeprefix(BASE_SCHEMA) for each in (ref, above[-1]))
                message = f"rule {rule.index} names {allowed}, but APPEL lets that match all of {passed}"
                hint = "write `data only [...]` in the text language"
                yield LintFinding("leak", "warning", (rule,), message, hint, witness)
                break
        for part in dict.fromkeys(part for part in parts if isinstance(part, Declares)):
            if witness := self._accepted_with(rule, solver, GROUP_TAGS[part.axis], ANYTHING):
                written = spell(part, "STATEMENT")
                message = f"rule {rule.index} accepts on `{written}`, which is true whatever other {part.axis} there is"
                hint = f"write `{part.axis} only [...]` or `no {part.axis} in [...]`"
                yield LintFinding("leak", "warning", (rule,), message, hint, witness)

    def _url_leaks(self, rule: Rule, solver: Solver) -> Iterator[LintFinding]:
        """A `*` in or before the host of a URL pattern lets any site write the rest into its own address."""
        requests = (part for part, positive in signed(rule.condition) if positive and isinstance(part, Has))
        for pattern in (value for part in requests for key, value in part.attributes if key == "uri"):
            scheme, separator, rest = pattern.partition("://")
            site = scheme + separator + rest.partition("/")[0] if separator else pattern.partition("/")[0]
            if "*" not in site or "." not in site or not (witness := solver.smallest([self._atom("first", rule)])):
                continue
            for filler in (f"{_STRANGER}/", f"https://{_STRANGER}/", f".{_STRANGER}/"):
                url = pattern.replace("*", filler, 1).replace("*", "x")
                forged = witness._replace(url=url)
                host = url.split("://", 1)[-1].partition("/")[0]
                if _STRANGER in host and self._engine.match(forged.policy, **forged.request) is rule:
                    message = f"rule {rule.index} accepts the URL {pattern!r}, which any site can imitate"
                    yield LintFinding("leak", "warning", (rule,), message, 'name a site with `host is "..."`', forged)
                    return

    def _accepted_with(self, rule: Rule, solver: Solver, tag: str, wide: str) -> Witness | None:
        """A policy that the rule decides although its only statement has nothing but one wide term on an axis."""
        first, second, *_ = solver.statements()
        group = next(child for child in solver.children[first] if solver.tags[child] == tag)
        atoms = [self._atom("first", rule), ~Atom("present", (second,))]
        for number, option in enumerate(solver.options):
            if isinstance(term := option.element, Term) and term.axis == AXIS_OF[tag]:
                is_wide = (
                    option.kept and term.choice == "always" and wide in (option.written, term.attributes.get("ref"))
                )
                atoms.append(Atom("has", (group, number), is_wide))
        replayed = self._replayed(solver, atoms, rule)
        if replayed and replayed[1] is rule and rule not in self._true_rules(replayed[0], None):
            return replayed[0]
        return None
