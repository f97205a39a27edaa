from collections import Counter

import click

from policyengine.authoring.lint import LintFinding, findings_by_rule
from policyengine.cli.commands.rules._witness import show_witness
from policyengine.cli.options import RULES, actions_option, format_option
from policyengine.cli.terminal import progress, show_diagnostics, show_json
from policyengine.engine.engine import Engine
from policyengine.preferences.text.reader import AFTER_OTHERWISE
from policyengine.support.parallel import cores
from policyengine.support.text import counted, plain

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


@click.command()
@click.argument("file", type=RULES)
@actions_option
@click.option("--notes", is_flag=True, help="Also show where a stricter rule wins over a later one.")
@format_option()
def lint(file: str, actions: str | None, notes: bool, output: str) -> None:
    """Find rules that never fire, that conflict, or that accept more than they seem to.

    Exits with 1 if there is an error or a warning; notes do not count.

    \b
    Example:
      policyengine rules lint my.rules
    """
    engine = Engine.load(rules=file, actions=actions)
    # The linter finds the rules after an `otherwise` itself, with a witness.
    faults = [fault for fault in engine.ruleset.diagnostics if fault.code != AFTER_OTHERWISE]
    if output == "json":
        for fault in faults:
            found = LintFinding(fault.code, fault.severity, (), fault.message, str(fault.hint or ""), fault=fault)
            show_json(found.to_dict())
    else:
        show_diagnostics(faults)
    rules = engine.ruleset.rules
    totals: Counter[str] = Counter(fault.severity for fault in faults)
    hidden = 0
    for findings in progress(findings_by_rule(engine, cores()), "Analysing", len(rules)):
        for finding in findings:
            totals[finding.severity] += 1
            if output == "json":
                show_json(finding.to_dict())
            elif (finding.code, finding.severity) == ("conflict", "note") and not notes:
                hidden += 1
            else:
                source, number = finding.place
                line = f"{source}:{number}: {finding.severity}: {finding.message} [{finding.code}]"
                click.secho(plain(line), fg=_COLOURS[finding.severity])
                click.echo(f"    hint: {finding.hint}")
                show_witness(finding.witness)
    if output == "text":
        summary = ", ".join(counted(totals[severity], severity) for severity in _COLOURS)
        click.echo(f"{counted(len(rules), 'rule')}: {summary}" + (" (--notes shows all)." if hidden else "."))
    click.get_current_context().exit(1 if totals["error"] or totals["warning"] else 0)
