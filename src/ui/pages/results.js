// A job's results besides its terms: seeds, domain queries, page outcomes and convergence.

import { call, listGlossaries, request } from "../api.js";
import { h } from "../dom.js";
import { language, named, number, score, t } from "../language.js";
import { glossaryOf } from "../review/session.js";
import { pagedTable } from "../table.js";
import { badge, button, card, chips, empty, segments, source } from "../widgets.js";

/** @param {Job} job */
async function suggestions(job) {
  const glossary = (await listGlossaries()).find(({ name }) => name === glossaryOf(job))?.name;
  /** @type {{suggestions: RankedQuery[]}} */
  const { suggestions } = await call(`jobs/${job.id}/suggested-seeds`, { query: { glossary } });
  const texts = new Set([...(job.field?.suggested_seeds ?? []), ...suggestions.map(({ query }) => query)]);
  if (texts.size === 0) return card(t("seeds.suggested"), h("p", "muted", t("seeds.none", job.options.min_users)));
  const boxes = [...texts].map((value) => h("input", { type: "checkbox", value }));
  const again = () => {
    const chosen = boxes.filter((box) => box.checked).map((box) => ["seed", box.value]);
    location.hash = `#/?${new URLSearchParams([["job", job.id], ["glossary", glossary ?? ""], ...chosen])}`;
  };
  const choices = h(
    "div",
    "chips",
    boxes.map((box) => h("label", "chip check", box, box.value)),
  );
  return card(
    t("seeds.suggested"),
    h("p", "muted", t("seeds.suggestedText")),
    choices,
    job.log_id && h("div", "actions", button(t("seeds.again"), again, "primary")),
  );
}

/** @param {Job} job */
export async function seedsTab(job) {
  /** @type {import("../table.js").Column<Seed>[]} */
  const columns = [
    [t("seed"), (seed) => seed.seed, "name"],
    [t("status"), (seed) => badge("seed", seed.status)],
    [t("queries"), (seed) => number(seed.queries), "number"],
    [t("seeds.similar"), (seed) => chips(seed.suggestions)],
  ];
  const seeds = pagedTable(
    columns,
    async (offset, top) => [job.seeds.slice(offset, offset + top), job.seeds.length],
    () => null,
  );
  return h("div", "stack", seeds.element, job.status === "succeeded" && (await suggestions(job)));
}

/** @param {Job} job */
export function queriesTab(job) {
  /** @type {import("../table.js").Column<RankedQuery>[]} */
  const columns = [
    ["#", (query) => query.rank, "rank"],
    [t("query"), (query) => query.query, "name"],
    [t("score"), (query) => score(query.score), "number"],
    [t("queries.searches"), (query) => number(query.searches), "number"],
    [t("queries.field"), (query) => badge("field", query.in_field ? "inside" : "outside")],
  ];
  const list = pagedTable(
    columns,
    async (offset, top) => {
      const { queries, total } = await call(`jobs/${job.id}/queries`, { query: { offset, top } });
      return [queries, total];
    },
    () => empty(t("nothing")),
  );
  return [h("p", "muted", t("queries.text")), list.element];
}

/** @param {Job} job */
export function pagesTab(job) {
  let status = "";
  /** @type {import("../table.js").Column<PageOutcome>[]} */
  const columns = [
    [t("page"), (page) => [source(page.url), page.detail && h("div", "hint", page.detail)], "address"],
    [t("status"), (page) => badge("page", page.status)],
    [t("pages.characters"), (page) => number(page.characters), "number optional"],
  ];
  const list = pagedTable(
    columns,
    async (offset, top) => {
      const { pages, total } = await call(`jobs/${job.id}/pages`, { query: { offset, top, status } });
      return [pages, total];
    },
    () => empty(t("nothing")),
  );
  /** @type {[string, Child][]} */
  const outcomes = Object.entries(job.counts.pages).map(([name, count]) => [
    name,
    [named("page", name), " ", h("span", "count", number(count))],
  ]);
  const filter = segments(t("status"), [["", t("selection.all")], ...outcomes], (chosen) => {
    status = chosen;
    list.restart();
  });
  return [filter, list.element];
}

/** @param {Job} job */
export async function convergenceTab(job) {
  /** @type {{stages: {stage: string, solver: string, converged: boolean, ssd: number[]}[]}} */
  const { stages } = await call(`jobs/${job.id}/convergence`);
  if (stages.length === 0) return empty(t("convergence.none"), t("convergence.noneText"));
  const plots = stages.map(async ({ stage, solver, converged, ssd }) => {
    const plot = await request(`jobs/${job.id}/convergence/${stage}`, { query: { language } });
    const src = URL.createObjectURL(await plot.blob());
    const summary = t(converged ? "convergence.reached" : "convergence.stopped", ssd.length, named("solver", solver));
    return card(
      named("step", stage),
      h("p", "muted", summary),
      h("img", { class: "plot", src, alt: summary, onload: () => URL.revokeObjectURL(src) }),
    );
  });
  return h("div", "plots", await Promise.all(plots));
}
