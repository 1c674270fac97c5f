create table sweeps (
    job_id uuid primary key references jobs on delete cascade,
    points json not null
);
