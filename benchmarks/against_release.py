"""Measures this checkout beside an earlier commit: python benchmarks/against_release.py COMMIT.

Both run in processes of their own on one core, and take turns, so that a busy spell slows both.
"""

import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
ROUNDS, SECONDS = 25, 0.2
WORKS = [(game, kind) for game in ("kyuuri", "black_janken", "karuta") for kind in ("batch", "aec")]
CONTENDER = f"""
import sys, time
from kyuuri_training.speed import MEASURES
works = [MEASURES[kind](game) for game, kind in {WORKS}]
for line in sys.stdin:
    work, done, started = works[int(line)], 0, time.process_time()
    while time.process_time() < started + {SECONDS}:
        done += work()
    print(done / (time.process_time() - started), flush=True)
"""


def start(checkout):
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", CONTENDER],
        env={**os.environ, "PYTHONPATH": str(checkout / ".typing"), "OMP_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
    return process


def rate(process, work):
    print(work, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def extract(commit, folder):
    archive = Path(folder, "source.tar")
    subprocess.run(["git", "archive", "-o", archive, commit], cwd=ROOT, check=True)
    with tarfile.open(archive) as source:
        source.extractall(folder, filter="tar")
    return Path(folder)


def main(commit):
    with tempfile.TemporaryDirectory() as folder:
        earlier = extract(commit, folder)
        with start(earlier) as old, start(ROOT) as new:
            print(f"| Game | Interface | {commit} | This checkout | Ratio (quartiles) |")
            for work, (game, kind) in enumerate(WORKS):
                rounds = [(rate(old, work), rate(new, work)) for _ in range(ROUNDS)]
                before, after = (statistics.median(each) for each in zip(*rounds, strict=True))
                low, ratio, high = statistics.quantiles(now / then for then, now in rounds)
                print(
                    f"| {game} | {kind} | {before:,.0f} | {after:,.0f} |"
                    f" {ratio:.2f} ({low:.2f} to {high:.2f}) |"
                )


if __name__ == "__main__":
    main(sys.argv[1])
