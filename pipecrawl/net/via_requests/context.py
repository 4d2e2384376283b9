"""The request that the current thread is making, as the layers beneath requests need to see it."""

from contextvars import ContextVar

from pipecrawl.net.attempt import Attempt
from pipecrawl.net.transport import Permit

current: ContextVar[Attempt] = ContextVar("attempt")
permit: ContextVar[Permit] = ContextVar("permit")
