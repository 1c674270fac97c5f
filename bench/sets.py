"""Runs termsift on labelled sets. A set is a folder with docs.jsonl, gold.txt and perhaps ignore.txt."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Termsift:
    program: Path

    def run(self, *arguments: object, text: str | None = None) -> str:
        command = [str(self.program), *map(str, arguments)]
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
        return done.stdout

    def evaluate(self, ranking: str, labelled: Path) -> Any:
        return json.loads(self.run("eval", *gold(labelled), text=ranking))


def texts(ranking: str) -> list[str]:
    return [line.split("\t")[0] for line in ranking.splitlines()]


def gold(labelled: Path) -> list[object]:
    ignore = labelled / "ignore.txt"
    return ["--json", "--gold", labelled / "gold.txt", *(["--ignore", ignore] if ignore.exists() else [])]


def labelled_sets(folder: Path, prefix: str = "") -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"{prefix}*/gold.txt"))


def seeded_sets(folder: Path, world: Path) -> list[Path]:
    """The sets for which a world (log.tsv, pages.jsonl, seeds/<set>.txt) has seeds."""
    return [labelled for labelled in labelled_sets(folder) if (world / "seeds" / f"{labelled.name}.txt").exists()]


def log_inputs(world: Path, labelled: Path) -> list[object]:
    return ["--log", world / "log.tsv", "--seeds", world / "seeds" / f"{labelled.name}.txt"]


def precision(evaluation: Any, n: int) -> float:
    return float(next(at["precision"] for at in evaluation["at"] if at["n"] == n))


def table(headings: list[str], rows: list[list[str]]) -> None:
    print("| " + " | ".join(headings) + " |")
    print("|---" + "|--:" * (len(headings) - 1) + "|")
    print(*("| " + " | ".join(row) + " |" for row in rows), sep="\n", end="\n\n", flush=True)
