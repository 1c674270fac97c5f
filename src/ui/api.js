// Calls to the public API, with the user's key if there is one. Paths are relative, so a proxy can add a prefix.

import { t } from "./language.js";

export class Problem extends Error {
  /**
   * @param {string} code
   * @param {string} detail
   */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** The key lasts as long as the tab. */
export const key = {
  get: () => sessionStorage.getItem("key") ?? "",
  set: (/** @type {string} */ value) => sessionStorage.setItem("key", value),
};

/** @returns {Record<string, string>} */
const authorization = () => (key.get() ? { Authorization: `Bearer ${key.get()}` } : {});

const unreachable = () => new Problem("unreachable", t("error.unreachable"));

/**
 * @param {number} status
 * @param {{code?: string, detail?: string} | null} body Null from a proxy, which sends no problem document.
 */
const refusal = (status, body) => new Problem(body?.code ?? "unreachable", body?.detail ?? t("error.status", status));

/** @typedef {{method?: string, query?: Record<string, string | number | boolean | null | undefined>, json?: unknown, body?: Blob, signal?: AbortSignal}} Call */

/**
 * @param {string} path
 * @param {Call} call
 */
export async function request(path, { method, query = {}, json, body, signal } = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined && value !== "") url.searchParams.set(name, String(value));
  }
  const sent = json === undefined ? body : new Blob([JSON.stringify(json)], { type: "application/json" });
  const response = await fetch(url, { method, headers: authorization(), body: sent, signal }).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

/**
 * The JSON of an answer.
 * @template T
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<T>}
 */
export const call = async (path, call) => (await request(path, call)).json();

/** @param {string} name */
export const glossaryPath = (name) => `glossaries/${encodeURIComponent(name)}`;

/** @returns {Promise<Glossary[]>} */
export const listGlossaries = async () => (await call("glossaries")).glossaries;

/**
 * @param {string} glossary
 * @param {Proposal[]} terms
 * @returns {Promise<Change>}
 */
export const decide = (glossary, terms) => call(`${glossaryPath(glossary)}/terms`, { method: "POST", json: { terms } });

/**
 * @param {string} glossary
 * @param {Change} change
 */
export const undo = (glossary, change) =>
  request(`${glossaryPath(glossary)}/changes/${change.id}/undo`, { method: "POST" });

/**
 * Submits a job. `fetch` cannot say how far an upload has come.
 * @param {FormData} form
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Job>}
 */
export function submit(form, onProgress) {
  return new Promise((resolve, reject) => {
    const upload = new XMLHttpRequest();
    upload.open("POST", "jobs");
    upload.responseType = "json";
    for (const [name, value] of Object.entries(authorization())) upload.setRequestHeader(name, value);
    upload.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    upload.onerror = () => reject(unreachable());
    upload.onload = () =>
      upload.status === 202 ? resolve(upload.response) : reject(refusal(upload.status, upload.response));
    upload.send(form);
  });
}

/** @param {Job} job */
export const hasEnded = (job) => job.status !== "queued" && job.status !== "running";

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Reports each state of a job until it ends, through any restart of the server. `EventSource` cannot send a key.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(job: Job) => void} onChange
 */
export async function follow(id, signal, onChange) {
  while (!signal.aborted) {
    try {
      const response = await request(`jobs/${id}/events`, { signal });
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines.filter((line) => line.startsWith("data:"))) {
          const job = JSON.parse(line.slice("data:".length));
          onChange(job);
          if (hasEnded(job)) return;
        }
      }
    } catch (error) {
      if (error instanceof Problem && !["unreachable", "unavailable"].includes(error.code)) throw error;
    }
    await pause(2000);
  }
}
