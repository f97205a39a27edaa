import sys
import time
from typing import TYPE_CHECKING

import click

from policyengine.cli.options import FILE, actions_option, format_option, network_option, rules_option, tolerance_option
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.support.text import counted, plain

if TYPE_CHECKING:
    from policyengine.gateway.list_store import StoredList
    from policyengine.gateway.sources import VendorCopy

_VENDORS = "tcf"


@click.group()
def sources() -> None:
    """Fetch and manage the tracker lists and the advertising vendors' declarations.

    \b
    Example:
      policyengine sources update
    """


@sources.command()
@click.argument("names", nargs=-1)
@click.option("--from", "url", metavar="URL", help="A vendor list in place of IAB Europe's. No new list is added.")
@format_option()
def update(names: tuple[str, ...], url: str | None, output: str) -> None:
    """Fetch the public tracker lists, those that you added, and the advertising vendors' declarations.

    With NAMES, fetch only those; tcf names the vendors. What cannot be fetched keeps its last good copy. A running
    proxy takes up the result by itself.

    \b
    Example:
      policyengine sources update
      policyengine sources update easylist easyprivacy
    """
    import asyncio

    from policyengine.gateway import list_store, updating
    from policyengine.gateway.fetching import Fetcher

    known = [_VENDORS, *list_store.names(), *list_store.PUBLIC]
    for name in names:
        if name not in known:
            raise InputError(error("unknown-source", f"no list is called {quote(name)}", suggest(name, known)))
    wanted = dict.fromkeys(names or [_VENDORS, *([] if url else list_store.defaults()), *list_store.names()])
    current, faults = asyncio.run(updating.update_lists([name for name in wanted if name != _VENDORS], Fetcher()))
    if _VENDORS in wanted or url:
        try:
            _update_vendors(url, output)
        except InputError as failure:
            faults += failure.diagnostics
    for copy in current:
        _show_list(copy, output)
    if not names and all(fault.code == "missing-extra" for fault in faults):
        # A plain install still gets all that it can use.
        show_diagnostics(fault._replace(severity="warning") for fault in faults)
    elif faults:
        raise InputError(*faults)


def _update_vendors(url: str | None, output: str) -> None:
    import asyncio

    from tqdm import tqdm

    from policyengine.gateway.fetching import Fetcher
    from policyengine.gateway.sources import VENDOR_LIST
    from policyengine.gateway.updating import update_vendors

    with tqdm(desc="Fetching disclosures", leave=False, unit="", disable=not sys.stderr.isatty()) as bar:

        def show_progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        copy, faults = asyncio.run(update_vendors(url or VENDOR_LIST, Fetcher(), show_progress))
    show_diagnostics(faults)
    _show_vendors(copy, output, failed=len(faults))


@sources.command()
@click.argument("wanted", metavar="FILE_OR_URL...", nargs=-1, required=True)
@format_option()
def add(wanted: tuple[str, ...], output: str) -> None:
    """Add tracker lists, plain or gzipped, or a public list by its name.

    \b
    Example:
      policyengine sources add my-filters.txt
      policyengine sources add duckduckgo
    """
    import asyncio

    from policyengine.gateway.fetching import Fetcher
    from policyengine.gateway.updating import add_list

    for each in wanted:
        _show_list(asyncio.run(add_list(each, Fetcher())), output, with_warnings=True)


@sources.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def remove(names: tuple[str, ...]) -> None:
    """Remove lists, by name or by the file or URL that they came from. `update` does not bring one back.

    \b
    Example:
      policyengine sources remove easylist
    """
    from policyengine.gateway import list_store
    from policyengine.gateway.sources import copy_path

    for name in names:
        if name == _VENDORS:
            copy_path().unlink(missing_ok=True)
            click.echo("Removed the vendors, until the next update.")
        else:
            click.echo(f"Removed {list_store.remove(name)}.")


@sources.command("list")
@format_option()
def list_sources(output: str) -> None:
    """Say what was fetched or added, and when.

    \b
    Example:
      policyengine sources list
    """
    from policyengine.gateway import list_store
    from policyengine.gateway.sources import stored

    if vendors := stored():
        _show_vendors(vendors, output)
    for name in list_store.names():
        _show_list(list_store.stored(name), output)
    if not (vendors or list_store.names()):
        click.echo("Nothing is fetched yet. Run `policyengine sources update`.", err=output == "json")


@sources.command()
@click.option("--format", "output", type=click.Choice(["hosts", "adblock"]), default="hosts", show_default=True)
@rules_option
@actions_option
@network_option
@tolerance_option
@click.option(
    "--declarations", type=FILE, multiple=True, help="A folder of declarations to apply to the hosts that they name."
)
def export(
    output: str,
    rules: str | None,
    actions: str | None,
    network: str | None,
    tolerance: float | None,
    declarations: tuple[str, ...],
) -> None:
    """Print the hosts that your rules block entirely, for Pi-hole, AdGuard Home or uBlock Origin.

    \b
    Example:
      policyengine sources export --format adblock --rules strict > blocked.txt
    """
    from policyengine.cli.personal import rules_or_saved
    from policyengine.engine.engine import Engine
    from policyengine.gateway import offline_judge
    from policyengine.gateway.export import blocked_hosts
    from policyengine.gateway.list_store import shortfall
    from policyengine.personal import PersonalEngine
    from policyengine.profile import Profile

    profile = Profile()
    engine = PersonalEngine(Engine.load(rules_or_saved(rules), actions, network, tolerance=tolerance), profile)
    judge = offline_judge(engine, profile, declarations)
    show_diagnostics([*engine.diagnostics, *judge.claims.diagnostics, *shortfall(judge.lists)])
    hosts = blocked_hosts(judge)
    click.echo("\n".join(hosts.as_hosts() if output == "hosts" else hosts.as_adblock()))
    click.echo(f"Your rules block {counted(len(hosts.blocked), 'host')} whole.", err=True)
    if output == "hosts":
        click.echo("A hosts file covers no host under these, such as www. Use --format adblock if you can.", err=True)


def _show_list(copy: "StoredList", output: str, with_warnings: bool = False) -> None:
    from policyengine.gateway.list_store import PUBLIC

    found = copy.read()
    if with_warnings:
        show_diagnostics(found.diagnostics)
    licence = next((it["licence"] for it in PUBLIC.values() if it["address"] == copy.address), None)
    if output == "json":
        about = {"name": copy.name, "title": found.title, "format": copy.format, "licence": licence}
        show_json({**about, "url": copy.address, "time": copy.time, **found.counts()})
        return
    parts = [counted(count, noun.removesuffix("s")) for noun, count in found.counts().items() if count]
    _show_origin(copy.name, copy.address, copy.time)
    click.echo(f"  {', '.join(parts)}." + (f" Licence: {licence}." if licence else ""))


def _show_vendors(copy: "VendorCopy", output: str, **more: int) -> None:
    from policyengine.gateway.claims import Claims

    claims = list(copy.claims())
    vendors, domains = len(copy.vendors()), len(Claims(claims))
    if output == "json":
        counts = {"vendors": vendors, "disclosures": len(claims), "domains": domains}
        show_json({"name": _VENDORS, "url": copy.url, "time": copy.time, **counts, **more})
        return
    _show_origin(_VENDORS, copy.url, copy.time)
    click.echo(
        f"  {counted(vendors, 'vendor')}, {len(claims):,} with a disclosure, naming {counted(domains, 'domain')}."
    )


def _show_origin(name: str, address: str, when: float) -> None:
    click.echo(f"{plain(name)}: {plain(address)}, as of {time.strftime('%Y-%m-%d %H:%M', time.localtime(when))}")
