// The advanced options of a job. Choices come from the OpenAPI document, so they are always the server's own.

import { call } from "../api.js";
import { h } from "../dom.js";
import { named, t } from "../language.js";
import { field, select } from "../widgets.js";
import { dropZone } from "./drop.js";

export async function advancedOptions() {
  /** @type {{components: {schemas: Record<string, {enum: string[]}>}}} */
  const spec = await call("openapi.json");
  const choices = (/** @type {string} */ schema, /** @type {(value: string) => string} */ label = String) =>
    spec.components.schemas[schema].enum.map((value) => [value, label(value)]);
  const detected = ["", t("option.detected")];
  const count = (/** @type {string} */ placeholder) => h("input", { type: "number", min: 1, placeholder });
  const share = (/** @type {string} */ placeholder) =>
    h("input", { type: "number", min: 0, max: 1, step: "any", placeholder });
  const general = {
    method: select({}, choices("Method")),
    language: select({}, [detected, ...choices("Language", (code) => named("language", code))]),
    top: count("10000"),
    min_frequency: count(t("option.byMethod")),
    encoding: h("input", { placeholder: t("option.detected") }),
  };
  const ofLog = {
    domain_queries: count(t("option.byMethod")),
    min_users: count("3"),
    alpha: share("0.9"),
    base_url: h("input", { type: "url", placeholder: "https://" }),
  };
  const ofReading = {
    log_format: select({}, [detected, ...choices("LogFormat")]),
    columns: h("input", { placeholder: "query=Keyword,url=4" }),
    date_order: select({}, [detected, ...choices("DateOrder", (order) => named("dates", order))]),
    since: h("input", { type: "date" }),
    until: h("input", { type: "date" }),
  };
  const switches = { new_words_only: h("input", { type: "checkbox" }) };
  const logSwitches = {
    crawl: h("input", { type: "checkbox", checked: true }),
    all_queries: h("input", { type: "checkbox" }),
  };

  /** @param {Record<string, HTMLElement>} controls */
  const labelled = (controls) =>
    Object.entries(controls).map(([name, control]) =>
      control.matches("[type=checkbox]")
        ? h("label", "check", control, named("option", name))
        : field(named("option", name), control),
    );
  const lists = ["negative_seeds", "dictionary", "stop_list"].map((name) =>
    dropZone(name, named("option", name), t("option.list"), "small"),
  );
  const element = h(
    "details",
    "advanced",
    h("summary", "", t("option.advanced")),
    h(
      "div",
      "stack",
      h(
        "div",
        "fields",
        labelled(general),
        h("fieldset", { "data-for": "log stored" }, labelled(ofLog)),
        h("fieldset", { "data-for": "log" }, labelled(ofReading)),
      ),
      h("div", "checks", h("fieldset", { "data-for": "log stored" }, labelled(logSwitches)), labelled(switches)),
      h("div", "fields wide", lists),
    ),
  );

  const controls = Object.entries({ ...general, ...ofLog, ...ofReading, ...switches, ...logSwitches });
  return {
    element,
    /** The options that are set and that apply. */
    read() {
      const given = controls.filter(([, control]) => control.value !== "" && control.matches(":enabled"));
      const value = (/** @type {HTMLInputElement | HTMLSelectElement} */ control) =>
        control.type === "checkbox"
          ? control.matches(":checked")
          : control.type === "number"
            ? Number(control.value)
            : control.value;
      return Object.fromEntries(given.map(([name, control]) => [name, value(control)]));
    },
    /** @param {Record<string, unknown>} options An earlier job's. */
    write(options) {
      // A stored log is not read again.
      for (const [name, control] of controls.filter(([name]) => !(name in ofReading))) {
        if (control instanceof HTMLInputElement && control.type === "checkbox")
          control.checked = options[name] === true;
        else control.value = String(options[name] ?? "");
      }
    },
  };
}
