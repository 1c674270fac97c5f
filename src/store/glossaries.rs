//! Glossaries by their owner and name, and by the secret of their read-only link.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgPool, query, query_as};
use utoipa::ToSchema;

use super::{ids::GlossaryId, keys::random_secret};
use crate::error::{Code, Error, Result};

const LONGEST_NAME: usize = 100;
const MOST_GLOSSARIES: i64 = 1000;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Glossary {
    #[serde(skip)]
    pub id: GlossaryId,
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

/// A name must stand in a URL's path and in a file's name.
fn is_valid(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && !name.ends_with(' ')
        && name.chars().count() <= LONGEST_NAME
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || " -_.".contains(c))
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
    let inserted = query!(
        "insert into glossaries (owner, name) select $1, $2
        where (select count(*) from glossaries where owner = $1) < $3 on conflict do nothing",
        owner,
        name,
        MOST_GLOSSARIES,
    )
    .execute(pool)
    .await?;
    let is_new = inserted.rows_affected() > 0;
    if !is_new && find(pool, owner, name).await?.is_none() {
        return Err(Code::LimitExceeded.because(format!(
            "you have {MOST_GLOSSARIES} glossaries; delete some first"
        )));
    }
    Ok(is_new)
}

pub async fn find(pool: &PgPool, owner: &str, name: &str) -> Result<Option<Glossary>> {
    let valid_name = is_valid(name).then_some(name);
    let glossary = query_as!(
        Glossary,
        "select id, name, accepted, rejected, version, created_at, updated_at,
            '/dictionaries/' || token as link
        from glossaries where owner = $1 and name = $2",
        owner,
        valid_name,
    );
    Ok(glossary.fetch_optional(pool).await?)
}

pub async fn get(pool: &PgPool, owner: &str, name: &str) -> Result<Glossary> {
    find(pool, owner, name).await?.ok_or_else(|| {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        Code::NotFound.because(format!(
            "there is no glossary {name:?}; PUT /glossaries/NAME makes one"
        ))
    })
}

pub async fn list(pool: &PgPool, owner: &str) -> Result<Vec<Glossary>> {
    let glossaries = query_as!(
        Glossary,
        "select id, name, accepted, rejected, version, created_at, updated_at,
            '/dictionaries/' || token as link
        from glossaries where owner = $1 order by name",
        owner,
    );
    Ok(glossaries.fetch_all(pool).await?)
}

pub async fn delete(pool: &PgPool, id: GlossaryId) -> Result<()> {
    query!("delete from glossaries where id = $1", id.uuid())
        .execute(pool)
        .await?;
    Ok(())
}

/// Gives the glossary a link unless it has one.
pub async fn share(pool: &PgPool, id: GlossaryId) -> Result<()> {
    let token = BASE64_URL_SAFE_NO_PAD.encode(random_secret()?);
    query!(
        "update glossaries set token = coalesce(token, $2) where id = $1",
        id.uuid(),
        token
    )
    .execute(pool)
    .await?;
    Ok(())
}

pub async fn revoke_link(pool: &PgPool, id: GlossaryId) -> Result<()> {
    query!(
        "update glossaries set token = null where id = $1",
        id.uuid()
    )
    .execute(pool)
    .await?;
    Ok(())
}

pub async fn by_token(pool: &PgPool, token: &str) -> Result<Glossary> {
    // Postgres refuses text with a NUL.
    let valid_token = (!token.contains('\0')).then_some(token);
    let glossary = query_as!(
        Glossary,
        "select id, name, accepted, rejected, version, created_at, updated_at,
            '/dictionaries/' || token as link
        from glossaries where token = $1",
        valid_token,
    );
    glossary
        .fetch_optional(pool)
        .await?
        .ok_or_else(|| Code::NotFound.because("the link is unknown or has been revoked"))
}
