// A picture of why a term was found: seeds → queries → pages → term. It draws only what the API gives as evidence,
// which holds no query that too few users typed.

import { h, svg } from "../dom.js";
import { named, t } from "../language.js";

const SEEDS_SHOWN = 3;

/** @typedef {[from: number, to: number, isIndirect?: boolean]} Edge */

/**
 * Lets an address wrap after its slashes.
 * @param {string} text
 */
const breakable = (text) => text.split(/(?<=\/)/).map((part) => [part, h("wbr")]);

/**
 * @param {string} label
 * @param {string[]} texts
 * @param {string} kind
 */
const tier = (label, texts, kind) => [
  h("span", "hint", label),
  h(
    "div",
    `tier ${kind}`,
    texts.map((text) => h("div", "", h("span", { title: text }, breakable(text)))),
  ),
];

/**
 * The nodes of a tier share its width equally, so their places are known without measuring.
 * @param {Edge[]} edges
 * @param {number} above
 * @param {number} below
 */
function links(edges, above, below) {
  const paths = edges.map(([from, to, isIndirect]) => {
    const [start, end] = [(100 * (from + 0.5)) / above, (100 * (to + 0.5)) / below];
    return svg("path", { d: `M${start} 0C${start} 6 ${end} 4 ${end} 10`, class: isIndirect && "is-indirect" });
  });
  return svg("svg", { viewBox: "0 0 100 10", preserveAspectRatio: "none", "aria-hidden": "true" }, paths);
}

/**
 * Whether a context comes from the log itself, and from no page with an address.
 * @param {string} source
 */
export const isLogText = (source) => source === "query" || source === "title";

/** @param {string} source */
export const sourceName = (source) =>
  isLogText(source) ? named("why", source) : source.replace(/^https?:\/\/(www\.)?/, "");

/**
 * @param {Job} job
 * @param {Term} term
 */
export function why(job, { term, contexts }) {
  const sources = [...new Set(contexts.map((context) => context.source))];
  const lower = [
    tier(t(job.report ? "pages" : "new.corpus"), sources.map(sourceName), "is-source"),
    links(
      sources.map((_, place) => [place, 0]),
      sources.length,
      1,
    ),
    tier(t("term"), [term], "is-term"),
  ];
  if (job.counts.queries === 0) return h("figure", "why", lower);

  const queries = [...new Set(contexts.map((context) => context.query))];
  const holds = (/** @type {string | null} */ query, /** @type {string} */ seed) =>
    query?.toLowerCase().includes(seed.toLowerCase());
  const isHeld = (/** @type {string} */ seed) => Number(queries.some((query) => holds(query, seed)));
  const usable = job.seeds.filter(({ status }) => status === "found" || status === "contained").map(({ seed }) => seed);
  const isDirect = queries.every((query) => usable.some((seed) => holds(query, seed)));
  const seeds = (isDirect ? usable.filter(isHeld) : usable.sort((a, b) => isHeld(b) - isHeld(a))).slice(0, SEEDS_SHOWN);
  // A query that holds no seed was reached from all of them together.
  const reached = queries.flatMap((query, to) => {
    const direct = seeds.flatMap((seed, from) => (holds(query, seed) ? [from] : []));
    return (direct.length > 0 ? direct : [...seeds.keys()]).map(
      (from) => /** @type {Edge} */ ([from, to, direct.length === 0]),
    );
  });
  /** @type {Edge[]} */
  const clicks = contexts.map(({ query, source }) => [queries.indexOf(query), sources.indexOf(source)]);
  return h(
    "figure",
    "why",
    seeds.length > 0 && [tier(t("seeds"), seeds, "is-seed"), links(reached, seeds.length, queries.length)],
    tier(
      t("queries"),
      queries.map((query) => query ?? t("why.hidden")),
      "",
    ),
    links(clicks, queries.length, sources.length),
    lower,
    reached.some(([, , isIndirect]) => isIndirect) && h("figcaption", "hint", t("why.legend")),
  );
}
