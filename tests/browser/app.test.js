// The web app, used as a reviewer would use it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { MESSAGES } from "../../src/ui/messages.js";
import { launch, look, open, repository, serve } from "./support.js";

const browser = await launch();
const server = await serve();
after(() => Promise.all([browser.close(), server.stop()]));

const example = (name) => repository(`examples/pests/${name}`);
const PAGES = readFileSync(example("pages.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const click = (within, name) => within.getByRole("button", { name, exact: true }).first().click();
const follow = (page, name) => page.getByRole("link", { name }).first().click();
const api = async (path, init) => (await fetch(server.url + path, init)).json();
const shownTerms = (page) => page.locator(".rows .text").allTextContents();
const counted = (page, name) => page.getByRole("radio", { name, exact: true }).waitFor();

async function download(page, format) {
  await click(page, "Download");
  await page.getByRole("radio", { name: format }).check();
  await look(page, "download");
  const [saved] = await Promise.all([page.waitForEvent("download"), click(page.getByRole("dialog"), "Download")]);
  return readFileSync(await saved.path(), "utf8");
}

async function mineDocuments(page, documents) {
  const text = documents.map((document) => JSON.stringify(document)).join("\n");
  await page.getByRole("radio", { name: "From documents" }).check();
  await page.getByLabel("Documents", { exact: true }).setInputFiles(file("documents.jsonl", text));
  await click(page, "Find terms");
  await page.locator(".rows .row").first().waitFor();
}

test("a new server's pages say that they are empty, and a refusal says why", async (t) => {
  const page = await open(t, browser, server);
  await click(page, "Find terms");
  await page.getByRole("alert").getByText("there is nothing to mine").waitFor();
  await page.getByText("Advanced options").click();
  await look(page, "refused");
  for (const [address, text] of [
    ["jobs", "No jobs yet"],
    ["glossaries", "No glossaries yet"],
    ["jobs/none", "Not found"],
  ]) {
    await page.goto(`${server.url}/#/${address}`);
    await page.getByRole("heading", { name: text }).waitFor();
    await look(page, text.toLowerCase().replaceAll(" ", "-"));
  }
});

test("a log is uploaded, waited for, reviewed from the keyboard and downloaded", async (t) => {
  const page = await open(t, browser, server);
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "log.tsv"));
      return transfer;
    },
    readFileSync(example("log.tsv"), "utf8"),
  );
  await page.getByLabel("Click log", { exact: true }).dispatchEvent("drop", { dataTransfer });
  await page.getByLabel("Pages (optional)").setInputFiles(example("pages.jsonl"));
  await page.locator("textarea").fill(readFileSync(example("seeds.txt"), "utf8"));
  await look(page, "new");
  await click(page, "Find terms");
  await page.locator(".why").waitFor();

  const [first, second, third, fourth] = await shownTerms(page);
  for (const key of "aaru") await page.keyboard.press(key);
  await page.locator(".row[aria-selected=true]").getByText(third, { exact: true }).waitFor();
  for (const key of "jr") await page.keyboard.press(key);
  await page.locator(".rows .row").first().click();
  await page.getByLabel("Note").fill("checked");
  await page.keyboard.press("Enter");
  await counted(page, "Rejected 1");
  await look(page, "review");
  await page.keyboard.press("l");
  await page.locator(".rows .is-rejected.row").waitFor({ state: "detached" });
  const { terms } = await api("/glossaries/default/terms");
  const decisions = terms.map(({ term, status, note }) => [term, status, note]);
  assert.deepEqual(decisions, [
    [first, "accepted", "checked"],
    [fourth, "rejected", ""],
    [second, "accepted", ""],
  ]);

  const words = (await download(page, /^Elasticsearch IK/)).split("\n");
  assert.deepEqual(words, [first, second, ""]);
  await page.keyboard.press("/");
  await page.getByRole("searchbox").fill("飞虱");
  await page.locator(".rows .row", { hasNotText: "飞虱" }).first().waitFor({ state: "detached" });
  assert.ok((await shownTerms(page)).length > 0);
});

