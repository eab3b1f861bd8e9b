"""Runs ranges on the workers of a Dask client. Dask places them, and repeats those that a worker loses."""

import pickle
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import dask
import distributed

from inercia._errors import listing
from inercia.kernels._job import Job
from inercia.kernels._loader import ISA, available_isas

from ._ranges import Pool, Timed, run_timed

VERSION = version("inercia")
_SECONDS = 4.0
_SECONDS_PER_SLOT = 0.02  # Keeps a scheduler under about 100 tasks a second, however large the cluster.


def check_client(client: Any) -> None:
    """Refuse a client that cannot run ranges, or whose workers could not give the bits of this process."""
    if not isinstance(client, distributed.Client) or client.asynchronous:
        raise ValueError(f"client must be a synchronous dask.distributed.Client, not {client!r}.")
    if client.status != "running":
        raise ValueError("client is closed. Connect a new one.")

    def build() -> tuple[str, list[str]] | None:
        # This is sent by value, so it also runs where inercia is absent.
        import importlib.metadata

        try:
            return importlib.metadata.version("inercia"), importlib.import_module(
                "inercia.kernels"
            ).available_isas()
        except ImportError:
            return None

    _check_builds(client.run(build, on_error="ignore"), VERSION, ISA, available_isas())


def _check_builds(
    builds: dict[str, tuple[str, list[str]] | None], release: str, isa: str, ours: list[str]
) -> None:
    if odd := {name: build for name, build in builds.items() if build is None or build[0] != release}:
        found = sorted({"none" if build is None else build[0] for build in odd.values()})
        raise ValueError(
            f"The worker {listing(odd)} has inercia {', '.join(found)}, but the client has {release}. "
            "Install the same version everywhere."
        )
    sets = {name: build[1] for name, build in builds.items() if build is not None}
    if lacking := [name for name, own in sets.items() if isa not in own]:
        common = [one for one in ours if all(one in own for own in sets.values())]
        raise ValueError(
            f"The worker {listing(lacking)} cannot run the client's instruction set, {isa}, and would round "
            "differently. "
            + (f"Start the client with INERCIA_ISA={common[0]}." if common else "Use processors of one kind.")
        )


class _Parcel:
    """A job that stays sealed until a worker is known to run its module: opening it imports that."""

    def __init__(self, sealed: bytes, release: str, isa: str, isas: list[str]) -> None:
        self._fields = sealed, release, isa, isas

    @cached_property
    def job(self) -> Job:
        sealed, *wanted = self._fields
        # A worker may have joined since the call began.
        _check_builds({distributed.get_worker().address: (VERSION, available_isas())}, *wanted)  # type: ignore[arg-type]
        job: Job = pickle.loads(sealed)
        return job

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields

    def __sizeof__(self) -> int:
        return len(self._fields[0])


def _run_range(parcel: _Parcel, start: int, count: int) -> Timed:
    return run_timed(parcel.job, start, count)


class _Workers:
    def __init__(self, client: Any, job: Job) -> None:
        self._client, self._token, self._counted, self._slots = client, uuid.uuid4().hex, -1.0, 1
        self.unread: set[Any] = set()
        # Scattered data die with their worker. A task's result can be made again, from the scheduler's copy.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
            fields = cloudpickle.dumps(job), VERSION, ISA, available_isas()
            self.parcel = client.submit(_Parcel, *fields, key=f"inercia-data-{self._token}")

    @property
    def slots(self) -> int:
        if time.monotonic() > self._counted + 1:
            self._slots, self._counted = max(sum(self._client.nthreads().values()), 1), time.monotonic()
        return self._slots

    @property
    def seconds(self) -> tuple[float, float]:
        busy = _SECONDS_PER_SLOT * self._slots
        return max(_SECONDS / 20, busy / 4), max(_SECONDS, busy)

    def submit(self, start: int, count: int) -> Any:
        key = f"inercia-range-{self._token}-{start}"
        future = self._client.submit(_run_range, self.parcel, start, count, key=key, priority=-start)
        self.unread.add(future)
        return future

    def results(self, futures: list[Any]) -> list[Timed]:
        results: list[Timed] = self._client.gather(futures)
        self.unread.difference_update(futures)
        return results


@contextmanager
def on_workers(job: Job, client: Any) -> Iterator[Pool]:
    """Send the job once, and withdraw it, with any ranges left, at the block's end."""
    workers = _Workers(client, job)
    try:
        yield workers
    finally:
        for future in [*workers.unread, workers.parcel]:
            future.release()
