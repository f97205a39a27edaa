"""What answers in money, as odds, and of "never" do to verdicts."""

import shutil
from random import Random

import pytest

from policyengine import Policy, Statement
from policyengine.offers import Appraisal, Offer, Offers
from policyengine.personal import Interview, PersonalEngine
from policyengine.personal.typical import typical_services
from policyengine.profile import Answer, Profile
from tests.conftest import ROOT
from tests.personal.people import person, services, sitting

NEWSLETTER = Policy([Statement.of(["email", "name"], ["current", "marketing_messages"], ["ours"], 365)])
CALLS = Policy([Statement.of(["phone"], ["current", "telemarketing"], ["ours"], 30)])


def blocks(engine, policies):
    return sum(engine.decide(policy).verdict == "block" for policy in policies)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "sign"), [("wary", 1), ("easy-going", -1)])
def test_six_questions_move_verdicts_the_persons_way(engine, profile, kind, sign, seed):
    random, mine, met = Random(seed), PersonalEngine(engine, profile), services(60)
    list(sitting(mine, person(engine, kind, 0, random), 6, random))
    assert sign * (blocks(mine, met) - blocks(engine, met)) > 0


@pytest.mark.parametrize("pick", ["certain", "gamble"])
def test_the_amount_is_where_the_sides_are_equal_and_its_split_says_the_same(engine, tmp_path, pick):
    by_money, by_split = (PersonalEngine(engine, Profile(tmp_path / name)) for name in "ab")
    interview = Interview(by_money)
    for _ in range(4):
        question = interview.next_question()
        interview.answer(question, pick)
        assert ((1 - by_money.weights.utilities[question.action]) * 100 > question.amount) == (pick == "gamble")
        by_split.profile.add_answer(Answer(question.action, question.split, pick))
    by_split.refresh()
    assert by_split.weights.utilities == pytest.approx(by_money.weights.utilities)


def test_stored_odds_keep_their_direction_and_stay_sensible(engine, home):
    home.mkdir()
    shutil.copy(ROOT / "tests/stored/profile-1.sqlite", Profile().path)
    mine = PersonalEngine(engine, Profile())
    general, at_shop = (mine.weights_for(service).utilities["spam"] for service in (None, "shop.example"))
    assert general < engine.weights.utilities["spam"] < at_shop
    assert mine.decide(NEWSLETTER).verdict == "accept"
    assert 0 <= blocks(mine, typical_services()) - blocks(engine, typical_services()) <= 4


@pytest.mark.parametrize(("split", "pick"), [(0, "gamble"), (1, "certain"), (1, "gamble"), (0, "certain")])
def test_odds_beyond_anyones_stay_within_the_levels(engine, profile, split, pick):
    for action in ("spam", "identity_theft"):
        profile.add_answer(Answer(action, split, pick))
        ratio = (1 - PersonalEngine(engine, profile).weights.utilities[action]) / (1 - engine.weights.utilities[action])
        assert 0.03 < ratio < 4


def test_never_blocks_whatever_enables_it_and_can_be_seen_and_undone(run, write, engine, profile):
    file = write("calls.yaml", "statements: [{data: [phone], purposes: [telemarketing], recipients: [ours]}]")
    accepting = "--rules", write("a.rules", "otherwise accept")
    assert "now blocked" in run("profile", "answer", "telemarketing", "never").stdout
    result = run("check", file, *accepting)
    assert result.exit_code == 1 and "you never allow: sales calls" in result.stdout
    assert "sales calls (telemarketing): never allowed" in run("profile", "show").stdout

    mine = PersonalEngine(engine, profile)
    assert mine.decide(CALLS).explanation.advice == "It would be accepted without sales calls."
    assert mine.decide(Policy([Statement.of(["phone"], ["current"], ["ours"], 30)])).verdict == "accept"
    appraisal = Appraisal(mine, Offers([Offer("rich", CALLS, 50)]))
    assert appraisal.best is None and appraisal.counter_offer(appraisal.valuations[0]) is not None

    run("profile", "answer", "telemarketing", "allow")
    assert run("check", file, *accepting).exit_code == 0


def test_a_sum_beyond_the_levels_is_believed(run):
    assert "is now 500 USD" in run("profile", "answer", "spam", "more", 500).stdout
    assert run("profile", "answer", "spam", "more", "nan").exit_code == 2


def test_what_version_2_stored_opens_whole(run, engine, profile, tmp_path):
    assert run("profile", "import", ROOT / "tests/stored/export-2.json").exit_code == 0
    weights = PersonalEngine(engine, profile).weights
    assert weights.never == {"model_training"} and 1 - weights.utilities["spam"] > 0.2
    stored = Profile(shutil.copy(ROOT / "tests/stored/profile-2.sqlite", tmp_path))
    assert stored.snapshot().answers == profile.snapshot().answers


def test_an_answer_against_a_price_is_refused_and_another_tells_of_the_new_rate(run):
    run("profile", "price", "spam", "20", "EUR")
    against = run("profile", "answer", "spam", "more", "40")
    assert (against.exit_code, "priced spam at 20 EUR" in against.stderr) == (2, True)
    assert Profile().snapshot().answers == ()
    said = run("profile", "answer", "spam", "more", "10").stdout
    assert "was taken to be 20 EUR, and is now 20 EUR" in said
    assert "moves what one unit of cost is worth" in said
    assert "at your present rate" in run("profile", "show").stdout
    assert "Your price for it stays" in run("profile", "forget", "--action", "spam").stdout


def test_a_never_for_one_service_is_told_of_that_service(run):
    said = run("profile", "answer", "telemarketing", "never", "--service", "shop.example").stdout
    assert said == "Whatever enables sales calls at shop.example is now blocked.\n"
    assert "--service shop.example" in run("profile", "answer", "telemarketing", "allow").stderr
    run("profile", "answer", "spam", "never")
    assert "without --service" in run("profile", "answer", "spam", "allow", "--service", "shop.example").stderr


def test_a_never_that_this_catalogue_cannot_honour_is_named(run, write, examples):
    actions = write("my.actions", 'action blackmail "Someone threatens you.", loss 40.\nblackmail :- medical.')
    said = run("profile", "answer", "blackmail", "never", "--actions", actions).stdout
    assert said.startswith("Whatever enables blackmail is now blocked.")
    assert "you never allow 'blackmail'" in run("check", examples / "p3p/bookshop.xml").stderr
