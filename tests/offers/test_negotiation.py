"""Both sides of a negotiation, and the command that plays them."""

import json
from random import Random

import pytest

from policyengine import Engine, InputError, Policy, Statement, read
from policyengine.offers import (
    Amounts,
    Negotiation,
    Offer,
    Reply,
    Site,
    bargain,
    read_offers,
    read_site,
    simulated_people,
)
from policyengine.personal import PersonalEngine
from policyengine.utility.defaults import Rate

CARD = Policy([Statement.of(["name", "phone", "purchase_history"], ["current", "telemarketing"], ["ours"], 365)])
OPENING = Offer("card", CARD, 0.1)
SHOP = Site({"phone": 0.3, "telemarketing": 0.25, "purchase_history": 0.12, "name": 0.03}, patience=4)


def test_the_user_gains_most_of_what_the_deal_is_worth(engine):
    deal = bargain(Negotiation(engine), SHOP, [OPENING])
    assert deal.move == "accept" and deal.cost == engine.decide(CARD).cost
    assert deal.offer.reward == pytest.approx(0.9 * 0.7)


def test_insisting_on_a_unit_raises_its_estimate_and_the_price(engine):
    def after(insists):
        negotiation = Negotiation(engine)
        reply = negotiation.respond(OPENING._replace(insists=insists))
        return negotiation.learned(), reply

    (plain, _), (insisted, reply) = after(()), after(("phone",))
    assert insisted["phone"].median > 2 * plain["phone"].median
    assert next(iter(insisted)) == "phone" and "phone" not in reply.struck

    def most_asked(site):
        negotiation = Negotiation(engine)
        bargain(negotiation, site, [OPENING])
        return negotiation.history[-1][1].offer.reward

    assert most_asked(SHOP) > 2 * most_asked(Site({"purchase_history": 0.12, "name": 0.03}, patience=4))


def test_refusals_bring_the_price_down_but_never_below_the_cost(engine):
    negotiation, offer = Negotiation(engine), OPENING._replace(insists=("phone", "telemarketing"))
    replies = [negotiation.respond(offer) for _ in range(6)]
    assert replies[-1].move == "decline" and negotiation.over
    assert replies[0].offer.reward > replies[-2].offer.reward
    assert all(reply.offer.reward >= reply.cost > 0.1 for reply in replies[:-1])
    with pytest.raises(ValueError, match="over"):
        negotiation.respond(offer)


def test_a_proposal_that_is_agreed_to_is_kept(engine):
    negotiation = Negotiation(engine)
    proposal = negotiation.respond(OPENING).offer
    assert negotiation.respond(proposal)[:2] == ("accept", proposal)


@pytest.mark.parametrize(("reward", "move"), [(0.1, "decline"), (0.3, "accept")])
def test_a_last_offer_is_taken_or_left(engine, reward, move):
    assert Negotiation(engine).respond(Offer("card", CARD, reward, final=True)).move == move
    assert Negotiation(engine, rounds=1).respond(Offer("card", CARD, reward)).move == move


@pytest.mark.parametrize(
    "rule",
    [
        "block if some statement (data in [phone])",
        'block if host is "shop.example" and some statement (data in [phone])',
    ],
)
def test_no_price_buys_what_the_rules_block(rule):
    engine, generous = Engine.from_text(rule), Site({"phone": 50}, patience=3)
    negotiation = Negotiation(engine, url="https://shop.example/")
    assert bargain(negotiation, generous, [Offer("card", CARD, 20)]).move == "decline"
    assert all(reply.move == "decline" or "phone" in reply.struck for _, reply in negotiation.history)


def test_an_unclear_offer_is_never_bargained_over(engine):
    assert Negotiation(engine).respond(Offer("vague", Policy([]), 0.3)).move == "decline"