test("a small field says so, shows where it ends, and is widened with a suggested seed", async (t) => {
  const rows = readFileSync(repository("tests/fixtures/sparse_queries.tsv"), "utf8").trim().split("\n").slice(1);
  const log = ["query\tfield\tcount", ...rows, "sourdouhg\tbaking\t3", "sourdough\tbaking\t20"].join("\n");
  const page = await open(t, browser, server);
  await page.getByLabel("Click log", { exact: true }).setInputFiles(file("log.tsv", log));
  await page.locator("textarea").fill("sourdough\nsourdouhg");
  await click(page, "Find terms");
  await page.getByRole("columnheader", { name: "Searches" }).waitFor();
  await page.locator(".rows .text").getByText("sourdough", { exact: true }).click();
  await page.locator(".evidence .chip").getByText("sourdouhg", { exact: true }).last().waitFor();
  await page.getByRole("heading", { name: /^Misspellings/ }).waitFor();
  await page.getByText(/The field is small.*Terms withheld/).waitFor();
  const before = await shownTerms(page);
  await look(page, "small-field");

  await follow(page, /^Domain queries/);
  await page
    .getByRole("row", { name: /sourdough starter.*Inside/ })
    .first()
    .waitFor();
  await page
    .getByRole("row", { name: /bread flour.*Outside/ })
    .first()
    .waitFor();
  await look(page, "boundary");

  await follow(page, "Widen it with further seeds");
  await page.getByRole("checkbox", { name: "bread", exact: true }).check();
  await click(page, "Run again with these");
  await click(page, "Find terms");
  await page.locator(".rows .text").getByText("bread flour", { exact: true }).waitFor();
  assert.ok(!before.includes("bread flour"));
});

test("undo leaves a colleague's later decision alone", async (t) => {
  const page = await open(t, browser, server);
  await click(page, "Run the example");
  await page.getByRole("combobox", { name: "Glossary" }).and(page.locator(".toolbar select")).selectOption("");
  await page.getByLabel("Name").fill("Crop pests");
  await click(page, "Create");
  await counted(page, "Accepted 0");
  const [term] = await shownTerms(page);
  await click(page, "Accept");
  await page.getByRole("button", { name: "Undo", disabled: false }).waitFor();
  const body = JSON.stringify({ terms: [{ term, status: "rejected" }] });
  await api("/glossaries/Crop pests/terms", { method: "POST", body });
  await page.keyboard.press("u");
  await page.getByText("has been decided again since").waitFor();
  assert.equal((await api("/glossaries/Crop pests")).rejected, 1);
});

for (const [locale, column] of [
  ["en-US", 0],
  ["zh-CN", 1],
]) {
  test(`every page of the example's job can be read in ${locale}`, async (t) => {
    const [page, text] = [await open(t, browser, server, locale), (name) => MESSAGES[name][column]];
    await page.getByRole("heading", { name: text("new.title") }).waitFor();
    await look(page, "start");
    await click(page, text("new.example"));
    const tabs = {
      report: "td:text('log.tsv')",
      queries: "td:text('稻飞虱防治')",
      pages: "td a:text('farm.example')",
      convergence: ".plot",
      terms: ".why .is-seed",
      seeds: ".chip.check",
    };
    for (const [tab, content] of Object.entries(tabs)) {
      await follow(page.locator(".tabs"), text(`tab.${tab}`));
      await page.locator(content).first().waitFor();
      await look(page, tab);
    }
    const suggested = page.getByRole("checkbox").first();
    const seed = await suggested.getAttribute("value");
    await suggested.check();
    await click(page, text("seeds.again"));
    assert.ok((await page.locator("textarea").inputValue()).endsWith(`\n${seed}`));
    for (const list of ["jobs", "glossaries"]) {
      await page
        .locator(".top")
        .getByRole("link", { name: text(list), exact: true })
        .click();
      await page.getByRole("heading", { name: text(list), exact: true }).waitFor();
      await look(page, list);
    }
    await click(page, text("otherLanguage"));
    await page.getByRole("heading", { name: MESSAGES.glossaries[1 - column], exact: true }).waitFor();
  });
}

