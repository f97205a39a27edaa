"""How the add-on comes by its gateway, and follows mitmproxy's options."""

import logging
import ssl
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import certifi
from mitmproxy import ctx, exceptions
from mitmproxy.addonmanager import Loader

from policyengine.gateway import Gateway, Settings
from policyengine.gateway.discovery import MOST_SECONDS, SECONDS
from policyengine.gateway.fetching import Fetcher
from policyengine.model.diagnostics import InputError

KEY = "policyengine"

_OPTIONS: dict[str, tuple[Any, object, str]] = {
    "rules": (str | None, None, "A rule file, or a preset such as strict or balanced."),
    "actions": (str | None, None, "An actions file, in place of the default catalogue."),
    "network": (str | None, None, "Utilities for the actions, in XMLBIF."),
    "declarations": (Sequence[str], [], "Folders of declarations that name hosts."),
    "report_only": (bool, False, "Log each decision, and enforce none."),
    "discovery_seconds": (int, int(SECONDS), "How long the first request to a site may wait for its policy."),
}

_logger = logging.getLogger(__name__)


class GatewayAddon:
    """Without a gateway it makes its own, from mitmproxy's `policyengine_*` options."""

    def __init__(self, gateway: Gateway | None = None) -> None:
        self.gateway = gateway
        self._own = ExitStack() if gateway is None else None
        self._running = False

    def load(self, loader: Loader) -> None:
        if self._own:
            for name, (kind, default, purpose) in _OPTIONS.items():
                loader.add_option(f"{KEY}_{name}", kind, default, purpose)

    def running(self) -> None:
        # By default mitmproxy connects to the server before it has seen the request.
        ctx.options.update(connection_strategy="lazy")  # type: ignore[no-untyped-call]
        self._running = True
        try:
            self._set_up()
        except exceptions.OptionsError as failure:
            _logger.error("%s", failure)  # An error at this stage stops mitmproxy.

    def configure(self, updated: set[str]) -> None:
        if self._running and any(name.startswith((KEY, "ssl_")) for name in updated):
            self._set_up()

    def _set_up(self) -> None:
        if self._own:
            self._open(self._own)
        if self.gateway:
            self.gateway.sites.fetcher = Fetcher(tls=_upstream_trust())

    def _open(self, stack: ExitStack) -> None:
        settings = Settings(**{name: getattr(ctx.options, f"{KEY}_{name}") for name in _OPTIONS})
        if not 0 < settings.discovery_seconds <= MOST_SECONDS:
            message = f"{KEY}_discovery_seconds must be from 1 to {MOST_SECONDS}"
            raise exceptions.OptionsError(message)  # type: ignore[no-untyped-call]
        try:
            gateway = Gateway(settings)
        except InputError as failure:
            raise exceptions.OptionsError(str(failure)) from None  # type: ignore[no-untyped-call]
        for found in gateway.warnings:
            _logger.warning("%s", found)
        stack.close()
        self.gateway = stack.enter_context(gateway)

    def done(self) -> None:
        if self._own:
            self._own.close()


def _upstream_trust() -> ssl.SSLContext:
    """Discovery believes the certificates that the proxy does, or a site could be reached and yet seem silent."""
    file, folder = ctx.options.ssl_verify_upstream_trusted_ca, ctx.options.ssl_verify_upstream_trusted_confdir
    context = ssl.create_default_context(cafile=file or (None if folder else certifi.where()), capath=folder)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if ctx.options.ssl_insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
