"""The words of an explanation."""

from policyengine import Policy, Statement


def test_the_datum_that_a_harm_turns_on_is_not_cut_off(engine):
    data = ["address", "cookie", "email", "name", "online_handle", "password", "phone"]
    told = str(engine.decide(Policy([Statement.of(data, ["admin"], ["ours"], 30)])).explanation)
    assert "from password or key, postal address" in told


def test_what_a_list_says_is_not_told_as_declared(engine):
    statement = Statement.of(["crash_data"], ["admin"], ["ours"], 30)
    assert "from what is listed of it" in str(engine.decide(Policy([statement], origin="listed")).explanation)
