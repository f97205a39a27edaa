import asyncio
import base64
import gzip
import os
import re
import socket
import ssl
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from policyengine.profile import Profile
from tests.gateway.sites import BY_FOLDER, COMPACT, PATIENCE, RULES, WELL_KNOWN, Page, ref, references
from tests.proxy.programs import (
    BROWSER,
    COMMAND,
    NAVIGATION,
    PATIENT,
    assert_enforces,
    connect,
    eventually,
    fetch,
    free_port,
    program,
    running,
)


@pytest.fixture(scope="module", params=["proxy", "mitmdump"])
def proxy(request, tmp_path_factory, rules, certificate, examples):
    """Our command, and the example script in a plain mitmdump. POLICYENGINE_MITMDUMP names another release's."""
    mitmdump = os.environ.get("POLICYENGINE_MITMDUMP") or program("mitmdump")
    home, port = tmp_path_factory.mktemp("home"), free_port()
    command = [COMMAND, "proxy", "--port", port, "--rules", rules, *PATIENT]
    if request.param == "mitmdump":
        command = [mitmdump, "--listen-host", "127.0.0.1", "-p", port, "-s", examples / "proxies/mitmproxy_addon.py"]
        command += ["--set", f"policyengine_rules={rules}", "--set", f"confdir={home}/mitmproxy"]
        command += ["--set", f"policyengine_discovery_seconds={PATIENCE}"]
    command += ["--set", f"ssl_verify_upstream_trusted_ca={certificate}"]
    with running(command, port, POLICYENGINE_HOME=home, PYTHONUNBUFFERED=1) as process:
        eventually(lambda: fetch("http://127.0.0.1:1/", proxy=port).text.count("policyengine") == 0)
        process.home = home
        process.tls = ssl.create_default_context(cafile=home / "mitmproxy/mitmproxy-ca-cert.pem")
        yield process


def test_http(proxy, origin):
    assert_enforces(origin({WELL_KNOWN: BY_FOLDER}), proxy=proxy.port)


def test_https(proxy, origin, certificate):
    assert_enforces(origin({WELL_KNOWN: BY_FOLDER}, certificate=certificate), proxy=proxy.port, tls=proxy.tls)


def test_a_response_streams(proxy, origin):
    received = threading.Event()

    def chunks(handler):
        yield b"first"
        yield b"second" if received.wait(PATIENCE) else b"too late"

    site = origin({"/video": Page(chunks, headers=(("Content-Type", "text/html"),))})
    connection, target = connect(site.url + "/video", proxy.port)
    with closing(connection):
        connection.request("GET", target)
        with connection.getresponse() as response:
            assert response.read(5) == b"first"
            received.set()
            assert response.read() == b"second"


def test_an_upload_streams(proxy, origin):
    received = threading.Event()

    def echo(handler):
        start = handler.rfile.read(5)
        received.set()
        return [start + handler.rfile.read(4)]

    def upload():
        yield b"first"
        yield b"good" if received.wait(PATIENCE) else b"late"

    site = origin({"/upload": Page(echo)})
    assert fetch(site.url + "/upload", {"Content-Length": "9"}, proxy.port, body=upload()).text == "firstgood"


@pytest.mark.parametrize("verdict, kept", [("accept", ["id=1"]), ("block", None)])
@pytest.mark.parametrize("headers", [BROWSER, NAVIGATION], ids=["third", "first"])
def test_a_compact_policy_decides_its_cookies(proxy, origin, verdict, kept, headers):
    site = origin({"/set": Page(headers=(("Set-Cookie", "id=1"), ("P3P", COMPACT[verdict])))})
    assert fetch(site.url + "/set", headers, proxy.port).headers.get_all("Set-Cookie") == kept
    fetch(site.url + "/next", headers | {"Cookie": "id=1"}, proxy.port)
    assert site.headers_at("/next").get_all("Cookie") == kept


LINK = b'<html><head><link href="/refs.xml" rel="P3Pv1">'
HTML = ("Content-Type", "text/html")


