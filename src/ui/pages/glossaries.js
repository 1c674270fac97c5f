// The list of glossaries, and the dialog that makes one.

import { glossaryPath, listGlossaries, request } from "../api.js";
import { h } from "../dom.js";
import { number, t, when } from "../language.js";
import { table } from "../table.js";
import { button, dialog, empty, field, heading } from "../widgets.js";

/** @param {(name: string) => unknown} onMade */
export function offerNewGlossary(onMade) {
  // The pattern keeps out "." and "..", which a browser would resolve before the server could refuse them.
  const name = h("input", { required: true, maxlength: 100, pattern: "\\s*[^.\\s].*" });
  dialog(t("glossary.new"), field(t("glossary.name"), name, t("glossary.nameHint")), t("glossary.create"), async () => {
    await request(glossaryPath(name.value.trim()), { method: "PUT" });
    await onMade(name.value.trim());
  });
}

export async function glossariesPage() {
  const glossaries = await listGlossaries();
  const open = (/** @type {string} */ name) => (location.hash = `#/${glossaryPath(name)}`);
  const create = () => button(t("glossary.new"), () => offerNewGlossary(open), "primary");
  /** @type {import("../table.js").Column<Glossary>[]} */
  const columns = [
    [t("glossary.name"), ({ name }) => h("a", { href: `#/${glossaryPath(name)}` }, name), "name"],
    [t("selection.accepted"), ({ accepted }) => number(accepted), "number"],
    [t("selection.rejected"), ({ rejected }) => number(rejected), "number"],
    [t("glossary.updated"), ({ updated_at }) => when(updated_at), "optional number muted"],
  ];
  return [
    heading(t("glossaries"), t("glossaries.subtitle"), create()),
    glossaries.length > 0
      ? table(columns, glossaries)
      : empty(t("glossaries.none"), t("glossaries.noneText"), create()),
  ];
}