@pytest.mark.parametrize("seed", range(8))
def test_neither_side_ever_loses_by_a_deal(engine, seed):
    random = Random(seed)
    [person] = simulated_people(engine, 1, seed)
    values = {name: random.uniform(0.05, 0.4) for name in ("name", "phone", "purchase_history", "telemarketing")}
    site = Site(values, random.randint(2, 8), temperament=random.choice(["firm", "steady", "eager"]))
    negotiation = Negotiation(person)
    deal = bargain(negotiation, site, [OPENING])
    assert len(negotiation.history) <= 6
    for _, reply in negotiation.history:
        assert reply.offer is None or reply.offer.reward >= person.decide(reply.offer.policy).cost
    assert deal.offer is None or deal.offer.reward <= site.value(negotiation.terms(deal.offer).items)


def test_a_site_insists_concedes_and_leaves():
    def proposal(reward, *struck):
        return Reply("counter", Offer("card", CARD.without(struck), reward), struck)

    counter = SHOP.answer(OPENING, proposal(0.01, "phone", "name"), 2)
    assert counter.insists == ("phone",) and counter.policy.statements[0].data[0].names == ("phone",)
    rewards = [SHOP.answer(OPENING, proposal(9), number) for number in (2, 3, 4)]
    assert [round(offer.reward, 3) for offer in rewards] == [0.277, 0.453, 0.63]
    assert [offer.final for offer in rewards] == [False, False, True]
    cheap = proposal(0.2, "name")
    assert SHOP.answer(OPENING, cheap, 2) is cheap.offer and SHOP.answer(OPENING, cheap, 5) is None


@pytest.mark.parametrize(("pick", "move"), [("certain", "accept"), ("gamble", "decline"), (None, "accept")])
def test_it_asks_about_a_close_call(junk_mail, profile, pick, move):
    asked = []
    negotiation = Negotiation(PersonalEngine(junk_mail, profile), ask=lambda question: asked.append(question) or pick)
    offer = Offer("discount", Policy([Statement.of(["name", "address"])]), 0.46, final=True)
    assert negotiation.respond(offer).move == move
    assert [question.split for question in asked] == [0.425]


@pytest.fixture
def rewards(write):
    def rewards(*written, rate=None):
        entries = [{"reward": reward, "statements": [{"data": ["email"]}]} for reward in written]
        offers = read_offers(write("offers.json", json.dumps({"offers": entries})), amounts=Amounts(rate))
        return [offer.reward for offer in offers.offers]

    return rewards


def test_money_is_read_as_people_write_it(rewards):
    assert rewards("12.50 EUR", "12,5 eur", "€12.50", "EUR 12.50", "12,50 €", "12.5 Euros", 0) == [*[0.125] * 6, 0]
    assert rewards("3000 JPY", rate=Rate(15000, "JPY")) == [0.2]


@pytest.mark.parametrize(
    ("written", "rate", "said"),
    [
        (["10 USD"], Rate(50, "EUR"), "your prices are in EUR"),
        (["10 USD", "10 EUR"], None, "the other amounts are in USD"),
        (["1000 JPY"], None, "no default rate for JPY"),
        (["1,000 EUR"], None, "not a clear amount"),
        (["10 EUR", 5], None, "some are not"),
        ([5, "10 EUR"], None, "some are not"),
    ],
)
def test_money_that_is_not_clear_is_refused(rewards, written, rate, said):
    with pytest.raises(InputError, match=said):
        rewards(*written, rate=rate)


@pytest.mark.parametrize(
    "line",
    ["values: {phon: 1}", "values: [phone]", "values: {phone: -1}", "patience: 0", "margin: 10", "temperament: x"],
)
def test_a_faulty_site_file_names_its_line(write, line):
    text = f"# A shop\n{line}\n" + ("" if line.startswith("values") else "values: {phone: 1}\n")
    with pytest.raises(InputError) as failure:
        read_site(write("site.yaml", text))
    assert failure.value.diagnostics[0].line == 2


def test_the_deal_is_written_and_recorded(run, examples, tmp_path, engine, home):
    files = examples / "offers/card.yaml", "--site", examples / "offers/shop.yaml"
    result = run(
        "negotiate", *files, "--service", "shop.example", "--record", "-o", tmp_path / "deal.yaml", "--format", "json"
    )
    [account] = result.objects
    assert account["deal"]["reward"] == pytest.approx(0.63) and account["rate"] == {"amount": 100, "currency": "EUR"}
    assert engine.decide(read(tmp_path / "deal.yaml")[0]).cost == account["deal"]["cost"]
    assert "phone" in run("profile", "show").stdout