test("progress is live, and a job can be cancelled and taken up again", async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const site = createServer(async (request, response) => {
    const found = PAGES.find(({ url }) => new URL(url).pathname === request.url);
    if (found && found !== PAGES[0]) await released;
    response.writeHead(found ? 200 : 404, { "content-type": "text/plain; charset=utf-8" }).end(found?.text);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const log = readFileSync(example("log.tsv"), "utf8").replace(
    /https?:\/\/[^/]+/g,
    `http://127.0.0.1:${site.address().port}`,
  );

  const page = await open(t, browser, server);
  await page.getByLabel("Click log", { exact: true }).setInputFiles(file("log.tsv", log));
  await page.getByLabel("Seeds from a file").setInputFiles(example("seeds.txt"));
  await click(page, "Find terms");
  await page.locator("[aria-current=step]").getByText("Gathering text").waitFor();
  await look(page, "progress");
  await click(page, "Cancel the job");
  await page.getByRole("alert").getByText("The job was cancelled").waitFor();
  await look(page, "cancelled");
  release();
  await click(page, "Try again");
  await page.locator(".why").waitFor();
  await click(page, "Delete");
  await click(page.getByRole("dialog"), "Delete");
  await page.getByRole("heading", { name: "Jobs" }).waitFor();
});

test("a log's columns and the order in its dates can be given, and the report shows the columns", async (t) => {
  const page = await open(t, browser, server);
  const rows = readFileSync(example("log.tsv"), "utf8").trim().split("\n").slice(1);
  const log = ["who\twhat\twhere\tdate", ...rows.map((row) => `${row}\t01/02/2024`)].join("\n");
  await page.getByLabel("Click log", { exact: true }).setInputFiles(file("log.tsv", log));
  await page.getByLabel("Seeds from a file").setInputFiles(example("seeds.txt"));
  await page.getByLabel("Pages (optional)").setInputFiles(example("pages.jsonl"));
  await page.getByText("Advanced options").click();
  await page.getByLabel("Columns").fill("user=who, query=what,url=3");
  await page.getByLabel("Order in dates").selectOption("dmy");
  await page.getByLabel("From", { exact: true }).fill("2024-02-01");
  await click(page, "Find terms");
  await follow(page.locator(".tabs"), "Reading report");
  await page.getByText("query=what, user=who, url=where, date=date").waitFor();
});

test("a job on Spark, which has no stored log, shows its steps and its neighbourhood", async (t) => {
  const page = await open(t, browser, server);
  await click(page, "Run the example");
  await page.locator(".why").waitFor();
  const path = new URL(page.url()).hash.slice(1);
  const job = { ...(await api(path)), log_id: null };
  job.options.spark_log = "clicks";
  job.report.neighbourhood = { queries: 1234, edges: 5678 };
  let json = job;
  await page.route(server.url + path, (route) => route.fulfill({ json }));
  await follow(page.locator(".tabs"), "Reading report");
  await page.getByText("1,234 queries with 5,678 links").waitFor();

  json = { ...job, status: "running", seeds: [], report: null, progress: { ...job.progress, step: "queries" } };
  await page.route(`${server.url}${path}/events`, (route) => route.fulfill({ body: "" }));
  await page.reload();
  await page.locator("[aria-current=step]").getByText("Ranking queries").waitFor();
  await page.getByRole("heading", { name: "Click log" }).waitFor();
});

test("a dropped folder gives all the files below it but the hidden ones", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "papers-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "inner"));
  // Chromium lists a hundred entries at a time.
  for (let at = 0; at < 120; at++) writeFileSync(join(folder, "inner", `${at}.txt`), PAGES[at % PAGES.length].text);
  writeFileSync(join(folder, ".hidden"), "text");
  const page = await open(t, browser, server);
  await page.getByRole("radio", { name: "From documents" }).check();
  const { x, y } = await page.getByLabel("Documents", { exact: true }).boundingBox();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 20, data });
  await page.getByText("120 files").waitFor();
  await click(page, "Find terms");
  await page.locator(".evidence").getByText("/inner/").first().waitFor();
});

test("markup in a document stays text", async (t) => {
  const page = await open(t, browser, server);
  const documents = PAGES.map(({ text }, id) => ({
    id: `javascript:${id}//<u>`,
    text: text.replaceAll("稻飞虱", "<b>x</b>稻飞虱<i>y</i>"),
  }));
  await mineDocuments(page, documents);
  await page.getByRole("radio", { name: "All" }).check();
  await page.getByRole("searchbox").fill("稻飞虱");
  await page.locator(".rows .row", { hasNotText: "稻飞虱" }).first().waitFor({ state: "detached" });
  await page.locator("blockquote", { hasText: "<b>x</b>稻飞虱<i>y</i>" }).first().waitFor();
  assert.equal(await page.locator(".evidence :is(b, i, u, a)").count(), 0);
});

