"""Times termsift beside its baselines, and prints the table of docs/performance.md.

REFERENCE is the folder with reference.py and make_log.py. Needs numpy, scipy, polars, rjieba and jieba, and curl.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sets import table

JIEBA = """import json, sys, jieba.analyse
jieba.analyse.extract_tags("\\n".join(json.loads(line)["text"] for line in open(sys.argv[1])), 500)"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def once(*command: object) -> Cost:
    """The reference reports its own time after imports, which is used in place of the clock's."""
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        errors.seek(0)
        printed = errors.read()
    if status:
        raise SystemExit(printed)
    own = re.search(r"([\d.]+) s after imports", printed)
    return Cost(float(own[1]) if own else seconds, usage.ru_maxrss / 1024)


def best(*command: object) -> Cost:
    """The best of three runs, or of one if it is slow."""
    first = once(*command)
    return first if first.seconds > 8 else min(first, once(*command), once(*command))


def row(path: str, ours: Cost, baseline: str, theirs: Cost) -> list[str]:
    shown = [f"{cost.seconds:.2f} s" + f", {cost.megabytes:,.0f} MB" * (cost.megabytes > 0) for cost in (ours, theirs)]
    return [path, shown[0], baseline, shown[1], f"{theirs.seconds / ours.seconds:.1f}×"]


def over_http(termsift: Path, folder: Path, log: Path, command_line: Cost) -> list[list[str]]:
    serve = [str(termsift), "serve", "--listen", "127.0.0.1:0", "--data-dir", str(folder / "data")]
    with (folder / "server.log").open("w") as lines, subprocess.Popen(serve, stderr=lines) as server:
        while not (url := re.search(r"http://[\d.:]+", (folder / "server.log").read_text())):
            if server.poll() is not None:
                raise SystemExit((folder / "server.log").read_text())
            time.sleep(0.05)

        def job(*parts: str) -> tuple[Cost, str]:
            started = time.perf_counter()
            curl = ["curl", "-sS", f"{url[0]}/jobs?wait=300", *(word for part in parts for word in ("-F", part))]
            ended = json.loads(subprocess.check_output(curl))
            if ended["status"] != "succeeded":
                raise SystemExit(ended)
            return Cost(time.perf_counter() - started, 0), ended["log_id"]

        try:
            example = Path(__file__).parent.parent / "examples/pests"
            small, _ = job(f"log=@{example}/log.tsv", f"seeds=@{example}/seeds.txt", f"pages=@{example}/pages.jsonl")
            first, log_id = job(f"log=@{log}/log.tsv", f"seeds=@{log}/seeds.txt", 'options={"crawl": false}')
            second, _ = job(f"seeds=@{log}/seeds.txt", f"options={json.dumps({'crawl': False, 'log_id': log_id})}")
        finally:
            server.terminate()
    return [
        row("That job over HTTP", first, "the command line", command_line),
        row("A second job on the stored log", second, "the first job", first),
        ["The README's example over HTTP", f"{small.seconds:.2f} s", "", "", ""],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("world", type=Path, help="log.tsv, pages.jsonl and seeds/")
    parser.add_argument("corpus", type=Path, help="Chinese documents, as JSON Lines")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--termsift", type=Path, default=Path("target/release/termsift"))
    arguments = parser.parse_args()
    termsift, world, corpus = arguments.termsift, arguments.world, arguments.corpus
    reference, rows = [sys.executable, arguments.reference / "reference.py"], []
    with tempfile.TemporaryDirectory() as scratch:
        for millions, solver in ((1, "tuned"), (1, "published"), (10, "tuned")):
            log = Path(scratch, str(millions))
            if not log.exists():
                once(sys.executable, arguments.reference / "make_log.py", log, millions * 10**6, arguments.seed)
            inputs = ["--log", log / "log.tsv", "--seeds", log / "seeds.txt"]
            ours = best(termsift, "queries", "--method", "manifold", *inputs)
            theirs = best(*reference, "queries", log / "log.tsv", log / "seeds.txt", "--solver", solver)
            rows.append(row(f"`queries`, `manifold`, {millions}M rows", ours, f"the reference, {solver}", theirs))

        files = [world / "log.tsv", min((world / "seeds").iterdir()), world / "pages.jsonl"]
        flags = ["--method", "manifold", "--log", files[0], "--seeds", files[1], "--pages", files[2]]
        mined, theirs = best(termsift, "mine", *flags), best(*reference, "terms", *files)
        rows.append(row("`mine`, `manifold`, simulated clicks", mined, "the reference, tuned", theirs))
        mined, theirs = best(termsift, "mine", "--corpus", corpus), best(sys.executable, "-c", JIEBA, corpus)
        size = corpus.stat().st_size / 1e6
        rows.append(row(f"`mine`, `auto`, {size:.0f} MB of Chinese", mined, "jieba's `extract_tags`", theirs))
        auto = best(termsift, "mine", "--no-crawl", *inputs)
        rows.append(row("`mine`, `auto`, 10M rows", auto, "`queries`, `manifold`", ours))
        rows += over_http(termsift, Path(scratch), log, auto)
    table(["Path", "termsift", "Baseline", "Its cost", "Speed"], rows)


if __name__ == "__main__":
    main()
