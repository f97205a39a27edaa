"""The gateway, the HTTP service, the mitmproxy add-on and the Squid helper. All traffic stays on loopback."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from benchmarks import peers
from benchmarks.harness import COMMAND, ROOT, Measurement, cpu_time, faster, spell
from benchmarks.load import Run, Server, declaring, posting, serving
from benchmarks.workload import Workload
from policyengine.gateway import Gateway, Request, Settings
from policyengine.gateway.discovery import LARGEST_FILE
from policyengine.gateway.fetching import Fetched, Fetcher
from policyengine.profile import Profile

SOAK = int(os.environ.get("POLICYENGINE_SOAK", 12_000))
ROUNDS = 16

_BROWSER = {"accept": "image/*", "referer": "http://news.example/story", "cookie": "id=1", "user-agent": "Mozilla/5.0"}
_IDLE_ADD_ON = """
class Idle:
    async def requestheaders(self, flow): pass
    async def responseheaders(self, flow): pass
addons = [Idle()]
"""
_ANSWERS_BY_HOST = """package hosts

answers := {"HOST": ANSWER}

answer := answers[split(input.resource.id, "/")[2]]
"""
_IDLE_SERVICE = (
    *("benchmarks.load:idle", "--app-dir", ROOT, "--port", "PORT", "--log-level", "error"),
    *("--no-access-log", "--no-proxy-headers", "--no-server-header", "--lifespan", "off"),
)
_ECHO = "import sys\nfor line in sys.stdin: print(line.split()[0], 'OK', flush=True)"


class _Web(Fetcher):
    """Every host `hN.example` has a policy of its own, and no network is involved."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload

    async def get(self, url: str, **limits: object) -> Fetched:
        number = int(re.findall(r"\d+", url)[0])
        policies = self._workload.policies
        first, second = policies[number % len(policies)], policies[number // len(policies) % len(policies)]
        statements = first if number < len(policies) else first[:2] + second[2:]
        return Fetched(url, 200, [], declaring(self._workload.xml(statements)), False)


def _gateway(workload: Workload, folder: Path) -> Gateway:
    settings = Settings(str(workload.write_appel(folder / "rules.xml")))
    return Gateway(settings, Profile(folder / "profile.sqlite"), _Web(workload))


def repeat(folder: Path) -> Iterator[Measurement]:
    workload = Workload(100, 200)
    gateway, jobs = _gateway(workload, folder), {}
    for name, prepare in peers.IN_PROCESS.items():
        try:
            jobs |= {(name, prefilter): prepare(workload, prefilter) for prefilter in (False, True)}
        except ImportError:
            continue
    urls = [f"https://h{number}.example/" for number in range(200)]
    rulings = [asyncio.run(gateway.decide(Request.seen(url, "GET", _BROWSER))) for url in urls]
    fresh = [f"{url}item?id={number}" for number in range(50) for url in urls]
    ours = min(cpu_time(lambda: [gateway.known(Request.seen(it, "GET", _BROWSER)) for it in fresh]) for _ in range(5))
    work = "A known host, from URL and headers to a ruling"
    if not jobs:
        yield Measurement(work, "Python", spell(ours / len(fresh)))
        return
    theirs, key = min((min(cpu_time(job) for _ in range(2)), key) for key, job in jobs.items())
    if jobs[key]() != [it.decision.rule.index if it.decision.rule else 0 for it in rulings]:
        raise AssertionError(f"{key[0]} disagrees")
    yield faster(work, "Python", ours / len(fresh), against=(key[0], theirs / len(urls)), goal=50)


def _rate(
    work: str, interface: str, ours: float, *, against: tuple[str, float], goal: float | None = None
) -> Measurement:
    other, theirs = against
    ratio = f"{theirs / ours:.3g}× the rate" + (f" (≥ {goal:.2g}×)" if goal else "")
    met = theirs / ours >= goal if goal else None
    return Measurement(
        work, interface, f"{1 / ours:,.0f}/s", against=f"{other} {1 / theirs:,.0f}/s", goal=ratio, met=met
    )


def _question(place: str) -> bytes:
    resource = {"type": "url", "id": f"http://127.0.0.1:{place}"}
    return json.dumps(
        {"subject": {"type": "user", "id": "me"}, "action": {"name": "GET"}, "resource": resource}
    ).encode()


def _forward_auth(host: str, target: str) -> bytes:
    sent = _BROWSER | {"x-forwarded-proto": "http", "x-forwarded-host": host, "x-forwarded-uri": target}
    headers = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
    return f"GET /auth HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode()


def _rules_that_fired(run: Run) -> list[int]:
    return [(json.loads(body)["decisions"][0]["rule"] or {"index": 0})["index"] for body in run.bodies]


def _compared(work: str, rounds: list[dict[str, Run]], goal: float | None) -> Iterator[Measurement]:
    """The median over the rounds, less the first two, in which all are still warming up."""
    for clock, label in (("wall", "on the clock"), ("cpu", "for a second of CPU")):
        seconds = {name: median(getattr(each[name], clock) for each in rounds[2:]) for name in rounds[0]}
        theirs = "OPA", seconds.pop("OPA")
        for name, ours in seconds.items():
            yield _rate(f"{work}, {label}", name, ours, against=theirs, goal=goal if name == "serve" else None)


def service(folder: Path, site: Server) -> Iterator[Measurement]:
    """OPA is posted statements as JSON, and gives a rule's number. We read XML, and add a reason and the cost."""
    if not peers.OPA:
        return
    size = 400
    workload = Workload(100, size * ROUNDS, seed=1)
    rules, files = workload.write_appel(folder / "rules.xml"), peers.write_opa_files(workload, folder)
    documents = [workload.xml(policy) for policy in workload.policies]
    posted = [posting("/v1/decide", document) for document in documents]
    inputs = (json.dumps({"input": peers.opa_input(policy)}).encode() for policy in workload.policies)
    statements = [posting("/v1/data/privacy/first", body) for body in inputs]
    questions = [_question(f"{site.port}/{number}") for number in range(2 * size)]
    evaluations = [posting("/access/v1/evaluation", body) for body in questions]
    serve = (COMMAND, "serve", "--port", "PORT", "--rules", rules, "--allow-network", "127.0.0.1")
    opa_options = ("--server", "--addr", "127.0.0.1:PORT", "--skip-version-check", "--log-level", "error")
    with ExitStack() as stack:
        servers = {
            "serve": stack.enter_context(serving(*serve, home=folder)),
            "serve --workers 1": stack.enter_context(serving(*serve, "--workers", 1, home=folder)),
        }
        [answer] = servers["serve"].run(evaluations[:1]).bodies
        table = _ANSWERS_BY_HOST.replace("HOST", f"127.0.0.1:{site.port}").replace("ANSWER", answer.decode())
        (folder / "hosts.rego").write_text(table)
        opa = stack.enter_context(serving(peers.OPA, "run", *opa_options, *files, folder / "hosts.rego", home=folder))
        uvicorn = stack.enter_context(serving(sys.executable, "-m", "uvicorn", *_IDLE_SERVICE, home=folder))

        def one_round(ours: list[bytes], theirs: list[bytes]) -> dict[str, Run]:
            return {name: server.run(ours) for name, server in servers.items()} | {"OPA": opa.run(theirs)}

        batches = [slice(start, start + size) for start in range(0, len(posted), size)]
        only_xml = [posting("/xml", document) for document in documents]
        only_json = [posting("/json", body) for body in questions]
        unseen = [
            one_round(posted[batch], statements[batch]) | {"uvicorn and lxml's parser": uvicorn.run(only_xml[batch])}
            for batch in batches
        ]
        again = [one_round(posted[:100] * 8, statements[:100] * 8) for _ in range(ROUNDS // 2)]
        matched = [
            one_round(evaluations, statements[: len(evaluations)])
            | {"uvicorn alone": uvicorn.run(evaluations), "uvicorn and JSON in and out": uvicorn.run(only_json)}
            for _ in range(ROUNDS // 2)
        ]
        same_questions = [posting("/v0/data/hosts/answer", body) for body in questions]
        looked_up = [one_round(evaluations, same_questions) for _ in range(ROUNDS // 2)]
        # Outside the allowed network, this host is not asked, and so is limited.
        forwarded = [_forward_auth(f"127.0.0.2:{site.port}", f"/{number}.png") for number in range(size)]
        checked = [{name: server.run(forwarded) for name, server in servers.items()} for _ in range(ROUNDS // 2)]
        memory = {name: server.megabytes() for name, server in (servers | {"OPA": opa}).items()}
    for each in unseen + again:
        expected = [json.loads(body)["result"] for body in each["OPA"].bodies]
        if any(_rules_that_fired(each[name]) != expected for name in servers):
            raise AssertionError("OPA disagrees")
    if any(
        json.loads(body) != json.loads(answer) for each in looked_up for run in each.values() for body in run.bodies
    ):
        raise AssertionError("the answers on one host differ")
    yield from _compared("Posted policies, never seen, 100 rules", unseen, goal=2)
    yield from _compared("Posted policies, seen before, 100 rules", again, goal=2)
    yield from _compared("AuthZEN on a known host, where OPA matches its statements", matched, goal=4)
    yield from _compared("The same questions, where OPA has each host's answer in a table", looked_up, goal=None)
    for name in servers:
        seconds = median(each[name].cpu for each in checked[2:])
        yield Measurement("Forward auth on a known host, for a second of CPU", name, f"{1 / seconds:,.0f}/s")
        yield Measurement("Peak memory after those", name, f"{memory[name]:.0f} MB", f"OPA {memory['OPA']:.0f} MB")


def _through_proxy(site: Server, files: list[str], referer: str) -> list[bytes]:
    headers = "".join(f"{name}: {value}\r\n" for name, value in (_BROWSER | {"referer": referer}).items())
    host = f"127.0.0.1:{site.port}"
    return [f"GET http://{host}/{file} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n".encode() for file in files]


def mitmproxy(folder: Path, site: Server) -> Iterator[Measurement]:
    mitmdump = [Path(COMMAND).with_name("mitmdump"), "-q", "--listen-host", "127.0.0.1", "-p", "PORT"]
    if not mitmdump[0].exists():
        return
    mitmdump += ["--set", f"confdir={folder}/mitmproxy"]
    (folder / "limit.rules").write_text("limit if third_party")
    (folder / "idle.py").write_text(_IDLE_ADD_ON)
    commands = {
        "without": mitmdump,
        "idle": [*mitmdump, "-s", folder / "idle.py"],
        "streaming": [*mitmdump, "--set", "stream_large_bodies=1"],
        "add-on": [
            *mitmdump,
            "-s",
            ROOT / "examples/proxies/mitmproxy_addon.py",
            "--set",
            f"policyengine_rules={folder}/limit.rules",
        ],
        "proxy": [COMMAND, "proxy", "--port", "PORT", "--rules", folder / "limit.rules"],
    }
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(*command, home=folder)) for name, command in commands.items()}
        for work, suffix, referer in (
            ("image, accept", "png", "http://127.0.0.1/"),
            ("image, limit", "png", "http://news.example/"),
            ("page, streamed", "html", "http://127.0.0.1/"),
        ):
            batches = [
                _through_proxy(site, [f"{turn}-{n}.{suffix}" for n in range(64)], referer) for turn in range(ROUNDS)
            ]
            rounds = [{name: server.run(batch).cpu for name, server in servers.items()} for batch in batches][1:]
            seconds = {name: mean(each[name] for each in rounds) for name in servers}
            for name in ("add-on", "proxy"):
                label = f"A known host's {work}, for a second of CPU"
                yield _rate(label, name, seconds[name], against=("mitmdump", seconds["without"]), goal=0.95)
            yield _rate(label, "an add-on that does nothing", seconds["idle"], against=("mitmdump", seconds["without"]))
            if suffix == "html":
                yield _rate(label, "streaming alone", seconds["streaming"], against=("mitmdump", seconds["without"]))


def _helper_seconds(command: list[str], lines: list[bytes], window: int, home: Path) -> float:
    """For each line, with up to `window` of them unanswered."""
    environment = os.environ | {"POLICYENGINE_HOME": str(home)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as helper:
        times = []
        for start in range(0, len(lines), 2000):
            began = time.perf_counter()
            for first in range(start, start + 2000, window):
                helper.stdin.write(b"".join(lines[first : first + window]))
                helper.stdin.flush()
                if not all(b" OK" in helper.stdout.readline() for _ in range(window)):
                    raise AssertionError("the helper refused")
            times.append((time.perf_counter() - began) / 2000)
    return median(times[1:])


def squid(folder: Path, site: Server) -> Iterator[Measurement]:
    for window in (1, 100):
        rest = "GET http://news.example/story - image/* - - -"
        lines = [f"{n} http://127.0.0.1:{site.port}/{n}.png {rest}\n".encode() for n in range(20_000)]
        ours = _helper_seconds([COMMAND, "squid-helper"], lines, window, folder)
        echo = _helper_seconds([sys.executable, "-c", _ECHO], lines, window, folder)
        yield _rate(
            f"A known host, new URLs, {window} at a time", "squid-helper", ours, against=("echo", echo), goal=1 / 3
        )


def _resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def soak(folder: Path) -> Iterator[Measurement]:
    async def visit(gateway: Gateway, hosts: range) -> float:
        for number in hosts:
            if (await gateway.decide(Request.to(f"h{number}.example", party="third"))).basis != "site":
                raise AssertionError("the policy was not found")
        return _resident_megabytes()

    async def tenths(gateway: Gateway) -> list[float]:
        return [await visit(gateway, range(start, start + SOAK // 10)) for start in range(0, SOAK, SOAK // 10)]

    with _gateway(Workload(100, 1000, seed=2), folder) as gateway:
        start = time.process_time()
        sizes = asyncio.run(tenths(gateway))
        each = (time.process_time() - start) / SOAK
    early, late = max(sizes[:5]), max(sizes[5:])
    work = f"{SOAK:,} hosts, each with its own policy, found, decided and logged"
    yield Measurement(
        work,
        "Python",
        f"{spell(each)} each, {late:.0f} MB",
        against=f"first half {early:.0f} MB",
        goal="flat (≤ 1.1×)",
        met=late <= 1.1 * early,
    )


def largest_policy(folder: Path) -> Iterator[Measurement]:
    statements = LARGEST_FILE // len(Workload(100, 1).xml(Workload(100, 1).policies[0])) * 4
    gateway = _gateway(Workload(100, 6, seed=3, statements=statements), folder)

    async def longest_pause(number: int) -> float:
        task, pause = asyncio.create_task(gateway.decide(Request.to(f"h{number}.example"))), 0.0
        while not task.done():
            start = time.perf_counter()
            await asyncio.sleep(0.001)
            pause = max(pause, time.perf_counter() - start)
        if task.result().basis != "site":
            raise AssertionError("the policy was not found")
        return pause

    pause = median(asyncio.run(longest_pause(number)) for number in range(5))
    yield Measurement(
        f"Other requests' longest wait, while a policy of {statements} statements is taken in", "Python", spell(pause)
    )


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from repeat(folder)
        policy = ROOT / "examples/p3p/bookshop.xml"
        (folder / "policy.xml").write_text(re.sub("</?POLICIES[^>]*>", "", policy.read_text()))
        with serving(sys.executable, ROOT / "benchmarks/load.py", "PORT", folder / "policy.xml", home=folder) as site:
            yield from service(folder, site)
            yield from mitmproxy(folder, site)
            yield from squid(folder, site)
        yield from largest_policy(folder)
        yield from soak(folder)
