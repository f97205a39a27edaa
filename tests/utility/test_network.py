"""Reading, writing, showing and learning networks."""

import json
from itertools import combinations
from random import Random

import numpy as np
import pytest
from openpyxl import Workbook

from policyengine import Document, Engine, InputError
from policyengine.profile import Answer
from policyengine.profile.exchange import FORMAT
from policyengine.utility import samples, xmlbif
from policyengine.utility.answers import Bounds
from policyengine.utility.network import Network, Variable
from tests import generators

ACTIONS = ["spam", "junk_mail", "telemarketing", "sales_visit", "profiling", "card_fraud", "phishing", "identity_theft"]
FOLLOWS = {
    "junk_mail": "spam",
    "telemarketing": "spam",
    "sales_visit": "telemarketing",
    "profiling": "spam",
    "phishing": "card_fraud",
    "identity_theft": "card_fraud",
}


def variable(name):
    """Seven even levels. With a chance of 0.6, someone is at the same one as for the action that it follows."""
    outcomes = np.linspace(0.1, 0.9, 7).round(3)
    if name not in FOLLOWS:
        return Variable(outcomes, (), np.full(7, 1 / 7))
    return Variable(outcomes, (FOLLOWS[name],), 0.6 * np.eye(7) + 0.4 / 7)


KNOWN = Network({name: variable(name) for name in ACTIONS})


def coin(*parents, outcomes=(0.2, 0.8), row=(0.5, 0.5)):
    return Variable(np.array(outcomes), parents, np.tile(row, [2] * len(parents) + [1]))


def skeleton(network):
    return set(map(frozenset, network.arcs()))


def people(count, gaps, seed=0):
    random = np.random.default_rng(seed)
    drawn = KNOWN.given({}).draw(count, random)
    return [
        {name: KNOWN.variables[name].outcomes[drawn[name][number]] for name in ACTIONS if random.random() >= gaps}
        for number in range(count)
    ]


def as_csv(rows):
    lines = [",".join([f"p{number}", *(str(row.get(name, "")) for name in ACTIONS)]) for number, row in enumerate(rows)]
    return "\n".join([",".join(["person", *ACTIONS]), *lines])


CONSTANTS = {f"c{number}": coin(outcomes=[0.5], row=[1.0]) for number in range(70)}
ROOTS = {f"a{number}": coin() for number in range(24)}


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"a": coin("b"), "b": coin("a")}, "has a cycle"),
        ({"a": coin("a")}, "has a cycle"),
        ({"a": coin(row=(0.5, 0.4))}, "sums to 0.9"),
        ({"a": coin(outcomes=(0.5, 1.5))}, "outside -10,000 to 1"),
        ({"a": coin(outcomes=(0.5, np.nan))}, "outside -10,000 to 1"),
        ({}, "no VARIABLE"),
        (CONSTANTS | {"a": CONSTANTS["c0"]._replace(parents=tuple(CONSTANTS))}, "more than 30 parents"),
        (ROOTS | {a + b: coin(a, b) for a, b in combinations(ROOTS, 2)}, "too dense"),
    ],
)
def test_a_bad_network_is_refused_with_the_cause(run, write, variables, cause):
    result = run("network", "show", "--network", write("bad.xmlbif", xmlbif.write(Network(variables))))
    assert result.exit_code == 2 and cause in result.stderr and "bad.xmlbif" in result.stderr


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_learning_recovers_the_skeleton(run, write, tmp_path, gaps):
    result = run("network", "learn", write("u.csv", as_csv(people(4000, gaps))), "-o", tmp_path / "n", "--levels", 7)
    assert result.exit_code == 0 and "'person' holds no utilities" in result.stderr
    learnt = xmlbif.read(Document.open(tmp_path / "n"))
    assert skeleton(learnt) == skeleton(KNOWN)
    assert learnt.expected_utilities() == pytest.approx(KNOWN.expected_utilities(), abs=0.02)


def test_the_written_network_gives_the_same_verdicts(engine, write):
    from policyengine.utility.learning import learn
    from policyengine.utility.scoring import Weights

    learnt = learn(samples.columns([{k: Bounds(v, v) for k, v in row.items()} for row in people(500, 0.1)], 4))
    read_back = Engine.load(network=write("n.xmlbif", xmlbif.write(learnt)))
    weights = Weights(engine.weights.utilities | learnt.expected_utilities(), engine.weights.tolerance)
    random = Random(1)
    for policy in (generators.policy(random) for _ in range(50)):
        ours, theirs = engine.decide(policy, weights=weights), read_back.decide(policy)
        assert (ours.verdict, ours.cost) == (theirs.verdict, theirs.cost)


def test_learning_from_exported_profiles(run, write, tmp_path):
    for number, person in enumerate(people(300, 0)):
        picks = [(name, KNOWN.expected_utilities()[name] + 0.01) for name in ("telemarketing", "sales_visit")]
        answers = [Answer(name, split, "certain" if person[name] > split else "gamble") for name, split in picks]
        export = {"format": FORMAT, "version": 1, "answers": [answer._asdict() for answer in answers]}
        write(f"exports/{number}.json", json.dumps(export))
    learnt = xmlbif.read(Document(run("network", "learn", tmp_path / "exports").stdout_bytes))
    assert skeleton(learnt) == {frozenset({"telemarketing", "sales_visit"})}


