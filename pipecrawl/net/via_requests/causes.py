"""Naming the cause of a failed request, from the layers of exceptions around it."""

import http.client
import ssl
from collections.abc import Iterator

from pipecrawl.model.exchange import Fault
from pipecrawl.model.reasons import Reason
from pipecrawl.model.wording import because, because_of_issuer
from pipecrawl.net.authorities import UNKNOWN_ISSUER
from pipecrawl.net.failure import Failure, connection_lost, cut_off, request_error, timed_out


def name_cause(error: Exception, timeout: float) -> Failure:
    if isinstance(error, Failure):
        return error
    layers = list(_layers(error))
    for cause in layers:
        match cause:
            case ssl.SSLCertVerificationError(verify_code=code) if code in UNKNOWN_ISSUER:
                return Failure(Fault.FINAL, because_of_issuer(cause.verify_message))
            case ssl.SSLCertVerificationError():
                message = getattr(cause, "verify_message", cause)
                return Failure(Fault.FINAL, because(Reason.BAD_CERTIFICATE, message=message))
            case TimeoutError():
                return timed_out(timeout)
            case http.client.RemoteDisconnected():
                return connection_lost()
            case http.client.IncompleteRead():
                return cut_off()
            case ssl.SSLEOFError() | ssl.SSLZeroReturnError() | ssl.SSLSyscallError():
                return connection_lost("TLS broke off")
            case ssl.SSLError():
                message = str(getattr(cause, "reason", cause)).lower().replace("_", " ")
                return Failure(Fault.FINAL, because(Reason.TLS_ERROR, message=message))
            case OSError(strerror=str(words)):
                return connection_lost(words)
    return request_error(type(layers[-1]).__name__, layers[-1])


def _layers(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        wrapped = (each for each in error.args if isinstance(each, BaseException))
        error = error.__cause__ or next(wrapped, None) or error.__context__
