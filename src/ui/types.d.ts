// The parts of the API's answers that the web app reads. /openapi.json has them in full.

type Child = Node | string | number | null | undefined | false | Child[];
type Verdict = "accepted" | "rejected" | "unreviewed";
type Step = "graph" | "queries" | "pages" | "terms" | "done";

interface Job {
  id: string;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  progress: { step: Step; done: number; total: number | null; seconds_left: number | null };
  log_id: string | null;
  options: { method: string; glossary: string | null; min_users: number; spark_log: string | null } & Record<
    string,
    unknown
  >;
  seeds: Seed[];
  field: { queries: number; is_small: boolean; suggested_seeds: string[] } | null;
  report: LogReport | null;
  corpus_report: CorpusReport | null;
  counts: { queries: number; pages: Record<string, number>; terms: number; withheld: number };
  warnings: string[];
  error: { code: string; detail: string } | null;
  timings: Partial<Record<Step, number>>;
  created_at: string;
}

interface Seed {
  seed: string;
  status: "found" | "contained" | "isolated" | "missing";
  queries: number;
  suggestions: string[];
}

/** A column for each role that has one. */
type Columns = Record<string, string | null>;

interface LogReport {
  files: {
    name: string;
    layout: string;
    container: string;
    encoding: string;
    columns: Columns | null;
    rows_read: number;
    skipped: { reason: string; rows: number; first_lines: number[] }[];
  }[];
  rows_read: number;
  rows_skipped: number;
  users: number;
  queries: number;
  urls: number;
  unlinked_share: number;
  neighbourhood: { queries: number; edges: number } | null;
}

interface CorpusReport {
  read: Record<string, number>;
  not_needed: number;
  skipped: { reason: string; count: number; first: string[] }[];
}

interface Term {
  rank: number;
  term: string;
  score: number;
  frequency: number;
  pages: number;
  searches?: number;
  parts: Record<string, number>;
  variants: string[];
  misspellings?: string[];
  contexts: { source: string; before: string; text: string; after: string; query: string | null }[];
  queries: string[];
}

interface ListedTerm extends Term {
  mined_rank: number;
  status: Verdict;
  note?: string;
}

interface TermList {
  terms: ListedTerm[];
  review: Record<Verdict, number>;
}

interface RankedQuery {
  rank: number;
  query: string;
  score: number;
  searches: number;
  in_field: boolean;
}

interface PageOutcome {
  url: string;
  status: string;
  detail: string | null;
  characters: number;
}

interface Glossary {
  name: string;
  accepted: number;
  rejected: number;
  link: string | null;
  updated_at: string;
}

interface Proposal {
  term: string;
  status: Verdict;
  variants?: string[];
  note?: string;
}

interface GlossaryTerm extends Required<Proposal> {
  decided_at: string;
}

interface Change {
  id: string;
  terms: number;
}

/** What a page is shown for. */
interface Visit {
  /** The path's segments after the page's own name. */
  path: string[];
  query: URLSearchParams;
  /** Aborted when the page is left. */
  signal: AbortSignal;
}
