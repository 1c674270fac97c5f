//! API keys. A key is 256 random bits, so a plain hash of it is enough; the key itself is never
//! stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};
use sqlx::{PgPool, query, query_as, query_scalar};

use super::ids::KeyId;
use crate::error::{Code, Result};

/// The owner of what is made without a key.
pub const LOCAL_OWNER: &str = "local";

pub struct Key {
    pub id: KeyId,
    pub owner: String,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

pub fn random_secret() -> Result<[u8; 32]> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| Code::Internal.because(format!("no randomness: {error}")))?;
    Ok(secret)
}

fn hash(key: &str) -> Vec<u8> {
    Sha256::digest(key).to_vec()
}

/// Returns the key's id, and the key.
pub async fn create(pool: &PgPool, owner: &str) -> Result<(KeyId, String)> {
    let id = KeyId::random();
    let key = format!("tsk_{}", BASE64_URL_SAFE_NO_PAD.encode(random_secret()?));
    query!(
        "insert into api_keys (id, owner, sha256) values ($1, $2, $3)",
        id.uuid(),
        owner,
        hash(&key)
    )
    .execute(pool)
    .await?;
    Ok((id, key))
}

/// Whether an owner has any job, log or glossary.
pub async fn has_data(pool: &PgPool, owner: &str) -> Result<bool> {
    let has_data = query_scalar!(
        r#"select exists (select from jobs where owner = $1)
            or exists (select from glossaries where owner = $1) as "has_data!""#,
        owner,
    );
    Ok(has_data.fetch_one(pool).await?)
}

pub async fn list(pool: &PgPool) -> Result<Vec<Key>> {
    let keys = query_as!(
        Key,
        "select id, owner, created_at, revoked_at from api_keys order by created_at"
    );
    Ok(keys.fetch_all(pool).await?)
}

/// Revokes a key, given itself or its id.
pub async fn revoke(pool: &PgPool, key_or_id: &str) -> Result<()> {
    let revoked = query!(
        "update api_keys set revoked_at = coalesce(revoked_at, now())
        where id::text = $1 or sha256 = $2",
        key_or_id,
        hash(key_or_id),
    )
    .execute(pool)
    .await?;
    if revoked.rows_affected() == 0 {
        return Err(
            Code::NotFound.because("there is no such key; `termsift keys list` shows the ids")
        );
    }
    Ok(())
}

/// The owner of a live key, and whether any key has ever been made.
pub async fn look_up(pool: &PgPool, key: &str) -> Result<(Option<String>, bool)> {
    let found = query!(
        r#"select (select owner from api_keys where sha256 = $1 and revoked_at is null) as owner,
            exists (select from api_keys) as "has_keys!""#,
        hash(key),
    )
    .fetch_one(pool)
    .await?;
    Ok((found.owner, found.has_keys))
}
