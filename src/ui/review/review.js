// The review of a job's terms: the table, its filters and keys, and the evidence beside it.

import { call, listGlossaries } from "../api.js";
import { fill, h } from "../dom.js";
import { offerDownload } from "../download.js";
import { named, number, t } from "../language.js";
import { offerNewGlossary } from "../pages/glossaries.js";
import { button, empty, refresh, searchBox, segments, select, toast } from "../widgets.js";
import { evidencePanel } from "./evidence.js";
import { Grid } from "./grid.js";
import { Session, chooseGlossary } from "./session.js";

/**
 * @param {Session} session
 * @param {Glossary[]} glossaries
 */
function glossaryChooser({ job, glossary }, glossaries) {
  const choose = (/** @type {string} */ name) => {
    chooseGlossary(job, name);
    refresh();
  };
  const onchange = () => {
    if (chooser.value) return choose(chooser.value);
    chooser.value = glossary;
    offerNewGlossary(choose);
  };
  const names = [...new Set([glossary, ...glossaries.map(({ name }) => name)])];
  const chooser = select({ onchange }, [...names.map((name) => [name, name]), ["", `${t("glossary.new")}…`]], glossary);
  return h("label", "inline", h("span", "muted", t("glossary")), chooser);
}

/**
 * @param {Record<string, (extend: boolean) => unknown>} actions By key, in lower case.
 * @param {AbortSignal} signal
 */
function listenForKeys(actions, signal) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input:not([type=radio]), select, dialog");
    const isChoosing = event.target instanceof HTMLInputElement && event.key.startsWith("Arrow");
    const name = (event.ctrlKey || event.metaKey ? "control " : "") + event.key.toLowerCase();
    if (isTyping || isChoosing || event.altKey || !Object.hasOwn(actions, name)) return;
    event.preventDefault();
    actions[name](event.shiftKey);
  };
  document.addEventListener("keydown", onkeydown, { signal });
}

function legend() {
  const keys = [
    ["↑ ↓", t("keys.move")],
    ["A", t("do.accepted")],
    ["R", t("do.rejected")],
    ["C", t("do.unreviewed")],
    ["U", t("undo")],
    ["L", t("review.rerank")],
    ["Shift", t("keys.select")],
    ["/", t("search")],
  ];
  return h(
    "p",
    "legend",
    keys.map(([key, action]) => h("span", "", h("kbd", "", key), action)),
  );
}

/**
 * @param {Job} job
 * @param {AbortSignal} signal
 */
export async function reviewTab(job, signal) {
  if (job.counts.terms === 0) return empty(t("review.none"), t("review.noneText"));
  /** @type {TermList} */
  const first = await call(`jobs/${job.id}/terms`, { query: { top: 1, status: "all", rerank: "false" } });
  const showsSearches = first.terms[0]?.searches !== undefined;
  const glossaries = await listGlossaries();
  const session = new Session(job, glossaries, update);
  const grid = new Grid(update, (verdict) => session.decide(grid.selected, verdict), showsSearches);
  const panel = evidencePanel(job, (term, note) => session.decide([term], term.status, note));
  const search = searchBox(load);
  const counts = { unreviewed: h("span", "count"), accepted: h("span", "count"), rejected: h("span", "count") };
  const [undo, rerank] = [button(t("undo"), takeBack), button(t("review.rerank"), load)];
  const [work, nothing] = [
    h("div", "review", h("div", "", grid.element, legend()), panel.element),
    empty(t("nothing"), t("nothingText")),
  ];
  let status = "unreviewed";
  rerank.title = t("review.rerankHint");

  function update() {
    for (const [verdict, count] of Object.entries(session.tally))
      fill(counts[/** @type {Verdict} */ (verdict)], number(count));
    [undo.disabled, rerank.disabled] = [!session.canUndo, !session.isStale];
    grid.draw();
    if (grid.terms.length > 0) panel.show(grid.terms[grid.cursor]);
  }

  async function load() {
    work.inert = true;
    await session.load(status, search.value).finally(() => (work.inert = false));
    [work.hidden, nothing.hidden] = [session.terms.length === 0, session.terms.length > 0];
    grid.show(session.terms);
  }

  /** @param {Verdict} verdict */
  function decideAndGoOn(verdict) {
    // While the list is being loaded, the term under the cursor is about to change.
    if (work.inert || work.hidden) return;
    session.decide(grid.selected, verdict);
    grid.moveTo(Math.max(grid.anchor, grid.cursor) + 1);
  }

  async function takeBack() {
    const [first] = await session.undo();
    if (!first) return;
    const place = grid.terms.findIndex((term) => term.mined_rank === first.mined_rank);
    if (place >= 0) return grid.moveTo(place);
    toast(t("review.undone", first.term));
    await load();
  }

  const by = (/** @type {() => number} */ rows) => (/** @type {boolean} */ extend) =>
    grid.moveTo(grid.cursor + rows(), extend);
  const [down, up] = [by(() => 1), by(() => -1)];
  listenForKeys(
    {
      arrowdown: down,
      j: down,
      arrowup: up,
      k: up,
      pagedown: by(() => grid.rowsInView),
      pageup: by(() => -grid.rowsInView),
      end: by(() => Infinity),
      home: by(() => -Infinity),
      a: () => decideAndGoOn("accepted"),
      r: () => decideAndGoOn("rejected"),
      c: () => decideAndGoOn("unreviewed"),
      u: takeBack,
      "control z": takeBack,
      l: load,
      "/": () => search.select(),
    },
    signal,
  );
  // Enter and Escape lead from a text box back to the table.
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const isLeaving = event.target instanceof HTMLInputElement && ["Enter", "Escape"].includes(event.key);
    if (isLeaving && !event.isComposing) grid.element.focus({ preventScroll: true });
  };

  /** @type {[string, Child][]} */
  const choices = Object.entries(counts).map(([verdict, count]) => [
    verdict,
    [named("selection", verdict), " ", count],
  ]);
  const filter = segments(t("status"), [...choices, ["all", t("selection.all")]], (chosen) => {
    status = chosen;
    return load();
  });
  const download = () =>
    session.inTurn(async () => {
      const first = session.tally.accepted > 0 ? ["accepted", "kept"] : ["kept", "accepted"];
      offerDownload(`jobs/${job.id}/export`, [...first, "unreviewed", "all"], session.query);
    });
  const actions = h(
    "div",
    "actions",
    glossaryChooser(session, glossaries),
    undo,
    rerank,
    button(t("download"), download, "primary"),
  );
  await load();
  return h("div", { class: "stack", onkeydown }, h("div", "toolbar", filter, search, actions), work, nothing);
}
