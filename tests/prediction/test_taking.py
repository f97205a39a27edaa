"""From the form to a personal verdict."""

import csv
import io
import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from policyengine import Engine, InputError, read
from policyengine.prediction.form import Form, information, rows_of
from policyengine.prediction.model import Model
from policyengine.prediction.smart_home import FACTORS, LEVELS
from policyengine.prediction.suggestions import suggest_rules
from policyengine.profile import Profile

WARY, RELAXED = "1\n1\n1\n1\ndeny\n4\n2, 12\n", "5\n5\n5\n5\nyes\n1\n\n"


def test_answers_go_to_the_profile_and_export_in_the_training_format(run, write):
    result = run(
        "survey", "take", "--random", "--seed", 0, "--price", input="7\n9\n6\n5\n" + WARY * 3 + RELAXED + "$12,50\n"
    )
    assert "not the validated scale" in " ".join(result.stdout.split()) and "Please answer" in result.stdout
    exported = run("survey", "export", "--participant", "=me").stdout
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert [(row["allow"], row["situations"], row["price"]) for row in rows[2:]] == [
        ("deny", "consent control", ""),
        ("allow", "none", ""),
        ("", "", "12.5"),
    ]
    assert (rows[0]["participant"], rows[0]["iuipc_awareness"]) == ("'=me", "6")
    flows = write("flows.csv", "data,purpose,device\nsleep,advertising,\n")
    own, read_back = (
        run("survey", "predict", "built-in", flows, *answers, "--format", "json").objects[0]["allow"]
        for answers in ([], ["--answers", write("answers.csv", exported)])
    )
    assert own == read_back < 0.2


def test_scores_from_elsewhere_replace_the_statements_and_stopping_loses_nothing(run):
    assert run("survey", "take", "--iuipc", "6,6.5,5.75", input=WARY + "3\n").exit_code == 130
    [row] = rows_of(Profile())
    assert (row["iuipc_awareness"], row["comfort"]) == (6.5, 1)
    assert {run("survey", "take", "--iuipc", scores).exit_code for scores in ("6,6", "6,6,8", "a,b,c", "nan,1,1")} == {
        2
    }


def test_the_form_refuses_what_it_did_not_ask():
    form = Form(Profile())
    with pytest.raises(InputError, match="does not answer"):
        form.answer_flow(form.random_flow(), {"comfort": 9})
    with pytest.raises(InputError, match="not a flow"):
        form.answer_flow(("a", "b", "c"), {})
    assert not rows_of(Profile())


def test_an_answered_flow_tells_less_than_a_fresh_one(run):
    model, flows = Model.load(), Model.load().layout.flows()[::5]
    before = information(model, [], flows, np.random.default_rng(0))
    answer = dict(zip(FACTORS, flows[before.argmax()], strict=True)) | {"allow": 1}
    after = information(model, [answer], flows, np.random.default_rng(0))
    assert after[before.argmax()] < after.max() / 2
    run("survey", "take", "--iuipc", "6,6,6", input=(WARY + RELAXED) * 2)
    assert len({row["purpose"] for row in rows_of(Profile())}) == 4


@pytest.mark.parametrize(("replies", "verdict"), [(WARY, "block"), (RELAXED, "limit")])
def test_the_verdict_is_personal_after_the_survey(run, examples, tmp_path, replies, verdict):
    rules = tmp_path / "mine.rules"
    assert run("survey", "rules").exit_code == 2
    run("survey", "take", "--iuipc", "6,6,6", "--seed", 0, input=replies * 4)
    assert run("survey", "rules", "-o", rules).exit_code == 0
    assert "accuracy is unknown" in " ".join(rules.read_text().replace("#", "").split())
    assert "accept" not in {rule.behaviour for rule in Engine.load(rules=rules).ruleset.rules}
    assert (
        run("check", examples / "thermostat.yaml", "--rules", rules, "--format", "json").objects[0]["verdict"]
        == verdict
    )
    assert run("check", examples / "p3p/bookshop.xml", "--rules", rules).exit_code == 0
    assert run("rules", "lint", rules).exit_code == 0
    assert run("survey", "rules", "-o", rules).exit_code == 2


def lock(*statements):
    return read(json.dumps({"device": "smart_lock", "statements": statements}).encode())[0]


def test_rules_say_what_the_model_predicts(model, strangers, write):
    real, seen = replace(model, origin="survey"), set()
    cells = list(product(list(LEVELS["data"])[:-1], list(LEVELS["purpose"])[:-1]))
    for start in range(0, 64, 8):
        own = [row | {"participant": "me"} for row in strangers[start : start + 8]]
        assert "\naccept" not in suggest_rules(model, model.read_answers(own))
        engine = Engine.load(rules=write("mine.rules", suggest_rules(real, real.read_answers(own))))
        said = {(row["data"], row["purpose"]): row["allow"] for row in sorted(own, key=lambda row: -row["allow"])}
        chances = real.predict([{"data": d, "purpose": p, "device": "smart_lock"} for d, p in cells], own)
        for (datum, purpose), chance in zip(cells, chances, strict=True):
            statement = {"data": [datum], "purposes": [purpose], "recipients": ["ours"], "retention": "30 days"}
            rule = engine.match(lock(statement))
            seen.add(outcome := rule and (rule.behaviour, rule.prompt))
            if (datum, purpose) in said:
                assert (outcome == ("block", False)) != said[datum, purpose]
            elif outcome == ("block", False):
                assert chance <= 0.15
            elif outcome in (("accept", False), None):
                assert chance >= 0.85
            else:
                assert (chance < 0.6) if rule.behaviour == "block" else (chance > 0.4)
            if outcome == ("accept", False):
                for extra in ({"data": ["email"]}, {"recipients": []}, {"purposes": []}, {"retention": "indefinitely"}):
                    other = engine.match(lock(statement, statement | extra))
                    assert not other or other.behaviour != "accept"
    assert {("block", False), ("block", True), ("weigh", True), ("accept", False)} <= seen


