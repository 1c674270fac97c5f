// One job: its progress while it runs, and then its results under tabs.

import { call, follow, hasEnded, request } from "../api.js";
import { fill, h } from "../dom.js";
import { named, number, t, when } from "../language.js";
import { reviewTab } from "../review/review.js";
import { badge, button, dialog, failure, heading, refresh } from "../widgets.js";
import { jobTitle } from "./jobs.js";
import { reportTab } from "./report.js";
import { convergenceTab, pagesTab, queriesTab, seedsTab } from "./results.js";

/** @param {Job} job */
function progress(job) {
  const { step, done, total, seconds_left } = job.progress;
  /** @type {Step[]} */
  const all = ["graph", "queries", "pages", "terms"];
  const steps = all.slice(job.log_id ? 0 : job.options.spark_log ? 1 : 2);
  const now = job.status === "running" ? steps.indexOf(step) : -1;
  const item = (/** @type {Step} */ step, /** @type {number} */ place) => {
    const seconds = job.timings[step];
    const detail =
      place === now
        ? total && `${Math.floor((100 * done) / total)}%`
        : seconds !== undefined && t("job.seconds", seconds);
    const state = { class: place < now && "is-done", "aria-current": place === now && "step" };
    return h("li", state, h("strong", "", named("step", step)), h("span", "hint", detail || ""));
  };
  const note =
    job.status === "queued" ? t("job.waiting") : !seconds_left ? t("job.leave") : t("job.left", seconds_left);
  const bar = h("progress", { value: total ? done / total : null, "aria-label": named("step", step) });
  return h("section", "card", h("ol", "steps", steps.map(item)), bar, h("p", "muted", note));
}

/**
 * @param {Job} job
 * @param {string} action
 */
const act = (job, action) => request(`jobs/${job.id}/${action}`, { method: "POST" }).then(refresh);

/** @param {Job} job */
function head(job) {
  const remove = () =>
    dialog(
      t("job.delete"),
      h("p", "", t("job.deleteText")),
      t("delete"),
      async () => {
        await request(`jobs/${job.id}`, { method: "DELETE" });
        location.hash = "#/jobs";
      },
      "danger",
    );
  const facts = [badge("job", job.status), " ", [job.options.method, when(job.created_at)].join(" · ")];
  const again = job.log_id && job.report && h("a", { class: "button", href: `#/?job=${job.id}` }, t("job.again"));
  return heading(
    jobTitle(job),
    facts,
    hasEnded(job) ? [again, button(t("delete"), remove)] : button(t("job.cancel"), () => act(job, "cancel")),
  );
}

/**
 * Why a list of terms is short.
 * @param {Job} job
 */
function shortList({ id, field, counts, options }) {
  if (!field?.is_small && !counts.withheld) return null;
  return h(
    "p",
    "notice",
    field?.is_small && [t("field.small", number(field.queries)), " "],
    counts.withheld > 0 && [t("field.withheld", options.min_users, number(counts.withheld)), " "],
    field?.is_small && h("a", { href: `#/jobs/${id}/seeds` }, t("field.widen")),
  );
}

/** @param {Job} job */
function notices(job) {
  const title = t(job.status === "failed" ? "job.hasFailed" : "job.wasCancelled");
  const detail = job.status === "failed" ? (job.error?.detail ?? "") : t("job.resumes");
  const warnings = h(
    "ul",
    "",
    job.warnings.map((warning) => h("li", "", warning)),
  );
  return [
    job.status !== "succeeded" &&
      failure(
        title,
        detail,
        button(t("retry"), () => act(job, "retry")),
      ),
    shortList(job),
    job.warnings.length > 0 &&
      h("details", "notice is-warning", h("summary", "", t("job.warnings", job.warnings.length)), warnings),
  ];
}

/** @param {Visit} visit */
export async function jobPage({ path: [id, chosen], signal }) {
  /** @type {Job} */
  const job = await call(`jobs/${id}`);
  if (!hasEnded(job)) {
    const [top, steps] = [h("div", "", head(job)), h("div", "", progress(job))];
    const look = (/** @type {Job} */ job) => job.status + jobTitle(job);
    let shown = look(job);
    follow(id, signal, (now) => {
      if (hasEnded(now)) return void refresh();
      // The heading has a button, which must not be replaced under the pointer at every tick.
      if (look(now) !== shown) fill(top, head(now));
      shown = look(now);
      fill(steps, progress(now));
    });
    return [top, steps];
  }

  const pages = Object.values(job.counts.pages).reduce((sum, count) => sum + count, 0);
  const hasSucceeded = job.status === "succeeded";
  const tabs = [
    { name: "terms", count: job.counts.terms, applies: hasSucceeded, show: reviewTab },
    { name: "report", applies: job.report || job.corpus_report, show: reportTab },
    { name: "seeds", count: job.seeds.length, applies: job.counts.queries > 0, show: seedsTab },
    {
      name: "queries",
      count: job.field?.queries ?? job.counts.queries,
      applies: job.counts.queries > 0,
      show: queriesTab,
    },
    { name: "pages", count: pages, applies: pages > 0, show: pagesTab },
    { name: "convergence", applies: hasSucceeded || job.counts.queries > 0, show: convergenceTab },
  ].filter((tab) => tab.applies);
  const current = tabs.find((tab) => tab.name === chosen) ?? tabs.at(0);
  const links = tabs.map(({ name, count }) =>
    h(
      "a",
      { href: `#/jobs/${id}/${name}`, "aria-current": name === current?.name && "page" },
      named("tab", name),
      count ? h("span", "count", number(count)) : null,
    ),
  );
  return [head(job), notices(job), current && [h("nav", "tabs", links), await current.show(job, signal)]];
}
