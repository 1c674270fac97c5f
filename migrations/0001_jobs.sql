-- Columns of type json hold users' text, which may have a NUL that jsonb refuses. SQL never looks inside them.

-- The queue, and the record of all work. A stored log is a row of kind 'read', whose result is a graph.
create table jobs (
    id uuid primary key,
    kind text not null check (kind in ('mine', 'read')),
    owner text not null,
    status text not null default 'queued' check (status in ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    -- The first step that is not finished.
    step text not null,
    log_id uuid references jobs on delete set null,
    -- A log that came with a job goes with the last job that uses it.
    is_implicit boolean not null default false,
    request json not null,
    -- The options without their long lists, for display.
    options json not null,
    summary json not null default '{}',
    error json,
    done bigint not null default 0,
    total bigint,
    seconds_left bigint,
    -- Only the holder of the lease can write results.
    lease uuid,
    lease_expires_at timestamptz,
    -- Starts of the current step that have not been accounted for.
    attempts integer not null default 0,
    runs_alone boolean not null default false,
    has_uploads boolean not null,
    idempotency_key text,
    fingerprint bytea,
    webhook_url text,
    created_at timestamptz not null default now(),
    started_at timestamptz,
    finished_at timestamptz
);
create index on jobs (created_at) where status in ('queued', 'running');
create index on jobs (owner, kind, created_at desc, id);
create index on jobs (log_id);
create index on jobs (finished_at);
create unique index on jobs (owner, kind, idempotency_key) where idempotency_key is not null;

-- A job as users see it: it counts as running while the log that it waits for is being read.
create view job_views as
select j.id, j.kind, j.owner, j.log_id, j.options, j.summary, j.error, j.created_at, j.finished_at,
       l.summary as log_summary,
       case when reading.now then 'running' else j.status end as status,
       case when l.status in ('queued', 'running') then l.step else j.step end as step,
       case when reading.now then l.done else j.done end as done,
       case when reading.now then l.total else j.total end as total,
       j.seconds_left,
       case when l.created_at = j.created_at then coalesce(l.started_at, j.started_at) else j.started_at end as started_at
from jobs j
left join jobs l on l.id = j.log_id
cross join lateral (
    select j.status = 'queued'
        and (l.status = 'running' or (j.started_at is null and l.finished_at > j.created_at)) as now
) reading;

-- Graphs, and the checkpoints of unfinished jobs, already compressed.
create table chunks (
    job_id uuid not null references jobs on delete cascade,
    section text not null,
    position integer not null,
    format_version smallint not null,
    bytes bytea not null,
    primary key (job_id, section, position)
);
alter table chunks alter column bytes set storage external;

create table queries (
    job_id uuid not null references jobs on delete cascade,
    rank integer not null,
    body json not null,
    -- Whether enough users typed the query for it to be suggested as a seed.
    may_show boolean not null,
    primary key (job_id, rank)
);

create table pages (
    job_id uuid not null references jobs on delete cascade,
    rank integer not null,
    status text not null,
    body json not null,
    primary key (job_id, rank)
);

create table terms (
    job_id uuid not null references jobs on delete cascade,
    rank integer not null,
    -- The folded term and then its folded variants, one a line.
    forms text not null,
    body json not null,
    -- The features from which re-ranking learns. They are never served.
    profile bytea not null,
    primary key (job_id, rank)
);

create table traces (
    job_id uuid not null references jobs on delete cascade,
    stage text not null,
    body json not null,
    primary key (job_id, stage)
);

-- Folders of uploads that no job needs: half written, or left behind. Each is removed once it has expired.
create table loose_uploads (
    id uuid primary key,
    expires_at timestamptz not null default now()
);

create table api_keys (
    id uuid primary key,
    owner text not null,
    sha256 bytea not null unique,
    created_at timestamptz not null default now(),
    revoked_at timestamptz
);

create table webhook_secrets (
    owner text primary key,
    secret bytea not null
);

create table webhooks (
    id uuid primary key default gen_random_uuid(),
    job_id uuid not null references jobs on delete cascade,
    job_status text not null,
    created_at timestamptz not null default now(),
    attempts integer not null default 0,
    -- Null once delivered or given up.
    due_at timestamptz default now(),
    delivered_at timestamptz,
    last_result text
);
create index on webhooks (due_at) where due_at is not null;
create index on webhooks (job_id);

-- Whatever changes a job, its listeners are woken, its webhook is queued and its uploads are let go.
create function job_changed() returns trigger language plpgsql as $$
begin
    if old.has_uploads and not coalesce(new.has_uploads, false) then
        insert into loose_uploads (id) values (old.id) on conflict do nothing;
    end if;
    if new.webhook_url is not null and new.status <> old.status and new.finished_at is not null then
        insert into webhooks (job_id, job_status) values (new.id, new.status);
    end if;
    perform pg_notify('job_changed', coalesce(new.id, old.id)::text);
    return null;
end
$$;
create trigger job_changed after insert or delete or update of status, step, has_uploads on jobs
    for each row execute function job_changed();
