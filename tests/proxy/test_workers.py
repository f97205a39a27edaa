"""`serve` with real workers. A connection that is held open stays with its worker, and so can address it."""

import json
import os
import re
import signal
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest

from policyengine.profile import Profile, Trust
from tests.gateway.sites import BY_FOLDER, RULES, WELL_KNOWN, policy
from tests.proxy.programs import COMMAND, PATIENT, eventually, fetch, free_port, running
from tests.proxy.test_service import question

pytestmark = pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="finds the workers in /proc")

CONTACT_BLOCKED = "block if some statement (purpose in [contact])"


def is_alive(pid):
    with suppress(OSError):
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


def workers_of(service):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"PPid:\t{service.pid}\n" in status.read_text():
                found.append(int(status.parent.name))
    return sorted(filter(is_alive, found))


class Caller:
    def __init__(self, port):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=30)

    def close(self):
        self.connection.close()

    def send(self, path, body=None, headers=None):
        self.connection.request("POST" if body else "GET", path, body, headers or {})
        response = self.connection.getresponse()
        response.text = response.read().decode()
        return response

    def on_policy(self):
        return json.loads(self.send("/v1/decide", policy("limit")).text)["verdict"]

    def on_url(self, url):
        return json.loads(self.send("/access/v1/evaluation", json.dumps(question(url))).text)["context"]["verdict"]

    def metric(self, name):
        return sum(map(int, re.findall(rf"^policyengine_{name}\b\S* (\d+)$", self.send("/metrics").text, re.M)))


@contextmanager
def callers(service):
    """One for each worker, which connects while the others are paused."""
    workers = workers_of(service)
    with ExitStack() as stack:
        found = [stack.enter_context(closing(Caller(service.port))) for _ in workers]
        for caller, own in zip(found, workers, strict=True):
            others = set(workers) - {own}
            try:
                for pid in others:
                    os.kill(pid, signal.SIGSTOP)
                assert caller.send("/health").status == 200
            finally:
                for pid in others:
                    os.kill(pid, signal.SIGCONT)
        # Those that waited for a worker to start must not be closed as idle.
        for caller in found:
            caller.send("/health")
        yield found


@contextmanager
def serving(*options, workers=2):
    port = free_port()
    command = [COMMAND, "serve", "--port", port, "--workers", workers, "--allow-network", "127.0.0.1/32"]
    with running([*command, *PATIENT, *options], port) as service:
        eventually(lambda: "Serving:" in service.said())
        service.page = re.search(r"Your page: (\S+)", service.said())[1]
        yield service
        assert "Traceback" not in service.said()


def on_page(service, view, **fields):
    response = fetch(service.page + view, {"Origin": service.page.rsplit("/", 2)[0]}, body=urlencode(fields))
    assert response.status == 200
    return response.text


def test_workers_share_look_ups_the_log_metrics_and_frames(write, origin):
    site = origin({WELL_KNOWN: BY_FOLDER})
    with serving("--rules", write("my.rules", RULES)) as service, callers(service) as (one, other):
        assert [caller.on_url(site.url + "/block/") for caller in (one, other, one)] == ["block"] * 3
        assert other.on_policy() == "limit"
        assert site.paths.count(WELL_KNOWN) == 1
        for caller in (one, other):
            assert [caller.metric(name) for name in ("decisions_total", "lookups_total", "sites")] == [4, 1, 1]

        def treatment(caller, path, **headers):
            forwarded = {"X-Forwarded-Host": site.url.removeprefix("http://"), "X-Forwarded-Proto": "http"}
            answer = caller.send("/auth", headers=forwarded | {"X-Forwarded-Uri": path} | headers)
            return answer.headers["X-Policyengine-Treatment"]

        assert treatment(other, "/silent/pixel", Referer=site.url + "/silent/frame") == "signal"
        treatment(one, "/silent/frame", Referer="http://news.example/", **{"Sec-Fetch-Dest": "iframe"})
        assert treatment(other, "/silent/pixel", Referer=site.url + "/silent/frame") == "limit"
    assert [entry.verdict for entry in Profile().logged()].count("block") == 1


def test_changes_reach_every_worker(write, origin, run):
    site = origin({WELL_KNOWN: BY_FOLDER})
    with serving() as service:
        with callers(service) as both:
            assert "block" not in [caller.on_url(site.url + "/silent/") for caller in both]
            assert "127.0.0.1" in fetch(service.page).text
            assert "127.0.0.1" in on_page(service, "rules", do="changes", text="otherwise block")
            on_page(service, "", do="choose", verdict="block", **{"for": "127.0.0.1"})
            assert [caller.on_url(site.url + "/silent/") for caller in both] == ["block", "block"]
            on_page(service, "", do="choose", verdict="", **{"for": "127.0.0.1"})
            assert "block" not in [caller.on_url(site.url + "/silent/") for caller in both]
        for text, verdict in (("otherwise accept", "accept"), (CONTACT_BLOCKED, "block")):
            version = re.search(r'name="version" value="(\w+)"', fetch(service.page + "rules").text)[1]
            on_page(service, "rules", do="save", text=text, version=version)
            with callers(service) as both:
                assert [caller.on_policy() for caller in both] == [verdict, verdict]


