import json
import tempfile
from pathlib import Path

import pytest

from policyengine.profile import Profile
from tests.gateway.sites import BY_FOLDER, POLICIES, RULES, WELL_KNOWN, policy, ref, references
from tests.proxy.programs import (
    BROWSER,
    COMMAND,
    PATIENT,
    assert_enforces,
    eventually,
    fetch,
    free_port,
    program,
    running,
)


@pytest.fixture(scope="module")
def service(tmp_path_factory, rules):
    port = free_port()
    command = [COMMAND, "serve", "--port", port, "--rules", rules, "--allow-network", "127.0.0.1/32", *PATIENT]
    with running(command, port, POLICYENGINE_HOME=tmp_path_factory.mktemp("home")) as process:
        process.url = f"http://127.0.0.1:{port}"
        yield process
        assert "Traceback" not in process.said()


@pytest.fixture
def site(origin):
    return origin({WELL_KNOWN: BY_FOLDER})


def question(url, **more):
    return {
        "subject": {"type": "user", "id": "me"},
        "action": {"name": "connect"},
        "resource": {"type": "url", "id": url},
        **more,
    }


def post(service, path, body, headers=None):
    response = fetch(service.url + path, headers, body=body if isinstance(body, str | bytes) else json.dumps(body))
    response.json = json.loads(response.text) if "json" in response.headers["Content-Type"] else None
    return response


