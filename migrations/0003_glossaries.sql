create table glossaries (
    id uuid primary key default gen_random_uuid(),
    owner text not null,
    name text not null,
    -- The secret of the read-only link. It is kept as it is, since its owner can ask for the link again.
    token text unique,
    -- Counts changes and undos.
    version bigint not null default 0,
    accepted bigint not null default 0,
    rejected bigint not null default 0,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    unique (owner, name)
);

-- The latest requests that decided terms. Each can be undone.
create table glossary_changes (
    id uuid primary key,
    glossary_id uuid not null references glossaries on delete cascade,
    version bigint not null,
    terms bigint not null,
    bytes bigint not null,
    created_at timestamptz not null default clock_timestamp(),
    unique (glossary_id, version)
);

-- A row for each time that a term was decided. A withdrawn decision is a row whose status is 'unreviewed'.
create table decisions (
    glossary_id uuid not null references glossaries on delete cascade,
    -- The folded term.
    key text collate "C" not null,
    change_id uuid not null,
    -- The change that decided the term next; null for the decision in force.
    replaced_by uuid,
    term text not null,
    status text not null check (status in ('accepted', 'rejected', 'unreviewed')),
    variants text[] not null,
    note text not null,
    -- About how much room the row takes.
    bytes integer not null,
    version bigint not null,
    decided_at timestamptz not null,
    primary key (glossary_id, key, version)
);
create unique index on decisions (glossary_id, key) where replaced_by is null;
create index on decisions (change_id);
create index on decisions (replaced_by) where replaced_by is not null;
