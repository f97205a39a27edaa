"""Real programs on loopback, and a client for them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.gateway.sites import PATIENCE

COMMAND = str(Path(sys.executable).with_name("policyengine"))
PATIENT = ("--discovery-seconds", str(PATIENCE))
BROWSER = {"Cookie": "id=1; more=2", "Referer": "http://news.example/story", "X-Client-Data": "abc"}
NAVIGATION = BROWSER | {"Accept": "text/html,*/*", "Upgrade-Insecure-Requests": "1"}


def program(name, required_in_ci=True):
    folders = [Path(COMMAND).parent, Path(__file__).parents[2] / ".proxies/bin", os.environ["PATH"], "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if not found:
        (pytest.fail if required_in_ci and os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def running(command, port, **environment):
    """The process, once it listens. Its `said()` is all its output so far."""
    with tempfile.NamedTemporaryFile() as output:
        variables = os.environ | {name: str(value) for name, value in environment.items()}
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=variables)
        process.port, process.said = port, Path(output.name).read_text

        def listens():
            assert process.poll() is None, process.said()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()


def connect(url, proxy=None, tls=None):
    """A connection, and the target to ask it for."""
    parts = urlsplit(url)
    target = url.removeprefix(f"{parts.scheme}://{parts.netloc}")
    if parts.scheme == "http":
        return HTTPConnection("127.0.0.1", proxy or parts.port, timeout=PATIENCE), url if proxy else target
    connection = HTTPSConnection("127.0.0.1", proxy, timeout=PATIENCE, context=tls)
    connection.set_tunnel(parts.hostname, parts.port)
    return connection, target


def fetch(url, headers=None, proxy=None, tls=None, body=None, method=None):
    connection, target = connect(url, proxy, tls)
    with closing(connection):
        connection.request(method or ("GET" if body is None else "POST"), target, body, headers or {})
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        return response


def assert_enforces(site, responses=True, queries=True, **route):
    """For a site that declares BY_FOLDER. `responses` and `queries` say whether the proxy can change those."""

    def visit(path, headers=BROWSER):
        response = fetch(site.url + path, headers, **route)
        assert (response.status, response.text) == (200, "hello")
        return site.headers_at(path), response.headers

    blocked = fetch(site.url + "/block/first?secret=1", BROWSER, body=b"form", **route)
    assert blocked.status == 403
    assert "It would ring you up" in blocked.text
    assert not any(path.startswith("/block") for path in site.paths)
    assert not any("Cookie" in arrival.headers or "Referer" in arrival.headers for arrival in site.arrivals)

    sent, received = visit("/accept/page")
    assert {name: sent[name] for name in BROWSER} == BROWSER
    assert not sent["Sec-GPC"]
    assert received.get_all("Set-Cookie") == ["id=1", "more=2"]

    for path in ("/limit/page", "/silent/third-party"):
        sent, received = visit(path, BROWSER | {"Sec-GPC": "1"} if "limit" in path else BROWSER)
        assert [sent.get(name) or None for name in BROWSER] == [None, "http://news.example/", None]
        assert sent.get_all("Sec-GPC") == ["1"]
        assert not responses or not {"Set-Cookie", "ETag"} & set(received)

    guards = {"If-Match": '"tag"', "If-Unmodified-Since": "Fri, 09 Oct 2015 04:12:27 GMT"}
    marks = dict.fromkeys(["True-Client-IP", "Device-Memory", "Dictionary-ID", "Sec-CH-UA-Form-Factors"], "8")
    sent, _ = visit("/limit/read", BROWSER | guards | marks | {"If-Range": '"tag"', "Range": "bytes=1-"})
    assert [name for name in [*guards, *marks, "If-Range", "Range"] if name in sent] == []
    assert visit("/limit/video", BROWSER | {"Range": "bytes=0-"})[0]["Range"] == "bytes=0-"
    assert fetch(site.url + "/limit/write", BROWSER | guards, body=b"new", method="PUT", **route).status == 200
    assert {name: site.headers_at("/limit/write")[name] for name in guards} == guards

    in_a_frame = {"Referer": site.url + "/embed", "Sec-Fetch-Site": "same-origin", "Sec-Fetch-Dest": "empty"}
    sent, _ = visit("/silent/beacon", BROWSER | in_a_frame | {"Sec-Fetch-Storage-Access": "active"})
    assert not sent["Cookie"]
    assert not visit("/silent/html", BROWSER | {"Accept": "text/html"})[0]["Cookie"]

    for path, headers in [("/limit/a", BROWSER), ("/silent/b", NAVIGATION)] if queries else []:
        for query, kept in [("?q=a%20b%26&fbclid=7", "?q=a%20b%26"), ("?gclid=7", "")]:
            fetch(site.url + path + query, headers, **route)
            assert site.paths[-1] == path + kept

    sent, received = visit("/silent/first-party", NAVIGATION)
    assert (sent["Cookie"], sent["Sec-GPC"]) == (BROWSER["Cookie"], "1")
    assert received.get_all("Set-Cookie") == ["id=1", "more=2"]
