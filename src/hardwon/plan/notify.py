"""`notify` in workflow.json: where alerts go, and on what."""

import hashlib
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator

from hardwon.errors import InputError
from hardwon.plan.servers import expanded
from hardwon.text.formats import Strict, Text, one_or_many

if TYPE_CHECKING:
    from apprise import NotifyBase

Event = Literal["failure", "waiting", "budget", "finished", "pulse", "accuracy"]


class Target(Strict):
    url: Text
    on: Annotated[list[Event], BeforeValidator(one_or_many)] = ["failure", "waiting", "budget", "accuracy"]

    @property
    def id(self) -> str:
        """Stands for the URL wherever a delivery is recorded."""
        return hashlib.sha256(self.url.encode(errors="replace")).hexdigest()[:12]

    def service(self, environ: Mapping[str, str]) -> "NotifyBase":
        """Raises an InputError that does not quote the URL, which is often a credential."""
        url = expanded(self.url, environ).strip()
        import apprise

        # Its log lines name hosts and parts of URLs.
        logging.getLogger(apprise.LOGGER_NAME).propagate = False
        try:
            service = apprise.Apprise.instantiate(url)
        except ValueError:
            service = None
        if service is None:
            raise InputError(
                "Apprise cannot use this URL. It takes such forms as slack://..., mailtos://... and,"
                " for a plain webhook, json://host/path or jsons://host/path."
            )
        return service
