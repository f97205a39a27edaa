from itertools import product

import pytest

from policyengine import Engine
from policyengine.gateway.judge import Judge
from policyengine.gateway.request import Request

HOSTS = ["a.example", "ads.example", "x.ads.example", "b.invalid", "host.invalid", "bücher.example", "10.0.0.1"]


@pytest.mark.parametrize("negation", ["", "not "])
@pytest.mark.parametrize("pattern", ["*.ads.example", "ads.example", "*.invalid", "*", "bü*", "xn--*", "10.*"])
def test_hosts_share_a_ruling_only_where_no_rule_tells_them_apart(negation, pattern):
    engine = Engine.from_text(f'block if {negation}host is "{pattern}"\notherwise limit')
    judge = Judge(engine)
    for request in (Request.to(host, party="third") for host in HOSTS):
        ruling = judge.offline(request)
        assert (ruling.host, ruling.verdict) == (request.host, engine.decide(None, request.url).verdict)


@pytest.mark.parametrize("negation", ["", "not "])
@pytest.mark.parametrize("pattern", ["*://ads.example/*", "https://*", "*/", "*/a?b=*", "http://bü*", "*:8080/*"])
def test_addresses_share_a_ruling_only_where_no_rule_tells_them_apart(negation, pattern):
    engine = Engine.from_text(f'block if {negation}url is "{pattern}"\notherwise limit')
    judge = Judge(engine)
    for parts in product(["http://", "https://"], HOSTS, ["", ":8080"], ["", "/a?b=c", "/x/../%61?b=c"]):
        request = Request.to("".join(parts), party="third")
        assert judge.offline(request).verdict == engine.decide(None, request.url).verdict


def test_hosts_that_no_rule_names_are_decided_once():
    judge = Judge(Engine.from_text('accept if host is "mine.example"\nblock if third_party'))
    one, other = (judge.offline(Request.to(host, party="third")) for host in ("a.example", "b.example"))
    assert one.decision is other.decision is not None
