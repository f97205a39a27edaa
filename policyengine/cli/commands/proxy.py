from typing import TYPE_CHECKING

import click

from policyengine.cli.gateway import host_option, open_gateway, page_port_option, port_option, with_settings
from policyengine.extras import needs_extra

if TYPE_CHECKING:
    from policyengine.gateway import Settings


@click.command()
@port_option(8080)
@host_option
@with_settings
@click.option(
    "--auth",
    metavar="USER:PASSWORD",
    envvar="POLICYENGINE_PROXY_AUTH",
    show_envvar=True,
    help="Make clients log in with these. Needed on any address but loopback.",
)
@click.option("--set", "extra", metavar="NAME=VALUE", multiple=True, help="An option of mitmproxy's own.")
@page_port_option
def proxy(settings: "Settings", port: int, host: str, auth: str | None, extra: tuple[str, ...], page_port: int) -> None:
    """Run a proxy that accepts, limits or blocks each HTTP and HTTPS request.

    \b
    Example:
      policyengine proxy --port 8080 --rules strict
    """
    import asyncio

    with needs_extra("proxy", "the proxy"):
        from policyengine.proxy.intercepting import intercept

    with open_gateway(settings) as gateway:
        asyncio.run(intercept(gateway, host, port, auth=auth, extra=extra, page_port=page_port))