def test_a_killed_worker_is_replaced_under_the_last_good_rules_and_loses_nothing(write):
    rules = write("my.rules", RULES)
    hosts = [f"h{number}.blocked.example" for number in range(3000)]
    with serving("--rules", rules) as service:
        rules.write_text(f'block if host in ["*.blocked.example"]\n{CONTACT_BLOCKED}')
        with callers(service) as both:
            eventually(lambda: [caller.on_policy() for caller in both] == ["block", "block"])
            rules.write_text("block if nonsense(")
            eventually(lambda: all("stale" in caller.send("/health").text for caller in both))
            decided, killed = both[0].metric("decisions_total"), workers_of(service)
        for start in range(0, len(hosts), 1000):
            batch = [{"resource": {"type": "host", "id": host}} for host in hosts[start : start + 1000]]
            body = json.dumps(question("", evaluations=batch))
            assert fetch(f"http://127.0.0.1:{service.port}/access/v1/evaluations", body=body).status == 200
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: len(set(workers_of(service)) - set(killed)) == 2)
        assert fetch(f"http://127.0.0.1:{service.port}/health").status == 200, "a caller waits for the new worker"
        with callers(service) as both:
            assert [caller.on_policy() for caller in both] == ["block", "block"]
            assert both[1].metric("decisions_total") == decided + len(hosts) + 2
        assert service.said().count("A worker was ended by signal 9. Another takes its place.") == 2
        assert service.said().count("my.rules:1") == 1
    assert Profile().logged_hosts() == set(hosts)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_stops_all_after_the_requests_under_way(number):
    body = policy("limit").encode()
    with serving() as service, closing(HTTPConnection("127.0.0.1", service.port, timeout=30)) as connection:
        workers = workers_of(service)
        connection.request("GET", "/health")
        connection.getresponse().read()
        connection.request("POST", "/v1/decide", body[:10], {"Content-Length": len(body)})
        service.send_signal(number)
        eventually(lambda: not all(map(is_alive, workers)))
        connection.send(body[10:])
        assert connection.getresponse().status == 200
        assert service.wait(30) == (-number if number == signal.SIGKILL else 0)
        eventually(lambda: not any(map(is_alive, workers)))
        assert "takes its place" not in service.said()


def test_ctrl_c_while_the_workers_start():
    with running([COMMAND, "serve", "--port", port := free_port(), "--workers", 2], port) as service:
        workers = eventually(lambda: workers_of(service))
        service.send_signal(signal.SIGINT)
        assert service.wait(30) == 0
        assert not any(map(is_alive, workers))
        assert "Traceback" not in service.said()


def test_one_worker_is_the_process_itself(write):
    with serving("--rules", write("my.rules", RULES), workers=1) as service, closing(Caller(service.port)) as caller:
        assert (caller.on_policy(), caller.metric("decisions_total")) == ("limit", 1)
        assert workers_of(service) == []
    assert service.returncode == 0


def test_workers_answer_as_one_process_does_under_a_profile_lists_and_declarations(run, write, examples):
    claim = (examples / "thermostat.yaml").read_text().replace("api.thermostat.example", "127.0.0.3")
    assert run("sources", "add", write("filters.txt", "[Adblock Plus 2.0]\n/tracking/*\n")).exit_code == 0
    Profile().set_trust(Trust("shop.example", security="lacking", misuse="maybe", probability=0.9))
    Profile().set_choice("127.0.0.4", "limit")
    urls = ["http://127.0.0.2/tracking/a.gif", "http://127.0.0.2/", "http://127.0.0.3/", "http://127.0.0.4/"]
    questions = [json.dumps(question(url, context={"third_party": True})) for url in urls]
    posted = (examples / "p3p/bookshop.xml").read_bytes()
    answers = {}
    for workers in (1, 2):
        options = ("--declarations", write("claim.yaml", claim), "--tolerance", 0.3)
        with serving(*options, workers=workers) as service, closing(Caller(service.port)) as caller:
            texts = [caller.send("/access/v1/evaluation", body).text for body in questions]
            texts.append(caller.send("/v1/decide?explain=1&url=https://shop.example/", posted).text)
            answers[workers] = list(map(json.loads, texts))
    assert answers[2] == answers[1]
    *on_urls, on_policy = answers[2]
    assert len({answer["context"]["reason"] for answer in on_urls}) == len(urls)
    assert on_policy["decisions"][0]["profile"]
    logged = [entry._replace(time=0) for entry in Profile().logged()]
    assert logged[: len(urls)] == logged[len(urls) :]
