-- A job with a glossary ranks more terms than its `top`. The others take part in re-ranking, and are never listed.
alter table terms add column in_reserve boolean not null default false;
