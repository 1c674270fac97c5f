#!/usr/bin/env python3
"""Rebuild the English texts that the model-labelled lists in labels/ describe.

Usage: fetch_english.py OUT_DIR. Needs apt-get and dpkg-deb on Debian 12. The packages are
unpacked, not installed, and each set becomes OUT_DIR/<set>/docs.jsonl, one paragraph a line.
"""

import argparse
import gzip
import html
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple


class TextSet(NamedTuple):
    """The prose of one field: `files` are patterns below `folder` in a Debian package."""

    name: str
    package: str
    version: str
    licence: str
    folder: str
    files: str
    # Patterns for the heading to start at and the one to stop before; by default, everything.
    span: tuple[str, str] | None = None


# Versions are pinned because a label list is complete only for the text it was made from.
SETS = (
    TextSet(
        "en_accounting", "gnucash-docs", "4.13-1", "GFDL-1.1-or-later",
        "usr/share/doc/gnucash-docs/gnucash-guide-en",
        "basics-acc* accts-* txns-* chapter_txns* cbook-* cc-* loans* invest* capgain* dep* "
        "currency* budget* bus* *oth_assets* *expenses* rpt_standard*",
    ),
    TextSet(
        "en_astronomy", "kstars-data", "5:3.6.2-2", "GPL-2.0-or-later, GFDL-1.2-or-later",
        "usr/share/doc/HTML/en/kstars",
        "altvstime* blackbody* calc-* cequator* colorandtemp* cosmicdist* cpoles* csphere* "
        "darkmatter* ecliptic* ekos-align* ekos-capture* ekos-focus* ekos-guide* "
        "ekos-scheduler* elliptical* epoch* equinox* eyepiece* fitsviewer* flux* geocoords* "
        "greatcircle* horizon* hourangle* jmoons* julianday* leapyear* lightcurves* "
        "luminosity* magnitude* meridian* obsplanner* parallax* precession* quicktour* "
        "retrograde* sidereal* skycoords* solarsys* spiral* stars* telescopes* timezones* "
        "utime* wut* zenith*",
    ),
    TextSet(
        "en_backgammon", "gnubg-data", "1.07.001-1", "GPL-3.0-or-later, GFDL-1.3-or-later",
        "usr/share/doc/gnubg", "allabout.html gnubg.html",
    ),
    TextSet(
        "en_colour", "argyll-doc", "2.3.1+repack-1.1", "AGPL-3.0",
        "usr/share/doc/argyll-doc",
        "ColorManagement.html Scenarios.html FWA.html calvschar.html gamma.html Crushed* "
        "WideGamut* iccgamutmapping.html monitorcontrols.html collink.html colprof.html "
        "dispcal.html targen.html printcal.html evalInput* i1proHiRes.html",
    ),
    TextSet(
        "en_econometrics", "gretl-doc", "2022c-1", "GPL-3.0, GFDL-1.1-or-later",
        "usr/share/doc/gretl/doc/tex",
        "criteria.* df.* robust_vcv.* panel.* dpanel.* gmm.* timeseries.* tsfilter.* var.* "
        "vecm.* probit.* quantreg.* nonparam.* system.* forecast.* mle.*",
    ),
    TextSet(
        "en_electronics", "ngspice-doc", "39.3+ds-1", "CC-BY-SA-4.0, BSD-3-Clause",
        "usr/share/doc/ngspice-doc/html", "manual.html",
        (r"Chapter 1\b", r"Chapter 13\b"),
    ),
    TextSet(
        "en_molecular", "gromacs-data", "2022.5-2", "LGPL-2.1-or-later",
        "usr/share/doc/gromacs/html/reference-manual",
        "introduction.html algorithms/*.html functions/*.html analysis/*.html",
    ),
    TextSet(
        "en_music", "lilypond-doc-html", "2.24.1-2", "GFDL-1.3-or-later",
        "usr/share/doc/lilypond/html/Documentation", "notation-big-page.html",
        (r"1\. Musical notation", r"3\. General input"),
    ),
)  # fmt: skip

HEADING = "\x01"
PARAGRAPH = "\x02"
FORMULA = "…"
MIN_DOCUMENT_WORDS = 40


def one_of(names: str) -> str:
    return "(?:" + "|".join(names.split()) + ")"


HEADING_TAG = re.compile(one_of("h[1-3]"))
BLOCK_TAG = re.compile(one_of("p br div li dd dt td th h[4-6] title para listitem term entry caption blockquote"))
SKIPPED_TAG = re.compile(one_of("head script style pre programlisting screen indexterm math nav footer sect.info"))
SKIPPED_CLASS = re.compile(
    r"\b"
    + one_of(
        "toc contents menu nav_table navheader navfooter sphinxsidebar related footer headerlink math lyx_code listings"
    )
    + r"\b"
)


