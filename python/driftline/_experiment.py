"""Experiments, on this machine or on a Dask cluster."""

import functools
import os
import threading
import uuid
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from driftline import _arguments, _core

MOST_THREADS = 4096

_parsing = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Results:
    """The finished runs of an experiment. Printing it shows the tables."""

    runs: list[dict[str, Any]] = field(repr=False)
    """The rows of `runs.csv`, which `pandas.DataFrame` and `polars.DataFrame` take as they are."""
    tables: str = field(repr=False)
    """The errors and the tests of significance, as `driftline experiment` prints them."""
    reused: int = field(compare=False)
    """How many of the runs were found finished in `out`."""

    def __str__(self) -> str:
        return self.tables


def run_experiment(
    path: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    threads: int = 0,
    client: Any = None,
) -> Results:
    """Runs every learner of a TOML file on every stream, as `driftline experiment` does.

    The results are the same wherever the runs are done. A run that fails is among them with its
    cause, and gives a warning.

    Parameters
    ----------
    path
        The experiment.
    out
        A folder for `runs.csv`, the tables and `report.html`. Each run is kept there as it
        finishes, and is not done again by a later call. By default nothing is written.
    threads
        The number of threads on this machine; 0 is one per core.
    client
        A `distributed.Client`, whose workers then do the runs. Each needs this version of
        driftline, and any file that the experiment names at the same absolute path.
    """
    threads = _arguments.whole("threads", threads, MOST_THREADS)
    file = Path(path)
    source = str(file), file.read_text(encoding="utf-8"), str(file.parent.absolute())
    experiment = _core.Experiment(*source)
    if client is None:
        columns, tables, reused = experiment.run(out, threads)
    else:
        backlog = _core.Backlog(experiment, out)
        _send_out(backlog, source, client)
        columns, tables, reused = backlog.finish()

    runs = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if failed := [run for run in runs if run["failure"] is not None]:
        first = "`{learner}` on `{stream}`: {failure}".format_map(failed[0])
        warnings.warn(f"{len(failed)} of {len(runs)} runs failed, first {first}", stacklevel=2)
    return Results(runs=runs, tables=tables, reused=reused)


def _send_out(backlog: _core.Backlog, source: tuple[str, str, str], client: Any) -> None:
    from distributed import as_completed

    # A task carries all that it needs, so Dask can give a dead worker's to any other.
    do = functools.partial(_do_pass, source, uuid.uuid4().hex)
    futures = client.map(do, backlog.tasks(), key="driftline", pure=False)
    try:
        for future in as_completed(futures, loop=client.loop):
            backlog.receive(future.result())
            future.release()
    except BaseException:
        client.cancel(futures)
        raise


def _do_pass(source: tuple[str, str, str], call: str, task: str) -> str:
    with _parsing:
        experiment = _parsed(source, call)
    return experiment.run_pass(task)


@functools.lru_cache(maxsize=8)
def _parsed(source: tuple[str, str, str], _call: str) -> _core.Experiment:
    """Parsing reads every data file, so a worker does it once for each call of `run_experiment`."""
    return _core.Experiment(*source)
