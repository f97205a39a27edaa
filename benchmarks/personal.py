"""Questions, offers, learning, and verdicts under a profile."""

import json
import os
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.harness import COMMAND, ROOT, Measurement, cpu_time, faster, process, spell, within
from policyengine import Engine
from policyengine.personal import Interview, PersonalEngine
from policyengine.profile import LogEntry, Profile, Trust
from policyengine.utility.belief import Belief
from policyengine.utility.network import Network
from policyengine.utility.questions import best_of_two, best_question
from tests import generators
from tests.utility.networks import pgmpy_inference, random_network, random_options


def best_gain_by_pgmpy(network, inference, options):
    """The same search, from one query for each pair of actions, which is the fewest that give every split."""
    names, variables = list(network.variables), network.variables
    chances = {name: np.array([option.probabilities.get(name, 0) for option in options]) for name in names}
    terms = {name: np.outer(variables[name].outcomes - 1, chances[name]) for name in names}
    moments, marginals = dict.fromkeys(names, 0), {}
    for one, other in combinations(names, 2):
        factor = inference.query([one, other], show_progress=False)
        joint = factor.values if factor.variables[0] == one else factor.values.T
        moments[one], moments[other] = moments[one] + joint @ terms[other], moments[other] + joint.T @ terms[one]
        marginals[one], marginals[other] = joint.sum(1), joint.sum(0)
    best = 0
    for name in names:
        rows = moments[name] + marginals[name][:, None] * (terms[name] + [option.reward for option in options])
        below = rows[variables[name].outcomes.argsort()].cumsum(0)
        best = max(best, (below.max(1) + (below[-1] - below).max(1)).max() - below[-1].max())
    return best


def searches(seed):
    """CPU seconds of our search from a bare network, of the look-ahead, and of pgmpy's search."""
    random = np.random.default_rng(seed)
    network = random_network(random, 30, outcomes=(7, 7))
    options, inference, gains = random_options(random, network, 20), pgmpy_inference(network), []
    ours = cpu_time(lambda: gains.append(best_question(Belief(Network(network.variables)), options).gain))
    theirs = cpu_time(lambda: gains.append(best_gain_by_pgmpy(network, inference, options)))
    assert np.isclose(*gains), gains
    return ours, cpu_time(lambda: best_of_two(Belief(network), options)), theirs


def search_time(actions, offers):
    random = np.random.default_rng(7)
    networks = [random_network(random, actions, outcomes=(7, 7), reach=3) for _ in range(5)]
    work = [(network.variables, random_options(random, network, offers)) for network in networks]
    return cpu_time(lambda: [best_question(Belief(Network(variables)), options) for variables, options in work]) / 5


def questions() -> Iterator[Measurement]:
    ours, ahead, theirs = np.mean([searches(seed) for seed in range(100, 105)], axis=0)
    yield faster("Best question, 30 actions and 20 offers", "Python", ours, against=("pgmpy", theirs), goal=20)
    yield Measurement("The same, looking two ahead", "Python", spell(ahead))
    usual = search_time(30, 20)
    yield within("Best question, 300 actions", "Python", search_time(300, 20), against=("30 actions", usual), goal=12)
    yield within("Best question, 200 offers", "Python", search_time(30, 200), against=("20 offers", usual), goal=12)


def verdicts() -> Iterator[Measurement]:
    check = [COMMAND, "check", ROOT / "examples/p3p/bookshop.xml", "--url", "https://shop.example/"]
    bare, profile = process(check, 7), Profile()
    interview = Interview(PersonalEngine(Engine.load(), profile))
    steps = cpu_time(lambda: [interview.answer(interview.next_question(), "gamble") for _ in range(10)]) / 10
    yield Measurement("From an answer, stored, to the next question", "Python", spell(steps))
    yield whole("`ask`, to the first question", process([COMMAND, "ask"], 3))
    yield whole("`check`, with no profile", bare)
    yield whole("`check`, with 10 answers", process(check, 7))
    profile.set_trust(Trust("shop.example", reliable=True))
    yield whole("`check`, with those and a trusted domain", process(check, 7))

    random, plain = Random(0), Engine.load()
    policies = [generators.policy(random) for _ in range(2000)]
    mine, url = PersonalEngine(plain, profile), "https://shop.example/"

    def deciding(engine):
        return cpu_time(lambda: [engine.decide(policy, url) for policy in policies]) / len(policies)

    ours, theirs = np.min([(deciding(mine), deciding(plain)) for _ in range(9)], axis=0)
    yield within("A verdict under that profile", "Python", ours, against=("with none", theirs), goal=1.1)

    batch = [LogEntry(0, f"h{number}.example", True, "block", "tracks", False, {"cost": 1}) for number in range(100)]
    profile.log(batch * 100)
    yield Measurement("Adding 100 decisions to a full log", "Python", spell(cpu_time(lambda: profile.log(batch))))
    os.utime(profile.path, (0, 0))
    polls = cpu_time(lambda: [mine.refresh() for _ in range(10_000)]) / 10_000
    yield Measurement("Finding that the profile has not changed", "Python", spell(polls))


def whole(work, run):
    return Measurement(work, "command line", f"{spell(run.seconds)}, {run.megabytes:.0f} MB")


def tenfold(work, command, write, count):
    small, large = (process([COMMAND, *command, write(size)], statuses=[0]) for size in (count, 10 * count))
    row = within(
        work.format(10 * count), "command line", large.seconds, against=(f"{count:,}:", small.seconds), goal=12
    )
    return row._replace(ours=f"{row.ours}, {large.megabytes:.0f} MB")


def measure() -> Iterator[Measurement]:
    file, network = Path(os.environ["POLICYENGINE_HOME"]) / "input", Engine.load().prior.network

    def offers(count):
        random = Random(count)
        entries = [{"reward": 0.3, "statements": [generators.statement(random) for _ in "abc"]} for _ in range(count)]
        file.write_text(json.dumps({"offers": entries}))
        return file

    def people(count):
        random = np.random.default_rng(count)
        drawn = network.given({}).draw(count, random)
        cells = np.column_stack([network.variables[name].outcomes[codes] for name, codes in drawn.items()])
        cells[random.random(cells.shape) < 0.2] = np.nan
        np.savetxt(file, cells, "%g", ",", header=",".join(drawn), comments="")
        return file

    yield from questions()
    yield tenfold("`offers`, {:,} with their counter-offers", ["offers"], offers, 20)
    yield tenfold("`network learn`, {:,} people, every action, a fifth missing", ["network", "learn"], people, 500)
    yield from verdicts()
