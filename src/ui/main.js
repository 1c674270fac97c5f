// The frame around every page, and which page an address shows.

import { Problem } from "./api.js";
import { fill, h } from "./dom.js";
import { locale, switchLanguage, t } from "./language.js";
import { glossariesPage } from "./pages/glossaries.js";
import { glossaryPage } from "./pages/glossary.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { keyPage } from "./pages/key.js";
import { newJobPage } from "./pages/new-job.js";
import { button, empty, explain, refresh, toast, toasts } from "./widgets.js";

const [navigation, main] = [h("nav"), h("main")];
let leaving = new AbortController();

/**
 * @param {string} section
 * @param {Visit} visit
 * @returns {Promise<Child>}
 */
async function page(section, visit) {
  const isOne = Boolean(visit.path[0]);
  if (section === "") return newJobPage(visit);
  if (section === "jobs") return isOne ? jobPage(visit) : jobsPage(visit);
  if (section === "glossaries") return isOne ? glossaryPage(visit) : glossariesPage();
  if (section === "key") return keyPage();
  throw new Problem("not_found", "");
}

/** @param {unknown} error */
function errorPage(error) {
  const code = error instanceof Problem ? error.code : "";
  if (code === "unauthorized") return keyPage(true);
  if (code === "not_found") {
    return empty(t("error.notFound"), t("error.notFoundText"), h("a", { class: "button", href: "#/jobs" }, t("jobs")));
  }
  return empty(t("error.title"), explain(error), button(t("retry"), refresh));
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [address, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, ...path] = address.split("/");
  const links = [
    ["", t("newJob")],
    ["jobs", t("jobs")],
    ["glossaries", t("glossaries")],
  ];
  fill(
    navigation,
    links.map(([to, name]) => h("a", { href: `#/${to}`, "aria-current": to === section && "page" }, name)),
  );
  const content = await page(section, { path, query: new URLSearchParams(query), signal }).catch(errorPage);
  if (signal.aborted) return;
  document.querySelector("dialog")?.close();
  fill(toasts);
  fill(main, content);
  document.title = `${main.querySelector("h1, h2")?.textContent} · termsift`;
}

document.documentElement.lang = locale;
const brand = h("a", { class: "brand", href: "#/" }, h("img", { src: "ui/icon.svg", alt: "" }), "termsift");
const tools = [
  h("a", { href: "docs/" }, "API"),
  h("a", { href: "#/key" }, t("key")),
  button(t("otherLanguage"), switchLanguage, "plain"),
];
fill(document.body, h("header", "top", brand, navigation, h("div", "tools", tools)), main, toasts);

// An action that fails, wherever it was started, says why.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Problem)) return;
  event.preventDefault();
  toast(event.reason.message, "is-error");
});
// A file that misses its drop zone would otherwise replace the app.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("hashchange", show);
show();