def rule_for(engine, data, purpose, **properties):
    statement = {"data": [data], "purposes": [purpose], "recipients": ["ours"], "retention": "stated_purpose"}
    return engine.match(read(json.dumps(properties | {"statements": [statement]}).encode())[0])


@pytest.mark.parametrize("datum", [*list(LEVELS["data"])[:-1], "email"])
def test_a_denial_blocks_with_or_without_a_device(write, datum):
    model, flow = Model.load(), {"data": datum, "purpose": "personalization"}
    answers = [flow | {"device": "smart_lock", "allow": 0}, flow | {"device": "smart_lights", "allow": 1}]
    engine = Engine.load(rules=write("mine.rules", suggest_rules(model, model.read_answers(answers))))
    for properties in ({}, {"device": "smart_lock"}):
        rule = rule_for(engine, datum, "personalization", **properties)
        assert (rule.behaviour, rule.prompt) == ("block", False)


def test_denying_a_use_at_home_does_not_block_server_logs(write):
    model = Model.load()
    answers = model.read_answers([{"data": "device_model", "purpose": "home_automation", "allow": 0}])
    engine = Engine.load(rules=write("mine.rules", suggest_rules(model, answers)))
    assert rule_for(engine, "device_model", "home_automation").description == "You said that you would not allow this"
    assert engine.decide(read(b'CP="NOI CUR ADM OUR STP COM NAV"')[0]).verdict == "accept"


def test_denying_an_unstated_purpose_blocks_a_statement_that_gives_none(write):
    model = Model.load()
    answers = model.read_answers([{"data": "weather", "purpose": "not_specified", "allow": 0}])
    engine = Engine.load(rules=write("mine.rules", suggest_rules(model, answers)))
    rule = engine.match(read(b'{"statements": [{"data": ["weather"], "recipients": ["ours"]}]}')[0])
    assert (rule.behaviour, rule.prompt) == ("block", False)
    assert rule_for(engine, "weather", "home_safety") != rule


def test_guesses_apply_to_uses_at_home_but_not_to_ordinary_sites(write):
    model = Model.load()
    answers = [{"data": datum, "purpose": "home_safety", "allow": 0, "comfort": 1} for datum in ("weather", "sleep")]
    engine = Engine.load(rules=write("mine.rules", suggest_rules(model, model.read_answers(answers))))
    assert rule_for(engine, "messages", "home_control").behaviour == "block"
    assert rule_for(engine, "messages", "current", device="smart_lock").behaviour == "block"
    assert getattr(rule_for(engine, "messages", "current"), "behaviour", None) != "block"


def test_the_words_of_a_prompt_are_answers(run):
    replies = "Strongly  agree\nneither\n1 strongly disagree\nvery comfortable\n1\n1\n1\ndeny\nnever\n"
    result = run("survey", "take", "--flows", 1, input=replies + "it is kept for long, 2\n")
    assert "Please" not in result.stdout
    [row] = rows_of(Profile())
    assert list(map(row.get, ("iuipc_control", "iuipc_collection", "comfort", "notification"))) == [7, 1, 5, 1]
    assert row["situations"] == "consent retention"


def rules_after(write, *answers):
    model = Model.load()
    rows = [{"data": data, "purpose": purpose, "allow": allow} for data, purpose, allow in answers]
    return Engine.load(rules=write("mine.rules", suggest_rules(model, model.read_answers(rows))))


@pytest.mark.parametrize("purpose", ["advertising", "personalization", "profiling", "home_safety", "not_specified"])
def test_denials_leave_the_broad_and_unreadable_terms_of_websites_alone(write, purpose):
    engine = rules_after(write, *((datum, purpose, 0) for datum in ("messages", "device_model", "lifestyle")))
    sites = [
        b'CP="NOI CUR ADM TAI PSA PSD IVD OUR STP COM NAV CNT PRE DEM LOC"',
        b"<POLICY><STATEMENT><RETENTION><indefinitely/></RETENTION></STATEMENT></POLICY>",
    ]
    assert [engine.match(read(site)[0]) for site in sites] == [None, None]


@pytest.mark.parametrize("datum", list(LEVELS["data"])[:-1])
def test_an_allowed_use_is_neither_blocked_by_a_guess_nor_asked_about(write, datum):
    denied = [(other, "advertising", 0) for other in ("sleep", "weather", "calendar", "energy_use") if other != datum]
    engine = rules_after(write, *denied[:3], (datum, "advertising", 1))
    rule = rule_for(engine, datum, "advertising", device="smart_lock")
    assert (rule.description, rule.prompt) == ("You said that you would allow this", False)


@pytest.mark.parametrize(
    ("companies", "government", "blocked"),
    [
        (1, 5, {"same", "advertisers"}),
        (5, 1, {"authorities"}),
        (1, 1, {"same", "advertisers", "authorities"}),
    ],
)
def test_other_companies_and_the_government_each_get_their_own_rule(run, tmp_path, companies, government, blocked):
    run("survey", "take", "--iuipc", "1,1,1", input=f"5\n{companies}\n{government}\n5\nallow\n4\n2\n" * 4)
    run("survey", "rules", "-o", tmp_path / "mine.rules")
    engine = Engine.load(tmp_path / "mine.rules")

    def is_blocked(recipient):
        rule = engine.match(lock({"data": ["device_states"], "purposes": ["home_control"], "recipients": [recipient]}))
        return rule is not None and "may go to" in rule.description

    assert set(filter(is_blocked, ["ours", "same", "advertisers", "authorities"])) == blocked
