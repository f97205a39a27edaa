"""What a plain install can do, and what it says of the rest."""

import json
import shlex
import subprocess
import sys
from importlib import metadata

import pytest

from policyengine.extras import MissingExtraError, needs_extra
from policyengine.prediction.form import FLOW_QUESTIONS
from tests.conftest import ROOT

# Python refuses to import a module that is listed as None.
PLAIN = "import sys; sys.modules.update(dict.fromkeys('adblock lsprotocol matplotlib mitmproxy pandas pgmpy pyarrow pygls pyspark scipy sklearn'.split()))\n"
SURVEY = ROOT / "examples/survey/synthetic.csv"


@pytest.fixture
def plain(tmp_path):
    """Runs the command line, or a program, without the libraries of any extra."""

    def plain(*arguments, program="from policyengine.__main__ import run; run()", input=None):
        command = [sys.executable, "-c", PLAIN + program, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, input=input, capture_output=True, text=True)

    return plain


@pytest.mark.parametrize(
    ("extra", "arguments"),
    [
        ("learn", ["network", "learn", ROOT / "examples/offers/utilities.csv"]),
        ("lists", ["sources", "add", ROOT / "examples/lists/filters.txt"]),
        ("lsp", ["lsp"]),
        ("parquet", ["check", "rows.parquet"]),
        ("parquet", ["survey", "price", "--answers", "rows.parquet"]),
        ("proxy", ["proxy"]),
        ("spark", ["survey", "price", "--spark", "local[2]"]),
        ("survey", ["survey", "train", SURVEY, "-o", "model.json"]),
        ("survey", ["survey", "evaluate", SURVEY]),
        ("survey", ["survey", "what-if", "--data", "sleep", "--heat-map", "map.png"]),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(plain, write, extra, arguments):
    write("rows.parquet", b"PAR1")
    result = plain(*arguments)
    assert (result.returncode, "[missing-extra]" in result.stderr, f"[{extra}]" in result.stderr) == (2, True, True)
    assert "Traceback" not in result.stderr


def test_an_import_names_the_extra_that_it_lacks(plain):
    result = plain(
        program="try: import policyengine.prediction.training\nexcept ImportError as failure: print(failure)"
    )
    assert "training a survey model needs scipy, which comes with the `survey` extra" in result.stdout


def test_the_survey_and_every_help_page_need_no_extra(plain):
    replies = "\n".join(next(iter(question.options)) for question in FLOW_QUESTIONS)
    taken = plain("survey", "take", "--flows", 1, "--iuipc", "6,6,6", input=replies + "\n\n")
    assert taken.returncode == 0, taken.stdout + taken.stderr
    assert "prompt" in plain("survey", "rules").stdout
    for group in [], ["survey"], ["rules"]:
        assert plain(*group, "--help").returncode == 0


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        (
            {"url": "https://git.example/pe", "vcs_info": {"vcs": "git", "commit_id": "a1"}},
            ["privacy-policyengine[learn] @ git+https://git.example/pe@a1"],
        ),
        (
            {"url": "file:///srv/pe", "vcs_info": {"vcs": "git", "commit_id": "a1"}},
            ["privacy-policyengine[learn] @ git+file://localhost/srv/pe@a1"],
        ),
        (
            {"url": "https://files.example/pe.whl", "archive_info": {}},
            ["privacy-policyengine[learn] @ https://files.example/pe.whl"],
        ),
        ({"url": ROOT.as_uri(), "dir_info": {}}, [f"{ROOT}[learn]"]),
        ({"url": ROOT.as_uri(), "dir_info": {"editable": True}}, ["--editable", f"{ROOT}[learn]"]),
        ({"url": (ROOT / "gone").as_uri(), "dir_info": {}}, [".[learn]"]),
    ],
)
def test_the_hint_installs_from_where_the_project_came(write, monkeypatch, origin, arguments):
    folder = write("installed/direct_url.json", json.dumps(origin)).parent
    monkeypatch.setattr(metadata, "distributions", lambda name: [metadata.PathDistribution(folder)])
    monkeypatch.setitem(sys.modules, "pgmpy", None)
    with pytest.raises(MissingExtraError) as caught, needs_extra("learn", "learning"):
        import pgmpy  # noqa: F401
    assert shlex.split(caught.value.diagnostics[0].hint.partition("pip install ")[2]) == arguments
