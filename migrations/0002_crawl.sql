-- The crawler's memory. Hosts, origins and URLs are stored as SHA-256 hashes, which fit an index whatever their length.

-- Written for every request, and worth nothing after a crash.
CREATE UNLOGGED TABLE crawl_hosts (
    host         bytea PRIMARY KEY,
    last_turn    timestamptz NOT NULL DEFAULT 'epoch',
    paused_until timestamptz NOT NULL DEFAULT 'epoch'
);

CREATE TABLE crawl_robots (
    origin     bytea PRIMARY KEY,
    file       bytea NOT NULL,
    kept_until timestamptz NOT NULL
);

CREATE TABLE crawl_pages (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner         text NOT NULL,
    url           bytea NOT NULL,
    answer        bytea NOT NULL,
    etag          text,
    last_modified text,
    fetched_at    timestamptz NOT NULL,
    kept_until    timestamptz NOT NULL,
    UNIQUE (owner, url)
);
-- Answers arrive compressed.
ALTER TABLE crawl_pages ALTER answer SET STORAGE EXTERNAL;
CREATE INDEX ON crawl_pages (kept_until);

-- Which jobs have used a page, so that it can go with the last of them.
CREATE TABLE crawl_page_uses (
    job  uuid NOT NULL,
    page bigint NOT NULL REFERENCES crawl_pages ON DELETE CASCADE,
    PRIMARY KEY (job, page)
);
CREATE INDEX ON crawl_page_uses (page);
