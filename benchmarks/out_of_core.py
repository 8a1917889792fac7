"""The default analysis on Parquet files that the workers cannot hold, beside bare Dask passes over the same columns.

python benchmarks/out_of_core.py [--rows 1e8] [--memory 600MB]
"""

import argparse
import logging
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import dask.dataframe as dd
from dask.utils import parse_bytes
from distributed import Client, LocalCluster, get_task_stream
from timing import duration, report, seconds

import cldrf

ROLES = {"outcome": "y", "dose": "t", "covariates": ["x1", "x2"]}
DESIGN, PARTITION_ROWS, MOST_READS = "paper-4", 1_000_000, 5
TINY_PARTITIONS = 400
FAR_ROWS, FAR_WORKERS = 10**10, 100


@dataclass(frozen=True)
class Run:
    clusters: int
    reads: float
    seconds: float
    serial: float  # processor time of this process, which holds the client and the scheduler
    sent: int  # bytes from the scheduler to the workers: parameters
    made: int  # bytes of the tasks' results: sums and the sample


def on_loopback(workers: int, memory: str | int = 0) -> LocalCluster:
    """Worker processes with one thread each, and no dashboard."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )


def write_partition(number: int, rows: int, folder: str) -> None:
    table = cldrf.simulate(DESIGN, rows, seed=number).data
    table.to_parquet(Path(folder, f"{number:06}.parquet"), index=False, use_dictionary=False)


def timed_fit(client: Client, frame: dd.DataFrame) -> Run:
    def sent() -> int:
        return sum(stream.byte_count for stream in client.cluster.scheduler.stream_comms.values())

    with get_task_stream(client) as stream:
        wall, serial, before = time.perf_counter(), time.process_time(), sent()
        fit = cldrf.fit(frame, **ROLES)
        wall, serial = time.perf_counter() - wall, time.process_time() - serial
    reads = sum("cldrf_partition" in str(task["key"]) for task in stream.data) / frame.npartitions
    return Run(fit.n_clusters, reads, wall, serial, sent() - before, sum(task["nbytes"] for task in stream.data))


def bare_seconds(client: Client, result: dd.Series) -> float:
    """The quicker of two runs. Each waits until the scheduler has forgotten the last one's results."""

    def once() -> float:
        while client.cluster.scheduler.tasks:
            time.sleep(0.1)
        return seconds(result.compute, repeats=1, threads=2)

    return min(once(), once())


def seconds_per_task(client: Client) -> float:
    """What the client and the scheduler spend on one read of one partition, from many that hold next to nothing."""
    tiny = dd.from_map(lambda seed: cldrf.simulate(DESIGN, 50, seed).data, range(TINY_PARTITIONS))
    rows = tiny.compute()
    run = timed_fit(client, tiny)
    return (run.serial - seconds(lambda: cldrf.fit(rows, **ROLES), repeats=1)) / run.reads / TINY_PARTITIONS


def peak_bytes() -> int:
    """Of this process. getrusage would report its parent's, if that was higher."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{0 if size >= 1e7 else 2}f} MB"


def print_estimate(rows: int, stored: int, one: Run, search: float, per_task: float) -> None:
    """Nothing is taken to overlap, and only the workers' share is divided among them."""
    growth = FAR_ROWS / rows
    workers, serial = (one.seconds - search) * growth / FAR_WORKERS, per_task * one.reads * FAR_ROWS / PARTITION_ROWS
    print(
        f"ESTIMATE for {FAR_ROWS:.0e} rows on {FAR_WORKERS} workers: {duration(search + workers + serial)} = "
        f"{duration(search)} of search + {duration(workers)} on the workers + {duration(serial)} of scheduling. "
        f"A pass reads {stored * growth / 1e9:,.0f} GB, so storage must give "
        f"{stored * growth * one.reads / workers / 1e9:.1f} GB/s in all."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e8)
    parser.add_argument("--memory", default="600MB", help="each worker's cap")
    arguments = parser.parse_args()
    logging.disable(logging.INFO)
    each = min(PARTITION_ROWS, int(arguments.rows) // 4)
    partitions = round(arguments.rows / each)
    rows, first = partitions * each, cldrf.simulate(DESIGN, each).data
    search = seconds(lambda: cldrf.fit(first, **ROLES, threads=1), repeats=1)

    with (
        tempfile.TemporaryDirectory() as folder,
        on_loopback(2, arguments.memory) as cluster,
        Client(cluster) as client,
    ):
        client.gather(client.map(write_partition, range(partitions), rows=each, folder=folder))
        frame, stored = dd.read_parquet(folder), sum(path.stat().st_size for path in Path(folder).iterdir())
        print(f"{rows:,} rows in {frame.npartitions} partitions: {megabytes(stored)} of Parquet", flush=True)
        cldrf.fit(frame.partitions[:2], **ROLES)  # The workers import what they need.

        bare = bare_seconds(client, frame.sum())
        two = timed_fit(client, frame)
        verdict = "met" if two.reads <= MOST_READS else "missed"
        print(f"Found {two.clusters} of 4 clusters in {two.reads:g} reads, target {MOST_READS}: {verdict}")
        report("Two workers", two.seconds, f"{two.reads:g} bare passes (column sums)", two.reads * bare, 2)
        peak, cap = max(client.run(peak_bytes).values()), parse_bytes(arguments.memory)
        print(f"A worker's memory: at most {megabytes(peak)}, capped at {megabytes(cap)}", flush=True)

        per_task = seconds_per_task(client)
        print(f"Scheduling: {duration(per_task)} for each read of a partition", flush=True)

        client.retire_workers([next(iter(client.nthreads()))], close_workers=True)
        assert len(client.nthreads()) == 1
        one = timed_fit(client, frame)
    print(f"One worker: {duration(one.seconds)}. Speed-up from one worker to two: {one.seconds / two.seconds:.2f}")
    print(
        f"A pass on one worker: {duration((one.seconds - search) / one.reads)}; it reads {megabytes(stored)}, is sent "
        f"{megabytes(one.sent / one.reads)} and makes {megabytes(one.made / one.reads)} of sums and sample"
    )
    print_estimate(rows, stored, one, search, per_task)


if __name__ == "__main__":
    main()
