import shutil
from pathlib import Path

import click

from policyengine.model.diagnostics import InputError, error
from policyengine.model.knowledge import EXAMPLES


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, readable=False), default="examples")
def examples(folder: Path) -> None:
    """Copy the example files that the manual uses into a new folder, by default ./examples.

    \b
    Example:
      policyengine examples
      policyengine check examples/p3p/bookshop.xml
    """
    if folder.exists():
        hint = "name a new folder: policyengine examples FOLDER"
        raise InputError(error("exists", "this exists already, so nothing was copied", hint).at(str(folder)))
    # Listed first, since the new folder may lie among them. Only bytes are copied: an install may be read-only.
    files = [path for path in EXAMPLES.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    for file in files:
        copy = folder / file.relative_to(EXAMPLES)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    click.echo(f"Copied {len(files)} example files to {folder}.")
