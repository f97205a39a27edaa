"""Verdicts that a person would defend, with reasons that are true of the input."""

from itertools import combinations, pairwise
from pathlib import Path
from random import Random

import pytest

from policyengine import Engine, Policy, Statement, read
from policyengine.consequences.catalogue import Catalogue
from policyengine.engine.wording import unreadable
from policyengine.model.vocabulary import VOCABULARY
from tests import generators
from tests.declarations import entry, manifest, vendor, vendor_list

UNITS, PURPOSES = list(VOCABULARY.terms["data"]), list(VOCABULARY.terms["purpose"])
CIRCLES = ["ours", "service_providers", "delivery", "same", "other_recipient", "unrelated", "public"]
OTHER_CIRCLES = ["same", "advertisers", "data_brokers", "public"]
PERIODS = [0, 30, "legal_requirement", 2000, "indefinitely"]


def test_the_default_verdicts_that_few_would_dispute(run):
    result = run("rules", "test", "balanced", Path(__file__).with_name("cases") / "verdicts.yaml")
    assert "28 passed, 0 failed" in result.stdout


def test_an_explanation_asserts_only_what_is_named(engine):
    random, checked = Random(0), 0
    for policy in (generators.policy(random) for _ in range(300)):
        terms = [term for statement in policy.statements for term in statement.terms]
        named = {name for term in terms for name in (*term.named, term.declared)}
        spoken = {each.words for term in terms for each in term.broad}
        for risk in engine.decide(policy).actions:
            assert {*risk.because, *risk.uses} <= named
            assert all(each.words in spoken or each.words == unreadable(each.axis) for each in risk.broad)
            checked += 1
    assert checked > 1000


@pytest.mark.parametrize("category", sorted(VOCABULARY.categories))
def test_an_action_is_sure_only_if_every_member_of_a_category_gives_it(engine, category):
    def actions(name):
        return engine.decide(Policy([Statement.of([name, "user_id"], ["advertising"], ["public"], 30)])).actions

    for member in VOCABULARY.expand("data", [category]):
        chances = {risk.name: risk.probability for risk in actions(member)}
        assert all(chances.get(risk.name, 0) >= risk.probability for risk in actions(category) if risk.sure)


@pytest.mark.parametrize("seed", range(60))
def test_a_wider_circle_a_longer_time_or_less_choice_never_costs_less(engine, seed):
    random = Random(seed)
    data, purposes = random.sample(UNITS, random.randint(1, 8)), random.sample(PURPOSES, random.randint(1, 3))
    recipient, period = random.choice(CIRCLES), random.choice(PERIODS)

    def decided(recipient=recipient, period=period, choice="always"):
        return engine.decide(Policy([Statement.of(data, purposes, [recipient], period, choice)]))

    strictness = ["accept", "limit", "block"].index
    for chain in (
        [decided(recipient=each) for each in CIRCLES],
        [decided(recipient=each) for each in OTHER_CIRCLES],
        [decided(period=each) for each in PERIODS],
        [decided(choice=each) for each in ("opt-in", "opt-out", "always")],
    ):
        assert all(a.cost <= b.cost and strictness(a.verdict) <= strictness(b.verdict) for a, b in pairwise(chain))


@pytest.mark.parametrize(
    ("unit", "dollars"), [("bank_account", 101), ("biometrics", 91), ("messages", 73), ("precise_location", 22)]
)
def test_sharing_costs_about_what_people_were_found_to_ask_for_it(engine, unit, dollars):
    cost = engine.decide(Policy([Statement.of([unit], ["develop"], ["same"], 30)])).cost
    assert 2 / 3 < cost * 100 / dollars < 3 / 2


@pytest.mark.parametrize("rules", ["balanced", "strict"])
def test_advice_is_enough_and_the_smallest(rules):
    engine, random, sizes = Engine.load(rules), Random(1), set()
    for _ in range(60):
        parts = [
            [random.sample(UNITS, 2), random.sample(PURPOSES[9:], 2), random.sample(CIRCLES[2:], 2)] for _ in range(2)
        ]
        policy = Policy([Statement.of(*part, retention=30) for part in parts])
        if (told := engine.decide(policy).explanation).verdict != "block":
            continue

        def accepted(names, policy=policy, parts=parts):
            """Both if what is no longer shared is not collected, and if the service keeps it."""
            kept = [
                Statement.of(data, purposes, circles if written.without(set(names) & set(CIRCLES)) else "ours", 30)
                for (data, purposes, circles), written in zip(parts, policy.statements, strict=True)
            ]
            return all(engine.decide(it.without(names)).verdict == "accept" for it in (policy, Policy(kept)))

        names = sorted({name for part in parts for axis in part for name in axis})
        assert len(told.change) <= 3
        assert accepted([name for item in told.change for name in item.names]) == bool(told.change)
        # Striking a wide purpose takes its narrower ones along, which advice does not count on.
        if not any(VOCABULARY.terms["purpose"].get(name, {}).get("within") in names for name in names) and told.change:
            assert not any(map(accepted, combinations(names, len(told.change) - 1)))
        assert bool(told.change) != told.advice.startswith("No small change")
        sizes.add(len(told.change))
    assert len(sizes) > 2


