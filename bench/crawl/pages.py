"""Generates news-like pages of about 90 KB: styles, scripts, menus, an article, teasers and a footer.

Even hosts write English and odd hosts Chinese. Words are drawn by Zipf's law, and the same number gives the same page.
"""

import itertools
import json
import random

VOCABULARY = 20_000
FUNCTION_WORDS = {
    False: "the of and to in a is that for with on as by are from it was at be this",
    True: "的 了 在 是 和 有 对 为 与 等 中 也 将 不 可以 进行 通过 以及 但是 由于",
}
SYLLABLES = [start + vowel + end for start in "bcdfglmnprstv" for vowel in "aeiou" for end in ("", "n", "r")]
# The commonest characters are the first level of GB 2312.
HANZI = [bytes([row, cell]).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)]
ZIPF = list(itertools.accumulate(1 / (rank + 2) for rank in range(VOCABULARY)))


def vocabulary(chinese: bool) -> list[str]:
    rng = random.Random(chinese)
    parts = HANZI if chinese else SYLLABLES
    words = ("".join(rng.choices(parts, k=rng.choice((2, 2, 3)))) for _ in range(VOCABULARY))
    return [*FUNCTION_WORDS[chinese].split(), *words][:VOCABULARY]


WORDS = {chinese: vocabulary(chinese) for chinese in (False, True)}


class Writer:
    def __init__(self, seed: str, chinese: bool) -> None:
        self.rng = random.Random(seed)
        self.chinese = chinese

    def words(self, count: int) -> str:
        return ("" if self.chinese else " ").join(self.rng.choices(WORDS[self.chinese], cum_weights=ZIPF, k=count))

    def sentence(self) -> str:
        first, second = (self.words(self.rng.randint(5, 12)) for _ in range(2))
        return f"{first}，{second}。" if self.chinese else f"{first.capitalize()}, {second}. "

    def link(self, words: int) -> str:
        return f'<a class="link" href="/section/{self.rng.getrandbits(40):x}.html">{self.words(words)}</a>'

    def menu(self, links: int) -> str:
        items = "".join(f'<li class="menu-item">{self.link(2)}</li>\n' for _ in range(links))
        return f'<div class="column"><h4>{self.words(2)}</h4><ul class="menu">{items}</ul></div>'

    def teaser(self) -> str:
        image = f'<img src="/images/{self.rng.getrandbits(64):x}.jpg" width="120" height="80" loading="lazy" alt="">'
        return f'<div class="card"><div class="thumb">{image}</div><h3>{self.link(8)}</h3><span>12:30</span></div>\n'


class Template:
    """What all of a host's pages share."""

    def __init__(self, host: int) -> None:
        self.chinese = host % 2 == 1
        writer = Writer(f"host {host}", self.chinese)
        bits = writer.rng.getrandbits
        style = "".join(
            f".c{bits(24):x}{{margin:{bits(4)}px auto;color:#{bits(24):06x};display:flex}}" for _ in range(400)
        )
        script = "".join(f"function f{bits(24):x}(e,t){{return e&&e.length<{bits(8)}?t(e):null}}" for _ in range(600))
        self.head = f'<meta charset="utf-8"><style>{style}</style><script>{script}</script>'
        self.header = f'<header class="masthead"><nav>{"".join(writer.menu(15) for _ in range(8))}</nav></header>'
        self.footer = f"<footer>{''.join(writer.menu(10) for _ in range(5))}<p>{writer.sentence()}</p></footer>"

    def page(self, number: int) -> bytes:
        writer = Writer(f"page {number}", self.chinese)
        title = writer.words(8)
        lengths = [writer.rng.randint(2, 5) for _ in range(writer.rng.randint(5, 18))]
        paragraphs = ["".join(writer.sentence() for _ in range(length)) for length in lengths]
        state = json.dumps({"title": title, "body": paragraphs}, ensure_ascii=False)
        article = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
        return (
            f"<!DOCTYPE html><html><head><title>{title}</title>{self.head}</head><body>{self.header}"
            f'<div class="wrap"><div class="main"><h1>{title}</h1><div class="content">{article}</div></div>'
            f'<div class="sidebar">{"".join(writer.teaser() for _ in range(30))}</div></div>'
            f"{self.footer}<script>window.state={state}</script></body></html>"
        ).encode()
