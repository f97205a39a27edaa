"""What `proxy`, `serve` and `squid-helper` share: the options that make a gateway, and its messages."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from policyengine.cli.options import FILE, Command, actions_option, network_option, rules_option, tolerance_option
from policyengine.cli.terminal import show_diagnostics
from policyengine.support.text import plain

if TYPE_CHECKING:
    from policyengine.gateway import Gateway, Settings
    from policyengine.gateway.fetching import Fetcher

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
page_port_option = click.option(
    "--page-port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port of the local page that shows your activity. The default is any free one.",
)


def port_option(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--port", type=click.IntRange(0, 65535), default=default, show_default=True, help="0 takes any free port."
    )


def with_settings(command: Command) -> Command:
    """Adds the options that make a gateway, and passes them as `settings`."""

    @rules_option
    @actions_option
    @network_option
    @tolerance_option
    @click.option(
        "--declarations",
        type=FILE,
        multiple=True,
        help="A folder of declarations to apply to the hosts that they name.",
    )
    @click.option("--report-only", is_flag=True, help="Log each decision, but let every request pass.")
    @click.option(
        "--discovery-seconds",
        type=click.FloatRange(0, 60, min_open=True),
        default=3.0,
        show_default=True,
        help="How long the first request to a site may wait for its policy.",
    )
    @wraps(command)
    def collecting(**options: Any) -> Any:
        from policyengine.gateway import Settings

        settings = Settings(**{field: options.pop(field) for field in Settings._fields})
        return command(settings=settings, **options)

    return collecting


def open_gateway(settings: "Settings", fetcher: "Fetcher | None" = None) -> "Gateway":
    """From now on, reloads and failures are reported on standard error."""
    import logging

    from policyengine.gateway import Gateway
    from policyengine.support import memory

    class Plain(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return "\n".join(map(plain, super().format(record).split("\n")))

    handler = logging.StreamHandler()
    handler.setFormatter(Plain())
    handler.addFilter(lambda record: record.levelno >= logging.WARNING or record.name.startswith("policyengine"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("policyengine").setLevel(logging.INFO)
    memory.settle()
    gateway = Gateway(settings, fetcher=fetcher)
    show_diagnostics(gateway.warnings)
    return gateway
