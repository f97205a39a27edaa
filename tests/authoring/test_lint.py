"""Lint of more rules than one stage holds."""

import pytest

from policyengine import Engine
from policyengine.authoring.lint import RULES_IN_A_STAGE, findings_by_rule


@pytest.mark.parametrize("workers", [1, 2])
def test_a_rule_is_held_against_those_of_earlier_stages(monkeypatch, workers):
    monkeypatch.setattr("policyengine.support.parallel.PATIENCE", 0)
    hosts = [f"site{number}.example" for number in range(3 * RULES_IN_A_STAGE)]
    engine = Engine.from_text("\n".join(f'block if host is "{host}"' for host in [*hosts, hosts[0]]))
    *sound, [last] = findings_by_rule(engine, workers)
    assert sound == [[]] * len(hosts)
    assert (last.code, [rule.index for rule in last.rules]) == ("shadowed", [len(hosts) + 1, 1])


def test_a_witness_names_the_data_and_not_a_unit_that_is_inferred_from_it():
    engine = Engine.from_text("accept if disputes\nblock if some statement (data in [medical])")
    [conflict] = [found for each in findings_by_rule(engine, 1) for found in each if found.code == "conflict"]
    assert [term.names for term in conflict.witness.policy.statements[0].data] == [("medical",)]


def test_an_inferred_unit_still_tells_rules_apart_where_its_sources_do_not(run, write):
    old = write("old.rules", "accept if every statement (data only [fitness, sleep])\notherwise block")
    new = write("new.rules", "accept if every statement (data only [fitness, sleep, body_readings])\notherwise block")
    result = run("rules", "diff", old, new)
    assert (result.exit_code, "data: [body_readings]" in result.stdout) == (1, True)
