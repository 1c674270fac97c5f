-- How the bytes of `profile` are encoded. Every earlier termsift wrote version 1.
alter table terms add column profile_version smallint not null default 1;
