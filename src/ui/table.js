// Tables, and tables that are fetched a page at a time.

import { h } from "./dom.js";
import { t } from "./language.js";
import { loader } from "./widgets.js";

const PAGE = 50;

/**
 * A heading, how to make a row's cell, and the cell's class.
 * @template Row
 * @typedef {[string, (row: Row) => Child, string?]} Column
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  const head = h(
    "tr",
    "",
    columns.map(([title, , kind]) => h("th", kind ?? "", title)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      "",
      columns.map(([, cell, kind]) => h("td", kind ?? "", cell(row))),
    ),
  );
  return h("div", "table", h("table", "", h("thead", "", head), h("tbody", "", body)));
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {(offset: number, top: number) => Promise<[Row[], number]>} fetchPage Gives the rows and their total.
 * @param {() => Child} whenEmpty
 */
export function pagedTable(columns, fetchPage, whenEmpty) {
  let offset = 0;
  const turnTo = (/** @type {number} */ start) => {
    offset = start;
    return load();
  };
  const { element, load } = loader(async () => {
    let [rows, total] = await fetchPage(offset, PAGE);
    // The last page's last row may have been removed.
    if (rows.length === 0 && offset > 0) [rows, total] = await fetchPage((offset = 0), PAGE);
    if (total === 0) return whenEmpty();
    const turn = (/** @type {string} */ label, /** @type {number} */ start) =>
      h("button", { type: "button", disabled: start < 0 || start >= total, onclick: () => turnTo(start) }, label);
    const range = h("span", "muted", t("page.range", offset + 1, offset + rows.length, total));
    const pager = h(
      "div",
      "pager",
      range,
      turn(t("page.previous"), offset - PAGE),
      turn(t("page.next"), offset + PAGE),
    );
    return [table(columns, rows), total > PAGE && pager];
  });
  return { element, reload: load, restart: () => turnTo(0) };
}
