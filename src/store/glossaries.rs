//! Glossaries by their owner and name, and by the secret of their read-only link.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;
use uuid::Uuid;

use super::keys::random_secret;
use crate::error::{Code, Error, Result};

const LONGEST_NAME: usize = 100;
const MOST_GLOSSARIES: i64 = 1000;

#[derive(Debug, Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Glossary {
    #[serde(skip)]
    pub id: Uuid,
    pub name: String,
    /// How many terms are accepted.
    pub accepted: i64,
    /// How many terms are rejected.
    pub rejected: i64,
    /// Grows with every change and every undo.
    pub version: i64,
    /// The path of the read-only link, if there is one.
    pub link: Option<String>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!("select *, '/dictionaries/' || token as link from glossaries ", $rest)
    };
}

/// A name must stand in a URL's path and in a file's name.
fn is_valid(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && !name.ends_with(' ')
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c))
}

pub(super) fn gone() -> Error {
    Code::NotFound.because("the glossary has been deleted")
}

/// Makes the glossary unless it exists, and says whether it did.
pub async fn create(pool: &PgPool, owner: &str, name: &str) -> Result<bool> {
    if !is_valid(name) {
        return Err(Code::InvalidOptions.because(format!(
            "a glossary's name has up to {LONGEST_NAME} letters, digits, spaces, hyphens, underscores and dots, and \
            starts with a letter or a digit"
        )));
    }
    let sql = "insert into glossaries (owner, name) select $1, $2
        where (select count(*) from glossaries where owner = $1) < $3 on conflict do nothing";
    let is_new = sqlx::query(sql).bind(owner).bind(name).bind(MOST_GLOSSARIES).execute(pool).await?.rows_affected() > 0;
    if !is_new && find(pool, owner, name).await?.is_none() {
        return Err(Code::LimitExceeded.because(format!("you have {MOST_GLOSSARIES} glossaries; delete some first")));
    }
    Ok(is_new)
}

pub async fn find(pool: &PgPool, owner: &str, name: &str) -> Result<Option<Glossary>> {
    let query = sqlx::query_as(select!("where owner = $1 and name = $2"));
    Ok(query.bind(owner).bind(is_valid(name).then_some(name)).fetch_optional(pool).await?)
}

pub async fn get(pool: &PgPool, owner: &str, name: &str) -> Result<Glossary> {
    find(pool, owner, name).await?.ok_or_else(|| {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        Code::NotFound.because(format!("there is no glossary {name:?}; PUT /glossaries/NAME makes one"))
    })
}

pub async fn list(pool: &PgPool, owner: &str) -> Result<Vec<Glossary>> {
    Ok(sqlx::query_as(select!("where owner = $1 order by name")).bind(owner).fetch_all(pool).await?)
}

pub async fn delete(pool: &PgPool, id: Uuid) -> Result<()> {
    sqlx::query("delete from glossaries where id = $1").bind(id).execute(pool).await?;
    Ok(())
}

/// Gives the glossary a link unless it has one.
pub async fn share(pool: &PgPool, id: Uuid) -> Result<()> {
    let query = sqlx::query("update glossaries set token = coalesce(token, $2) where id = $1");
    query.bind(id).bind(BASE64_URL_SAFE_NO_PAD.encode(random_secret()?)).execute(pool).await?;
    Ok(())
}

pub async fn revoke_link(pool: &PgPool, id: Uuid) -> Result<()> {
    sqlx::query("update glossaries set token = null where id = $1").bind(id).execute(pool).await?;
    Ok(())
}

pub async fn by_token(pool: &PgPool, token: &str) -> Result<Glossary> {
    let query = sqlx::query_as(select!("where token = $1")).bind((!token.contains('\0')).then_some(token));
    query.fetch_optional(pool).await?.ok_or_else(|| Code::NotFound.because("the link is unknown or has been revoked"))
}