def test_an_entry_that_does_not_track_never_counts_as_tracking(engine, write):
    tracking = Engine.load(
        write("a.rules", "block if some statement (data in [email, device_id] and purpose in [tracking])")
    )
    for purpose in ("ThirdPartyAdvertising", "Other", "Analytics"):
        entries = entry("DeviceID", purpose), entry("EmailAddress", purpose)
        assert "cross_site_tracking" not in [risk.name for risk in engine.decide(*read(manifest(*entries))).actions]
        [tracker] = read(manifest(*entries, NSPrivacyTracking=True))
        assert tracking.match(tracker) is None and engine.decide(tracker).verdict == "block"


def test_user_provided_data_is_not_messages(engine):
    [policy] = read(vendor_list(vendor(purposes=[1, 3, 4], dataDeclaration=[3, 7])))
    text = str(engine.decide(policy).explanation)
    assert "device identifiers" in text and "messages" not in text and "occupation" not in text


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("Pods/Maps/PrivacyInfo.xcprivacy", "No SDK"),
        ("Payload/A.app/Frameworks/Maps.framework/PrivacyInfo.xcprivacy", "No SDK"),
        ("<stdin>", "It may break"),
        ("Payload/A.app/PrivacyInfo.xcprivacy", "It is worth it"),
    ],
)
def test_a_rule_can_tell_an_sdk_from_the_app(write, source, reason):
    engine = Engine.load(write("a.rules", 'block "No SDK" if some statement (recipient in [sdk_vendor])'))
    [policy] = read(manifest(entry("PreciseLocation")), source=source)
    assert engine.decide(policy).explanation.reason.startswith(reason)


@pytest.mark.parametrize("kind", ["service_providers", "sdk_vendor"])
def test_a_rule_about_ours_covers_its_kinds_but_a_declared_ours_is_neither(write, kind):
    def fires(sought, declared):
        engine = Engine.load(write("a.rules", f"block if some statement (recipient in [{sought}])"))
        return engine.match(Policy([Statement.of(["email"], ["current"], [declared])])) is not None

    assert (fires("ours", kind), fires(kind, kind), fires(kind, "ours"), fires("others", kind)) == (
        True,
        True,
        False,
        False,
    )


def test_a_datum_is_not_told_with_the_use_of_another(engine):
    entries = entry("BrowsingHistory", "ThirdPartyAdvertising"), entry("SearchHistory", tracks=True), entry("Name")
    for risk in engine.decide(*read(manifest(*entries))).actions:
        assert not ("tracking" in risk.uses and {"browsing_history", "name"} & {*risk.because})


def test_what_the_user_came_for_is_not_to_be_declined(engine):
    posting = Statement.of(["photos_videos"], ["current"], ["public"], 30, "opt-in")
    assert engine.decide(Policy([posting])).explanation.advice == "Decline sharing with the public."


@pytest.mark.parametrize(
    ("statements", "reason"),
    [
        ("{data: [region], purposes: [current], recipients: [ours]}", "It is worth it."),
        (
            "{data: [region], purposes: [current], recipients: [ours], choice: opt-in}",
            "It is worth it, even if you agree to everything optional.",
        ),
    ],
)
def test_a_reason_speaks_of_what_is_optional_only_if_something_is(statements, reason):
    [policy] = read(f"statements: [{statements}]".encode(), source="a.yaml")
    assert Engine.load().decide(policy).explanation.reason == reason


@pytest.mark.parametrize("unit", sorted(Catalogue.load().only_inferred))
def test_declaring_an_inferred_unit_costs_no_less_than_any_data_that_gives_it(engine, unit):
    def cost(name):
        return engine.decide(Policy([Statement.of([name], ["advertising"], ["data_brokers"])])).cost

    ways = [it.premises for it in engine.catalogue.inferences if it.unit == unit]
    assert all(cost(unit) >= cost(premises[0]) for premises in ways if len(premises) == 1)


def test_a_rule_may_be_broken_by_an_inferred_unit_but_does_not_widen_its_own():
    def decide(rules, unit):
        return Engine.from_text(rules).decide(Policy([Statement.of([unit], ["current"], ["ours"], "1 day")]))

    doubted = decide("block if some statement (data in [medical])", "health_or_money")
    assert (doubted.verdict, "what it means by health or money" in doubted.reason) == ("block", True)
    assert decide("accept if some statement (data in [identity])\notherwise block", "email").verdict == "block"


