"""Loading, matching and analysing rules in the text language, and rules that are hard for the matcher."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from benchmarks.deciding import POLICIES, best
from benchmarks.harness import COMMAND, ROOT, Measurement, Process, cpu_time, process, spell, within
from benchmarks.workload import LEAVES, PURPOSES, RECIPIENTS, Workload
from policyengine import Engine, read
from policyengine.inputs.syntax import MAX_ITEMS
from policyengine.model.vocabulary import VOCABULARY

UNITS = list(VOCABULARY.terms["data"])


def _listed(random: Random, names: list[str], count: int) -> str:
    return "[" + ", ".join(random.sample(names, count)) + "]"


def _some(random: Random) -> str:
    data, purposes, recipients = _listed(random, UNITS, 3), _listed(random, PURPOSES, 2), _listed(random, RECIPIENTS, 3)
    return f"some statement (data in {data} and purpose in {purposes} and recipient not in {recipients})"


def _every(random: Random) -> str:
    data, purposes = _listed(random, UNITS, 8), _listed(random, PURPOSES, 4)
    return f"every statement (no data in {data} and (purpose only {purposes} unless opt-in or retention <= 30 days))"


def _exact(random: Random) -> str:
    purposes = ", ".join(f"has {name}" for name in random.sample(PURPOSES, 3))
    data = ", ".join(f'has DATA with ref "#{ref}"' for ref in random.sample(LEAVES, 4))
    return f"some statement (has PURPOSE (all exactly ({purposes})) and not has DATA-GROUP (any exactly ({data})))"


def _wildcards(random: Random) -> str:
    ref = random.choice(LEAVES).rpartition(".")[2]
    url = f"*://*.site{random.getrandbits(20)}.example/*/cart*"
    return f'url is "{url}" or some statement (has DATA-GROUP (has DATA with ref "#*.{ref}"))'


def _hosts(random: Random) -> str:
    return "host in [" + ", ".join(f'"*.site{random.getrandbits(20)}.example"' for _ in range(10)) + "]"


def _consequences(random: Random) -> str:
    return f"enables {random.choice(['spam', 'stalking', 'profiling', 'identity_theft'])} and not {_some(random)}"


def _numbers(random: Random) -> str:
    return f"vendor id is {random.randrange(1, 2**16)} or some statement (retention > {random.getrandbits(16)} days)"


HARD = {
    "`every` and negation": _every,
    "exact connectives": _exact,
    "wildcards": _wildcards,
    "ten host patterns each": _hosts,
    "consequences": _consequences,
}


def _write(path: Path, count: int, *makers: Callable[[Random], str]) -> Path:
    random = Random(count)
    behaviours = ["block", "block", "limit", "accept"]
    path.write_text("".join(f"{random.choice(behaviours)} if {random.choice(makers)(random)}\n" for _ in range(count)))
    return path


def _spent(run: Process) -> str:
    return f"{spell(run.seconds)}, {run.megabytes:.0f} MB"


def _matching(folder: Path) -> Iterator[Measurement]:
    workload = Workload(1000, POLICIES)
    policies = [read(workload.xml(policy))[0] for policy in workload.policies]
    text, appel = _write(folder / "text.rules", 1000, _some), folder / "converted.xml"
    appel.write_bytes(subprocess.check_output([COMMAND, "rules", "convert", text, "--to", "appel"]))
    engines = (Engine.load(rules=file) for file in (text, appel, workload.write_appel(folder / "rare.xml")))
    ours, same, rare = (best(engine, lambda each: list(map(each.match, policies))) for engine in engines)
    yield within("Match 1,000 text rules", "`Engine.match`", ours, against=("the same as APPEL", same), goal=1.25)
    # The text rules bear on every statement, and the workload's own on one in six.
    yield within("Match 1,000 text rules", "`Engine.match`", ours, against=("others, on rare data", rare), goal=1.25)
    urls = [f"https://www.site{number}.example/shop/cart" for number in range(POLICIES)]
    for kind, maker in HARD.items():
        engines = (Engine.load(rules=_write(folder / "hard.rules", count, maker)) for count in (100, 1000))
        few, many = (best(engine, lambda each: list(map(each.match, policies, urls))) for engine in engines)
        yield within(
            f"Match 1,000 rules with {kind}, and a new URL", "`Engine.match`", many, against=("100:", few), goal=12
        )


def _loading(folder: Path) -> Iterator[Measurement]:
    files = [_write(folder / f"{count}.rules", count, _some) for count in (100, 1000)]
    few, many = (min(cpu_time(lambda file=file: Engine.load(rules=file)) for _ in range(3)) for file in files)
    yield Measurement("Load 1,000 text rules", "`Engine.load`", spell(many), goal="about 1 s", met=many < 1.25)
    yield within("Load 1,000 text rules", "`Engine.load`", many, against=("100:", few), goal=12)
    for name, *options in (("fmt", "--check"), ("convert", "--to", "appel")):
        run = process([COMMAND, "rules", name, files[1], *options])
        yield Measurement("1,000 text rules", f"`rules {name}`", _spent(run))


def _explaining(folder: Path) -> Iterator[Measurement]:
    """The most rules that a file may hold. A statement that leaves its uses unsaid meets nearly all of them."""
    broad = folder / "broad.yaml"
    broad.write_text(f"statements:\n  - data: [{', '.join(UNITS)}]\n")
    narrow = ROOT / "examples" / "p3p" / "sweepstake.xml"
    for kind, policy, makers in (
        ("none true", narrow, [lambda random: f"{_some(random)} and third_party"]),
        ("nearly all true", broad, [_some]),
        ("nearly all passed over", broad, [_every]),
        ("each with its own numbers", narrow, [_numbers]),
        ("of every kind", broad, [_some, *HARD.values()]),
    ):
        rules = _write(folder / "many.rules", MAX_ITEMS - 1, *makers)
        for output in ("text", "json"):
            run = process([COMMAND, "check", policy, "--rules", rules, "--explain", "--format", output])
            work, met = f"One policy under 10,000 rules, {kind}", run.seconds <= 3 and run.megabytes <= 250
            yield Measurement(work, f"`check --explain`, {output}", _spent(run), goal="3 s, 250 MB", met=met)


def _analysing(folder: Path) -> Iterator[Measurement]:
    files = [_write(folder / f"{count}.rules", count, _some, _some, _some, _hosts) for count in (100, 1000)]
    few, many = (process([COMMAND, "rules", "lint", file]) for file in files)
    yield Measurement("Lint 100 rules", "`rules lint`", _spent(few))
    yield Measurement("Lint 1,000 rules", "`rules lint`", _spent(many), goal="15 s", met=many.seconds <= 15)
    lines = files[0].read_text().splitlines(keepends=True)
    (folder / "edited.rules").write_text("".join(lines[:40] + lines[41:]))
    run = process([COMMAND, "rules", "diff", files[0], folder / "edited.rules"])
    yield Measurement("Compare 100 rules with an edit", "`rules diff`", _spent(run))


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        for part in (_loading, _matching, _explaining, _analysing):
            yield from part(Path(folder))
