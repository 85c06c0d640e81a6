"""Timing a command, or a workbench on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEFROST = ROOT / "target/release/defrost"
WORK = ROOT / "target/bench"
ENVIRONMENT = {
    **os.environ,
    "DEFROST_NO_RECORD": "1",
    "ECHOLOT_NO_RECORD": "1",
    "GIT_CEILING_DIRECTORIES": str(WORK),
    "TERM": "xterm-256color",
    "XDG_DATA_HOME": str(WORK / "data"),
}
Command = Sequence[str | Path]


def run_once(command: Command, exit_code: int) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=ENVIRONMENT, cwd=WORK / "empty")
    seconds = time.perf_counter() - started
    if done.returncode != exit_code:
        sys.exit(f"{command} exited with {done.returncode}: {done.stderr.decode()[-400:]}")
    return seconds


def peak_mebibytes(command: Command, exit_code: int) -> float:
    # GNU time reports the peak: a child forked from Python would count Python's own pages.
    peak = WORK / "peak"
    run_once(["/usr/bin/time", "-f", "%M", "-o", peak, *command], exit_code)
    return int(peak.read_text().split()[-1]) / 1024


def measure_in_turns(commands: Mapping[str, Command], runs: int, exit_code: int = 0) -> list[float]:
    """Prints each command's peak memory in a first run, which also warms the cache, and returns the median times of the rest."""
    peaks = [peak_mebibytes(command, exit_code) for command in commands.values()]
    # In turns, so that a slow spell of the machine falls on all of them.
    rounds = [[run_once(command, exit_code) for command in commands.values()] for _ in range(runs)]
    medians = [statistics.median(seconds) for seconds in zip(*rounds)]
    for name, seconds, peak in zip(commands, medians, peaks):
        print(f"  {name:<52}{seconds * 1000:>10.1f} ms{peak:>8.0f} MiB", flush=True)
    return medians


def measure(name: str, command: Command, runs: int = 5, exit_code: int = 0) -> None:
    measure_in_turns({name: command}, runs, exit_code)


def compare(ours: tuple[str, Command], peer: tuple[str, Command], runs: int) -> None:
    our_seconds, peer_seconds = measure_in_turns(dict([ours, peer]), runs)
    print(f"  {'times faster':<52}{peer_seconds / our_seconds:>10.1f}")


def report_times(name: str, seconds: Sequence[float]) -> None:
    print(f"  {name:<52}{statistics.median(seconds) * 1000:>10.1f} ms   worst {max(seconds) * 1000:.1f} ms", flush=True)


class Workbench:
    """defrost on a 160x45 terminal."""

    def __init__(self, *arguments: str | Path) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 160, 0, 0))
        self.started = time.perf_counter()
        self.seen = b""
        self.child = subprocess.Popen(
            [DEFROST, *arguments], stdin=slave, stdout=slave, stderr=slave,
            env=ENVIRONMENT, cwd=WORK / "empty", start_new_session=True,
        )
        os.close(slave)

    def until(self, text: str) -> float:
        """Seconds from the start until the text has been drawn."""
        while text.encode() not in self.seen:
            if not select.select([self.master], [], [], 120)[0]:
                sys.exit(f"the workbench never drew {text!r}")
            self.seen += os.read(self.master, 1 << 16)
        return time.perf_counter() - self.started

    def drain(self, quiet: float) -> float:
        """Reads until the screen has been still for a while, and returns when it last changed."""
        last = time.perf_counter()
        while select.select([self.master], [], [], quiet)[0]:
            os.read(self.master, 1 << 16)
            last = time.perf_counter()
        return last

    def press(self, key: str) -> float:
        """Seconds from the key to the last byte of its frame."""
        pressed = time.perf_counter()
        os.write(self.master, key.encode())
        select.select([self.master], [], [], 5)
        # What a job draws later is not the key's answer, so the frame ends at the first pause.
        answered = self.drain(0.001)
        self.drain(0.1)
        return answered - pressed

    def press_and_wait(self, key: str) -> float:
        """Seconds from the key until what its jobs found has been drawn too."""
        pressed = time.perf_counter()
        os.write(self.master, key.encode())
        return self.drain(0.5) - pressed

    def idle_seconds(self, seconds: float) -> float:
        """CPU time used while nothing is pressed. Linux only."""

        def used() -> int:
            return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{self.child.pid}/task").glob("*/schedstat"))

        before = used()
        time.sleep(seconds)
        return (used() - before) / 1e9

    def close(self) -> None:
        self.child.kill()
        self.child.wait()
        os.close(self.master)