test("a table of 10,000 terms holds only the rows in view", async (t) => {
  const page = await open(t, browser, server);
  let state = 1;
  const random = (below) => (state = (state * 48271) % 2147483647) % below;
  const words = Array.from({ length: 12_000 }, () =>
    Array.from({ length: 8 }, (_, at) => (at % 2 ? "aeio"[random(4)] : "bdfgklmnprtv"[random(12)])).join(""),
  );
  const text = (start) =>
    words
      .slice(start, start + 40)
      .map((word) => `The ${word} is a ${word}.`)
      .join(" ");
  const documents = Array.from({ length: 600 }, (_, at) => ({ text: text(at * 20) }));
  await mineDocuments(page, documents);
  assert.equal(await page.getByRole("grid").getAttribute("aria-rowcount"), "10001");
  const timed = async (key, selector) => {
    const started = performance.now();
    await page.keyboard.press(key);
    await page.waitForFunction((selector) => document.querySelector(selector), selector);
    t.diagnostic(`${key}: ${Math.round(performance.now() - started)} ms`);
  };
  await page.getByRole("grid").focus();
  await timed("End", "#row-9999[aria-selected=true]");
  await page.keyboard.press("Shift+ArrowUp");
  await timed("r", "#row-9998.is-rejected + #row-9999.is-rejected");
  assert.ok((await page.getByRole("row").count()) < 50);
  await timed("l", "[aria-rowcount='9999']");
});

test("a glossary is imported, edited, shared and deleted", async (t) => {
  const page = await open(t, browser, server);
  const dialog = page.getByRole("dialog");
  await follow(page, "Glossaries");
  await click(page, "New glossary");
  await page.getByLabel("Name").fill("病虫害");
  await page.keyboard.press("Enter");
  await page.getByText("No terms yet").waitFor();
  await click(page, "Import");
  await dialog
    .getByLabel("File", { exact: true })
    .setInputFiles(file("list.txt", "稻飞虱\n玉米螟\n纹枯病\n<b>=1+1</b>"));
  await click(dialog, "Import");
  await click(page.getByRole("row", { name: "稻飞虱" }), "Edit");
  await dialog.getByLabel("Variants").fill("稻飛蝨");
  await dialog.getByLabel("Note").fill("Three species");
  await look(page, "edit");
  await click(dialog, "Save");
  await page.getByText("Three species").waitFor();
  await click(page.getByRole("row", { name: "<b>=1+1</b>" }), "Remove");
  await page.getByText("3 accepted").waitFor();
  await click(page, "Create a link");
  const link = await page.getByRole("textbox", { name: "Link for" }).inputValue();
  await look(page, "glossary");
  assert.equal(await (await fetch(link)).text(), "玉米螟\n稻飞虱\n稻飛蝨\n纹枯病\n");
  assert.match(await download(page, /^CSV/), /稻飞虱,accepted,稻飛蝨,Three species/);
  await click(page, "Delete");
  await click(dialog, "Delete");
  await page.getByRole("heading", { name: "Glossaries" }).waitFor();
  assert.equal((await fetch(link)).status, 404);
});

// Last, since from here on the server takes no request without a key.
test("with a key everything works, and a lost server is reported", async (t) => {
  const key = server.makeKey();
  const page = await open(t, browser, server);
  await page.getByLabel("API key").fill("tsk_wrong");
  await click(page, "Use this key");
  await page.getByText("unknown or revoked").waitFor();
  await look(page, "key");
  await page.getByLabel("API key").fill(key);
  await click(page, "Use this key");
  await click(page, "Run the example");
  await page.locator(".why").waitFor();
  assert.match(await download(page, /^jieba/), /^\S+ \d+ n\n/);

  await server.stop();
  for (const key of "akr") await page.keyboard.press(key);
  await page.getByRole("status").getByText("The server cannot be reached").waitFor();
  await page.locator(".rows .row").first().and(page.locator(".is-unreviewed")).waitFor();
  await counted(page, "Accepted 0");
  await follow(page, "Jobs");
  await page.getByRole("heading", { name: "That did not work" }).waitFor();
  await look(page, "unreachable");
});
