#!/usr/bin/env python3
"""Time `unsugar trace`, and check that ten times the steps cost about ten times the time and size.

usage: trace-cost.py [--rounds N] UNSUGAR

Each program in trace/ is endless, and the step limit cuts it to length. A time is the best CPU time
(user + system) of the rounds. The exit status is 1 if something grows over twice as fast as the steps.
"""
import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from compare import get_children_cpu_seconds

STEPS = (10_000, 100_000, 1_000_000)
OVER_LIMIT = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure_trace(unsugar: str, program: Path, steps: int, view: str) -> Cost:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "trace")
        command = [unsugar, "trace", str(program), "--format", view, "--step-limit", str(steps), "-o", str(output)]
        before = get_children_cpu_seconds()
        child = subprocess.run(command, check=False, capture_output=True, text=True)
        seconds = get_children_cpu_seconds() - before
        if child.returncode != OVER_LIMIT or "step limit" not in child.stderr:
            sys.exit(f"{program.name} did not reach {steps} steps: {child.stderr}")
        return Cost(seconds, output.stat().st_size / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("unsugar")
    args = parser.parse_args()
    print(f"{'':12}{'text':>10}" + "".join(f"{f'page, {steps:,}':>22}" for steps in STEPS))
    worse = False
    for program in sorted(Path(__file__).with_name("trace").glob("*.js")):
        runs = [(STEPS[1], "text"), *((steps, "html") for steps in STEPS)]
        text, *pages = (min(measure_trace(args.unsugar, program, *run) for _ in range(args.rounds)) for run in runs)
        cells = "".join(f"{page.seconds:10.3f} s{page.megabytes:7.1f} MB" for page in pages)
        print(f"{program.stem:12}{text.seconds:8.3f} s{cells}", flush=True)
        for small, large in itertools.pairwise(pages):
            worse |= large.seconds > 20 * small.seconds or large.megabytes > 20 * small.megabytes
    return int(worse)


if __name__ == "__main__":
    sys.exit(main())
