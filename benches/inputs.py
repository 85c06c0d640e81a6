"""The benchmarks' inputs, made once under target/bench from the demo's report."""

import re
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

import replay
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


def reports(count: int) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        text = report_text(100_000)
        for number in range(count):
            (folder / f"{number}.txt").write_text(text.replace("SearchIndex.rebuild", f"SearchIndex.step{chr(97 + number % 26)}"))

    return cached(f"reports-{count}", make)


def bugreport(megabytes: int) -> Path:
    """A fiftieth is the stacks of every process, as in a real one; the rest is log and dumpsys."""
    stacks = "----- pid" + report_text(100_000).partition("----- pid")[2]
    processes = [stacks.replace("8120", str(9000 + n)).replace("line: com.example.plume", f"line: com.example.app{n}") for n in range(megabytes // 5)]
    log = "03-09 08:41:22.118  1377  1460 D SensorService: batch of 12 samples for handle 0x1f, latency 200 ms\n"
    filler = log * (megabytes * 490_000 // len(log))
    sections = {"SYSTEM LOG": filler, "VM TRACES JUST NOW": "".join(processes), "VM TRACES AT LAST ANR": stacks, "DUMPSYS": filler}
    body = (f"------ {title} (command) ------\n{text}" for title, text in sections.items())
    return cached(f"bugreport-{megabytes}.txt", lambda path: path.write_text("== dumpstate: 2026-03-09\n" + "".join(body)))


def zip_bomb() -> Path:
    def make(path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("bugreport.txt", "w") as member:
            for _ in range(1100):
                member.write(b" " * (1 << 20))

    return cached("inflates.zip", make)


def mapping(megabytes: int) -> Path:
    """The demo's mapping, after classes of 2 KB with inlined ranges."""

    def make(path: Path) -> None:
        header, _, classes = (ROOT / "fixtures/demo/evidence/mapping.txt").read_text().partition("com.example")
        ranges = "".join(f"    {n}:{n + 1}:void com.example.plume.shared.Helper{n // 4}.step(java.lang.String,int):{n}:{n + 1} -> a\n" for n in range(1, 48, 2))
        filler = (f"com.example.plume.feature.Class{n} -> z.c{n}:\n{ranges}" for n in range(megabytes * 1_000_000 // len(ranges)))
        path.write_text(header + "".join(filler) + "com.example" + classes)

    return cached(f"mapping-{megabytes}.txt", make)


def series(objects: int) -> list[Path]:
    """Three JVM dumps of about 55 bytes an object, with a planted leak."""
    tool = ROOT.parent / "shared/tools/LeakSeries.java"
    folder = cached(f"series-{objects}", lambda path: subprocess.run(["java", "-Xmx3g", tool, path, str(objects)], check=True, capture_output=True))
    return sorted(folder.glob("*.hprof"))


def trace(megabytes: int) -> Path:
    """A real Pixel trace, with its kernel events played again and again, each time later."""
    real = (ROOT.parent / "shared/corpus/trace/android13-pixel6a-warm-start.perfetto-trace").read_bytes()
    return cached(f"trace-{megabytes}.perfetto-trace", lambda path: replay.write(real, path, megabytes * 1_000_000))
