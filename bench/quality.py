"""Prints the quality tables of docs/quality.md from a folder of labelled sets, and a world of simulated clicks."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from sets import Termsift, labelled_sets, log_inputs, precision, seeded_sets, table, texts

# Deep enough to leave 500 once the ignored terms are passed over.
DEPTH = 1500


def compare(title: str, sets: list[Path], methods: list[str], measure: Callable[[str, Path], float]) -> None:
    figures = {method: [measure(method, labelled) for labelled in sets] for method in methods}
    rows = [[f"`{method}`", *(f"{value:.3f}" for value in [*own, mean(own)])] for method, own in figures.items()]
    table([title, *(labelled.name for labelled in sets), "mean"], rows)


def review(termsift: Termsift, labelled: Path) -> tuple[int, int]:
    """Wrong terms among the 300 after the top 100, before and after a simulated reviewer has decided that 100."""

    def is_right(terms: list[str]) -> dict[str, bool]:
        """For each term that counts, whether the gold list has it."""
        found = {term: termsift.evaluate(term, labelled) for term in terms}
        return {term: evaluation["correct"] == 1 for term, evaluation in found.items() if evaluation["ranked"]}

    def wrong_after(ranking: list[str]) -> int:
        rest = "\n".join(term for term in ranking if term not in seen)
        return round(300 * (1 - precision(termsift.evaluate(rest, labelled), 300)))

    mine = ["mine", "--corpus", labelled / "docs.jsonl", "--top", DEPTH]
    first = texts(termsift.run(*mine))
    seen = first[:100]
    decided = is_right(seen)
    with tempfile.TemporaryDirectory() as folder:
        accepted, rejected = Path(folder, "accepted"), Path(folder, "rejected")
        for path, wanted in ((accepted, True), (rejected, False)):
            path.write_text("\n".join(term for term, right in decided.items() if right == wanted), encoding="utf-8")
        second = texts(termsift.run(*mine, "--accepted", accepted, "--rejected", rejected))
    return wrong_after(first), wrong_after(second)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--world", type=Path, help="log.tsv, pages.jsonl, seeds/<set>.txt and query_domains.tsv")
    parser.add_argument("--termsift", type=Path, default=Path("target/release/termsift"))
    arguments = parser.parse_args()
    termsift, world = Termsift(arguments.termsift), arguments.world

    def at_500(method: str, labelled: Path, inputs: list[object]) -> float:
        ranking = termsift.run("mine", "--method", method, "--top", DEPTH, *inputs)
        return precision(termsift.evaluate(ranking, labelled), 500)

    def of_corpus(method: str, labelled: Path) -> float:
        return at_500(method, labelled, ["--corpus", labelled / "docs.jsonl"])

    def of_log(method: str, labelled: Path) -> float:
        return at_500(method, labelled, [*log_inputs(world, labelled), "--pages", world / "pages.jsonl"])

    def of_queries(method: str, labelled: Path) -> float:
        rows = (line.split("\t") for line in (world / "query_domains.tsv").read_text(encoding="utf-8").splitlines())
        own = {query for query, domain in rows if domain == labelled.name}
        ranking = termsift.run("queries", "--method", method, "--top", len(own), *log_inputs(world, labelled))
        return len(own.intersection(texts(ranking))) / len(own)

    for prefix in ("zh_", "en_"):
        methods = ["auto", "tfidf", "c-value", "pos-frequency"]
        compare("Corpus, P@500", labelled_sets(arguments.sets, prefix), methods, of_corpus)
    if world:
        seeded = seeded_sets(arguments.sets, world)
        compare("Simulated log to terms, P@500", seeded, ["auto", "manifold", "domain-urls"], of_log)
        compare("Simulated log, R-precision of queries", seeded, ["auto", "manifold"], of_queries)
    reviews = {labelled.name: review(termsift, labelled) for labelled in labelled_sets(arguments.sets)}
    rows = [[name, str(old), str(new), f"{1 - new / max(old, 1):.0%}"] for name, (old, new) in reviews.items()]
    table(["Simulated review", "Wrong in the next 300", "After review", "Fewer"], rows)


if __name__ == "__main__":
    main()
