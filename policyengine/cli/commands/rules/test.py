from pathlib import Path

import click

from policyengine.authoring.cases import CaseFile, CaseResult, run
from policyengine.cli.options import (
    RULES,
    actions_option,
    format_option,
    load_engine,
    network_option,
    rules_option,
)
from policyengine.cli.terminal import show_json
from policyengine.engine.engine import Engine
from policyengine.inputs.document import Document
from policyengine.preferences import PRESETS
from policyengine.support.text import counted, plain

_CASES = ".cases.yaml"


@click.command()
@click.argument("files", nargs=-1, required=True, type=RULES)
@rules_option
@actions_option
@network_option
@format_option()
def test(files: tuple[str, ...], rules: str | None, actions: str | None, network: str | None, output: str) -> None:
    """Run test cases against rules, and name the rules that no case reaches.

    FILES are YAML cases, a rule file, or both. Either of my.rules and my.cases.yaml implies the other.
    Exits with 1 if a case fails.

    \b
    Example:
      policyengine rules test my.rules
    """
    case_files = [file for file in files if file.lower().endswith((".yaml", ".yml", ".json"))]
    rule_files = [file for file in files if file not in case_files] + ([rules] if rules else [])
    if case_files and len(rule_files) > 1:
        raise click.UsageError("give one rule file to run these cases against")
    suites: dict[str, list[CaseFile]] = {}
    for file in case_files:
        cases = CaseFile(Document.open(file))
        beside = file.removesuffix(_CASES) + ".rules"
        found = rule_files[0] if rule_files else cases.rules
        if not found and not Path(beside).is_file():
            raise click.UsageError(f"which rules are {file} for? Name them with --rules, or with `rules:` in the file")
        suites.setdefault(found or beside, []).append(cases)
    if not case_files:
        for file in rule_files:
            suites[file] = [CaseFile(Document.open(PRESETS.get(file, Path(file)).with_suffix(_CASES)))]
    passed = [
        _run(load_engine(rules=file, actions=actions, network=network), suite, output) for file, suite in suites.items()
    ]
    click.get_current_context().exit(0 if all(passed) else 1)


def _run(engine: Engine, suite: list[CaseFile], output: str) -> bool:
    results = [run(case, engine) for file in suite for case in file.cases(engine)]
    for result in results:
        _show(result, output)
    reached = {result.reached for result in results}
    unreached = [rule for rule in engine.ruleset.rules if rule.index not in reached]
    failed = sum(result.problem is not None for result in results)
    if output == "json":
        show_json({"cases": len(results), "failed": failed, "unreached": [rule.index for rule in unreached]})
    else:
        for rule in unreached:
            click.secho(plain(f"{rule.source}:{rule.line}: no case reaches rule {rule.index}"), fg="yellow")
        click.echo(f"{counted(len(results), 'case')}: {len(results) - failed} passed, {failed} failed.")
    return not failed


def _show(result: CaseResult, output: str) -> None:
    case = result.case
    if output == "json":
        found = {"verdict": result.decision.verdict, "rule": result.reached, "problem": result.problem}
        show_json({"name": case.name, "source": case.source, "line": case.line, "passed": not result.problem, **found})
    elif result.problem:
        click.secho(plain(f"{case.source}:{case.line}: {case.name}: {result.problem}"), fg="red")
