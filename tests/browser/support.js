// The real program and a real Chromium. TERMSIFT and CHROMIUM say where they are, if not in the usual places; with
// SCREENSHOTS set to a folder, the tests leave a wide and a narrow picture of each page there.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const repository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const PROGRAM = process.env.TERMSIFT ?? repository("target/debug/termsift");
const WIDE = { width: 1360, height: 900 };
const NARROW = { width: 390, height: 844 };

/** A server with an embedded database of its own, which crawls only loopback. */
export async function serve() {
  const folder = mkdtempSync(join(tmpdir(), "termsift-"));
  const env = { ...process.env, TERMSIFT_DATA_DIR: folder, TERMSIFT_DATABASE_URL: undefined };
  const flags = ["--listen", "127.0.0.1:0", "--crawl-networks", "127.0.0.1/32", "--crawl-delay-ms", "0"];
  const child = spawn(PROGRAM, ["serve", ...flags], { env, stdio: ["ignore", "ignore", "pipe"] });
  const [ended, log] = [once(child, "exit"), []];
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
    ended.then(() => reject(new Error(log.join("\n"))), reject);
  });
  return {
    url,
    makeKey: () => execFileSync(PROGRAM, ["keys", "create", "ann"], { env, encoding: "utf8", stdio: "pipe" }).trim(),
    async stop() {
      child.kill();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A new tab on the app. Its test fails on any script error, breach of the policy, or request to another server. */
export async function open(test, browser, server, locale = "en-US") {
  const context = await browser.newContext({ locale, viewport: WIDE });
  const [page, faults] = [await context.newPage(), []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  page.on("request", (request) => new URL(request.url()).origin === server.url || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(server.url);
  return page;
}

/** Asserts that the page fits a phone as well as a desk. */
export async function look(page, name) {
  await page.locator(".spinner, [aria-busy=true], [inert]").first().waitFor({ state: "detached" });
  for (const viewport of [NARROW, WIDE]) {
    await page.setViewportSize(viewport);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, `${name} overflows`);
    if (!process.env.SCREENSHOTS) continue;
    const language = await page.locator("html").getAttribute("lang");
    const path = join(process.env.SCREENSHOTS, `${name}-${language}-${viewport.width}.png`);
    await page.screenshot({ path, fullPage: true });
  }
}
