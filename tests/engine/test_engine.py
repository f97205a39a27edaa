import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from policyengine import Engine, Explanation, read
from tests import generators
from tests.generators import with_rules

GARBAGE = read(b'CP="This is not a P3P policy!"')[0]


@pytest.mark.parametrize(
    ("rules", "garbage", "silence"),
    [
        ("otherwise weigh", "limit", "limit"),
        ("accept if every statement (purpose only [admin])", "limit", "limit"),
        ("accept if not some statement (data in [health])", "limit", "limit"),
        ("accept if not enables spam", "limit", "limit"),
        ("accept if no policy or disputes", "limit", "accept"),
        ("block if some statement (data in [health])\notherwise accept", "limit", "accept"),
        ('block if some statement (data in [health])\naccept if host is "a.example"', "accept", "accept"),
        ("otherwise accept", "accept", "accept"),
    ],
)
def test_only_a_rule_that_owes_nothing_to_the_policy_accepts_a_bad_one(engine, rules, garbage, silence):
    engine = with_rules(engine, rules)
    assert [engine.decide(policy, "https://a.example/").verdict for policy in (GARBAGE, None)] == [garbage, silence]


def test_engines_and_decisions_pickle_and_decisions_do_not_change(examples):
    engine = Engine.load(rules=examples / "appel/careful.xml")
    [policy] = read(examples / "p3p/sweepstake.xml")
    decision = engine.decide(policy)
    engine_copy, policy_copy, decision_copy = pickle.loads(pickle.dumps((engine, policy, decision)))
    assert engine_copy.decide(policy_copy) == decision == decision_copy
    with pytest.raises(AttributeError):
        decision.verdict = "accept"
    with pytest.raises(TypeError):
        decision.critical["name"] = ()


def test_eight_threads_give_the_answers_of_one(engine):
    random = Random(4)
    rules = generators.text_rules(random, 3) + "block if enables telemarketing"
    documents = [generators.p3p_text(random).encode() for _ in range(80)]
    alone, shared = with_rules(engine, rules), with_rules(engine, rules)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda document: shared.decide(read(document)[0]).to_dict(), documents * 2))
    finally:
        sys.setswitchinterval(interval)
    assert answers == [alone.decide(read(document)[0]).to_dict() for document in documents * 2]


def command(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def test_another_package_can_add_readers(write, tmp_path):
    write("mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    write(
        "mine-1.dist-info/entry_points.txt",
        "[policyengine.readers]\nmine = mine:Lists\n[policyengine.rule_readers]\nmine = mine:Bans\n",
    )
    write(
        "mine.py",
        """
from policyengine import Policy, Statement
from policyengine.model.rules import Declares, Has, Rule, Ruleset

class Lists:
    recognises = lambda document: document.head.startswith("WE TAKE")
    read = lambda document: [Policy([Statement.of(document.text.split()[2:])], source=document.source)]

class Bans:
    recognises = lambda document: document.head.startswith("BAN")
    def read(document, names):
        return Ruleset((Rule(1, "limit", Has("POLICY", Has("STATEMENT", Declares("data", (document.text[4:],))))),))
""",
    )
    arguments = [
        "-m",
        "policyengine",
        "check",
        write("list", "WE TAKE weather"),
        "--rules",
        write("bans", "BAN weather"),
    ]
    assert command(*arguments, cwd=tmp_path).returncode == 3


def test_a_plain_check_imports_nothing_heavy(examples, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    arguments = ["-X", "importtime", "-m", "policyengine", "check", examples / "p3p/sweepstake.xml"]
    first, second = command(*arguments), command(*arguments)
    assert first.stdout == second.stdout != ""
    imported = {line.split("|")[-1].strip() for line in second.stderr.splitlines()}
    assert "clingo" in imported
    assert not imported & {
        "numpy",
        "pgmpy",
        "sklearn",
        "rich",
        "yaml",
        "pyparsing",
        "tomllib",
        "sqlite3",
        "jinja2",
        "importlib.metadata",
    }


def test_only_xml_imports_lxml(examples):
    result = command("-X", "importtime", "-m", "policyengine", "check", examples / "tcf/profilo-storage.json")
    assert result.stdout and "clingo" in result.stderr and "lxml" not in result.stderr


def test_a_damaged_or_unwritable_cache_changes_nothing(examples, tmp_path, monkeypatch, write):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    arguments = ["-m", "policyengine", "check", examples / "p3p/bookshop.xml"]
    expected = command(*arguments).stdout
    for file in (tmp_path / "cache").rglob("*.trees"):
        file.write_text("[{")
    assert command(*arguments).stdout == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a-file", "")))
    assert command(*arguments).stdout == expected


def test_policies_cannot_be_changed(examples):
    [policy] = read(examples / "p3p/bookshop.xml")
    statement = policy.statements[0]
    for value, field in ((policy, "name"), (statement, "data"), (statement.data[0], "names")):
        with pytest.raises(AttributeError):
            setattr(value, field, "x")
    for mapping in (policy.properties, policy.attributes, statement.attributes, statement.data[0].attributes):
        with pytest.raises(TypeError):
            mapping["k"] = 1


def test_comparing_and_pickling_a_decision_runs_no_solver(examples, monkeypatch):
    one, other = (Engine.load().decide(read(examples / "p3p/sweepstake.xml")[0]) for _ in range(2))
    with monkeypatch.context() as patch:
        patch.setattr("clingo.Control.solve", None)
        patch.setattr("clingo.Control.ground", None)
        copy = pickle.loads(pickle.dumps(one))
        assert one == other == copy and hash(one) == hash(copy)
    assert copy.to_dict() == one.to_dict() and copy.withhold


def test_an_explanation_survives_json_and_pickle(engine, examples):
    for name in ("p3p/sweepstake.xml", "app/Pods/AdBeacon/PrivacyInfo.xcprivacy"):
        told = engine.decide(read(examples / name)[0]).explanation
        copies = Explanation.from_dict(json.loads(json.dumps(told.to_dict()))), pickle.loads(pickle.dumps(told))
        assert [(copy, str(copy)) for copy in copies] == [(told, str(told))] * 2
        assert str(told).startswith("BLOCK") and told.reason in str(told)
