"""The benchmarks' inputs, made once under target/bench from the demo's report."""

import re
from collections.abc import Callable
from pathlib import Path

from measure import ROOT, WORK

DEMO = (ROOT / "fixtures/demo/evidence/anr.txt").read_text()


def cached(name: str, make: Callable[[Path], object]) -> Path:
    path = WORK / name
    if not path.exists():
        partial = path.with_name("partial-" + name)
        make(partial)
        partial.rename(path)
    return path


def report_text(size: int) -> str:
    """The demo's record, with its threads outside the lock chain repeated until it has this many bytes."""
    head, _, end = DEMO.rpartition("----- end")
    others = head.split("\n\n")[-10:-1]
    threads, length = [head], len(DEMO)
    while length < size:
        number = 100 + len(threads)
        thread = re.sub(r'" (daemon )?prio=5 tid=\d+', rf'-{number}" prio=5 tid={number}', others[number % len(others)])
        threads.append(thread + "\n\n")
        length += len(threads[-1])
    return "".join(threads).replace("THREADS (12)", f"THREADS ({11 + len(threads)})") + "----- end" + end


def report(size: int) -> Path:
    return cached(f"report-{size}.txt", lambda path: path.write_text(report_text(size)))


def checkout(files: int) -> Path:
    def make(root: Path) -> None:
        for number in range(files):
            package = f"com.example.plume.feature{number // 500}.part{number // 10 % 50}"
            folder = root / f"module{number // 500}/src/main/kotlin" / package.replace(".", "/")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"Class{number}.kt").write_text(f"package {package}\n\nclass Class{number}\n")
        for source in (ROOT / "fixtures/demo").rglob("*.kt"):
            (root / source.name).write_bytes(source.read_bytes())

    return cached(f"checkout-{files}", make)