@pytest.mark.parametrize(
    "page",
    [
        Page(headers=(("P3P", 'policyref="/refs.xml"'),)),
        Page(LINK, headers=(HTML,)),
        Page(gzip.compress(LINK), headers=(HTML, ("Content-Encoding", "gzip"))),
    ],
    ids=["header", "link", "gzip"],
)
def test_a_policy_named_by_an_inner_page_is_learnt(proxy, origin, page):
    site = origin({"/inner": page, "/refs.xml": references(ref("block"))})
    assert fetch(site.url + "/inner", NAVIGATION, proxy.port).status == 200
    assert fetch(site.url + "/next", NAVIGATION, proxy.port).status == 403


def test_a_websocket_is_limited_and_works(proxy):
    async def tell_headers(request):
        await (chat := web.WebSocketResponse()).prepare(request)
        await chat.send_json([await chat.receive_str(), *map(request.headers.get, ("Cookie", "Sec-GPC"))])
        await chat.close()
        return chat

    async def talk():
        (application := web.Application()).router.add_get("/chat", tell_headers)
        async with TestServer(application) as server, aiohttp.ClientSession(headers=BROWSER) as session:
            chat = await session.ws_connect(server.make_url("/chat"), proxy=f"http://127.0.0.1:{proxy.port}")
            await chat.send_str("hello")
            return await chat.receive_json(timeout=PATIENCE)

    assert asyncio.run(talk()) == ["hello", None, "1"]


def megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


on_linux = pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads a process's memory from /proc")


@on_linux
def test_a_websockets_messages_are_not_kept(proxy):
    async def echo(request):
        await (chat := web.WebSocketResponse(compress=False)).prepare(request)
        async for message in chat:
            await chat.send_bytes(message.data)
        return chat

    async def talk():
        (application := web.Application()).router.add_get("/chat", echo)
        async with TestServer(application) as server, aiohttp.ClientSession() as session:
            chat = await session.ws_connect(server.make_url("/chat"), proxy=f"http://127.0.0.1:{proxy.port}")
            for _ in range(600):
                await chat.send_bytes(bytes(50_000))
                assert len(await chat.receive_bytes(timeout=PATIENCE)) == 50_000
            await chat.close()

    before = megabytes(proxy)
    asyncio.run(talk())
    assert megabytes(proxy) - before < 25, "60 MB went through"


def test_a_blocked_upload_of_no_stated_length_is_not_taken_in(proxy, origin):
    site, sent = origin({WELL_KNOWN: BY_FOLDER}), []

    def upload():
        for _ in range(100):
            sent.append(1)
            yield bytes(2**20)

    with pytest.raises(ConnectionError):
        fetch(site.url + "/block/upload", proxy=proxy.port, body=upload())
    assert len(sent) < 50
    assert "/block/upload" not in site.paths


def test_it_says_that_there_are_no_lists(proxy):
    eventually(lambda: "no tracker lists" in proxy.said())
    if "proxy" in proxy.args:
        page = eventually(lambda: re.search(r"Your page: (\S+)", proxy.said()))[1]
        assert "There are no tracker lists" in fetch(page).text


@pytest.mark.parametrize(
    "option, said", [("policyengine_rules=my.rules", "my.rules:1"), ("policyengine_discovery_seconds=0", "1 to 60")]
)
def test_mitmdump_does_not_run_on_a_bad_option(examples, write, tmp_path, option, said):
    write("my.rules", "blok")
    command = [program("mitmdump"), "--listen-host", "127.0.0.1", "-p", "0", "--set", f"confdir={tmp_path}"]
    command += ["-s", examples / "proxies/mitmproxy_addon.py", "--set", option]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode != 0
    assert said in result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr


def test_a_choice_made_elsewhere_takes_effect(proxy, origin):
    site, profile = origin(address="127.0.0.3"), Profile(proxy.home / "profile.sqlite")
    assert fetch(site.url + "/", proxy=proxy.port).status == 200
    profile.set_choice("127.0.0.3", "block")
    eventually(lambda: fetch(site.url + "/", proxy=proxy.port).status == 403)
    eventually(lambda: [entry.verdict for entry in profile.logged("127.0.0.3")][:1] == ["block"])