def test_a_doubt_about_held_data_is_not_put_on_the_declaration(run, write):
    run("profile", "disclose", "shop.example", "medical")
    file = write("none.yaml", "statements: [{data: []}]")
    [result] = run("check", file, "--url", "https://shop.example/", "--format", "json").objects
    assert (result["verdict"], result["reason"].endswith("what it already has.")) == ("block", True)


def test_advice_not_to_share_does_not_take_the_data_for_uncollected():
    engine = Engine.from_text("block if some statement (data in [medical])")
    policy = Policy([Statement.of(["medical"], ["current"], ["delivery"], "30 days")])
    assert engine.decide(policy).explanation.advice.startswith("It would be accepted without collecting")
    engine = Engine.from_text("block if some statement (recipient in [delivery])")
    assert engine.decide(policy).explanation.advice == "It would be accepted without sharing with delivery services."


def test_advice_under_a_rule_says_if_declining_is_not_enough():
    engine = Engine.from_text("limit if some statement (purpose in [telemarketing])")
    counting = Statement.of(["page_views"], ["analytics"], ["ours"], "30 days", "opt-in")

    def advice(unit, choice):
        calls = Statement.of([unit], ["telemarketing"], ["ours"], "30 days", choice)
        return engine.decide(Policy([calls, counting])).explanation.advice

    assert advice("phone", "always") == "Decline analytics. Even then, it would not be accepted."
    # No sales call follows from the weather, but the rule objects all the same.
    assert advice("weather", "opt-out") == "Decline sales calls."


@pytest.mark.parametrize(
    "opening, is_loose", [("weigh if", True), ("block if not", True), ("accept if", False), ("block if", False)]
)
def test_not_in_is_warned_of_where_it_reads_as_none_and_is_not(opening, is_loose):
    engine = Engine.from_text(f"{opening} every statement (data not in [health])")
    assert [found.code for found in engine.diagnostics] == (["loose-not-in"] if is_loose else [])


def test_what_can_be_declined_only_in_part_is_told_so(engine):
    own = Statement.of(["phone"], ["telemarketing"], ["ours"], "30 days")
    sold = Statement.of(["phone"], ["telemarketing"], ["data_brokers"], choice="opt-out")
    assert engine.decide(Policy([own, sold])).explanation.advice == "Decline sales calls where that is optional."
    assert Policy([own]).without("telemarketing").statements[0].data == ()


def test_advice_to_decline_says_if_an_unreadable_term_still_stands_in_the_way(engine):
    sold = Statement.of(["phone"], ["telemarketing"], ["data_brokers"], choice="opt-out")
    unread = Statement.of(["shoe_size"], ["current"], ["ours"], "1 day")
    advice = engine.decide(Policy([sold, unread])).explanation.advice
    assert advice == "Decline sales calls. Even then, it could not be accepted: unknown unit 'shoe_size'."


def test_advice_says_what_else_must_go_with_a_statements_only_purpose():
    engine = Engine.from_text("block if some statement (purpose in [telemarketing] or recipient in [data_brokers])")

    def advice(*recipients):
        calls = Statement.of(["name", "phone"], ["telemarketing"], recipients, "30 days")
        return engine.decide(Policy([calls])).explanation.advice

    assert advice("ours") == "It would be accepted without sales calls."
    assert advice("ours", "data_brokers") == (
        "It would be accepted without sales calls, if all that it does for that stopped too: "
        "collecting name and phone number, and sharing with data brokers."
    )


def test_advice_that_drops_a_purpose_and_no_more_holds_if_the_data_is_kept(engine):
    random, checked = Random(0), 0
    for _ in range(300):
        data, use = random.sample(UNITS, 2), random.choice(PURPOSES)
        rest = [random.choice(CIRCLES)], random.choice(PERIODS)
        told = engine.decide(Policy([Statement.of(data, [use], *rest)])).explanation
        if [item.axis for item in told.change] == ["purpose"]:
            is_enough = engine.decide(Policy([Statement.of(data, ["current"], *rest)])).verdict == "accept"
            assert ("stopped too" not in told.advice) == is_enough
            checked += 1
    assert checked > 20


def test_a_purpose_is_not_told_after_collecting():
    engine = Engine.from_text("block if some statement (data in [sleep, weather] or purpose in [telemarketing])")
    statements = [
        Statement.of(["sleep", "weather", "email"], ["current"], ["ours"], 30),
        Statement.of(["phone"], ["current", "telemarketing"], ["ours"], 30),
    ]
    advice = engine.decide(Policy(statements)).explanation.advice
    assert advice.startswith("It would be accepted without sales calls, and without collecting sleep")


@pytest.mark.parametrize(
    ("kept", "told"), [(365, "up to 365 days"), (200, "up to 200 days"), ("stated_purpose", "the stated purpose")]
)
def test_a_risk_is_told_with_the_period_that_was_declared(engine, kept, told):
    policy = Policy([Statement.of(["precise_location"], ["current"], ["ours"], kept)])
    assert f"kept for {told}" in " ".join(str(engine.decide(policy).explanation).split())
