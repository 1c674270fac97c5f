// The language of the app, and how it writes numbers and times.

import { MESSAGES } from "./messages.js";

export const language = (localStorage.getItem("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";
export const locale = language === "zh" ? "zh-CN" : "en";

export function switchLanguage() {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
}

/** @param {number} value */
export const number = (value) => value.toLocaleString(locale, { maximumFractionDigits: 2 });

/** @param {number} value */
export const score = (value) => value.toPrecision(3);

/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

/**
 * A message, with `values` in the places of {0}, {1} and so on.
 * @param {keyof typeof MESSAGES} name
 * @param {(string | number)[]} values
 */
export function t(name, ...values) {
  const texts = values.map((value) => (typeof value === "number" ? number(value) : value));
  return MESSAGES[name][language === "zh" ? 1 : 0].replace(/\{(\d)\}/g, (_, place) => texts[place]);
}

/**
 * The name of one of the API's codes, or the code itself if it is newer than these messages.
 * @param {string} kind
 * @param {string} code
 */
export function named(kind, code) {
  const name = /** @type {keyof typeof MESSAGES} */ (`${kind}.${code}`);
  return name in MESSAGES ? t(name) : code.replaceAll("_", " ");
}
