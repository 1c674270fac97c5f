"""Compares termsift's dependency parser with Python spaCy on the test texts of Universal Dependencies treebanks.

Needs `spacy` 3.8 and, for Chinese, `spacy-pkuseg`. Exits with 1 if heads and labels agree on under 99% of tokens.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc

REQUIRED_AGREEMENT = 0.99


class Word(NamedTuple):
    """A word of a line. Positions count characters other than white space, so both parsers' are comparable."""

    start: int
    form: str
    head_start: int
    relation: str
    xpos: str
    upos: str


class Cost(NamedTuple):
    wall: float
    cpu: float


def read_texts(treebanks: Path, language: str) -> list[str]:
    texts = []
    for path in sorted(treebanks.glob(f"{language}_*-test.conllu*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = data.decode().split("\n")
        texts += [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    if not texts:
        sys.exit(f"{treebanks} has no {language}_*-test.conllu file with texts")
    return texts


def starts_of(forms: Iterable[str], first: int = 0) -> list[int]:
    starts = [first]
    for form in forms:
        starts.append(starts[-1] + len(form.strip()))
    return starts


def spacy_words(doc: Doc) -> list[Word]:
    starts = starts_of(token.text for token in doc)
    return [Word(starts[t.i], t.text, starts[t.head.i], t.dep_, t.tag_, t.pos_) for t in doc if not t.is_space]


def conllu_words(conllu: str) -> list[list[Word]]:
    """The words of each paragraph."""
    paragraphs: list[list[Word]] = []
    for sentence in conllu.strip().split("\n\n"):
        lines = sentence.split("\n")
        if "# newpar" in lines:
            paragraphs.append([])
        words = paragraphs[-1]
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        starts = starts_of((row[1] for row in rows), sum(len(word.form) for word in words))
        for at, (_, form, _, upos, xpos, _, head, relation, _, _) in enumerate(rows):
            words.append(Word(starts[at], form, starts[at if head == "0" else int(head) - 1], relation, xpos, upos))
    return paragraphs


def cost_of(work: Callable[[], object]) -> Cost:
    """Seconds by the clock, and of CPU time in this process and its children."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return Cost(time.perf_counter() - wall, sum(os.times()[:4]) - cpu)


def compare(termsift: str, treebanks: Path, model: Path, rounds: int, scratch: Path) -> bool:
    # Only the components that termsift runs are timed.
    nlp = spacy.load(model, exclude=["ner", "lemmatizer", "senter"])
    texts = read_texts(treebanks, nlp.meta["lang"])
    whole, tiny = scratch / "whole.txt", scratch / "tiny.txt"
    whole.write_text("\n".join(texts), encoding="utf-8")
    tiny.write_text("a", encoding="utf-8")

    def run(file: Path) -> str:
        command = [termsift, "parse", "--parser-model", str(model), str(file)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    expected = [spacy_words(doc) for doc in nlp.pipe(texts)]
    lines = list(zip(expected, conllu_words(run(whole)), strict=True))
    total = sum(map(len, expected))

    def agreement(*fields: str) -> float:
        def view(words: list[Word]) -> set[tuple[object, ...]]:
            return {(word.start, word.form, *(getattr(word, field) for field in fields)) for word in words}

        return sum(len(view(theirs) & view(ours)) for theirs, ours in lines) / total

    # The parsers take turns, so that a busy machine slows both. Each is judged by its best round.
    jobs: list[Callable[[], object]] = [lambda: list(nlp.pipe(texts)), lambda: run(whole), lambda: run(tiny)]
    costs = zip(*([cost_of(job) for job in jobs] for _ in range(rounds)), strict=True)
    python, ours, loading = (Cost(min(c.wall for c in tries), min(c.cpu for c in tries)) for tries in costs)
    parsing = Cost(ours.wall - loading.wall, ours.cpu - loading.cpu)

    arcs = agreement("head_start", "relation")
    print(f"{nlp.meta['lang']}_{nlp.meta['name']}: {len(texts):,} lines, {total:,} tokens")
    print(f"  agreement: tokens {agreement():.3%}, heads and labels {arcs:.3%}, tags {agreement('xpos', 'upos'):.3%}")
    for name, cost in [("spaCy parses", python), ("termsift parses", parsing), ("termsift loads", loading)]:
        print(f"  {name} in {cost.wall:.2f} s, with {cost.cpu:.2f} s of CPU")
    print(f"  speed: {python.wall / parsing.wall:.1f} times by the clock, {python.cpu / parsing.cpu:.1f} by CPU time")
    return arcs >= REQUIRED_AGREEMENT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="a folder with files such as en_ewt-ud-test.conllu(.gz)")
    parser.add_argument("models", type=Path, nargs="+", help="pipeline folders, each with a config.cfg")
    parser.add_argument("--termsift", default="termsift", help="the program to run")
    parser.add_argument("--rounds", type=int, default=3, help="how often each parser is timed")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        passed = [compare(args.termsift, args.treebanks, model, args.rounds, Path(scratch)) for model in args.models]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
