"""Each fast or clever path against a plain one, on seeded random rules and policies."""

from random import Random

import clingo
import pytest
from clingo.script import enable_python

from policyengine import read
from policyengine.authoring.difference import Comparison
from policyengine.authoring.formatting import formatted
from policyengine.authoring.lint import Linter
from policyengine.inputs import syntax
from policyengine.inputs.document import Document
from policyengine.model.knowledge import program
from policyengine.preferences.appel import writer as appel_writer
from policyengine.preferences.failures import why_not
from policyengine.preferences.matching import circuit
from policyengine.preferences.matching.facts import evidence_facts, rule_facts
from policyengine.preferences.text import writer as text_writer
from tests import generators
from tests.generators import with_rules

enable_python()


@pytest.fixture(scope="module")
def situations():
    random = Random(0)
    return [generators.situation(random) for _ in range(400)]


def true_rules(engine, policy, url, third_party):
    return [rule.index for rule in engine.matcher.true_rules(engine.evidence(policy, url, third_party=third_party))]


def solved(engine, evidence):
    control = clingo.Control(["--warn=none"])
    facts = [*rule_facts(engine.matcher), *evidence_facts(evidence, engine.catalogue.vocabulary)]
    control.add("\n".join([program("core"), program("tests"), "#show fires/1.", *facts]))
    control.ground()
    with control.solve(yield_=True) as models:
        [symbols] = [model.symbols(shown=True) for model in models]
    return [sorted(each.arguments[0].number for each in symbols if each.name == name) for name in ("fires", "first")]


@pytest.mark.parametrize("seed", range(20))
def test_the_matcher_agrees_with_clingo_on_the_facts(engine, seed):
    random = Random(seed)
    engine = with_rules(engine, generators.any_rules(random, 12))
    for _ in range(8):
        policy, url, third_party = generators.situation(random)
        fires, first = solved(engine, engine.evidence(policy, url, third_party=third_party))
        assert true_rules(engine, policy, url, third_party) == fires
        rule = engine.match(policy, url, third_party=third_party)
        assert ([rule.index] if rule else []) == first


@pytest.mark.parametrize("seed", range(4))
def test_passing_over_statements_by_their_data_changes_no_match(engine, situations, seed, monkeypatch):
    """One rule that needs no datum is enough to stop that, so each rule stands alone."""
    random = Random(seed)
    texts = [generators.any_rules(random, 1) for _ in range(20)]
    for connective in generators.CONNECTIVES:
        data = f'<DATA-GROUP appel:connective="{connective}"><DATA ref="#user.name"/></DATA-GROUP>'
        rule = f'<appel:RULE behavior="block"><POLICY><STATEMENT>{data}</STATEMENT></POLICY></appel:RULE>'
        texts.append(generators.ruleset_xml(rule))

    def matches():
        engines = [with_rules(engine, text) for text in texts]
        return [[true_rules(each, *situation) for situation in situations[:80]] for each in engines]

    quick = matches()
    monkeypatch.setattr(circuit, "needs_a_datum", lambda condition: False)
    assert quick == matches()


@pytest.mark.parametrize("seed", range(20))
def test_conversion_there_and_back_keeps_every_verdict(engine, situations, seed):
    original = current = with_rules(engine, generators.any_rules(Random(seed), 10))
    for writer in (text_writer, appel_writer, text_writer):
        current = with_rules(engine, writer.write(current.ruleset))
        for policy, url, third_party in situations[:60]:
            assert true_rules(current, policy, url, third_party) == true_rules(original, policy, url, third_party)
            verdicts = {each.decide(policy, url, third_party=third_party).verdict for each in (original, current)}
            assert len(verdicts) == 1


@pytest.mark.parametrize("seed", range(10))
def test_formatting_keeps_the_rules_and_settles_at_once(engine, seed):
    random = Random(seed)
    for text in (
        generators.text_rules(random, 10),
        text_writer.write(with_rules(engine, generators.appel_rules(random, 5)).ruleset),
    ):
        once = formatted(Document(text.encode()))
        assert formatted(Document(once.encode())) == once
        assert with_rules(engine, once).matcher.conditions == with_rules(engine, text).matcher.conditions


@pytest.mark.parametrize("seed", range(6))
def test_every_false_rule_has_a_reason(engine, situations, seed):
    engine = with_rules(engine, generators.any_rules(Random(seed), 8))
    for policy, url, third_party in situations[:25]:
        evidence = engine.evidence(policy, url, third_party=third_party)
        false = [rule for rule in engine.ruleset.rules if rule not in engine.matcher.true_rules(evidence)]
        together = why_not(false, evidence, engine.matcher)
        assert all(together) and together == [why_not([rule], evidence, engine.matcher)[0] for rule in false]


