"""Offers, counter-offers and negotiation."""

import json
from itertools import combinations
from random import Random

import pytest

from policyengine import InputError, Policy, Statement, read
from policyengine.formats.native import writer as native_writer
from policyengine.offers import Appraisal, Offer, Offers
from tests import generators

CARD = Policy([Statement.of(["name", "phone", "purchase_history"], ["current", "telemarketing"], ["ours"], 365)])


@pytest.fixture
def offers(run, write):
    def offers(entries, *options, **fields):
        return run("offers", write("offers.json", json.dumps({"offers": entries, **fields})), *options)

    return offers


def test_the_papers_take_it_or_leave_it(run, examples, paper, home):
    [result] = run("offers", examples / "paper/junk-mail.yaml", *paper("junk-mail"), "--format", "json").objects
    [offer] = result["offers"]
    assert (offer["actions"], offer["cost"], offer["utility"], result["best"]) == (
        ["junk_mail"],
        0.44,
        0.56,
        "discount",
    )
    assert result["question"] == {
        "action": "junk_mail",
        "split": 0.425,
        "gain": pytest.approx(0.0208, abs=5e-5),
        "amount": 57.5,
        "currency": "USD",
        "loss": 0.575,
    }
    assert result["bother"] < result["question"]["gain"]
    assert not home.exists()


def test_the_papers_five_offers(run, examples, paper):
    [result] = run("offers", examples / "paper/section-5.yaml", *paper("section-5"), "--format", "json").objects
    assert [round(offer["utility"], 4) for offer in result["offers"]] == [0.7473, 0.7619, 0.7767, 0.7375, 0.7662]
    assert result["best"] == "three" and result["offers"][2]["actions"] == ["get_grades", "spam"]
    assert result["offers"][4]["reward_to_win"] == pytest.approx(0.063)


def test_an_offer_breaks_even_at_its_cost_and_in_money(run, offers, paper):
    def result(reward):
        entry = {"name": "a", "reward": reward, "statements": [{"data": ["name", "address"]}]}
        return offers([entry], *paper("junk-mail"), "--format", "json").objects[0]

    assert (result(0.44)["best"], result(0.4399)["best"], result(5)["question"]) == ("a", None, None)
    assert result(0)["offers"][0]["break_even_money"] is None
    run("profile", "price", "junk_mail", 10, "eur", *paper("junk-mail"))
    assert (result(0)["offers"][0]["break_even_money"], result(0)["currency"]) == (8, "EUR")


def test_an_offer_that_is_not_understood_is_taken_to_do_anything(offers):
    entries = [{"reward": 1, "statements": []}, {"statements": [{"data": ["*"]}]}]
    [result] = offers(entries, "--format", "json").objects
    vague, anything = result["offers"]
    assert result["best"] is None and vague["cost"] == anything["cost"] > 1 and vague["counter_offer"] is None


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([], "there is no offer"),
        ([{"name": "a"}], "needs `statements` or a `declaration`"),
        ([{"declaration": "missing.xml"}], "there is no file"),
        ([{"statements": [], "reward": "lots"}], "not a number"),
        ([{"statements": [], "rewrad": 1}], "did you mean 'reward'"),
        ([{"statements": [], "insists": ["emial"]}], "did you mean 'email'"),
        ([{"name": "a", "statements": []}] * 2, "two offers are called"),
    ],
)
def test_a_bad_offers_file_is_refused_with_its_line(offers, entries, cause):
    result = offers(entries)
    assert result.exit_code == 2 and cause in result.stderr and "offers.json:1" in result.stderr


def test_a_counter_offer_is_written_as_a_declaration_that_check_accepts(run, examples, tmp_path):
    file, target = examples / "offers/loyalty.yaml", tmp_path / "counter.yaml"
    [result] = run("offers", file, "--counter", "sweepstake", "-o", target, "--format", "json").objects
    [checked] = run("check", target, "--tolerance", 0.4, "--format", "json").objects
    assert (checked["verdict"], checked["cost"]) == ("accept", result["offers"][2]["counter_offer"]["cost"])
    assert run("offers", file, "--counter", "sweepstake").stdout == target.read_text()
    assert "acceptable as it is" in run("offers", file, "--counter", "newsletter").stderr


