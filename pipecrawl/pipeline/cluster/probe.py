"""The program that `preflight` runs: it prints what is wrong with a cluster and exits 1, or exits 0."""

import asyncio
import os
import sys

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.text import counted, printable
from pipecrawl.pipeline.cluster.client import connect, connect_ticks, run_quietly, version_fault, within
from pipecrawl.version import VERSION


async def _inspect(address: str, timeout: float) -> None:
    client, ticks = await connect(address, timeout), connect_ticks(timeout)
    try:
        workers = sorted(await within(ticks, client.nthreads()))
    except OSError:
        raise PipecrawlError(f"The Dask scheduler at {address} stopped answering. Check it and try again.") from None
    # A worker that does not answer now is asked again by the bridge, before it gets any job.
    answers = await asyncio.gather(*(within(ticks, version_fault(client, w)) for w in workers), return_exceptions=True)
    faults = [f"{worker} {fault}" for worker, fault in zip(workers, answers, strict=True) if isinstance(fault, str)]
    if faults:
        others = f" ({counted(len(faults) - 1, 'other worker')} cannot be used either)" if len(faults) > 1 else ""
        raise PipecrawlError(
            f"The worker {faults[0]}{others}. Install pipecrawl {VERSION} on every worker, and restart them."
        )


if __name__ == "__main__":
    try:
        run_quietly(_inspect(sys.argv[1], float(sys.argv[2])))
    except PipecrawlError as error:
        print(printable(str(error)), flush=True)
        os._exit(1)
    os._exit(0)
