import os
import sys
from pathlib import Path

import click

from policyengine.cli.options import actions_option
from policyengine.extras import needs_extra


@click.command()
@actions_option
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors pass this unasked.")
def lsp(actions: str | None) -> None:
    """Run the language server, which gives an editor errors and completion as you type.

    It uses standard input and output, and knows rule files, actions files and declarations in YAML.

    \b
    Example, as the command that an editor starts:
      policyengine lsp --actions company.actions
    """
    with needs_extra("lsp", "the language server"):
        from policyengine.lsp.features import language_server

    server = language_server(Path(actions).absolute() if actions else None)
    # pygls closes the stream that it is given.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
