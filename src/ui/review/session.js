// One reviewer's work on one job. A decision shows at once and is sent in its turn, so typing never waits for the
// network; undo names the reviewer's own change, and so cannot take back anybody else's.

import { call, decide, glossaryPath, request, undo } from "../api.js";

const MOST_TERMS = 100_000;
const MOST_VARIANTS = 100;

/** @param {Job} job */
export const glossaryOf = (job) => localStorage.getItem(`glossary of ${job.id}`) ?? job.options.glossary ?? "default";

/** @typedef {{status: Verdict, note?: string}} State */

export class Session {
  /** @type {ListedTerm[]} */
  terms = [];
  tally = { accepted: 0, rejected: 0, unreviewed: 0 };
  /** Whether there are decisions that the order has not learned from. */
  isStale = false;
  /** @type {{change: Change, terms: ListedTerm[], before: State[]}[]} */
  #done = [];
  /** @type {Map<number, State>} What the server holds of the terms touched here, by their mined rank. */
  #saved = new Map();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {Job} job
   * @param {Glossary[]} glossaries
   * @param {() => void} onChange
   */
  constructor(job, glossaries, onChange) {
    this.job = job;
    this.onChange = onChange;
    this.glossary = glossaryOf(job);
    /** The glossary is made by the first decision. */
    this.exists = glossaries.some(({ name }) => name === this.glossary);
  }

  /** The glossary as a parameter of a request. */
  get query() {
    return this.exists ? { glossary: this.glossary } : {};
  }

  /**
   * Runs `work` once all that was asked before it has ended.
   * @template T
   * @param {() => Promise<T>} work
   */
  async inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return await result;
  }

  /**
   * @param {string} status
   * @param {string} search
   */
  load(status, search) {
    return this.inTurn(async () => {
      const query = { ...this.query, status, search, top: MOST_TERMS, evidence: false };
      /** @type {TermList} */
      const { terms, review } = await call(`jobs/${this.job.id}/terms`, { query });
      [this.terms, this.tally, this.isStale] = [terms, review, false];
      this.#saved.clear();
    });
  }

  /**
   * @param {ListedTerm[]} terms
   * @param {State[]} states
   */
  #show(terms, states) {
    // The list may have been loaded anew since, with other objects for the same terms.
    const listed = new Map(this.terms.map((term) => [term.mined_rank, term]));
    terms.forEach((term, place) => {
      const shown = listed.get(term.mined_rank) ?? term;
      this.tally[shown.status]--;
      this.tally[states[place].status]++;
      for (const copy of [term, shown]) Object.assign(copy, states[place]);
    });
    this.isStale = true;
    this.onChange();
  }

  /**
   * @param {ListedTerm[]} terms
   * @param {State[]} states
   */
  #save(terms, states) {
    terms.forEach((term, place) => this.#saved.set(term.mined_rank, states[place]));
  }

  /**
   * @param {ListedTerm[]} terms
   * @param {Verdict} status
   * @param {string} [note] Left out, each term keeps its own.
   */
  decide(terms, status, note) {
    for (const { mined_rank, status, note } of terms) {
      if (!this.#saved.has(mined_rank)) this.#saved.set(mined_rank, { status, note });
    }
    const after = terms.map((term) => ({ status, note: status === "unreviewed" ? "" : (note ?? term.note) }));
    this.#show(terms, after);
    return this.inTurn(async () => {
      const before = terms.map((term) => this.#saved.get(term.mined_rank) ?? { status: term.status, note: term.note });
      try {
        if (!this.exists) await request(glossaryPath(this.glossary), { method: "PUT" });
        this.exists = true;
        const proposals = terms.map(({ term, variants }) => ({
          term,
          status,
          note,
          variants: variants.slice(0, MOST_VARIANTS),
        }));
        this.#done.push({ change: await decide(this.glossary, proposals), terms, before });
        this.#save(terms, after);
        this.onChange();
      } catch (error) {
        this.#show(terms, before);
        throw error;
      }
    });
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  /** Takes back the last decision, and returns its terms. */
  undo() {
    return this.inTurn(async () => {
      const last = this.#done.pop();
      if (!last) return [];
      await undo(this.glossary, last.change).catch((error) => {
        // A change that was overtaken or is gone can never be undone; any other refusal may pass.
        if (!["conflict", "not_found"].includes(error.code)) this.#done.push(last);
        this.onChange();
        throw error;
      });
      this.#save(last.terms, last.before);
      this.#show(last.terms, last.before);
      return last.terms;
    });
  }
}

/**
 * @param {Job} job
 * @param {string} name
 */
export const chooseGlossary = (job, name) => localStorage.setItem(`glossary of ${job.id}`, name);