def test_report_only_with_authentication_and_a_clean_stop(origin, write, home):
    program("mitmdump")
    site, port = origin({WELL_KNOWN: BY_FOLDER}), free_port()
    command = [COMMAND, "proxy", "--port", port, "--rules", write("r.rules", RULES), "--report-only", "--auth", "a:b"]
    with running(command, port) as process:
        assert fetch(site.url + "/block/", BROWSER, port).status == 407
        assert site.paths == []
        credentials = {"Proxy-Authorization": "Basic " + base64.b64encode(b"a:b").decode()}
        assert fetch(site.url + "/block/", BROWSER | credentials, port).headers["Set-Cookie"]
        assert f"Proxy: http://127.0.0.1:{port}" in process.said()
        with socket.create_connection(("127.0.0.1", port)):
            fetch(site.url, proxy=port)
            process.terminate()
            assert process.wait(PATIENCE) == 0
        assert "Traceback" not in process.said()
    assert site.headers_at("/block/")["Cookie"] == BROWSER["Cookie"]
    assert "Sec-GPC" not in site.headers_at("/block/")
    assert [entry.verdict for entry in Profile().logged()] == ["block"]


def test_it_refuses_to_start_unsafely_or_on_a_taken_port(origin):
    program("mitmdump")
    for arguments, message in [
        (["--host", "192.0.2.1"], "--auth"),
        (["--set", "mode=regular@192.0.2.1:8080"], "--auth"),
        (["--port", str(origin().server_port)], "give another --port"),
        (["--port", "0", "--page-port", str(origin().server_port)], "give another --page-port"),
        (["--port", port := str(free_port()), "--page-port", port], "give another --page-port"),
        (["--auth", "bob"], "USER:PASSWORD"),
    ]:
        result = subprocess.run([COMMAND, "proxy", *arguments], capture_output=True, text=True, timeout=60)
        assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (2, True, False)
        assert (result.stdout, "--mode" in result.stderr) == ("", False)


@pytest.fixture
def flow():
    program("mitmdump")
    from mitmproxy.test import tflow

    flow = tflow.tflow()
    flow.request.host, flow.request.port = "127.0.0.1", 1
    flow.request.headers.update(cookie="id=1", authorization="Basic abc")
    return flow


imports_mitmproxy = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@imports_mitmproxy
def test_a_failure_in_our_code_forwards_nothing(flow, gateway_with, monkeypatch):
    from policyengine.proxy.addon import PolicyEngine

    gateway = gateway_with()
    monkeypatch.setattr(gateway, "known", lambda request: 1 / 0)
    asyncio.run(PolicyEngine(gateway).requestheaders(flow))
    assert flow.response.status_code == 502


@imports_mitmproxy
def test_a_failure_on_the_way_back_sets_no_cookie(flow, gateway_with, monkeypatch):
    from mitmproxy.http import Response

    from policyengine.proxy.addon import PolicyEngine

    addon = PolicyEngine(gateway_with())
    addon.gateway.choose("127.0.0.1", "accept")
    asyncio.run(addon.requestheaders(flow))
    flow.response = Response.make(200, headers={"Set-Cookie": "id=1"})
    monkeypatch.setattr(addon.gateway, "cookies", lambda request, ruling: 1 / 0)
    asyncio.run(addon.responseheaders(flow))
    assert "Set-Cookie" not in flow.response.headers


@imports_mitmproxy
def test_the_page_gets_no_ambient_authority(flow, gateway_with):
    from policyengine.proxy.addon import PolicyEngine

    gateway = gateway_with()
    gateway.page_address = "http://127.0.0.1:1/"
    asyncio.run(PolicyEngine(gateway).requestheaders(flow))
    assert not {"cookie", "authorization"} & set(flow.request.headers)
    assert gateway.logged() == []
