"""Reads termsift's exports with the programs that they are for, and runs the recipes of docs/exports.md.

TERMSIFT names the program, if it is not target/debug/termsift.
"""

import csv
import io
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

import jieba
import openpyxl
import requests
import termate
from rdflib import RDF, SKOS, Graph, Literal

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TERMSIFT", str(REPOSITORY / "target/debug/termsift"))
NOTE = 'see <a href="x">this</a> & \\that\\'
AWKWARD: dict[str, list[str]] = {
    "双条杉天牛": ["雙條杉天牛"],
    "维生素B12": ["维生素Ｂ１２", "vitamin B12"],
    "2,4-滴丁酯": [],
    "𩽾𩾌鱼": [],
    "C++": [],
    "=1+1": [],
    "@SUM(A1)": [],
    '<b>"R&D"</b>\\': [],
}


class Exports(unittest.TestCase):
    url: str
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        data = cls.enterClassContext(tempfile.TemporaryDirectory())
        settings = {name: value for name, value in os.environ.items() if name != "TERMSIFT_DATABASE_URL"}
        command = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--data-dir", data]
        server = cls.enterClassContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=settings))
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.terminate)
        assert server.stderr
        cls.url = json.loads(next(line for line in server.stderr if '"listening"' in line))["url"]
        # A server whose log nobody reads would stall.
        threading.Thread(target=server.stderr.read, daemon=True).start()
        cls.accept("awkward", AWKWARD)

    @classmethod
    def call(cls, method: str, path: str, **arguments: Any) -> requests.Response:
        response = requests.request(method, cls.url + path, timeout=300, **arguments)
        assert response.ok, response.text
        return response

    @classmethod
    def accept(cls, glossary: str, terms: dict[str, list[str]]) -> None:
        cls.call("PUT", f"/glossaries/{glossary}")
        decisions = [
            {"term": term, "variants": forms, "status": "accepted", "note": NOTE} for term, forms in terms.items()
        ]
        cls.call("POST", f"/glossaries/{glossary}/terms", json={"terms": decisions})

    def export(self, kind: str, source: str = "/glossaries/awkward") -> Path:
        path = self.folder / f"terms.{kind}"
        path.write_bytes(self.call("GET", f"{source}/export?format={kind}").content)
        return path

    def test_jieba_cuts_every_word_whole_and_no_frequency_falls(self) -> None:
        segmenter = jieba.Tokenizer()
        segmenter.initialize()
        stock = dict(segmenter.FREQ)
        # The hardest words are made of the commonest ones, and of each other.
        commonest, chance = sorted(stock, key=stock.__getitem__)[-300:], random.Random(1)
        words = ["".join(chance.choices(commonest, k=chance.randint(1, 2))) for _ in range(2000)]
        words += ["".join(chance.choices(words, k=2)) for _ in range(1000)]
        self.accept("hard", {word: [] for word in words} | AWKWARD)
        path = self.export("jieba", "/glossaries/hard")
        segmenter.load_userdict(io.BytesIO(path.read_bytes()))
        exported = [line.split()[0] for line in path.read_text(encoding="utf-8").splitlines()]
        self.assertGreater(len(exported), 2000)
        self.assertLessEqual({"雙條杉天牛", "维生素B12", "C++"}, set(exported))
        for word in exported:
            self.assertEqual([segmenter.lcut(word), segmenter.lcut(word, HMM=False)], [[word], [word]])
            self.assertGreaterEqual(segmenter.FREQ[word], stock.get(word, 0))

    def skos_labels(self, source: str) -> dict[str, list[str]]:
        graph = Graph().parse(self.export("skos", source), format="turtle")
        return {
            str(graph.value(concept, SKOS.prefLabel)): sorted(map(str, graph.objects(concept, SKOS.altLabel)))
            for concept in graph.subjects(RDF.type, SKOS.Concept)
        }

    def tbx_labels(self, source: str) -> dict[str, list[str]]:
        concepts = termate.TbxDocument().open(self.export("tbx", source)).concepts_list
        sections = [section for concept in concepts for section in concept["lang"].values()]
        forms = [[part["text"] for term in section for part in term if part["type"] == "term"] for section in sections]
        return {term: sorted(variants) for term, *variants in forms}

    def test_rdflib_and_termate_read_every_form_from_a_glossary_and_a_job(self) -> None:
        corpus = {"corpus": ("pages.jsonl", (REPOSITORY / "examples/pests/pages.jsonl").read_bytes())}
        job = "/jobs/" + self.call("POST", "/jobs?wait=300", files=corpus).json()["id"]
        mined = {term["term"]: term["variants"] for term in self.call("GET", f"{job}/terms").json()["terms"]}
        self.assertIn("稻飞虱", mined)
        for source, terms in [("/glossaries/awkward", AWKWARD), (job, mined)]:
            expected = {term: sorted(variants) for term, variants in terms.items()}
            self.assertEqual(self.skos_labels(source), expected)
            self.assertEqual(self.tbx_labels(source), expected)

    def test_skos_labels_have_their_language(self) -> None:
        graph = Graph().parse(self.export("skos"), format="turtle")
        concept = graph.value(None, SKOS.prefLabel, Literal("维生素B12", lang="zh"))
        self.assertIn(Literal("vitamin B12", lang="en"), list(graph.objects(concept, SKOS.altLabel)))
        self.assertEqual(str(graph.value(concept, SKOS.note)), NOTE)

    def test_openpyxl_finds_text_and_no_formula(self) -> None:
        cells = openpyxl.load_workbook(self.export("xlsx"))["terms"]["A"][1:]
        self.assertEqual({cell.value: cell.data_type for cell in cells}, dict.fromkeys(AWKWARD, "s"))

    @unittest.skipUnless(shutil.which("soffice"), "LibreOffice is not installed")
    def test_libreoffice_shows_chinese_intact_and_computes_nothing(self) -> None:
        # 44, 34 and 76 are the comma, the double quote and UTF-8. Without its dialog, LibreOffice must be told them.
        for kind, reading, guard in [("xlsx", [], ""), ("csv", ["--infilter=CSV:44,34,76"], "'")]:
            convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", str(self.folder / kind)]
            profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
            subprocess.run(
                ["soffice", profile, "--headless", *reading, *convert, self.export(kind)],
                check=True,
                capture_output=True,
            )
            with (self.folder / kind / "terms.csv").open(encoding="utf-8-sig") as file:
                shown = {row["term"] for row in csv.DictReader(file)}
            self.assertEqual(shown, {guard + term if term[0] in "=@" else term for term in AWKWARD})

    def test_the_recipes_work_as_written(self) -> None:
        manual = (REPOSITORY / "docs/exports.md").read_text(encoding="utf-8")
        segmenting, calling = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
        (self.folder / "examples").symlink_to(REPOSITORY / "examples")
        settings = os.environ | {"TERMSIFT_URL": self.url, "TERMSIFT_KEY": ""}
        self.accept("pests", {"褐飞虱": [], "烯啶虫胺": []})
        printed = subprocess.check_output(
            [sys.executable, "-c", calling + segmenting], cwd=self.folder, env=settings, text=True
        )
        self.assertIn("'褐飞虱', '可用', '烯啶虫胺'", printed)
        self.assertGreaterEqual(self.call("GET", "/glossaries/pests").json()["accepted"], 10)


if __name__ == "__main__":
    unittest.main()
