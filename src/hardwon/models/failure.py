"""The error that a failed model call raises. Importing it loads no model library."""

from typing import TYPE_CHECKING

from hardwon.errors import HardwonError

if TYPE_CHECKING:
    from hardwon.models.call import Reply


class ModelError(HardwonError):
    """A model gave no answer. `fatal` means that every other call to it would fail too.

    `outage` means that the server is in trouble for now, whatever it is sent.
    `too_long` means that the prompt does not fit the model's context.
    `billed` means that the provider worked on the call, and charges for it. `lost` is what it sent of it.
    `again` means that another call may do better. That one costs money too, so it is the caller's to make.
    `needs_room` means that the model thought until it had no room left to answer.
    """

    def __init__(
        self,
        message: str,
        *,
        fatal: bool = False,
        outage: bool = False,
        too_long: bool = False,
        billed: bool = False,
        lost: "Reply | None" = None,
        again: bool = False,
        needs_room: bool = False,
    ) -> None:
        super().__init__(message)
        self.fatal, self.outage, self.too_long = fatal, outage, too_long
        self.billed, self.lost, self.again, self.needs_room = billed, lost, again, needs_room
