"""The local page, over HTTP on loopback: each view with a full log, and the proxy's pace while it is in use."""

import io
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, redirect_stdout
from http.client import HTTPConnection
from itertools import count, cycle
from pathlib import Path
from statistics import mean, median, quantiles
from threading import Event
from urllib.parse import urlencode, urlsplit

from benchmarks.harness import COMMAND, ROOT, Measurement, spell, within
from benchmarks.load import Server, serving
from benchmarks.workload import Workload
from policyengine.profile import Disclosure
from policyengine.proxy.page_mount import mounted
from policyengine.support import memory
from tests.web.browsing import DECLARED, RULES, fill_log, gateway_in, visit

GOAL = 0.1
ROUNDS = 7
VIEWS = ("", "check?example", "rules", "questions", "survey", "data")


def _ask(address: str, view: str, **fields: str) -> str:
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        method, origin = "POST" if fields else "GET", {"Origin": f"http://{parts.netloc}"}
        connection.request(method, parts.path + view, urlencode(fields) or None, origin)
        if (response := connection.getresponse()).status != 200:
            raise AssertionError(f"{view} answered {response.status}")
        return response.read().decode()


def _timed(work: str, job: Callable[[], object], goal: float | None = GOAL, rounds: int = ROUNDS) -> Measurement:
    times, cpu = [], []
    for _ in range(rounds + 1):
        start, used = time.perf_counter(), time.process_time()
        job()
        times.append(time.perf_counter() - start)
        cpu.append(time.process_time() - used)
    usual, first = median(times[1:]), f"CPU {spell(median(cpu[1:]))}; the first time {spell(times[0])}"
    row = Measurement(work, "page", spell(usual), against=first)
    return row._replace(goal=f"≤ {spell(goal)}", met=usual <= goal) if goal else row


def _field(page: str, name: str) -> str:
    return re.findall(rf'name="{name}" value="([^"]*)"', page)[0]


def _activity(address: str) -> Iterator[Measurement]:
    yield _timed("Activity, with 10,000 decisions", lambda: _ask(address, ""))
    yield _timed("A search", lambda: _ask(address, "?q=adnet"))
    yield _timed("One host", lambda: _ask(address, "?host=n7.stats.counter.example"))
    hosts = (f"n{number}.chosen.example" for number in count())
    yield _timed("Choosing a verdict", lambda: _ask(address, "", do="choose", verdict="block", **{"for": next(hosts)}))


def _check(address: str) -> Iterator[Measurement]:
    for statements in (4, 40):
        workload = Workload(10, ROUNDS + 1, statements=statements)
        texts = (workload.xml(policy).decode() for policy in workload.policies)
        work = f"Check, an unseen P3P policy of {statements} statements, with every box tried"
        yield _timed(work, lambda texts=texts: _ask(address, "check", do="check", text=next(texts)))


def _rules(address: str) -> Iterator[Measurement]:
    drafts = (f'block if host is "*.{number}.example"\n{RULES}' for number in count())
    yield _timed("Rules", lambda: _ask(address, "rules"))
    yield _timed("A draft's errors", lambda: _ask(address, "rules", do="try", text=next(drafts)))
    work = "Its effect on 2,000 recent hosts, which follows"
    yield _timed(work, lambda: _ask(address, "rules", do="changes", text=next(drafts)))
    yield _timed("Its lint, which follows", lambda: _ask(address, "rules", do="lint", text=next(drafts)), None, 2)
    page = [_ask(address, "rules")]

    def save() -> None:
        page.append(_ask(address, "rules", do="save", text=next(drafts), version=_field(page.pop(), "version")))

    yield _timed("Saving it", save)


def _questions(address: str) -> Iterator[Measurement]:
    yield _timed("Questions", lambda: _ask(address, "questions"))
    page = [_ask(address, "questions")]

    def answer() -> None:
        page.append(_ask(address, "questions", do="answer", pick="certain", question=_field(page.pop(), "question")))

    yield _timed("Answering one", answer)
    page = _ask(address, "survey")
    _ask(address, "survey", do="traits", **dict.fromkeys(re.findall(r'"radio" name="(\w+)"', page), "5"))
    yield _timed("The survey's next situation", lambda: _ask(address, "survey"))


def views(folder: Path) -> Iterator[Measurement]:
    # As `proxy` and `serve` start. Otherwise each reload would search all that the benchmarks have imported.
    memory.settle()
    with gateway_in(folder) as gateway, ExitStack() as stack:
        with redirect_stdout(io.StringIO()):
            address = stack.enter_context(mounted(gateway))
        fill_log(gateway)
        visit(gateway, *(f"r{number}.{host}" for number, host in zip(range(2000), cycle(DECLARED))))
        yield from _activity(address)
        yield from _check(address)
        yield from _rules(address)
        yield from _questions(address)
        gateway.profile.disclose(Disclosure(f"s{n}.example", unit) for n in range(200) for unit in ("name", "email"))
        yield _timed("My data, 200 services", lambda: _ask(address, "data"))


def _latencies(proxy: int, site: int, seconds: float) -> list[float]:
    times, end = [], time.perf_counter() + seconds
    with closing(HTTPConnection("127.0.0.1", proxy)) as connection:
        while (start := time.perf_counter()) < end:
            connection.request("GET", f"http://127.0.0.1:{site}/{len(times)}.png")
            if len(connection.getresponse().read()) != 2048:
                raise AssertionError("it did not pass")
            times.append(time.perf_counter() - start)
    return times


def _while_in_use(address: str, proxy: int, site: int) -> list[float]:
    """Six seconds, in which a view is opened each second."""
    done = Event()

    def use() -> None:
        for view in cycle(VIEWS):
            _ask(address, view)
            if done.wait(1):
                return

    with ThreadPoolExecutor(1) as thread:
        user = thread.submit(use)
        try:
            return _latencies(proxy, site, len(VIEWS))
        finally:
            done.set()
            user.result()


def traffic(folder: Path) -> Iterator[Measurement]:
    """With the profile that `views` left."""
    if not Path(COMMAND).with_name("mitmdump").exists():
        return
    (folder / "open.rules").write_text('accept if host is "127.0.0.1"')
    origin = (sys.executable, ROOT / "benchmarks/load.py", "PORT", ROOT / "examples/p3p/bookshop.xml")
    command = [COMMAND, "proxy", "--port", "0", "--rules", folder / "open.rules"]
    with serving(*origin, home=folder) as site, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        try:
            address, listening = (proxy.stdout.readline().split()[-1] for _ in range(2))
            port = urlsplit(listening).port
            for view in VIEWS:
                _ask(address, view)
            idle, used = [], []
            for _ in range(3):
                idle += _latencies(port, site.port, 3)
                used += _while_in_use(address, port, site.port)
            megabytes = Server(proxy.pid, port).megabytes()
        finally:
            proxy.terminate()
    for name, figure in (("Mean", mean), ("Median", median), ("99th percentile", lambda it: quantiles(it, n=100)[-1])):
        work = f"{name} of a proxied request, with a view opened each second"
        yield within(
            work,
            "proxy",
            figure(used),
            against=("page idle", figure(idle)),
            goal=1.1 if name != "99th percentile" else 2,
        )
    yield Measurement("Peak memory after those", "proxy", f"{megabytes:.0f} MB")


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as name:
        os.environ["POLICYENGINE_HOME"] = name
        yield from views(Path(name))
        yield from traffic(Path(name))
