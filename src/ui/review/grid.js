// The table of terms. Only the rows in view exist, so its speed does not depend on its length.

import { fill, h } from "../dom.js";
import { named, number, score, t } from "../language.js";

/** In pixels, as review.css has it. */
const ROW = 44;
const SPARE_ROWS = 8;

export class Grid {
  /** @type {ListedTerm[]} */
  terms = [];
  /** The selection runs from the anchor to the cursor. */
  cursor = 0;
  anchor = 0;
  #rows = h("div", { class: "rows", role: "rowgroup" });
  #scroller = h("div", { class: "scroller", tabindex: -1, onscroll: () => this.draw() }, this.#rows);
  /** @type {Map<number, {row: HTMLElement, look: string}>} */
  #drawn = new Map();

  /**
   * @param {() => void} onMove
   * @param {(verdict: Verdict) => void} onDecide For the selection.
   * @param {boolean} showsSearches Whether the terms are a log's, whose searches then stand in place of the frequency.
   */
  constructor(onMove, onDecide, showsSearches) {
    this.showsSearches = showsSearches;
    this.onMove = onMove;
    this.onDecide = onDecide;
    const headings = [
      ["#", "rank"],
      [t("term"), ""],
      [t("score"), "number optional"],
      [t(showsSearches ? "queries.searches" : "frequency"), "number"],
      [t("pages"), "number optional"],
      [t("review.decision"), "number"],
    ];
    const head = h(
      "div",
      { class: "row head", role: "row" },
      headings.map(([title, kind]) => h("div", { class: kind, role: "columnheader" }, title)),
    );
    this.element = h(
      "div",
      { class: "grid", role: "grid", tabindex: 0, "aria-label": t("terms"), "aria-multiselectable": "true" },
      head,
      this.#scroller,
    );
    new ResizeObserver(() => this.draw()).observe(this.#scroller);
  }

  get selected() {
    return this.terms.slice(Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1);
  }

  get rowsInView() {
    return Math.floor(this.#scroller.clientHeight / ROW);
  }

  /** @param {ListedTerm[]} terms */
  show(terms) {
    this.terms = terms;
    this.#drawn.clear();
    fill(this.#rows);
    this.#rows.style.height = `${terms.length * ROW}px`;
    this.element.ariaRowCount = String(terms.length + 1);
    this.moveTo(0);
  }

  /**
   * @param {number} place
   * @param {boolean} extend Whether to keep the anchor.
   */
  moveTo(place, extend = false) {
    this.cursor = Math.max(0, Math.min(place, this.terms.length - 1));
    if (!extend) this.anchor = this.cursor;
    const { scrollTop, clientHeight } = this.#scroller;
    this.#scroller.scrollTop = Math.min(this.cursor * ROW, Math.max(scrollTop, (this.cursor + 1) * ROW - clientHeight));
    this.element.setAttribute("aria-activedescendant", `row-${this.cursor}`);
    this.draw();
    this.onMove();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.#scroller.scrollTop / ROW) - SPARE_ROWS);
    const end = Math.min(this.terms.length, first + this.rowsInView + 2 * SPARE_ROWS);
    for (const [place, { row }] of this.#drawn) {
      if (place >= first && place < end) continue;
      row.remove();
      this.#drawn.delete(place);
    }
    for (let place = first; place < end; place++) {
      const isSelected = (place - this.anchor) * (place - this.cursor) <= 0;
      const [look, old] = [`${this.terms[place].status} ${isSelected}`, this.#drawn.get(place)];
      if (old?.look === look) continue;
      const row = this.#row(place, isSelected);
      if (old) old.row.replaceWith(row);
      else this.#rows.insertBefore(row, this.#drawn.get(this.#nextDrawn(place, end))?.row ?? null);
      this.#drawn.set(place, { row, look });
    }
  }

  /**
   * Rows are kept in their order, for screen readers.
   * @param {number} place
   * @param {number} end
   */
  #nextDrawn(place, end) {
    while (place < end && !this.#drawn.has(place)) place++;
    return place;
  }

  /**
   * @param {number} place
   * @param {boolean} isSelected
   */
  #row(place, isSelected) {
    const term = this.terms[place];
    const cell = (/** @type {string} */ kind, /** @type {Child[]} */ ...content) =>
      h("div", { class: kind, role: "gridcell" }, content);
    const choice = (/** @type {Verdict} */ verdict, /** @type {string} */ mark) => {
      const onclick = (/** @type {Event} */ event) => {
        event.stopPropagation();
        if (!isSelected) this.moveTo(place);
        this.onDecide(term.status === verdict ? "unreviewed" : verdict);
        this.element.focus({ preventScroll: true });
      };
      const label = named("do", verdict);
      return h(
        "button",
        {
          type: "button",
          class: `mark is-${verdict}`,
          tabindex: -1,
          title: label,
          "aria-label": label,
          "aria-pressed": String(term.status === verdict),
          onclick,
        },
        mark,
      );
    };
    const onclick = (/** @type {MouseEvent} */ event) => this.moveTo(place, event.shiftKey);
    const row = h(
      "div",
      {
        id: `row-${place}`,
        class: `row is-${term.status}`,
        role: "row",
        "aria-rowindex": place + 2,
        "aria-selected": String(isSelected),
        onclick,
      },
      cell("rank", term.rank),
      cell("term", h("span", "text", term.term), h("span", "hint", term.variants.join(" · "))),
      cell("number optional", score(term.score)),
      cell("number", number(this.showsSearches ? (term.searches ?? 0) : term.frequency)),
      cell("number optional", number(term.pages)),
      cell("marks", choice("accepted", "✓"), choice("rejected", "✕")),
    );
    row.style.top = `${place * ROW}px`;
    return row;
  }
}
