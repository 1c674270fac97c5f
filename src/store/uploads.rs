//! Uploaded files, in a folder for each job. A folder is listed in `loose_uploads` from before its first byte until a
//! job takes it over, and again once the job lets it go, so that no crash can leave a file that nothing knows of.

use std::{
    error::Error as _,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use object_store::{GetResultPayload, ObjectStore, ObjectStoreExt, WriteMultipart, local::LocalFileSystem};
use sqlx::PgPool;
use tokio_util::io::{StreamReader, SyncIoBridge};
use url::Url;
use uuid::Uuid;

use super::{cluster::private_folder, record::Upload};
use crate::{
    error::{Code, Error, Result},
    text::input::Input,
};

const PART_BYTES: usize = 5 << 20;
/// How long a folder is kept for an upload that has gone quiet, as when its server was killed.
pub const HOLD_SECONDS: f64 = 30.0;

#[derive(Clone)]
pub struct Storage {
    objects: Arc<dyn ObjectStore>,
    folder: PathBuf,
}

impl Storage {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        private_folder(folder)?;
        Ok(Self {
            objects: Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)),
            folder: folder.into(),
        })
    }

    pub fn at(url: &Url) -> Result<Self> {
        match url.to_file_path() {
            Ok(folder) if url.scheme() == "file" => Self::in_folder(&folder.join("uploads")),
            _ => Err(Code::InvalidOptions.because("--storage-url must be a folder, as in file:///srv/termsift")),
        }
    }

    /// Writes a file, which is on disk when this returns.
    pub async fn write(&self, path: &str, mut body: impl Stream<Item = Result<Bytes>> + Unpin) -> Result<()> {
        let mut writer =
            WriteMultipart::new_with_chunk_size(self.objects.put_multipart(&path.into()).await?, PART_BYTES);
        while let Some(bytes) = body.next().await {
            writer.wait_for_capacity(2).await?;
            writer.put(bytes?);
        }
        writer.finish().await?;
        Ok(())
    }

    /// Opens each upload when it is reached. For use off the async runtime, to which `runtime` leads.
    pub fn inputs(
        &self,
        uploads: Vec<Upload>,
        runtime: tokio::runtime::Handle,
    ) -> impl Iterator<Item = Result<Input<'static>>> + Send + use<> {
        let objects = Arc::clone(&self.objects);
        uploads.into_iter().map(move |upload| {
            Ok(match runtime.block_on(objects.get(&upload.path.into()))?.payload {
                GetResultPayload::File(file, _) => Input::new(upload.name, file),
                GetResultPayload::Stream(stream) => {
                    let stream = stream.map(|bytes| bytes.map_err(|error| Error::from(error).into_io()));
                    Input::new(upload.name, SyncIoBridge::new_with_handle(StreamReader::new(stream), runtime.clone()))
                }
            })
        })
    }

    /// Removes a folder, with the half-written files that a listing would not show.
    pub async fn remove(&self, id: Uuid) -> Result<()> {
        match tokio::fs::remove_dir_all(self.folder.join(id.to_string())).await {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Code::Unavailable.because(error.to_string())),
            _ => Ok(()),
        }
    }

    /// Removes the folders that no job needs.
    pub async fn sweep(&self, pool: &PgPool) -> Result<()> {
        // A log that a retry might have read is not kept for ever.
        let sql = "update jobs set has_uploads = false where kind = 'read' and has_uploads and finished_at < now() - interval '1 day'";
        sqlx::query(sql).execute(pool).await?;
        // An expired hold cannot be renewed or taken over, so nothing can come to need these.
        let sql = "select id from loose_uploads where expires_at <= now()";
        for id in sqlx::query_scalar::<_, Uuid>(sql).fetch_all(pool).await? {
            self.remove(id).await?;
            sqlx::query("delete from loose_uploads where id = $1").bind(id).execute(pool).await?;
        }
        Ok(())
    }
}

/// Starts a hold on folders that are about to be written.
pub async fn hold(pool: &PgPool, ids: &[Uuid]) -> Result<()> {
    let sql = "insert into loose_uploads select unnest($1::uuid[]), now() + make_interval(secs => $2)";
    sqlx::query(sql).bind(ids).bind(HOLD_SECONDS).execute(pool).await?;
    Ok(())
}

/// Makes the holds that are still alive end in `seconds`.
pub async fn extend(pool: &PgPool, ids: &[Uuid], seconds: f64) -> Result<()> {
    let sql = "update loose_uploads set expires_at = now() + make_interval(secs => $2) where id = any($1) and expires_at > now()";
    sqlx::query(sql).bind(ids).bind(seconds).execute(pool).await?;
    Ok(())
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        match (causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind), &error) {
            (_, object_store::Error::NotFound { .. }) => Code::Internal
                .because("an upload is gone from the storage; check that every process has one --storage-url"),
            (Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge), _) => {
                io::Error::from(io::ErrorKind::StorageFull).into()
            }
            _ => {
                tracing::error!(%error, "the storage failed");
                Code::Unavailable.because("the storage cannot be reached just now; try again shortly")
            }
        }
    }
}
