import zlib

import pytest

from policyengine.gateway import Gateway, Settings
from policyengine.gateway.fetching import Fetcher
from tests.gateway.sites import PATIENCE, RULES, Origin, write_certificate


@pytest.fixture
def origin():
    """Starts origin servers."""
    started = []

    def start(pages=None, **options):
        started.append(Origin(pages or {}, **options))
        return started[-1]

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return write_certificate(tmp_path_factory.mktemp("tls") / "origin.pem")


@pytest.fixture(scope="session")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "test.rules"
    path.write_text(RULES)
    return path


@pytest.fixture
def gateway_with(write):
    """Makes a gateway that knows no name but those in `names`, so that it can only reach the test's servers."""

    def make(rules=RULES, names=None, discovery_seconds=PATIENCE, **settings):
        async def resolver(host):
            if host not in (names or {}):
                raise OSError("no such name")
            return names[host]

        chosen = Settings(str(write("my.rules", rules)), discovery_seconds=discovery_seconds, **settings)
        return Gateway(chosen, fetcher=Fetcher(resolver=resolver))

    return make


@pytest.fixture
def add_lists(run, write, examples):
    """Stores lists from their texts, or else the examples."""

    def add(*texts):
        paths = [write(f"lists/{zlib.crc32(text.encode())}.txt", text) for text in texts]
        result = run("sources", "add", *(paths or sorted((examples / "lists").iterdir())))
        assert result.exit_code == 0, result.stderr

    return add