class Prose(HTMLParser):
    """Collects the text of HTML or DocBook, without listings, formulas or navigation."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.skipped_tag = ""
        self.depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = dict(attrs).get("class") or ""
        if self.depth:
            self.depth += tag == self.skipped_tag
        elif SKIPPED_TAG.fullmatch(tag) or (tag != "img" and SKIPPED_CLASS.search(classes)):
            self.skipped_tag, self.depth = tag, 1
            self.parts.append(FORMULA if "math" in tag + classes else "")
        elif HEADING_TAG.fullmatch(tag):
            self.parts.append(HEADING)
        elif BLOCK_TAG.fullmatch(tag):
            self.parts.append(PARAGRAPH)

    def handle_endtag(self, tag: str) -> None:
        if self.depth:
            self.depth -= tag == self.skipped_tag
        elif HEADING_TAG.fullmatch(tag) or BLOCK_TAG.fullmatch(tag):
            self.parts.append(PARAGRAPH)

    def handle_data(self, data: str) -> None:
        if not self.depth:
            self.parts.append(data)


def from_markup(source: str) -> str:
    # DocBook names products by entities such as &kstars;, which no HTML parser knows.
    source = re.sub(r"&(\w+);", lambda m: m[m[0] == html.unescape(m[0])], source)
    prose = Prose()
    prose.feed(source)
    return "".join(prose.parts)


TEX_DISPLAY = one_of("code script scode scodebit verbatim equation eqnarray align gather table")
TEX_RULES = (
    (r"(?<!\\)%.*\n?", ""),
    (rf"(?s)\\begin\{{({TEX_DISPLAY}\*?|tabular|figure|multline\*?)\}}.*?\\end\{{\1\}}", "\n\n"),
    (r"(?s)(?<!\\)\\\[.*?\\\]", "\n\n"),
    (r"\\\$", ""),
    (r"\\verb(.)(.*?)\1", r"\2"),
    (r"\$([^$]*)\$", lambda m: m[1] if m[1].isalnum() else FORMULA),
    (r"\\(?:label|(?:eq|page)?ref|cite\w*|begin|end|url)(?:\[[^]]*\])*\{[^}]*\}", ""),
    (r"\\(?:chapter|section)\*?\{(.*)\}", rf"{HEADING}\1{PARAGRAPH}"),
    (r"\\subsection\*?\{(.*)\}", rf"{PARAGRAPH}\1{PARAGRAPH}"),
    (r"\n\s*\n|\\item", PARAGRAPH),
    (r"\\footnote|~|\\[ ,\\\n]", " "),
    (r"\\[a-zA-Z]+\*?|\\['\"`^]?|[{}]", ""),
    (r"``|''", '"'),
    (r"---", " — "),
    (r"--", "-"),
)


def from_tex(source: str) -> str:
    for pattern, replacement in TEX_RULES:
        source = re.sub(pattern, replacement, source)
    return source


def sections(path: Path) -> Iterator[list[str]]:
    """Yield the paragraphs of each section of a file, its heading first."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    is_latin = re.search(rb"(?i)charset=\s*(windows-1252|iso-8859-1)", data[:2000])
    source = data.decode("cp1252" if is_latin else "utf-8", errors="replace")
    text = from_tex(source) if ".tex" in path.suffixes else from_markup(source)
    for section in text.split(HEADING):
        paragraphs = [" ".join(part.split()) for part in section.split(PARAGRAPH)]
        if any(paragraphs):
            yield [paragraph for paragraph in paragraphs if paragraph]


def is_prose(paragraph: str) -> bool:
    """Table cells, option lists and stray code are short or hold few plain words."""
    tokens = paragraph.split()
    words = sum(token.strip(".,;:()").replace("-", "").isalpha() for token in tokens)
    return words >= 5 and words >= 0.6 * len(tokens)


def documents(text_set: TextSet, root: Path) -> Iterator[str]:
    folder = root / text_set.folder
    paths = sorted({path for pattern in text_set.files.split() for path in folder.glob(pattern)})
    found = [section for path in paths for section in sections(path)]
    if text_set.span:
        start, stop = (
            next(i for i, section in enumerate(found) if re.match(heading, section[0])) for heading in text_set.span
        )
        found = found[start:stop]
    # A repeated paragraph would make each of its phrases look like a recurring one.
    seen: set[str] = set()
    for section in found:
        kept = [p for p in dict.fromkeys(section) if is_prose(p) and p not in seen]
        seen.update(kept)
        text = "\n".join(kept)
        if len(text.split()) >= MIN_DOCUMENT_WORDS:
            yield text


def unpack(text_set: TextSet, into: Path) -> None:
    wanted = f"{text_set.package}={text_set.version}"
    if subprocess.run(["apt-get", "-qq", "download", wanted], cwd=into, check=False).returncode:
        sys.exit(f"Cannot download {wanted}. Add Debian 12 to apt's sources, then apt-get update.")
    subprocess.run(["dpkg-deb", "-x", next(into.glob("*.deb")), into], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    out_dir: Path = parser.parse_args().out_dir
    for text_set in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            unpack(text_set, Path(scratch))
            texts = list(documents(text_set, Path(scratch)))
        folder = out_dir / text_set.name
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "docs.jsonl").open("w", encoding="utf-8") as out:
            for number, text in enumerate(texts, 1):
                record = {"id": f"{text_set.name}-{number}", "text": text}
                print(json.dumps(record, ensure_ascii=False), file=out)
        words = sum(len(text.split()) for text in texts)
        print(f"{text_set.name}: {len(texts)} documents, {words} words, {text_set.licence}")


if __name__ == "__main__":
    main()