@pytest.mark.parametrize(
    ("typed", "status", "said"),
    [
        ("yes\n", 0, "DEAL"),
        ("what\n5 USD\nLeave\n", 1, "The site left."),
        ("30,50 with phone and telemarketing, final\n", 0, "Accept 30.50 EUR for the loyalty card."),
        ("no final\n", 1, "No offer is both allowed and worth its cost."),
        ("no\n", 2, "the input ended before the site replied"),
    ],
)
def test_the_sites_replies_can_be_typed(run, examples, typed, status, said):
    result = run("negotiate", examples / "offers/card.yaml", input=typed)
    assert result.exit_code == status and said in result.output


def test_a_site_tries_its_offer_on_simulated_people(run, examples):
    files = examples / "offers/card.yaml", "--site", examples / "offers/shop.yaml"
    [trial] = run("negotiate", *files, "--people", "4", "--format", "json").objects
    assert trial["people"] == 4 and trial["deals"] and all(deal["profit"] > 0 for deal in trial["deals"])


@pytest.mark.parametrize(
    ("insisted", "without"),
    [
        ("phone, telemarketing", ["precise_location", "tracking"]),
        ("Phone number", ["precise_location"]),
    ],
)
def test_only_what_is_insisted_on_comes_back(run, write, insisted, without):
    statements = [
        {"data": ["name"], "purposes": ["current"], "recipients": ["ours"], "retention": "1 year"},
        {
            "data": ["phone", "precise_location"],
            "purposes": ["telemarketing", "tracking"],
            "recipients": ["advertisers"],
        },
    ]
    offers = write("gym.json", json.dumps({"offers": [{"reward": "5 EUR", "statements": statements}]}))
    result = run("negotiate", offers, "--format", "json", input=f"20 with email\n20 with {insisted} final\n")
    first, second = result.objects[0]["rounds"]
    assert first["offer"]["without"] == ["phone", "precise_location", "telemarketing", "tracking"]
    assert second["offers"][0]["without"] == without and second["offers"][0]["cost"] > 0.1
    assert "'email' is not in the offer" in result.stderr


def test_a_site_is_told_when_it_opens_above_its_values(run, examples, write):
    site = write("site.yaml", "values: {email: 50 EUR}\npatience: 1")
    assert "pays at most 0 EUR" in run("negotiate", examples / "offers/card.yaml", "--site", site).stderr


def test_saved_rules_hold_in_a_negotiation(run, examples, home):
    home.mkdir(exist_ok=True)
    (home / "my.rules").write_text("block if some statement (data in [phone])")
    files = examples / "offers/card.yaml", "--site", examples / "offers/shop.yaml"
    assert (run("negotiate", *files).exit_code, run("negotiate", *files, "--no-profile").exit_code) == (1, 0)


def test_a_question_on_a_terminal_is_in_the_offers_currency_and_its_answer_counts(terminal, examples, profile):
    files = [examples / "offers/card.yaml", "--site", examples / "offers/shop.yaml"]
    status, screen, output = terminal("negotiate", *files, "--ask", "--format", "json", typed=["1", ""])
    assert "Salespeople ring you." in screen and "EUR, and are spared that" in screen
    first, *_, last = json.loads(output)["rounds"]
    assert status == 0 and last["offer"]["cost"] < first["offers"][0]["cost"]
    assert [answer.action for answer in profile.snapshot().answers] == ["telemarketing"]


@pytest.mark.parametrize("replies", [["q"], ["s", ""]], ids=["quit", "skip"])
def test_a_question_that_is_refused_is_not_put_again_in_the_next_round(terminal, examples, replies):
    typed = ["no with phone and telemarketing", "no", *replies, "no", "yes"]
    status, screen, output = terminal("negotiate", examples / "offers/card.yaml", "--ask", typed=typed)
    assert screen.count("Which would you rather have") == 1
    assert status == 0 and "Round 5" in output