def test_a_grave_harm_is_learnt_with_its_loss(run, write):
    table = write("u.csv", "spam;identity_theft\n" + "0,9;-39\n0,5;-119,5\n" * 20)
    learnt = xmlbif.read(Document(run("network", "learn", table).stdout_bytes))
    assert learnt.expected_utilities() == pytest.approx({"spam": 0.7, "identity_theft": -79.25})


def test_a_network_too_dense_to_solve_keeps_its_strongest_arcs(monkeypatch):
    from policyengine.utility import learning

    random = np.random.default_rng(0)
    first = random.integers(4, size=2000)
    second = np.where(random.random(2000) < 0.9, first, random.integers(4, size=2000))
    third = np.where(random.random(2000) < 0.3, second, random.integers(4, size=2000))
    rows = np.column_stack([first, second, third]) / 4
    columns = samples.columns([{name: Bounds(it, it) for name, it in zip("abc", row, strict=True)} for row in rows], 4)
    assert skeleton(learning.learn(columns)) == {frozenset("ab"), frozenset("bc")}
    monkeypatch.setattr(learning, "_CELLS_LEARNT", 30)
    assert skeleton(learning.learn(columns)) == {frozenset("ab")}


def test_binning_keeps_the_mean():
    values = np.random.default_rng(0).beta(2, 5, 1000)
    column = samples.columns([{"spam": Bounds(value, value)} for value in values], 5)["spam"]
    assert len(column.outcomes) == 5
    assert column.outcomes @ column.allowed.mean(1) == pytest.approx(values.mean())


def test_a_table_as_people_save_it():
    def rows(text):
        return samples.read_people(Document(text.encode()), ACTIONS)[0]

    assert rows("Our study\n\nID;Spam;Junk Mail\n1;0,25;n/a\n\n2;1;0,5\n3;0;0\n") == rows(
        "spam,junk_mail\n0.25,\n1,0.5\n0,0"
    )
    assert rows("spam,longitude,mood\n-2,-71.1,-3\n0.5,-0.1,3") == [{"spam": (-2, -2)}, {"spam": (0.5, 0.5)}]
    assert rows("ours,theirs\n0.1,0.2") == [{"ours": (0.1, 0.1), "theirs": (0.2, 0.2)}]
    for bad in ("spam,junk_mail\n0.2,0.1\n7,0.1", "a,b\n0.2,0.1\n7,0.1\n0,0"):
        with pytest.raises(InputError, match=r":3: error: .* is not a utility"):
            rows(bad)


@pytest.mark.parametrize("text", ["", "spam,junk_mail\n", "spam,junk_mail\n0.1,0.2\n", "0.1,0.2\n0.3,0.4\n", "{}"])
def test_too_little_to_learn_from(run, write, text):
    result = run("network", "learn", write("u.csv", text))
    assert result.exit_code == 2 and "hint:" in result.stderr


def test_show_gives_each_distribution_before_and_after(run):
    run("profile", "answer", "spam", 0.65, "gamble")
    shown = {entry["action"]: entry for entry in run("network", "show", "--format", "json").objects}
    assert shown["junk_mail"]["parents"] == ["spam"]
    assert shown["junk_mail"]["after"]["utility"] < shown["junk_mail"]["before"]["utility"] == 0.95
    assert shown["spam"]["after"]["probabilities"] == pytest.approx([0.5, 0.5, 0, 0, 0, 0, 0])
    text = run("network", "show").stdout
    assert "after them" in text and "├ junk mail" in text and len(text.splitlines()) == len(shown) + 2


def test_a_code_for_no_answer_is_no_utility(run, write, tmp_path):
    def learnt(gap):
        rows = ["spam,junk_mail", *(f"0.{number % 9},{gap if number % 4 == 0 else 0.5}" for number in range(40))]
        result = run("network", "learn", write("u.csv", "\n".join(rows)), "-o", tmp_path / "n", "--force")
        return (tmp_path / "n").read_text(), "u.csv:2: warning: -99 is taken for no answer" in result.stderr

    (plain, is_plain_noted), (coded, is_coded_noted) = learnt(""), learnt("-99")
    assert (coded, is_plain_noted, is_coded_noted) == (plain, False, True)


def test_a_workbook_may_have_a_cover_and_a_key_but_not_two_tables(run, tmp_path):
    table = [["spam", "junk_mail"], *([number % 9 / 10, 0.5] for number in range(40))]
    key = [["spam", "Unwanted email"]]

    def learn(*sheets):
        workbook = Workbook()
        workbook.active.append(["2027"])
        for rows in sheets:
            sheet = workbook.create_sheet()
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "u.xlsx")
        return run("network", "learn", tmp_path / "u.xlsx", "-o", tmp_path / "n", "--force")

    assert "40 people" in learn(table, key).output
    assert "40 people" in learn(table, table[:1]).output
    wide = [[*row, *row] for row in table[1:]]
    assert "each hold such a table" in learn([["spam", "junk_mail", "profiling", "telemarketing"], *wide], wide).stderr
    assert "each hold such a table" in learn(table, table).stderr
