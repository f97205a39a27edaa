import sys
from typing import TYPE_CHECKING

import click

from policyengine.cli.gateway import open_gateway, with_settings

if TYPE_CHECKING:
    from policyengine.gateway import Settings


@click.command("squid-helper")
@with_settings
@click.option(
    "--claim-tunnels/--no-claim-tunnels",
    default=True,
    show_default=True,
    help="Refuse HTTPS tunnels to known trackers, even if you meant to visit one.",
)
@click.option("--pass-limited-tunnels", is_flag=True, help="Let through, cookies and all, a tunnel that gets limit.")
def squid_helper(settings: "Settings", claim_tunnels: bool, pass_limited_tunnels: bool) -> None:
    """Decide requests for Squid, as its external ACL helper.

    \b
    Example:
      echo 'http://ads.example/ GET http://news.example/' | policyengine squid-helper --rules strict
    """
    import asyncio
    import signal

    from policyengine.proxy.squid import Helper

    def write(replies: bytes) -> None:
        sys.stdout.buffer.write(replies)
        sys.stdout.buffer.flush()

    # So that the log is written on the way out.
    signal.signal(signal.SIGTERM, lambda number, frame: signal.raise_signal(signal.SIGINT))
    with open_gateway(settings) as gateway:
        helper = Helper(gateway, write, claim_tunnels=claim_tunnels, pass_limited_tunnels=pass_limited_tunnels)
        asyncio.run(helper.run(sys.stdin.fileno()))
