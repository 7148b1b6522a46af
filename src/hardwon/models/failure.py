"""The error that a failed model call raises. Importing it loads no model library."""

from hardwon.errors import HardwonError


class ModelError(HardwonError):
    """A model gave no answer. `fatal` means that every other call to it would fail too.

    `outage` means that the server is in trouble for now, whatever it is sent.
    `billed` means that the provider worked on the call, and charges for it.
    """

    def __init__(
        self, message: str, *, fatal: bool = False, outage: bool = False, billed: bool = False
    ) -> None:
        super().__init__(message)
        self.fatal, self.outage, self.billed = fatal, outage, billed
