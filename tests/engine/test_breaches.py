import csv
import io
import json
import pickle

import pytest

from policyengine import Engine, read
from policyengine.engine.explanation import Explanation
from policyengine.inputs.document import Document

RULES = """
block "No sales calls" if some statement (purpose in [telemarketing])
block "Never true" if some statement (data in [biometrics])
limit "No precise location" if some statement (data in [precise_location])
limit "A year at most" if some statement (retention > 1 year)
otherwise block
"""
DECLARATION = """
name: Caller
statements:
  - {data: [phone], purposes: [telemarketing], recipients: [ours], retention: 2 years}
  - {data: [location], purposes: [current], recipients: [ours], retention: 1 day}
"""


def explained(rules, declaration=DECLARATION):
    engine = Engine.load(Document(rules.encode(), "my.rules"))
    return engine.decide(read(declaration.encode())[0]).explanation


@pytest.fixture
def check(run, tmp_path):
    (tmp_path / "my.rules").write_text(RULES)
    (tmp_path / "caller.yaml").write_text(DECLARATION)
    return lambda *options: run("check", tmp_path / "caller.yaml", "--rules", tmp_path / "my.rules", *options)


@pytest.mark.parametrize("declaration", [DECLARATION, DECLARATION.replace("location", "lokation")])
def test_each_reason_is_what_the_rule_would_say_alone(declaration):
    violations = explained(RULES, declaration).violations
    assert len(violations) >= 3
    for found in violations:
        alone = explained(RULES.strip().splitlines()[found.index - 1], declaration)
        assert (found.reason, found.matched) == (alone.reason, alone.matched)


def test_a_broad_term_only_may_break_a_rule():
    violations = explained(RULES).violations
    assert [(found.index, found.sure) for found in violations] == [(1, True), (3, False), (4, True)]
    assert (
        violations[1].reason
        == "It may break your rule “No precise location”: that depends on what it means by location data."
    )


def test_otherwise_counts_only_where_it_decides():
    assert [found.index for found in explained("block if never\notherwise block").violations] == [2]
    assert explained("accept if policy\notherwise block").violations == ()


def test_an_overruled_rule_says_so():
    told = explained("limit if policy\n" + RULES)
    assert told.verdict == "limit"
    assert [found.overruled_by for found in told.violations] == [None, 1, None, None]


def test_they_outlast_json_and_pickling():
    told = explained(RULES)
    assert Explanation.from_dict(told.to_dict(["violations"])).violations == told.violations
    assert pickle.loads(pickle.dumps(told)).violations == told.violations


@pytest.mark.parametrize("output", ["text", "json", "csv", "sarif", "html"])
def test_every_report_has_them_on_request(check, output):
    plain, full = check("--format", output), check("--format", output, "--all-rules")
    assert plain.exit_code == full.exit_code == 1
    assert "A year at most" not in plain.stdout
    assert all(words in full.stdout for words in ("No sales calls", "No precise location", "A year at most"))
    assert "Never true" not in full.stdout


def test_the_shapes_of_the_reports(check, tmp_path):
    [row] = csv.DictReader(io.StringIO(check("--format", "csv", "--all-rules").stdout))
    assert len(row["violations"].split(" | ")) == 3
    results = json.loads(check("--format", "sarif", "--all-rules").stdout)["runs"][0]["results"]
    assert [(it["ruleId"], it["level"]) for it in results] == [("block", "error"), *[("violation", "warning")] * 2]
    assert len({it["partialFingerprints"]["primaryLocationLineHash"] for it in results}) == 3
    assert check(tmp_path / "caller.yaml", "--all-rules").stdout.count("Rule 4 (limit): A year at most") == 2


def test_a_pool_has_the_violations_of_every_member(check, tmp_path):
    (tmp_path / "other.yaml").write_text("name: Scanner\nstatements: [{data: [biometrics], retention: 1 day}]")
    [whole] = check(tmp_path / "other.yaml", "--together", "--all-rules", "--format", "json").objects
    assert [found["index"] for found in whole["violations"]] == [1, 2, 3, 4]
    assert "Scanner" in whole["violations"][1]["reason"]
