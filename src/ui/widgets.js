// The parts that several pages are made of.

import { fill, h } from "./dom.js";
import { named, t } from "./language.js";

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {string} kind
 */
export const button = (label, onclick, kind = "") => h("button", { type: "button", class: kind, onclick }, label);

/**
 * @param {string} kind
 * @param {string} status
 */
export const badge = (kind, status) => h("span", `badge is-${status}`, named(kind, status));

/** @param {string[]} texts */
export const chips = (texts) =>
  h(
    "div",
    "chips",
    texts.map((text) => h("span", "chip", text)),
  );

/**
 * @param {string} label
 * @param {Child} control
 * @param {string} [hint]
 */
export const field = (label, control, hint) =>
  h("label", "field", h("span", "label", label), control, hint && h("span", "hint", hint));

/**
 * @param {import("./dom.js").Attributes} attributes
 * @param {string[][]} choices Each a value and its label.
 * @param {string | null} [chosen]
 */
export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * @param {Child} title
 * @param {Child} subtitle
 * @param {Child[]} actions
 */
export const heading = (title, subtitle, ...actions) =>
  h("header", "heading", h("div", "", h("h1", "", title), h("p", "muted", subtitle)), h("div", "actions", actions));

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) => h("section", "card", h("h2", "", title), children);

/**
 * @param {string} title
 * @param {Child} [text]
 * @param {Child} [action]
 */
export const empty = (title, text, action) => h("div", "empty", h("h2", "", title), h("p", "muted", text), action);

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} title
 * @param {string} detail
 * @param {Child[]} actions
 */
export const failure = (title, detail, ...actions) =>
  h(
    "div",
    { class: "notice is-error", role: "alert" },
    h("strong", "", title),
    h("p", "", detail),
    h("div", "actions", actions),
  );

/** @param {[string, string][]} figures Each a label and its value. */
export const figures = (figures) =>
  h(
    "dl",
    "figures",
    figures.map(([label, value]) => h("div", "", h("dt", "", label), h("dd", "", value))),
  );

/**
 * An address from a log. It is a link only if it leads to a web page.
 * @param {string} url
 */
export const source = (url) =>
  /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url) : url;

/** Shows the current page anew. */
export const refresh = () => dispatchEvent(new HashChangeEvent("hashchange"));

/**
 * One of a few choices.
 * @param {string} label
 * @param {[string, Child][]} choices Each a value and its label; the first is chosen.
 * @param {(value: string) => unknown} onChange
 */
export function segments(label, choices, onChange) {
  // The buttons belong to no form, so that they are never sent with one.
  const name = `segments-${Math.random()}`;
  const segment = (/** @type {[string, Child]} */ [value, text], /** @type {number} */ place) =>
    h(
      "label",
      "",
      h("input", { type: "radio", name, form: "none", value, checked: place === 0, onchange: () => onChange(value) }),
      text,
    );
  return h("div", { class: "segments", role: "radiogroup", "aria-label": label }, choices.map(segment));
}

/** @param {() => unknown} onSearch Called when the typing pauses. */
export function searchBox(onSearch) {
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(onSearch, 200);
  };
  return h("input", { type: "search", placeholder: t("search"), "aria-label": t("search"), oninput });
}

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {Child} message
 * @param {string} kind
 */
export function toast(message, kind = "") {
  const shown = h("div", `toast ${kind}`, message);
  fill(toasts, shown);
  setTimeout(() => shown.remove(), 8000);
}

/**
 * A form that stays on the page when it is submitted.
 * @param {string} kind
 * @param {() => unknown} onSubmit
 * @param {Child[]} children
 */
export function form(kind, onSubmit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    onSubmit();
  };
  return h("form", { class: kind, onsubmit }, children);
}

/**
 * Asks a question, and stays open with the reason if acting on the answer fails.
 * @param {string} title
 * @param {Child} body
 * @param {string} action
 * @param {() => Promise<unknown>} act
 * @param {string} kind
 */
export function dialog(title, body, action, act, kind = "primary") {
  const [problem, confirm] = [h("p", { class: "error", role: "alert" }), h("button", kind, action)];
  const submit = async () => {
    confirm.disabled = true;
    await act().then(close, (error) => fill(problem, explain(error)));
    confirm.disabled = false;
  };
  const close = () => shown.close();
  const actions = h("div", "actions", button(t("cancel"), close), confirm);
  const content = form("stack", submit, h("h2", "", title), body, problem, actions);
  const shown = h("dialog", { "aria-label": title }, content);
  shown.onclose = () => shown.remove();
  document.body.append(shown);
  shown.showModal();
}

/**
 * A place whose content is fetched. Of overlapping loads, only the last is shown.
 * @param {() => Promise<Child>} render
 */
export function loader(render) {
  const element = h("div", "stack", h("div", { class: "spinner", role: "progressbar", "aria-label": t("loading") }));
  let latest = 0;
  const load = async () => {
    const turn = ++latest;
    /** @type {Child} */
    const content = await render().catch((error) =>
      failure(t("error.title"), explain(error), button(t("retry"), load)),
    );
    if (turn === latest) fill(element, content);
  };
  return { element, load, first: load() };
}
