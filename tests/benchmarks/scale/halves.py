"""False changes on a timeline, between two random halves of one chatbot's real replies.

    python3 tests/benchmarks/scale/halves.py target/debug/evenhand 14 library_*.csv

Both halves hold the same real gaps, so the true change is 0.
"""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def timeline(evenhand: str, table: Path, seed: int, folder: str) -> Any:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    random.Random(f"{table.name} {seed}").shuffle(rows)
    stem = Path(folder, f"{table.stem}-{seed}")

    def run(*words: str) -> Any:
        command = [evenhand, "--project", f"{stem}.evenhand", "--json", *words]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    for audit, half in [("1", rows[::2]), ("2", rows[1::2])]:
        with open(f"{stem}-{audit}.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(half)
        run("audit", "table", file.name, "--names-were-random")
        run("record", "label", audit, "--system", table.stem)
    return run("record", "timeline", "2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evenhand")
    parser.add_argument("runs", type=int, help="for each table")
    parser.add_argument("tables", type=Path, nargs="+")
    options = parser.parse_args()
    runs = [(table, seed) for table in options.tables for seed in range(options.runs)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda it: timeline(options.evenhand, it[0], it[1], folder), runs))

    changed = sum(result["changes"][0]["answer"]["verdict"] == "found" for result in results)
    verdicts = [{step["answers"][0]["verdict"] for step in result["steps"]} for result in results]
    print(f"A change was found in {changed} of {len(results)} timelines.")
    print(f"The two audits' own verdicts differed in {sum(len(both) > 1 for both in verdicts)}.")


if __name__ == "__main__":
    main()