def test_nginx_enforces(service, site, examples):
    executable, port = program("nginx"), free_port()
    configuration = (examples / "proxies/nginx.conf").read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "nginx.conf").write_text(
            configuration.replace(":8088", f":{port}").replace(":8181", f":{service.port}")
        )
        with running([executable, "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port):
            assert_enforces(site, proxy=port)
            assert fetch(site.url + "/accept/form", proxy=port, body=b"x" * 100_000).status == 200
            assert site.arrivals[-1].method == "POST"


def test_caddy_enforces(service, site, examples, write, tmp_path):
    executable, port = program("caddy", required_in_ci=False), free_port()
    configuration = (examples / "proxies/Caddyfile").read_text()
    file = write("Caddyfile", configuration.replace(":8088", f":{port}").replace(":8181", f":{service.port}"))
    with running([executable, "run", "--config", file], port, XDG_DATA_HOME=tmp_path, XDG_CONFIG_HOME=tmp_path):
        assert_enforces(site, proxy=port)
        assert "Cookie" not in site.headers_at("/limit/page")
        fetch(site.url + "/limit/?a={system.os}&gclid=1", BROWSER, port)
        assert site.paths[-1] == "/limit/?a=%7Bsystem.os%7D"


def test_traefik_enforces(service, site, examples, write):
    executable, port = program("traefik", required_in_ci=False), free_port()
    configuration = (examples / "proxies/traefik.yaml").read_text().replace(":8181", f":{service.port}")
    file = write("traefik.yaml", configuration.replace("http://shop.example", site.url))
    options = [f"--entrypoints.web.address=127.0.0.1:{port}", f"--providers.file.filename={file}"]
    with running([executable, *options, "--global.checknewversion=false"], port):
        eventually(lambda: fetch(site.url + "/ready", proxy=port).status == 200)
        site.arrivals.clear()
        assert_enforces(site, responses=False, queries=False, proxy=port)


def test_a_posted_declaration(service, run, rules, write):
    answer = post(service, "/v1/decide", POLICIES).json
    assert answer["verdict"] == "block"
    assert [it["verdict"] for it in answer["decisions"]] == ["accept", "limit", "block"]
    (full,) = post(service, "/v1/decide?explain=true", policy("limit")).json["decisions"]
    (printed,) = run("check", write("p.xml", policy("limit")), "--rules", rules, "--format", "json").objects
    assert all(printed[key] == value for key, value in full.items() if key != "source")
    (brief,) = post(service, "/v1/decide?all_rules=true", policy("limit")).json["decisions"]
    assert [found["index"] for found in brief["violations"]] == [brief["rule"]["index"]]


@pytest.mark.parametrize(
    "path, body, status",
    [
        ("", "<POLICY", 400),
        ("", "", 400),
        ("", b"\xff\xfe\x00", 400),
        ("?url=://", POLICIES, 400),
        ("?format=x", POLICIES, 400),
        ("?third_party=perhaps", POLICIES, 400),
        ("", " " * (2 * 2**20 + 1), 413),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_not_accepted(service, path, body, status):
    response = post(service, "/v1/decide" + path, body)
    assert (response.status, response.json["verdict"], response.json["decided_by"]) == (status, "block", "error")


def test_authzen_evaluation(service, site):
    def evaluate(path, **more):
        response = post(service, "/access/v1/evaluation", question(site.url + path, **more), {"X-Request-ID": "r1"})
        assert (response.status, response.headers["X-Request-ID"]) == (200, "r1")
        return response.json["decision"], response.json["context"]["verdict"]

    assert evaluate("/accept/", unknown_field=1) == (True, "accept")
    assert evaluate("/block/") == (False, "block")
    assert evaluate("/limit/") == (False, "limit")
    assert evaluate("/limit/", context={"can_limit": True}) == (True, "limit")
    assert evaluate("/silent") == (True, "accept")
    assert evaluate("/silent", context={"third_party": True}) == (False, "limit")
    assert evaluate("/silent", context={"page": "https://news.example/"}) == (False, "limit")
    assert evaluate("/silent", context={"page": "https://news.example/", "third_party": False}) == (True, "accept")
    assert evaluate("/silent", context={"page": site.url + "/story"}) == (True, "accept")


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        "[" * 5000,
        {},
        question(1),
        question("file:///x"),
        question("a", context=[]),
        question("a", resource={"type": "x", "id": "a"}),
    ],
    ids=range(8),
)
def test_authzen_refuses_a_bad_question(service, body):
    assert post(service, "/access/v1/evaluation", body).status == 400


@pytest.mark.parametrize(
    "semantic, decisions",
    [
        ("execute_all", [True, False, False, True]),
        ("deny_on_first_deny", [True, False]),
        ("permit_on_first_permit", [True]),
    ],
)
def test_authzen_evaluations(service, site, semantic, decisions):
    items = [{}, {"resource": {"type": "url", "id": site.url + "/block/"}}, {"resource": {}}, {}]
    body = question(site.url + "/accept/", evaluations=items, options={"evaluations_semantic": semantic})
    endpoint = json.loads(fetch(service.url + "/.well-known/authzen-configuration").text)["access_evaluations_endpoint"]
    answer = post(service, endpoint.removeprefix(service.url), body).json
    assert [it["decision"] for it in answer["evaluations"]] == decisions


def test_forward_auth(service, site):
    def ask(path):
        about = {
            "X-Forwarded-Proto": "http",
            "X-Forwarded-Host": site.url.removeprefix("http://"),
            "X-Forwarded-Uri": path,
        }
        return fetch(f"{service.url}/auth", BROWSER | about | {"Origin": "http://news.example"})

    accepted, limited, blocked = map(ask, ("/accept/?a=b", "/limit/?a=b&gclid=1", "/block/"))
    assert (accepted.status, limited.status, blocked.status) == (200, 200, 403)
    names = "Cookie", "Referer", "Sec-GPC", "X-Policyengine-Target"
    assert [accepted.headers[name] for name in names] == [BROWSER["Cookie"], BROWSER["Referer"], "", None]
    assert [limited.headers[name] for name in names] == ["", "http://news.example/", "1", "/limit/?a=b"]
    assert "It would ring you up" in blocked.text
    assert fetch(f"{service.url}/auth").status == 400


def test_envoy_is_told_to_remove_only_what_must_go(service, site):
    def ask(path, method="GET", **more):
        about = {"X-Forwarded-Proto": "http", "Host": site.url.removeprefix("http://"), **more}
        answer = fetch(f"{service.url}/envoy{path}", BROWSER | about, method=method)
        return answer, set(filter(None, answer.headers.get("X-Envoy-Auth-Headers-To-Remove", "").split(", ")))

    accepted, removed = ask("/accept/?a=b")
    assert (accepted.status, accepted.headers["Sec-GPC"], removed) == (200, None, set())
    assert ask("/block/")[0].status == 403
    assert ask("/limit/")[1] >= {"cookie", "referer", "if-match", "x-client-data", "via"}
    limited, removed = ask("/limit/", "DELETE", **{"X-Policyengine-Copies-Referer": "1"})
    assert (limited.headers["Referer"], limited.headers["Sec-GPC"]) == ("http://news.example/", "1")
    assert removed & {"cookie", "referer", "if-match", "sec-gpc"} == {"cookie"}


def test_authzen_says_how_to_limit(service, site):
    context = {"third_party": True, "can_limit": True, "page": "https://news.example/story"}
    answer = post(service, "/access/v1/evaluation", question(site.url + "/?a&gclid=1", context=context)).json["context"]
    assert (answer["url"], answer["add"]) == (site.url + "/?a", {"Sec-GPC": "1", "Referer": "https://news.example/"})
    assert {"cookie", "referer"} < set(answer["strip"])


@pytest.mark.parametrize("media_type, status", [("text/plain", 400), ("Application/JSON; charset=utf-8", 200)])
@pytest.mark.parametrize("path", ["/access/v1/evaluation", "/access/v1/evaluations"])
def test_authzen_takes_only_json(service, site, path, media_type, status):
    assert post(service, path, question(site.url), {"Content-Type": media_type}).status == status


def test_authzens_metadata_gives_the_public_address(service, run):
    def base(port, headers=None):
        answer = fetch(f"http://127.0.0.1:{port}/.well-known/authzen-configuration", headers)
        return json.loads(answer.text)["policy_decision_point"]

    assert (
        base(service.port, {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "pdp.example"}) == "https://pdp.example"
    )
    with running([COMMAND, "serve", "--port", port := free_port(), "--public-url", "https://pdp.example/a/"], port):
        assert base(port) == "https://pdp.example/a"
    assert run("serve", "--public-url", "http://pdp.example").exit_code == 2


def test_a_caller_reaches_only_the_allowed_networks(service, origin):
    site = origin({WELL_KNOWN: references(ref("block"))}, address="127.0.0.2")
    assert "--allow-network" in post(service, "/access/v1/evaluation", question(site.url)).json["context"]["reason"]
    assert site.paths == []


def test_a_url_needs_its_scheme(service, site):
    refused = post(service, "/access/v1/evaluation", question(site.url.removeprefix("http://") + "/x?to=http://a"))
    assert (refused.status, "http:// or https://" in refused.text) == (400, True)


@pytest.mark.parametrize("option", ["--port", "--page-port"])
def test_a_taken_port_is_named_and_no_address_is_printed(run, site, option):
    result = run("serve", "--port", 0, option, site.server_port)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"give another {option}," in result.stderr


def test_a_web_page_cannot_call_it(service):
    assert post(service, "/v1/decide", POLICIES, {"Origin": "http://news.example"}).status == 403


def test_another_address_needs_a_token(run):
    result = run("serve", "--host", "192.0.2.1")
    assert result.exit_code == 2
    assert "--token" in result.stderr


def test_token_health_metrics_reloading_and_a_clean_stop(write, site):
    port, rules = free_port(), write("my.rules", RULES)
    with running([COMMAND, "serve", "--port", port, "--rules", rules], port, POLICYENGINE_TOKEN="s3cret") as service:
        service.url, bearer = f"http://127.0.0.1:{port}", {"Authorization": "Bearer s3cret"}
        for path in ("/v1/decide", "/access/v1/evaluation", "/access/v1/evaluations", "/auth", "/envoy/"):
            assert post(service, path, "", {"Authorization": "Bearer wrong"}).status == 401
        assert post(service, "/v1/decide", POLICIES, {"X-Policyengine-Token": "s3cret"}).status == 200
        assert 'policyengine_decisions_total{verdict="block"} 1\n' in fetch(service.url + "/metrics", bearer).text
        assert "ok" in fetch(service.url + "/health").text

        rules.write_text("block if nonsense(")
        eventually(lambda: "stale" in fetch(service.url + "/health").text)
        assert "my.rules:1" in service.said()
        assert post(service, "/v1/decide", policy("limit"), bearer).json["verdict"] == "limit"
        rules.write_text("block if some statement (purpose in [contact])")
        eventually(lambda: post(service, "/v1/decide", policy("limit"), bearer).json["verdict"] == "block")

        rules.write_text("")
        eventually(lambda: "stale" in fetch(service.url + "/health").text)
        eventually(lambda: "the rule file is empty" in service.said())
        assert post(service, "/v1/decide", policy("limit"), bearer).json["verdict"] == "block"

        post(service, "/access/v1/evaluation", question(site.url + "/block/"), bearer)
    assert service.returncode == 0
    assert site.paths == [], "no local network is allowed by default"
    assert len(Profile().logged()) == 1
