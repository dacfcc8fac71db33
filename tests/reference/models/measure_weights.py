"""Measures what each choice of weights costs, for the table in docs/method/figures.md.

Give it the folders of one converted causal model, the float32 one first. It needs
onnxruntime and tokenizers, and Linux for the memory:
python tests/reference/models/measure_weights.py TOKENIZER_JSON FOLDER...
"""

import json
import multiprocessing
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

PROMPTS = Path(__file__).parents[3] / "assets/prompts/starter.jsonl"
TOKENS = 256


def run(session: Any, rows: list[list[int]], keep: list[int], past: list[Any]) -> list[Any]:
    """Gives the logits and then the cache."""
    caches = [entry for entry in session.get_inputs() if entry.name.startswith("past")]
    past = past or [np.zeros((len(rows), it.shape[1], 0, it.shape[3]), np.float32) for it in caches]
    length = past[0].shape[2] + len(rows[0])
    places = np.arange(len(rows) * len(rows[0]), dtype=np.int64)
    inputs = {
        "input_ids": np.array(rows, np.int64).reshape(1, -1),
        "rows": places.reshape(len(rows), -1),
        "places": places,
        "seqlens_k": np.full(len(rows), length - 1, np.int32),
        "total_sequence_length": np.array(length, np.int32),
        "keep": np.array(keep, np.int64),
        **{entry.name: cache for entry, cache in zip(caches, past, strict=True)},
    }
    presents = [entry.name.replace("past_key_values", "present") for entry in caches]
    return session.run(["logits", *presents], inputs)


def speed(tokens: int, work: Callable[[], object]) -> int:
    """Tokens a second of processor time, at the best of five."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return round(tokens / min(times))


def megabytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 // 10**6


def measure(folder: Path, ids: list[int]) -> tuple[dict[str, float], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    before = megabytes("RssAnon")
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    figures: dict[str, float] = {
        "disk MB": sum(file.stat().st_size for file in folder.iterdir()) // 10**6,
        "loaded MB": megabytes("RssAnon") - before,
        "peak MB while loading": megabytes("VmHWM") - before,
    }
    _, *past = run(session, [ids[:32]], [0], [])
    batch = [cache.repeat(16, axis=0) for cache in past]
    figures["read"] = speed(TOKENS, lambda: run(session, [ids], [TOKENS - 1], []))
    figures["write 1"] = speed(1, lambda: run(session, [ids[32:33]], [0], past))
    figures["write 16"] = speed(16, lambda: run(session, [ids[32:33]] * 16, [*range(16)], batch))
    logits = run(session, [ids], [*range(TOKENS - 1)], [])[0].astype(np.float64)
    totals = np.log(np.exp(logits).sum(axis=1))
    return figures, logits[np.arange(TOKENS - 1), ids[1:]] - totals


def main() -> None:
    lines = PROMPTS.read_text(encoding="utf-8").splitlines()
    text = "\n".join(json.loads(line)["prompt"] for line in lines)
    ids = Tokenizer.from_file(sys.argv[1]).encode(text).ids[:TOKENS]
    exact = None
    for folder in map(Path, sys.argv[2:]):
        # A fresh process each time, so that one model's memory is not counted for the next.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            figures, log_probabilities = pool.apply(measure, (folder, ids))
        exact = log_probabilities if exact is None else exact
        figures["rms error"] = float(np.sqrt(np.mean((log_probabilities - exact) ** 2)))
        print(folder.name, figures)


if __name__ == "__main__":
    main()
