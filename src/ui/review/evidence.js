// The panel beside the table: the term under the cursor, its note, its contexts, and why it was found.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { named, number, score, t } from "../language.js";
import { badge, chips, explain, source } from "../widgets.js";
import { isLogText, sourceName, why } from "./why.js";

/** How long the cursor must rest, in milliseconds, so that a held key sends no flood of requests. */
const REST = 60;

/**
 * @param {string} title
 * @param {Child} content
 */
const part = (title, content) => h("section", "", h("h3", "", title), content);

/**
 * @param {Job} job
 * @param {Term} term
 */
function evidence(job, term) {
  const quotes = term.contexts.map((context) =>
    h(
      "blockquote",
      "",
      context.before,
      h("mark", "", context.text),
      context.after,
      h("cite", "hint", isLogText(context.source) ? sourceName(context.source) : source(context.source)),
    ),
  );
  const parts = Object.entries(term.parts).map(([name, value]) => `${named("part", name)} ${score(value)}`);
  return [
    quotes.length > 0 && [part(t("why"), why(job, term)), part(t("contexts"), quotes)],
    term.queries.length > 0 && part(t("review.led"), chips(term.queries)),
    term.misspellings && part(t("review.misspellings"), chips(term.misspellings)),
    parts.length > 0 && part(t("review.parts"), chips(parts)),
  ];
}

/**
 * @param {Job} job
 * @param {(term: ListedTerm, note: string) => void} onNote
 */
export function evidencePanel(job, onNote) {
  const [head, noting, body] = [h("header"), h("div"), h("div", "stack")];
  /** @type {ListedTerm | undefined} */
  let shown;
  let timer = 0;

  /** @param {ListedTerm} term */
  async function load(term) {
    /** @type {Child} */
    const content = await call(`jobs/${job.id}/terms/${term.mined_rank}`).then(
      (whole) => evidence(job, whole),
      (error) => h("p", "error", explain(error)),
    );
    if (shown !== term) return;
    fill(body, content);
    body.ariaBusy = "false";
  }

  /** @param {ListedTerm} term */
  function noteBox(term) {
    const input = h("input", {
      value: term.note,
      maxlength: 1000,
      placeholder: t("review.addNote"),
      "aria-label": t("note"),
    });
    input.onchange = () => onNote(term, input.value);
    return input;
  }

  /** @param {ListedTerm} term */
  function show(term) {
    const facts = t(job.report ? "review.inPages" : "review.inDocuments", number(term.frequency), number(term.pages));
    fill(
      head,
      h("h2", "", term.term),
      badge("selection", term.status),
      h("p", "muted", [facts, ...term.variants].join(" · ")),
    );
    if (shown !== term || !noting.contains(document.activeElement))
      fill(noting, term.status !== "unreviewed" && noteBox(term));
    if (shown === term) return;
    shown = term;
    body.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(() => load(term), REST);
  }
  return { element: h("aside", "card evidence", head, noting, body), show };
}
