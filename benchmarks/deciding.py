"""Matching, deciding and starting up, beside the peers.

Unless a row says otherwise, each timed run has a new engine, and XML that was never read before. The reader does
remember the parts that it met in other policies.
"""

import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import peers
from benchmarks.harness import COMMAND, ROOT, Measurement, cpu_time, faster, process, within
from benchmarks.workload import Workload
from policyengine import Decision, Engine, read
from policyengine.inputs.markup import parse_xml

POLICIES = 2000
ROUNDS = 5
SMALL_FILES = (
    "p3p/bookshop.xml",
    "p3p/sweepstake.xml",
    "thermostat.yaml",
    "stores/data_safety.csv",
    "tcf/profilo-storage.json",
)


def fresh(engine: Engine) -> Engine:
    engine = pickle.loads(pickle.dumps(engine))
    engine.decide(None)  # Grounds the catalogue, which is part of loading.
    return engine


def best(engine: Engine, job: Callable[[Engine], object]) -> float:
    return min(cpu_time(lambda each=each: job(each)) for each in map(fresh, [engine] * ROUNDS)) / POLICIES


def _new_documents(workload: Workload) -> list[bytes]:
    return [workload.xml(workload.another_policy()) for _ in range(POLICIES)]


def _on_new_xml(engines: Iterable[Engine], workload: Workload, ask: Callable[[Decision], object]) -> float:
    """Seconds for one policy, in the best of a round on each engine."""

    def one_round(engine: Engine, documents: list[bytes]) -> None:
        for document in documents:
            ask(engine.decide(read(document)[0]))

    return min(cpu_time(partial(one_round, engine, _new_documents(workload))) for engine in engines) / POLICIES


def _cost(decision: Decision) -> float:
    return decision.cost


class _Peer(NamedTuple):
    """Seconds for one policy, in a peer's best encoding."""

    name: str
    whole: float
    matching: float
    """Less what it takes to read the input and to answer."""


def _timed_peers(workload: Workload, expected: list[int]) -> Iterator[_Peer]:
    rounds = 1 if len(workload.rules) > 100 else 3
    for name, prepare in peers.IN_PROCESS.items():
        # The prefilter costs something too, so with few rules a peer may be better off without it.
        for prefilter in (True, False) if len(workload.rules) <= 10 else (True,):
            job, reading = prepare(workload, prefilter), prepare(workload, prefilter, with_rules=False)
            if job() != expected:
                raise AssertionError(f"{name} disagrees")
            whole, idle = (min(cpu_time(each) for _ in range(rounds)) / POLICIES for each in (job, reading))
            yield _Peer(name, whole, whole - idle)


def _with_rules(count: int, goal: int, folder: Path) -> Iterator[Measurement]:
    workload = Workload(count, POLICIES, seed=count)
    engine = Engine.load(rules=workload.write_appel(folder / "rules.xml"))
    documents = list(map(workload.xml, workload.policies))
    policies = [read(document)[0] for document in documents]
    expected = [rule.index if rule else 0 for rule in map(engine.match, policies)]
    timed = list(_timed_peers(workload, expected))
    peer = min(timed, key=lambda each: each.matching)
    ours = best(engine, lambda each: list(map(each.match, policies)))
    work = f"Match {count:,} rules, with neither side's reading ({expected.count(0) / POLICIES:.0%} match none)"
    yield faster(work, "`Engine.match`", ours, against=(peer.name, peer.matching), goal=goal)
    if peers.OPA:
        opa = peers.opa_bench(workload, folder, expected)
        yield faster(f"Match {count:,} rules", "`Engine.match`", ours, against=("`opa bench`", opa), goal=2)
    if count == 100:
        del policies[:]
        peer = min(timed, key=lambda each: each.whole)
        yield from _from_bytes(engine, workload, (f"{peer.name}, from its own input", peer.whole))


def _from_bytes(engine: Engine, workload: Workload, peer: tuple[str, float]) -> Iterator[Measurement]:
    work = "XML bytes to verdict and cost, 100 rules"
    unseen = _on_new_xml(map(fresh, [engine] * ROUNDS), workload, _cost)
    yield faster(work, "`read`, `decide`", unseen, against=peer, goal=3)
    in_use = _on_new_xml([engine] * ROUNDS, workload, _cost)
    yield faster(f"{work}, on an engine that has decided others", "`read`, `decide`", in_use, against=peer)
    documents = _new_documents(workload)
    parsing = min(cpu_time(lambda: [parse_xml(each, "").tag for each in documents]) for _ in range(ROUNDS))
    yield faster("Only parsing that XML", "lxml", parsing / POLICIES, against=peer)
    # Copies, since a proxy gets new bytes each time and must hash them.
    repeats = [[bytes(bytearray(each)) for each in documents[:100] * (POLICIES // 100)] for _ in range(ROUNDS)]
    for document in documents[:100]:
        engine.decide(read(document)[0])
    again = min(cpu_time(lambda run=run: [engine.decide(read(each)[0]).cost for each in run]) for run in repeats)
    yield faster("The same bytes again", "`read`, `decide`", again / POLICIES, against=peer, goal=50)


def _explaining() -> Iterator[Measurement]:
    engine, workload = Engine.load(), Workload(10, 0)

    def seconds(ask: Callable[[Decision], object]) -> float:
        return _on_new_xml(map(fresh, [engine] * ROUNDS), workload, ask)

    verdict = "the verdict", seconds(_cost)
    for interface, ask in (("`str`", lambda decision: str(decision.explanation)), ("`to_dict`", Decision.to_dict)):
        yield within("XML bytes to a whole explanation, with advice", interface, seconds(ask), against=verdict, goal=5)


def _start_up() -> Iterator[Measurement]:
    imports = [sys.executable, "-c", "import lxml.etree, clingo, click, pyparsing"]
    for example in SMALL_FILES:
        check = [COMMAND, "check", ROOT / "examples" / example]
        ours, theirs = map(min, zip(*((process(check), process(imports)) for _ in range(15)), strict=True))
        yield within(
            f"Whole process, {example}", "`check`", ours.seconds, against=("bare imports", theirs.seconds), goal=1.3
        )
    yield Measurement("Peak memory", "`check`", f"{ours.megabytes:.0f} MB", goal="< 100 MB", met=ours.megabytes < 100)


def _growth() -> Iterator[Measurement]:
    engine, times = Engine.load(), []
    for statements in (400, 4000):
        workload = Workload(10, ROUNDS, statements=statements)
        documents = map(workload.xml, workload.policies)
        times.append(min(cpu_time(lambda data=each: engine.decide(read(data)[0]).to_dict()) for each in documents))
    yield within(
        "A policy of 4,000 statements, with all reasons", "`to_dict`", times[1], against=("400:", times[0]), goal=12
    )


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        for count, goal in ((10, 10), (100, 30), (1000, 100)):
            yield from _with_rules(count, goal, Path(folder))
    yield from _explaining()
    yield from _start_up()
    yield from _growth()