def test_a_counter_offer_leaves_what_the_service_insists_on(engine):
    def counter(*insists):
        appraisal = Appraisal(engine, Offers([Offer("card", CARD, 0.1, insists)]))
        found = appraisal.counter_offer(appraisal.valuations[0])
        return found and (found.withhold, found.exclude)

    assert counter() == (("phone",), ())
    assert counter("contact_details") == ((), ("telemarketing",))
    assert counter("phone", "telemarketing") is None


@pytest.mark.parametrize("seed", range(25))
def test_no_smaller_change_than_the_counter_offer_would_do(engine, seed):
    random = Random(seed)
    units, purposes = ["name", "email", "phone", "address", "cookie"], ["current", "telemarketing", "advertising"]
    statements = [
        Statement.of(generators.some(random, units), generators.some(random, purposes), [recipient], 30)
        for recipient in generators.some(random, generators.RECIPIENTS, 2)
    ]
    policy = Policy(statements)
    whole = engine.decide(policy)
    reward = whole.cost * random.uniform(0, 0.9)

    def will_do(names):
        left = engine.decide(policy.without(names))
        return left.cost <= reward and set(whole.units) - set(left.units) <= set(names)

    appraisal = Appraisal(engine, Offers([Offer("a", policy, reward)]))
    counter = appraisal.counter_offer(appraisal.valuations[0])
    names = counter.withhold + counter.exclude if counter else ()
    assert will_do(names)
    assert not any(will_do(fewer) for size in range(len(names)) for fewer in combinations(units + purposes, size))


def assert_reads_back(engine, policy):
    [copy] = read(native_writer.write(policy).encode())
    ours, theirs = engine.decide(policy), engine.decide(copy)
    assert (ours.verdict, ours.cost, ours.units) == (theirs.verdict, theirs.cost, theirs.units), policy.source


def test_a_written_declaration_reads_back_to_the_same_verdict(engine):
    random = Random(2)
    for policy in (generators.policy(random) for _ in range(200)):
        if policy.understood:
            assert_reads_back(engine, policy)
            assert_reads_back(engine, policy.without(generators.some(random, generators.UNITS + generators.PURPOSES)))
    with pytest.raises(InputError, match="not-understood"):
        native_writer.write(Policy([]))


@pytest.mark.parametrize("may_decline", ["true", "false"])
def test_an_offer_that_is_never_allowed_is_not_said_to_pay_too_little(run, write, may_decline):
    run("profile", "answer", "telemarketing", "never")
    offer = "{reward: 5, statements: [{data: [phone], purposes: [telemarketing], recipients: [ours]}]}"
    file = write("offers.yaml", f"may_decline: {may_decline}\noffers: [{offer}]")
    said = run("offers", file).stdout
    assert said.startswith("DECLINE  Every offer enables something that you never allow.")
    assert ("must be taken" in said, "Breaks even" in said) == (may_decline == "false", False)
    assert run("offers", file, "--format", "json").objects[0]["offers"][0]["reward_to_win"] is None


def test_an_offer_that_is_never_allowed_sets_no_bar_for_a_counter_offer(run, write):
    run("profile", "answer", "telemarketing", "never")
    statements = "statements: [{data: [phone, city], purposes: [current, telemarketing], recipients: [ours]}]"
    offers = f"[{{name: x, reward: 5, {statements}}}, {{name: y, reward: 3, {statements}}}]"
    [result] = run("offers", write("o.yaml", f"may_decline: false\noffers: {offers}"), "--format", "json").objects
    assert all(offer["counter_offer"] for offer in result["offers"])
