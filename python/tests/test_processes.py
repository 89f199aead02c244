"""Threads, signals and processes, each in an interpreter of its own."""

import subprocess
import sys

import pytest

# Tracks that curl, and so use all their steps.
PRELUDE = """
import multiprocessing, os, signal, threading
import numpy as np
import vicugna

def curl(tracks, steps=10):
    momentum = np.tile([0.1, 0.0, 0.0], (tracks, 1))
    ends = vicugna.propagate(
        np.ones(tracks), 0 * momentum, momentum, field=(0, 0, 2), radius=1e3, max_steps=steps
    )
    return float(ends.path.sum())
"""


def run(tmp_path, script):
    (tmp_path / "script.py").write_text(PRELUDE + script)
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_another_thread_runs_during_a_call_and_ctrl_c_ends_it(tmp_path):
    script = """
# A job in the background starts with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
curl(1)
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    curl(100_000, steps=10_000_000)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run(tmp_path, script) == "interrupted"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_of_multiprocessing_give_the_same(tmp_path, method):
    script = f"""
def count(tracker):
    return len(tracker.reconstruct(tracker.event(0)).tracks.pt)

if __name__ == "__main__":
    tracker = vicugna.PixelTracker(pileup=0)
    expected = [curl(5000)] * 3, [count(tracker)] * 2
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        print((pool.map(curl, [5000] * 3), pool.map(count, [tracker] * 2)) == expected)
"""
    assert run(tmp_path, script) == "True"


def test_threads_call_at_once(tmp_path):
    script = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool:
    print(set(pool.map(curl, [100] * 200)) == {curl(100)})
"""
    assert run(tmp_path, script) == "True"