@pytest.mark.parametrize("seed", range(4))
def test_parsing_by_outline_gives_the_trees_of_plain_parsing(engine, seed):
    random = Random(seed)
    converted = text_writer.write(with_rules(engine, generators.appel_rules(random, 20)).ruleset).split("\n\n")
    items = [*generators.text_rules(random, 40).splitlines(), *converted, 'block "[a]" if host in["\\"]",b]prompt “”']
    grammar = syntax.grammar("rules")
    for item in items:
        cut = random.randrange(6, len(item))
        slip = item[:cut] + random.choice(['"', "[", "]", "[a]", '"\0"', "\0", " ", ""]) + item[cut + 1 :]
        for text in (item.strip(), slip.strip()):
            plain = syntax.grammar("common").parse_item(grammar.GRAMMAR, text)
            assert grammar.parse_rule_item(text) == plain


def test_parsing_by_outline_tells_names_from_keywords_in_any_place():
    grammar = syntax.grammar("rules")
    words = [
        "has",
        "text",
        "prompt",
        "id",
        "party",
        "Third-Party",
        "in",
        "IS",
        "days",
        "_0",
        "_1",
        "a.b",
        "a-",
        "7",
        "x",
    ]
    words += ["007", "1,5", "2.5", "1e-3", "3days", "999999000000.0", "1234567890123"]
    items = [
        'block if vendor id is 7 or third party and sdk is x prompt "x"',
        'limit if some statement ( has PURPOSE ( only ( has admin with required "y" , has text "z" ) ) )',
        "accept if every statement ( data not in email unless opt-in and retention <= 3 days )",
        "set few = email",
        "tolerance = 2",
    ]
    for tokens in map(str.split, items):
        for at in range(len(tokens)):
            for word in words:
                text = " ".join([*tokens[:at], word, *tokens[at + 1 :]])
                assert grammar.parse_rule_item(text) == syntax.grammar("common").parse_item(grammar.GRAMMAR, text)


def test_rules_that_differ_only_in_names_and_numbers_are_parsed_once(monkeypatch):
    grammar = syntax.grammar("rules")
    grammar.parse_rule_item(
        "block if some statement (data in email and has PURPOSE (has admin) and retention > 3 days)"
    )
    monkeypatch.setattr(grammar.GRAMMAR, "parse_string", None)
    assert grammar.parse_rule_item(
        "block if some statement (data in gender and has PURPOSE (has contact) and retention > 40 days)"
    )


def replay(witness):
    return read(witness.text.encode())[0] if witness.text else None, witness.url, witness.third_party


@pytest.mark.parametrize("seed", range(24))
def test_dead_rules_never_fire_and_witnesses_behave_as_claimed(engine, situations, seed):
    engine = with_rules(engine, generators.any_rules(Random(seed), 6))
    linter = Linter(engine)
    outcomes = [true_rules(engine, *situation) for situation in situations]
    findings = [finding for rule in engine.ruleset.rules for finding in linter.findings(rule)]
    assert findings
    for finding in findings:
        blamed, *others = (rule.index for rule in finding.rules)
        if finding.code in ("unsatisfiable", "shadowed"):
            assert all(set(true) & set(others) for true in outcomes if blamed in true), finding.message
        if finding.witness:
            true = true_rules(engine, *replay(finding.witness))
            assert blamed in true
            if finding.code == "conflict":
                assert true[0] == others[0]
            else:
                assert (true[0] == blamed) == (finding.code != "shadowed")


@pytest.mark.parametrize("seed", range(8))
def test_diff_finds_every_change_of_verdict_that_samples_show(engine, situations, seed):
    random = Random(seed)
    lines = generators.text_rules(random, 4).splitlines(keepends=True)
    old, new = (with_rules(engine, "".join(each)) for each in (lines, random.sample(lines, 3 + seed % 2)))

    def verdicts(policy, url, third_party):
        return tuple(side.decide(policy, url, third_party=third_party).verdict for side in (old, new))

    differences = list(Comparison(old, new).differences())
    clear = (each for each in situations if each[0] and each[0].is_clear(engine.catalogue.vocabulary))
    sampled = {verdicts(*situation) for situation in clear}
    assert {pair for pair in sampled if pair[0] != pair[1]} <= {(each.old, each.new) for each in differences}
    for difference in differences:
        if "weigh" not in (difference.old, difference.new):
            assert verdicts(*replay(difference.witness)) == (difference.old, difference.new)
