import os
import re
import shutil
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

import pytest

from policyengine.gateway.headers import IDENTIFYING, TAGGING
from policyengine.profile import Profile
from tests.gateway.sites import BY_FOLDER, RULES, WELL_KNOWN, Page, ref, references
from tests.proxy.programs import BROWSER, COMMAND, PATIENT, assert_enforces, fetch, free_port, program, running


@contextmanager
def relayed(command, folder):
    """Started by root, Squid becomes a user who may not be able to read this Python. So we start the helper for it."""
    for name in ("questions", "answers"):
        os.mkfifo(folder / name)
        shutil.chown(folder / name, "proxy")
    shutil.chown(folder, "proxy")
    (folder / "relay").write_text(f"cat {folder}/answers & exec cat > {folder}/questions")
    with (folder / "questions").open("r+b", 0) as questions, (folder / "answers").open("r+b", 0) as answers:
        helper = subprocess.Popen(command.split(), stdin=questions, stdout=answers)
    try:
        yield f"/bin/sh {folder}/relay"
    finally:
        helper.terminate()
        helper.wait(15)


@pytest.fixture(scope="module")
def squid(examples, certificate, tmp_path_factory):
    executable, port, own = program("squid"), free_port(), tmp_path_factory.mktemp("helper")
    (own / "my.rules").write_text(RULES + 'block "<script>" if url in ["*/marked-up"]')
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        shutil.copytree("/usr/share/squid/errors/templates", folder / "errors")
        shutil.copy(examples / "proxies/ERR_POLICYENGINE", folder / "errors")
        configuration = (examples / "proxies/squid.conf").read_text()
        for theirs, ours in {
            ":3128": f":{port}",
            "/usr/local/bin/policyengine": COMMAND,
            "balanced": f"{own}/my.rules {' '.join(PATIENT)}",
            "=/var/lib/policyengine": f"={own} SSL_CERT_FILE={certificate}",
            "/etc/squid/policyengine": f"{folder}/errors",
            "/var/log/squid": name,
            "/run/": f"{folder}/",
        }.items():
            assert theirs in configuration
            configuration = configuration.replace(theirs, ours)
        if os.getuid() == 0:
            (helper,) = re.findall("/usr/bin/env .*", configuration)
            configuration = configuration.replace(helper, stack.enter_context(relayed(helper, folder)))
        on_loopback = "dns_nameservers 127.0.0.1\nudp_incoming_address 127.0.0.1\nvisible_hostname localhost\n"
        (folder / "squid.conf").write_text(configuration + on_loopback)
        with running([executable, "-N", "-d1", "-n", f"test{port}", "-f", folder / "squid.conf"], port) as process:
            yield process


def test_squid_enforces(squid, origin):
    site = origin({WELL_KNOWN: BY_FOLDER})
    assert_enforces(site, queries=False, proxy=squid.port)
    assert fetch(site.url + "/%62lock/a%20b", {"Accept": "text/html, */*"}, squid.port).status == 403
    page = fetch(site.url + "/marked-up", proxy=squid.port).text
    assert "&lt;script&gt;" in page


def test_squid_and_tunnels(squid, origin, certificate):
    tls = ssl.create_default_context(cafile=certificate)
    assert fetch(origin(certificate=certificate).url + "/", BROWSER, squid.port, tls).text == "hello"
    blocked = origin({WELL_KNOWN: references(ref("block"))}, certificate=certificate)
    with pytest.raises(OSError, match="403"):
        fetch(blocked.url + "/page", BROWSER, squid.port, tls)
    assert "/page" not in blocked.paths


@pytest.mark.parametrize("name", ["squid.conf", "nginx.conf", "Caddyfile", "traefik.yaml"])
def test_the_examples_remove_all_that_limit_does(examples, name):
    text = (examples / "proxies" / name).read_text().lower().replace("forwarded_for delete", " x-forwarded-for ")
    headers = IDENTIFYING if name == "traefik.yaml" else IDENTIFYING + TAGGING
    covered = "sec-ch-" if "-sec-ch-*" in text else "none"
    assert [it for it in headers if not (re.search(rf" -?{it}[ ;\n]", text) or it.startswith(covered))] == []


def ask(lines, rules, *options):
    command = [COMMAND, "squid-helper", "--rules", rules, *PATIENT, *options]
    result = subprocess.run(
        command, input=b"\n".join(line.encode("latin-1") for line in lines), capture_output=True, timeout=60
    )
    assert (result.returncode, re.sub(rb".*no-lists.*\n.*\n", b"", result.stderr)) == (0, b"")
    return result.stdout.decode().splitlines()


def test_without_concurrency_answers_keep_their_order(origin, rules):
    def slowly(handler):
        time.sleep(0.3)
        yield references(ref("block")).encode()

    slow, quick = origin({WELL_KNOWN: Page(slowly)}), origin({WELL_KNOWN: BY_FOLDER})
    lines = [
        f"{slow.url}/ GET -",
        "",
        "\xff%00 GET",
        f"{quick.url}/accept/ -",
        f"{quick.url}/x GET http://a.example/ -",
    ]
    assert [" ".join(answer.split()[:2])[:18] for answer in ask(lines, rules)] == [
        "ERR privacy=block",
        "ERR message=policy",
        "ERR message=policy",
        "OK privacy=pass",
        "OK privacy=limit",
    ]
    assert len(Profile().logged()) == 3


def test_with_concurrency_a_slow_site_holds_up_no_other(origin, rules):
    release = Event()
    slow, quick = origin({WELL_KNOWN: Page(references(ref("block")), held_until=release)}), origin()
    command = [COMMAND, "squid-helper", "--rules", rules, *PATIENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as helper:
        helper.stdin.write(f"18446744073709551615 {slow.url}/ GET -\n7 {quick.url}/ GET -\n")
        helper.stdin.close()
        first = helper.stdout.readline()
        release.set()
        rest = helper.stdout.read()
    assert first == "7 OK privacy=signal log=accept\n"
    assert rest == "18446744073709551615 ERR privacy=block log=block message=It%20would%20ring%20you%20up\n"
    assert helper.returncode == 0


def test_a_tunnel_may_be_a_page_and_cannot_be_limited(rules, write):
    claim = write("claims/a.yaml", "hosts: [localhost]\nstatements: [{data: [email], purposes: [telemarketing]}]")
    Profile().set_choice("127.0.0.1", "limit")
    lines = [f"localhost:{free_port()} CONNECT -", "127.0.0.1:1 CONNECT -"]

    def answers(*options):
        return [answer.split()[0] for answer in ask(lines, rules, "--declarations", claim.parent, *options)]

    assert answers() == answers("--claim-tunnels") == ["ERR", "ERR"]
    assert answers("--no-claim-tunnels", "--pass-limited-tunnels") == ["OK", "OK"]


def test_a_tunnel_is_refused_only_to_a_host_that_is_all_tracker(add_lists, write):
    add_lists("||127.0.0.2^$third-party\n||127.0.0.3/track/\n||localhost/track/\n||127.0.0.4^\n@@||127.0.0.4/player.js")
    claim = write("claims/a.yaml", "hosts: [localhost]\nstatements: [{data: [medical], purposes: [tracking]}]")
    lines = [f"{host}:{free_port()} CONNECT -" for host in ("127.0.0.2", "127.0.0.3", "127.0.0.4", "localhost")]
    answers = ask(lines, "balanced", "--declarations", claim.parent)
    assert [answer.split()[0] for answer in answers] == ["ERR", "OK", "OK", "OK"]
