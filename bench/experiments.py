"""Reruns both papers' experiments: prints the tables of docs/experiments.md, and draws its plots."""

import argparse
import json
from pathlib import Path
from statistics import mean

from sets import Termsift, gold, labelled_sets, log_inputs, precision, seeded_sets, table

ALL = 10_000_000


def named(models: list[Path]) -> list[object]:
    return [word for model in models for word in ("--parser-model", model)]


def manifold(termsift: Termsift, sets: list[Path], world: Path, plots: Path) -> None:
    def inputs(labelled: Path) -> list[object]:
        return [*log_inputs(world, labelled), "--pages", world / "pages.jsonl", "--top", 1500]

    rows = []
    for labelled in sets:
        plot = ["--plot", plots / "sweep.svg"] if labelled == sets[0] else []
        swept = termsift.run("sweep", "--method", "manifold", *inputs(labelled), *gold(labelled), *plot)
        points = json.loads(swept)["points"]
        rows.append([labelled.name, *(f"{100 * precision(point['evaluation'], 500):.1f}" for point in points)])
    table(["P@500 by α", *(str(point["alpha"]) for point in points)], rows)

    rows = []
    for solver in ("power", "cg"):
        run = ["mine", "--method", "manifold", "--solver", solver, *inputs(sets[0]), "--convergence"]
        termsift.run(*run, plots / f"convergence-{solver}.svg")
        traces = plots / "convergence.json"
        termsift.run(*run, traces)
        rows.append([f"`{solver}`", *(str(len(stage["ssd"])) for stage in json.loads(traces.read_text())["stages"])])
        traces.unlink()
    table([f"Iterations on {sets[0].name}", "Queries", "Terms"], rows)

    rows, ranks = [], (100, 200, 300, 400, 500)
    for method in ("manifold", "domain-urls"):
        found = [termsift.evaluate(termsift.run("mine", "--method", method, *inputs(each)), each) for each in sets]
        rows.append([f"`{method}`", *(f"{100 * mean(precision(one, n) for one in found):.1f}" for n in ranks)])
    table(["Mean of the sets", *(f"P@{n}" for n in ranks)], rows)


def parsing(termsift: Termsift, sets: list[Path], models: list[Path]) -> None:
    rows = []
    for labelled in sets:
        for source, method in (("tags", "pos-frequency"), ("parses", "parsing")):
            mine = ["mine", "--corpus", labelled / "docs.jsonl", "--method", method, "--top", ALL, *named(models)]
            off, on = (
                termsift.evaluate(termsift.run(*mine, "--evaluator", use), labelled) for use in ("false", "true")
            )
            tops = [" / ".join(f"{100 * precision(one, n):.0f}" for n in (50, 100, 200, 500)) for one in (off, on)]
            overall = [f"{off['ranked']:,}", f"{100 * off['precision']:.1f}", f"{100 * off['recall']:.1f}"]
            rows.append([f"{labelled.name}, {source}", *overall, *tops])
    table(["Candidates from", "Count", "P", "R", "P@50/100/200/500 by frequency", "with the evaluator"], rows)


def parse_features(termsift: Termsift, sets: list[Path], models: list[Path]) -> None:
    """Adds to each of auto's scores the share of the term's occurrences that the parser takes for a noun phrase."""
    rows, weights = [], (0, 0.5, 1, 2)
    for labelled in sets:
        mine = ["mine", "--corpus", labelled / "docs.jsonl", *named(models)]
        lines = termsift.run(*mine, "--method", "parsing", "--evaluator", "false", "--top", ALL).splitlines()
        parsed = {term.lower(): float(count) for term, count in (line.split("\t") for line in lines)}
        terms = json.loads(termsift.run(*mine, "--top", 3000, "--format", "json"))["terms"]
        forms = [{form.lower() for form in [term["term"], *term["variants"]]} for term in terms]
        shares = [
            min(1, sum(parsed.get(form, 0) for form in own) / term["frequency"]) for term, own in zip(terms, forms)
        ]
        rows.append([labelled.name])
        for weight in weights:
            scored = [
                (sum(term["parts"].values()) + weight * share, term["term"]) for term, share in zip(terms, shares)
            ]
            ranking = "\n".join(term for _, term in sorted(scored, reverse=True))
            rows[-1].append(f"{100 * precision(termsift.evaluate(ranking, labelled), 500):.1f}")
    table(["P@500 of `auto`, by the weight of the parse", *map(str, weights)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("world", type=Path, help="log.tsv, pages.jsonl and seeds/<set>.txt")
    parser.add_argument("--plots", type=Path, default=Path("docs/plots"))
    parser.add_argument("--parser-model", type=Path, action="append", default=[])
    parser.add_argument("--termsift", type=Path, default=Path("target/release/termsift"))
    arguments = parser.parse_args()
    termsift = Termsift(arguments.termsift)
    arguments.plots.mkdir(parents=True, exist_ok=True)
    manifold(termsift, seeded_sets(arguments.sets, arguments.world), arguments.world, arguments.plots)
    for experiment in (parsing, parse_features):
        experiment(termsift, labelled_sets(arguments.sets), arguments.parser_model)


if __name__ == "__main__":
    main()
