#!/usr/bin/env python3
"""Check that ten times the work costs about ten times the time, and no more than on a peer.

usage: scaling.py -e NAME=COMMAND -e NAME=COMMAND ... SCRIPT...

Each script starts with `const SCALE = 10;`, and is also run with a scale of 1. A cell is the ratio of
the two CPU times. The exit status is 1 if the last engine grows over twice as fast as is linear and as the first.
"""
import argparse
import sys
import tempfile
from pathlib import Path

from compare import run_script

FULL, TENTH = "const SCALE = 10;", "const SCALE = 1;"


def measure_growth(command: str, script: Path) -> float:
    text = script.read_text("utf-8")
    if FULL not in text:
        sys.exit(f"{script} has no line `{FULL}`")
    with tempfile.TemporaryDirectory() as directory:
        small = Path(directory, script.name)
        small.write_text(text.replace(FULL, TENTH), "utf-8")
        runs = [run_script(command, each) for each in (script, small)]
    if any(each.output is None for each in runs):
        sys.exit(f"{command} failed on {script}")
    return runs[0].seconds / runs[1].seconds


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("-e", "--engine", action="append", required=True)
    parser.add_argument("scripts", nargs="+", type=Path)
    args = parser.parse_args()
    engines = dict(engine.split("=", 1) for engine in args.engine)
    print(f"{'':20}" + "".join(f"{name:>12}" for name in engines))
    worse = False
    for script in args.scripts:
        ratios = [measure_growth(command, script) for command in engines.values()]
        worse |= ratios[-1] > 2 * max(10, ratios[0])
        print(f"{script.stem:20}" + "".join(f"{ratio:11.1f}x" for ratio in ratios), flush=True)
    return int(worse)


if __name__ == "__main__":
    sys.exit(main())
