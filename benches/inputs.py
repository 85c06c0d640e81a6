"""The benchmarks' inputs, made once under target/bench from the demo's report."""

import re
import shutil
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


def repository(files: int) -> Path:
    """The checkout at the tag of the demo's version, with the frames' files changed since."""

    def make(root: Path) -> None:
        shutil.copytree(checkout(files), root)
        git = ["git", "-C", str(root), "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for step in ("init -q", "add .", "commit -qm Release", "tag v4.1.2", "gc -q"):
            subprocess.run(git + step.split(), check=True)
        for source in root.glob("*.kt"):
            source.write_text("// later\n" * 30 + source.read_text())

    return cached(f"repository-{files}", make)


def native(megabytes: int, frames: int) -> Path:
    """A folder with an optimised library that has this much debug data, and a report whose frames are spread over all of it."""

    def make(folder: Path) -> None:
        folder.mkdir()
        inlined = "int sink(int);\nstatic inline int inner(int a) { return sink(a) * 3; }\nstatic inline int outer(int a) { return inner(a) + inner(a + 1); }\n"
        function = "__attribute__((used)) static int step{0}(int a) {{\n  return outer(a + {0}) + 1;\n}}\n"
        (folder / "unit.c").write_text(inlined + "".join(function.format(number) for number in range(1000)))
        subprocess.run(["cc", "-O2", "-g", "-fPIC", "-c", "unit.c"], cwd=folder, check=True)
        sections = subprocess.run(["size", "-A", "unit.o"], cwd=folder, check=True, capture_output=True, text=True).stdout
        # The linker merges the copies' strings, so those do not count.
        each = sum(int(size) for name, size in re.findall(r"^\.debug_(\w+) +(\d+)", sections, re.M) if "str" not in name)
        units = ["unit.o"] * (megabytes * 1_000_000 // each + 1)
        subprocess.run(["cc", "-shared", "-Wl,--build-id=0xabcd", "-o", "libwork.so", *units], cwd=folder, check=True)
        symbols = subprocess.run(["nm", "-n", "libwork.so"], cwd=folder, check=True, capture_output=True, text=True).stdout
        starts = [int(line.split()[0], 16) for line in symbols.splitlines() if " step" in line]
        lines = [f"  native: #00 pc {at + 16:08x} /data/app/x/libwork.so (BuildId: abcd)\n" for at in starts[:: len(starts) // frames][:frames]]
        (folder / "anr.txt").write_text('"main" prio=5 tid=1 Native\n' + "".join(lines))

    return cached(f"native-{megabytes}-{frames}", make)


def reports(count: int) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        text = report_text(100_000)
        for number in range(count):
            (folder / f"{number}.txt").write_text(text.replace("SearchIndex.rebuild", f"SearchIndex.step{chr(97 + number % 26)}"))

    return cached(f"reports-{count}", make)


def releases(count: int) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        for number in range(count):
            text = (reports(count) / f"{number}.txt").read_text()
            (folder / f"{number}.txt").write_text(text.replace("v412 (4.1.2)", "v411 (4.1.1)") if number % 3 == 0 else text)

    return cached(f"releases-{count}", make)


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
