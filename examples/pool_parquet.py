"""Averages each list in a Parquet column, a file at a time, on a Dask cluster.

python pool_parquet.py SOURCE_FOLDER COLUMN TARGET_FOLDER [--scheduler ADDRESS]
"""

import argparse
from pathlib import Path

import pyarrow.parquet as pq
from dask.distributed import Client

import raglan


def pool_partition(source: Path, column: str, target: Path) -> int:
    raglan.set_num_threads(1)  # The cluster has a worker for each core.
    table = pq.read_table(source)
    means = raglan.sequence_pool(table[column], "average")
    target.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.drop_columns(column).append_column(column, means.to_arrow()), target)
    return len(means)


def main() -> None:
    parser = argparse.ArgumentParser(description="Averages each list in a Parquet column.")
    parser.add_argument("source", type=Path)
    parser.add_argument("column")
    parser.add_argument("target", type=Path)
    parser.add_argument("--scheduler", help="a running cluster's address; by default, two local workers")
    given = parser.parse_args()
    source, target = given.source.resolve(), given.target.resolve()
    files = sorted(source.rglob("*.parquet"))
    if not files or target.exists():
        parser.error(f"{target} exists already" if files else f"{source} holds no .parquet file")

    local = {} if given.scheduler else {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(given.scheduler, **local) as client:
        jobs = [
            client.submit(pool_partition, file, given.column, target / file.relative_to(source))
            for file in files
        ]
        lists = sum(client.gather(jobs))
        print(f"Pooled {lists} lists in {len(files)} files on {len(client.nthreads())} workers")


if __name__ == "__main__":
    main()
