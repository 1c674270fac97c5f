// A place to drop or choose the files of one part of a job.

import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { button } from "../widgets.js";

/**
 * @param {string} name The part's.
 * @param {string} label
 * @param {string} hint
 * @param {string} kind
 */
export function dropZone(name, label, hint, kind = "") {
  const input = h("input", { type: "file", name, multiple: true, "aria-label": label });
  const [state, clear] = [h("span", "state"), button(t("drop.clear"), () => choose(new DataTransfer().files), "plain")];
  const choose = (/** @type {FileList | null} */ files) => {
    input.files = files;
    const names = Array.from(files ?? [], (file) => file.name);
    fill(state, names.length > 3 ? t("drop.many", names.length) : names.join(", ") || t("drop.prompt"));
    zone.classList.toggle("is-filled", names.length > 0);
    clear.hidden = names.length === 0;
  };
  const hover = (/** @type {boolean} */ isOver) => {
    zone.classList.toggle("is-over", isOver);
  };
  const ondrop = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    hover(false);
    if (event.dataTransfer?.files.length) choose(event.dataTransfer.files);
  };
  const listeners = {
    ondrop,
    ondragover: () => hover(true),
    ondragleave: () => hover(false),
    onchange: () => choose(input.files),
  };
  const zone = h(
    "div",
    { class: `drop ${kind}`, ...listeners },
    input,
    h("strong", "", label),
    state,
    h("span", "hint", hint),
    clear,
  );
  choose(null);
  return zone;
}
