// The form that starts a job, from files, from an earlier job's log, or from the example.

import { call, listGlossaries, request, submit } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { button, card, explain, failure, field, form, heading, segments, select } from "../widgets.js";
import { dropZone } from "./drop.js";
import { advancedOptions } from "./options.js";

async function example() {
  const parts = new FormData();
  for (const name of ["log.tsv", "seeds.txt", "pages.jsonl"]) {
    parts.append(name.split(".")[0], await (await request(`ui/example/${name}`)).blob(), name);
  }
  return parts;
}

/** @param {Visit} visit `job` names a job to run again, and each `seed` is added to its own. */
export async function newJobPage({ query, signal }) {
  const id = query.get("job");
  /** @type {[Glossary[], Awaited<ReturnType<typeof advancedOptions>>, Job | null]} */
  const [glossaries, advanced, earlier] = await Promise.all([
    listGlossaries(),
    advancedOptions(),
    id ? call(`jobs/${encodeURIComponent(id)}`) : null,
  ]);
  const logId = earlier?.log_id;
  if (earlier) advanced.write(earlier.options);

  const seedLines = [...(earlier?.seeds ?? []).map((report) => report.seed), ...query.getAll("seed")];
  const seeds = h("textarea", { name: "seeds", rows: 4, placeholder: t("new.seedsExample") }, seedLines.join("\n"));
  const glossary = select(
    {},
    [["", t("new.noGlossary")], ...glossaries.map(({ name }) => [name, name])],
    query.get("glossary") ?? earlier?.options.glossary,
  );
  const [outcome, start, tryExample] = [
    h("div", "outcome"),
    h("button", "primary large", t("new.start")),
    button(t("new.example"), () => send(example)),
  ];

  /** @param {() => Promise<FormData>} gather */
  async function send(gather) {
    const bar = h("progress", { "aria-label": t("new.uploading") });
    start.disabled = tryExample.disabled = true;
    fill(outcome, h("p", "muted", t("new.uploading")), bar);
    try {
      const job = await submit(await gather(), (share) => (bar.value = share));
      if (!signal.aborted) location.hash = `#/jobs/${job.id}`;
    } catch (error) {
      fill(outcome, failure(t("new.refused"), explain(error)));
      outcome.scrollIntoView({ block: "nearest" });
    }
    start.disabled = tryExample.disabled = false;
  }

  async function filledIn() {
    const parts = new FormData(fields);
    parts.append("options", JSON.stringify({ ...advanced.read(), glossary: glossary.value || null, log_id: logId }));
    return parts;
  }

  /** A disabled group is hidden, and is not sent. */
  const showFor = (/** @type {string} */ input) => {
    for (const group of fields.querySelectorAll("fieldset"))
      group.disabled = !group.dataset.for?.split(" ").includes(input);
  };
  const only = (/** @type {string} */ inputs, /** @type {Child} */ content) =>
    h("fieldset", { "data-for": inputs }, content);
  const fields = form(
    "card stack",
    () => send(filledIn),
    !logId &&
      segments(
        t("new.input"),
        [
          ["log", t("new.fromLog")],
          ["corpus", t("new.fromCorpus")],
        ],
        showFor,
      ),
    only(
      "stored",
      h("p", "notice", t("new.storedLog", earlier?.report?.files.map((file) => file.name).join(", ") ?? "")),
    ),
    only("log", dropZone("log", t("new.log"), t("new.logHint"))),
    only("corpus", dropZone("corpus", t("new.corpus"), t("new.corpusHint"))),
    field(t("seeds"), seeds, t("new.seedsHint")),
    h(
      "div",
      "fields wide",
      dropZone("seeds", t("new.seedsFile"), t("option.list"), "small"),
      only("log stored", dropZone("pages", t("new.pages"), t("new.pagesHint"), "small")),
    ),
    glossaries.length > 0 && field(t("glossary"), glossary, t("new.glossaryHint")),
    advanced.element,
    outcome,
    h("div", "actions", start),
  );
  showFor(logId ? "stored" : "log");

  const steps = h(
    "ol",
    "how",
    [t("new.how1"), t("new.how2"), t("new.how3")].map((step) => h("li", "", step)),
  );
  const aside = h(
    "aside",
    "stack",
    card(t("new.exampleTitle"), h("p", "muted", t("new.exampleText")), h("div", "actions", tryExample)),
    card(t("new.how"), steps),
  );
  return [heading(t("new.title"), t("new.subtitle")), h("div", "with-aside", fields, aside)];
}
