import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import TYPE_CHECKING

import click

from policyengine.cli.gateway import host_option, open_gateway, page_port_option, port_option, with_settings

if TYPE_CHECKING:
    from policyengine.gateway import Settings


def _https_address(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is not None and not re.fullmatch(r"https://[^\s/?#]+[^\s?#]*", url):
        raise click.BadParameter("give an https address with no query, such as https://privacy.example")
    return url and url.rstrip("/")


@click.command()
@port_option(8181)
@host_option
@with_settings
@click.option(
    "--token",
    envvar="POLICYENGINE_TOKEN",
    show_envvar=True,
    help="The secret that callers must send. Needed on any address but loopback.",
)
@click.option(
    "--allow-network",
    "networks",
    metavar="CIDR",
    type=ip_network,
    multiple=True,
    help="A private or local network whose sites may be asked for their policies.",
)
@click.option(
    "--public-url",
    metavar="URL",
    callback=_https_address,
    help="The https address at which callers reach it, for AuthZEN's metadata.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    help="Processes that answer requests. The default is one for each core, up to 8.",
)
@page_port_option
def serve(
    settings: "Settings",
    port: int,
    host: str,
    token: str | None,
    networks: tuple[IPv4Network | IPv6Network, ...],
    public_url: str | None,
    workers: int | None,
    page_port: int,
) -> None:
    """Give verdicts over HTTP, to your own programs or to nginx, Caddy, Traefik and Envoy.

    It takes posted declarations, AuthZEN questions and forward auth requests.

    \b
    Example:
      policyengine serve --port 8181 --declarations vendors/
      curl --data-binary @policy.xml http://127.0.0.1:8181/v1/decide
    """
    from policyengine.gateway.fetching import Fetcher
    from policyengine.proxy import running
    from policyengine.proxy.listening import require_loopback

    if not token:
        require_loopback(host, "give --token, or set POLICYENGINE_TOKEN")
    with open_gateway(settings, Fetcher(networks)) as gateway:
        running.run(gateway, host, port, token=token, page_port=page_port, public_url=public_url, workers=workers)
