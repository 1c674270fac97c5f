//! Large values as rows of compressed chunks: a log's graph, and a job's checkpoints.

use futures_util::TryStreamExt;
use sqlx::{PgConnection, PgPool, query};
use termsift_querylog::chunks::Chunk;

use super::ids::JobId;
use crate::error::Result;

/// Stores chunks in place of any that their sections had.
pub async fn replace(
    connection: &mut PgConnection,
    job: JobId,
    format_version: i16,
    chunks: &[Chunk],
) -> Result<()> {
    let sections: Vec<String> = chunks.iter().map(|chunk| chunk.section.clone()).collect();
    query!(
        "delete from chunks where job_id = $1 and section = any($2)",
        job.uuid(),
        &sections
    )
    .execute(&mut *connection)
    .await?;
    for chunk in chunks {
        insert(connection, job, format_version, chunk).await?;
    }
    Ok(())
}

pub async fn insert(
    connection: &mut PgConnection,
    job: JobId,
    format_version: i16,
    chunk: &Chunk,
) -> Result<()> {
    query!(
        "insert into chunks (job_id, section, position, format_version, bytes)
        values ($1, $2, $3, $4, $5)",
        job.uuid(),
        chunk.section,
        chunk.position,
        format_version,
        chunk.bytes,
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// The format version and the chunks of one section, or of all.
pub async fn load(pool: &PgPool, job: JobId, section: Option<&str>) -> Result<(i16, Vec<Chunk>)> {
    let mut rows = query!(
        "select format_version, section, position, bytes from chunks
        where job_id = $1 and ($2::text is null or section = $2)
        order by section, position",
        job.uuid(),
        section,
    )
    .fetch(pool);
    let mut version = 0;
    let mut chunks = Vec::new();
    while let Some(row) = rows.try_next().await? {
        version = row.format_version;
        chunks.push(Chunk {
            section: row.section,
            position: row.position,
            bytes: row.bytes,
        });
    }
    Ok((version, chunks))
}

pub async fn delete(connection: &mut PgConnection, job: JobId) -> Result<()> {
    query!("delete from chunks where job_id = $1", job.uuid())
        .execute(connection)
        .await?;
    Ok(())
}
