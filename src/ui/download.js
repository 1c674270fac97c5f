// The dialog in which a format is chosen and its file saved.

import { request } from "./api.js";
import { h } from "./dom.js";
import { named, t } from "./language.js";
import { dialog, field, select, toast } from "./widgets.js";

const FORMATS = {
  xlsx: "Excel",
  csv: "CSV",
  ik: "Elasticsearch IK",
  jieba: "jieba",
  hanlp: "HanLP",
  synonyms: "Solr synonyms",
  tbx: "TBX",
  skos: "SKOS",
  json: "JSON",
  tsv: "TSV",
};

/** @param {Response} response */
async function save(response) {
  const name = response.headers.get("content-disposition")?.split("filename*=UTF-8''")[1] ?? "terms";
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const leftOut = Number(response.headers.get("termsift-left-out"));
  if (leftOut > 0) toast(t("download.leftOut", leftOut));
}

/**
 * @param {string} path The export's.
 * @param {string[]} statuses The selections on offer, the default first.
 * @param {{glossary?: string}} [job] Given for a job, whose export can be cut short.
 */
export function offerDownload(path, statuses, job) {
  const choice = (/** @type {string[]} */ [value, name], /** @type {number} */ place) =>
    h(
      "label",
      "format",
      h("input", { type: "radio", name: "format", value, checked: place === 0 }),
      h("strong", "", name),
      h("span", "hint", named("format", value)),
    );
  const formats = h(
    "div",
    { class: "formats", role: "radiogroup", "aria-label": t("download.format") },
    Object.entries(FORMATS).map(choice),
  );
  const status = select(
    {},
    statuses.map((status) => [status, named("selection", status)]),
  );
  const top = h("input", { type: "number", min: 1, max: 1e9, placeholder: t("download.topDefault") });
  const body = [formats, h("div", "fields", field(t("download.which"), status), job && field(t("download.top"), top))];
  dialog(t("download"), body, t("download"), async () => {
    const format = formats.querySelector(":checked")?.getAttribute("value");
    await save(await request(path, { query: { format, status: status.value, top: top.value, ...job } }));
  });
}
