"""Prints the embedded model's answers to 40 questions that its prompts were not tuned on.

A reader then judges each: does it open with the answer, give reasons in a few sentences, repeat
none, and say nothing of the method? docs/measurements.md has the result.
"""

import json
import time
from pathlib import Path

from think_different import think

QUESTIONS = Path(__file__).with_suffix(".jsonl")

if __name__ == "__main__":
    for row in map(json.loads, QUESTIONS.read_text("utf-8").splitlines()):
        paradigm, question = row["paradigm"], row["question"]
        began = time.monotonic()
        result = think(question, paradigm, model="local", store=False)
        seconds = time.monotonic() - began
        print(f"## {question}\n({paradigm}, {seconds:.0f} s)\n{result.answer}\n", flush=True)
