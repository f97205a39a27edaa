"""Each stated limit, from below and from above; and how the command ends when the machine lets it down."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from policyengine.consequences.reader import MAX_INFERENCES
from policyengine.formats.p3p.compact import MAX_HEADER
from policyengine.inputs.document import MAX_BYTES
from policyengine.inputs.markup import MAX_DEPTH, MAX_TAGS
from policyengine.inputs.syntax import MAX_ITEMS
from policyengine.model.diagnostics import MAX_FAULTS
from policyengine.preferences.matching.core import MAX_CONDITIONS

COMMAND = [sys.executable, "-m", "policyengine"]
NOTHING = "<POLICY><STATEMENT><NON-IDENTIFIABLE/>{}</STATEMENT></POLICY>"


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize(
    ("option", "name", "limit", "make"),
    [
        ("", "bytes.xml", MAX_BYTES, lambda size: NOTHING.format(f"<!--{' ' * 2**20}-->" * 15).ljust(size)),
        ("", "tags.xml", MAX_TAGS, lambda size: NOTHING.format("<!---->" * (size - 5))),
        ("", "deep.xml", MAX_DEPTH, lambda size: NOTHING.format(f"<EXTENSION>{'<a>' * (size - 4)}{'</a>' * (size - 4)}</EXTENSION>")),
        ("", "header.txt", MAX_HEADER, lambda size: 'CP="NOI NID'.ljust(size - 1) + '"'),
        ("", "faults.yaml", MAX_FAULTS, lambda size: f"statements: [{{data: [{', '.join(f'x{n}' for n in range(size))}]}}]"),
        ("--rules", "items.rules", MAX_ITEMS, lambda size: "import balanced\n" * size),
        ("--rules", "hosts.rules", MAX_CONDITIONS // 2 - 1, lambda size: "block if host in [" + ",".join(f'"h{n}"' for n in range(size)) + "]"),
        ("--actions", "chain.actions", MAX_INFERENCES, lambda size: "unit u0.\nspam :- u1.\n" + "".join(f"unit u{n + 1} :- u{n}.\n" for n in range(size))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_limit_holds_from_both_sides(write, option, name, limit, make):
    for size in (limit, limit + 1):
        arguments = [write("nothing.xml", NOTHING.format("")), option] if option else []
        command = [*COMMAND, "check", *arguments, write(name, make(size))]
        result = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
        assert ("the limit of" in result.stderr, "Traceback" in result.stderr) == (size > limit, False)
        assert result.returncode in ((2, 3) if size > limit else (0, 1, 3))


@pytest.fixture
def crawl(write):
    return write("crawl.jsonl", '{"statements": [{"data": ["email"]}]}\n' * 50_000)


def started(crawl):
    arguments = ["check", crawl, "--format", "csv"]
    process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.readline()
    return process


def test_a_closed_pipe(crawl):
    with started(crawl) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 2)


def test_an_interrupt(crawl):
    with started(crawl) as process:
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1].strip(), process.returncode) == ("Interrupted.", 130)


INTERRUPTED_IN_THE_SOLVER = """
import signal, clingo
from policyengine.__main__ import run

solve = clingo.Control.solve
clingo.Control.solve = lambda *given, **named: solve(
    *given, **named, on_finish=lambda result: signal.raise_signal(signal.SIGINT)
)
run()
"""


@pytest.mark.parametrize("arguments", [["check", "p3p", "--format", "json"], ["rules", "lint", "balanced"]])
def test_an_interrupt_within_a_callback_of_the_solver(examples, arguments):
    command = [sys.executable, "-c", INTERRUPTED_IN_THE_SOLVER, *arguments]
    result = subprocess.run(command, cwd=examples, capture_output=True, text=True)
    assert (result.stderr.strip(), result.returncode) == ("Interrupted.", 130)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["check", "p3p"], ["--help"], ["--version"]])
def test_a_full_disk(examples, arguments):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, *arguments], cwd=examples, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.stderr, result.returncode) == ("error: stopped: No space left on device\n", 2)


def test_a_file_that_cannot_be_written_whole_is_left_as_it_was(write):
    text = "block   if policy\n" * 200
    file = write("rules/my.rules", text)

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    # Without -B, the limit would cut Python's own bytecode files short, and every later import of them would fail.
    command = [sys.executable, "-B", "-m", "policyengine", "rules", "fmt", file]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=small_files)
    assert (result.stderr, result.returncode) == (f"error: {file}: File too large\n", 2)
    assert (file.read_text(), list(file.parent.iterdir())) == (text, [file])


def test_a_home_that_cannot_be_written(examples, write):
    blocked = str(write("a-file", "") / "home")
    environment = os.environ | dict.fromkeys(("HOME", "POLICYENGINE_HOME", "XDG_CACHE_HOME"), blocked)

    def run(*arguments):
        return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, env=environment)

    assert run("check", examples / "p3p/bookshop.xml").returncode == 0
    refusal = run("profile", "disclose", "shop.example", "name")
    assert (refusal.returncode, "Traceback" in refusal.stderr, blocked in refusal.stderr) == (2, False, True)


def test_every_help_has_an_example(run):
    import click

    from policyengine.cli import main

    pending = [([], main)]
    while pending:
        path, command = pending.pop()
        assert "Example" in run(*path, "--help").stdout, path
        if isinstance(command, click.Group):
            context = click.Context(command)
            pending += [([*path, name], command.get_command(context, name)) for name in command.list_commands(context)]
