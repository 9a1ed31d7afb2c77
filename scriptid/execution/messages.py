"""The two ways in which a call on a worker can end, as they are pickled for the driver."""

import logging
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Reply:
    """What a call returned or raised, and what it logged meanwhile."""

    result: Any = None
    error: Exception | None = None
    logs: list[logging.LogRecord] = field(default_factory=list)


@dataclass(frozen=True)
class Death:
    """The process that was making a call has crashed, or was killed for its time or memory."""

    cause: str
    position: int | None = None  # in its batch, of the item under way, if the call had got to one
    is_stall: bool = False  # it was waiting for storage
