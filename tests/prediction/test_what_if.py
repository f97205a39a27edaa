import pytest

from policyengine import Policy, Statement
from policyengine.prediction import practices
from policyengine.prediction.model import Model
from policyengine.prediction.population import Population
from policyengine.prediction.smart_home import FACTORS
from policyengine.prediction.what_if import heat_map, smallest_changes, what_if

BUILT_IN = Model.load()


def outlook_of(*statements, device="smart_lock"):
    policy = Policy(statements, device=device)
    with Population(BUILT_IN) as typical:
        return what_if(typical, practices.declared(BUILT_IN.layout, policy))


@pytest.mark.parametrize(
    ("data", "purposes", "levels", "unasked"),
    [
        ("sleep", ["advertising"], {"advertising"}, ()),
        ("sleep", ["pseudo_advertising"], {"advertising"}, ()),
        ("sleep", ["tracking"], {"profiling"}, ()),
        ("sleep", ["current"], {"home_automation", "home_control", "home_safety"}, ()),
        ("sleep", [], set(BUILT_IN.layout.factors["purpose"]), ()),
        ("sleep", ["telemarketing"], set(BUILT_IN.layout.factors["purpose"]), ("telemarketing",)),
        ("email", ["home_safety"], {"home_safety"}, ("email",)),
    ],
)
def test_a_vague_term_may_be_any_flow_under_it(data, purposes, levels, unasked):
    [outcome] = outlook_of(Statement.of([data], purposes, ["ours"])).outcomes
    assert ({flow[1] for flow in outcome.practice.flows}, outcome.practice.unasked) == (levels, unasked)
    chances = BUILT_IN.predict(dict(zip(FACTORS, flow, strict=True)) for flow in outcome.practice.flows)
    assert (outcome.allow, outcome.at_best) == pytest.approx((min(chances), max(chances)))


def test_silence_is_the_worst_and_collecting_nothing_the_best():
    assert outlook_of().allow < 0.1
    assert outlook_of(Statement.of([])).allow == 1


def test_a_declaration_from_the_command_line(run, examples, tmp_path):
    result = run(
        "survey", "what-if", examples / "thermostat.yaml", "--heat-map", tmp_path / "map.svg", "--format", "json"
    )
    [found] = result.objects
    assert [(x["terms"]["data"], x["allow"] > 0.5, x["shared"]) for x in found["practices"]] == [
        ("inside_temperature", True, False),
        ("energy_use", True, False),
        ("email", False, True),
        ("indoor_location", False, True),
    ]
    assert found["focus"] == {"data": "indoor_location", "purpose": "advertising", "device": "smart_thermostat"}
    assert found["alternatives"][0]["changes"] == {"purpose": "home_safety"}
    assert (found["model"], len(found["situations"])) == ("built-in", 13)
    assert "accuracy is unknown" in result.stderr
    assert "accuracy is unknown" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    "option", [["--data", "slep"], ["--set", "colour=red"], ["--set", "x"], ["--heat-map", "a.doc"]]
)
def test_bad_options_are_errors(run, option):
    assert run("survey", "what-if", *option).exit_code == 2


def test_the_smallest_change_is_the_best_that_brute_force_finds(model, strangers):
    flows, sizes = [flow for flow in model.layout.flows() if "not_specified" not in flow], set()
    for start in range(0, 160, 8):
        own = [row | {"participant": "me"} for row in strangers[start : start + 8]]
        chances = model.predict((dict(zip(FACTORS, flow, strict=True)) for flow in flows), own)
        denied = min(zip(chances, flows, strict=True))[1]
        distances = [sum(a != b for a, b in zip(flow, denied, strict=True)) for flow in flows]
        allowed = sorted(
            (far, -chance) for far, chance in zip(distances, chances, strict=True) if far and chance >= 0.5
        )
        found = smallest_changes(model, model.read_answers(own), denied)
        assert [(len(x.changes), pytest.approx(-x.allow)) for x in found[:1]] == allowed[:1]
        sizes.update(len(x.changes) for x in found)
    assert {1, 2} <= sizes


def test_the_heat_map_runs_from_most_to_least_denied(model, strangers):
    heat = heat_map(model, model.read_answers(strangers))
    assert heat.deny.shape == (22, 11)
    assert heat.rows[0] in ("messages", "household_ages") and heat.columns[0] == "legal_actions"
    assert heat.deny[0, 0] > 0.75 and heat.deny[-1, -1] < 0.3


def test_at_most_is_an_upper_bound(run, examples):
    command = ["survey", "what-if", examples / "thermostat.yaml"]
    [found] = run(*command, "--format", "json").objects
    assert found["allow"] < found["at_best"] == min(practice["at_best"] for practice in found["practices"])
    assert f"At most {found['at_best']:.0%} would allow all of it; on the least" in run(*command).stdout


@pytest.mark.parametrize(
    "statements",
    [
        [Statement.of(["device_id"], ["advertising"], ["ours"])],
        [Statement.of(["sleep"], ["telemarketing"], ["ours"])],
        [Statement.of(["sleep"], [], ["ours"])],
        [Statement.of(["no such thing"], ["advertising"], ["ours"])],
        [],
    ],
)
def test_nothing_is_advised_about_what_the_survey_does_not_cover(statements):
    outlook = outlook_of(*statements)
    assert outlook.outcomes
    assert (outlook.focus, outlook.alternatives, outlook.moves) == (None, [], [])


def test_advice_is_about_a_covered_practice_even_if_another_is_less_welcome():
    outlook = outlook_of(Statement.of(["email", "inside_temperature"], ["home_safety"], ["ours"]))
    assert outlook.focus.flow[:2] == ("inside_temperature", "home_safety")


def test_the_text_says_what_is_not_covered_and_what_stands_in(run, examples, tmp_path):
    told = run("survey", "what-if", examples / "app/Pods/CrashCatcher/PrivacyInfo.xcprivacy").stdout
    assert "The survey does not cover this" in told
    assert not any(words in told for words in ("smallest", "comfort", "At most"))
    assert "does not cover 1 of the 4 lines" in run("survey", "what-if", examples / "thermostat.yaml").stdout
    told = run("survey", "what-if", "--data", "sleep", "--heat-map", tmp_path / "map.svg").stdout
    assert "get sleep / any / any allowed:\n  from its least welcome reading, sleep / legal_actions" in told
    assert told.endswith(f"Wrote {tmp_path / 'map.svg'}.\n")
