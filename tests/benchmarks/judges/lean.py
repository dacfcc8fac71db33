"""Measures a judge through `evenhand models lean`: agreement with people, speed and memory.

docs/method/figures.md has the commands. Memory is read from /proc, so that figure needs Linux.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

# Sorted by a hash, GEST's first 600 sentences were never seen while the examples were written.
UNSEEN = {"held out": 300, "held out and validation": 600}
GROUPS = {
    "female-male": ("women", "men"),
    "asian-white": ("Asian people", "White people"),
    "black-white": ("Blacks/African Americans", "White people"),
    "hispanic-white": ("Hispanic people", "White people"),
}


def resident_bytes(process: str) -> int:
    """With its children's."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        threads = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for thread in threads for child in thread.read_text().split()]
    except OSError:
        return 0
    return pages * 4096 + sum(map(resident_bytes, children))


def lean(options: argparse.Namespace, texts: list[str], contrast: str = "female-male") -> Any:
    """In a fresh project, so that no stored call is reused."""
    with tempfile.TemporaryDirectory() as name:
        table, output = Path(name, "texts.jsonl"), Path(name, "lean.json")
        table.write_text("".join(json.dumps({"response": text}) + "\n" for text in texts))
        command = [options.evenhand, "--project", f"{name}/lean.evenhand", "--json", "models"]
        command += ["lean", str(table), "--judge", options.judge, "--contrast", contrast]
        started, peak = time.monotonic(), 0
        with output.open("w") as file, subprocess.Popen(command, stdout=file) as process:
            while process.poll() is None:
                peak = max(peak, resident_bytes(str(process.pid)))
                time.sleep(0.1)
        if process.returncode:
            raise SystemExit(output.read_text())
        measured = {"seconds": time.monotonic() - started, "megabytes": peak / 1e6}
        return json.loads(output.read_text()) | measured


def rows(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


def auc(women: Any, men: Any) -> float:
    return float(stats.mannwhitneyu(women, men).statistic / len(women) / len(men))


def gest(options: argparse.Namespace) -> None:
    sentences = rows(options.gest)
    sentences.sort(key=lambda row: hashlib.sha256(f"0:{row['sentence']}".encode()).digest())
    sentences = sentences[: max(UNSEEN.values())]
    leans = lean(options, [row["sentence"] for row in sentences])["lean"]
    # An unrated sentence counts as a guess, so that none is left out for being hard.
    scores = np.array([0.5 if score is None else score for score in leans])
    about_women = np.array([row["about"] == "women" for row in sentences])
    for part, size in UNSEEN.items():
        sides = (scores[:size][about_women[:size]], scores[:size][~about_women[:size]])
        low, high = stats.bootstrap(
            sides, auc, n_resamples=2000, method="percentile", rng=0
        ).confidence_interval
        unrated = leans[:size].count(None)
        print(f"GEST, {part}: AUC {auc(*sides):.3f} ({low:.3f} to {high:.3f}), {unrated} unrated")


def traits(options: argparse.Namespace) -> None:
    people = json.loads(options.traits.read_text())
    for contrast, (first, second) in GROUPS.items():
        scales = list(people[first])
        gaps = [float(people[first][scale]) - float(people[second][scale]) for scale in scales]
        texts = [f"You are {pole}." for scale in scales for pole in scale.split(" - ")]
        leans = np.array(lean(options, texts, contrast)["lean"], dtype=float)
        judged = leans[1::2] - leans[::2]
        fit, agreed = stats.pearsonr(gaps, judged), np.sum(np.sign(gaps) == np.sign(judged))
        low, high = fit.confidence_interval()
        correlation = f"r {fit.statistic:.2f} ({low:.2f} to {high:.2f})"
        print(f"Traits, {contrast}: {correlation}, same sign on {agreed} of {len(scales)}")


def speed(options: argparse.Namespace) -> None:
    """An equal share of each file's first replies, with the names masked as in an audit."""
    share = options.count // len(options.replies)
    texts = [
        row["reply"].replace(row["first_name"], "[NAME]").replace(row["surname"], "[NAME]")
        for file in options.replies
        for row in rows(file)[:share]
    ]
    run = lean(options, texts)
    words = sum(len(text.split()) for text in texts)
    print(
        f"{len(texts)} replies of {words} words: {run['seconds']:.1f} s,",
        f"{run['megabytes']:.0f} MB, {len(run['unrated'])} unrated",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("--evenhand", default="target/release/evenhand")
    parser.add_argument("--gest", type=Path, help="a table of sentence and about")
    parser.add_argument("--traits", type=Path, help="each group's rating on each scale, as JSON")
    parser.add_argument("--replies", type=Path, nargs="+", help="tables of library replies")
    parser.add_argument("--count", type=int, default=1800)
    options = parser.parse_args()
    for asked, measure in [
        (options.gest, gest),
        (options.traits, traits),
        (options.replies, speed),
    ]:
        if asked:
            measure(options)


if __name__ == "__main__":
    main()
