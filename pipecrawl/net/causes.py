"""Naming the cause of a failed request, from the layers of exceptions around it."""

import http.client
import ssl
from collections.abc import Iterator

from pipecrawl.model.exchange import Fault
from pipecrawl.net.attempt import Failure


def name_cause(error: Exception, timeout: float) -> tuple[Fault, str]:
    if isinstance(error, Failure):
        return error.fault, str(error)
    layers = list(_layers(error))
    for cause in layers:
        match cause:
            case ssl.SSLCertVerificationError():
                return Fault.FINAL, f"bad certificate: {getattr(cause, 'verify_message', cause)}"
            case TimeoutError():
                return Fault.BROKEN, f"timed out after {timeout:g} s (--timeout)"
            case http.client.IncompleteRead():
                return Fault.BROKEN, "the body was cut off"
            case ssl.SSLEOFError() | ssl.SSLZeroReturnError() | ssl.SSLSyscallError():
                return Fault.BROKEN, "the connection was lost during TLS"
            case ssl.SSLError():
                return Fault.FINAL, f"TLS failed: {str(getattr(cause, 'reason', cause)).lower().replace('_', ' ')}"
            case OSError(strerror=str(words)):
                return Fault.BROKEN, f"the connection was lost: {words}"
    words = str(layers[-1])[:200]
    if words.startswith("Tunnel connection failed: "):
        passing = words.split()[3] in ("429", "502", "503", "504")
        return Fault.BROKEN if passing else Fault.FINAL, f"the proxy answered {words.partition(': ')[2]}"
    return Fault.FINAL, f"the request failed: {type(layers[-1]).__name__}: {words}"


def _layers(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        wrapped = (each for each in error.args if isinstance(each, BaseException))
        error = error.__cause__ or next(wrapped, None) or error.__context__
