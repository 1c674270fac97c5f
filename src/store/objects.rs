//! Where files are: the storage for uploads, which is a folder or an S3 bucket, and the places in
//! which a job may name files that are there already.

use std::{
    io,
    path::{Path as FilePath, PathBuf},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use object_store::{
    ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder,
    local::LocalFileSystem, path::Path,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use termsift_input::{error as mining, limits::exceeded, stream::Input};
use tokio::runtime::Handle;
use url::Url;

use super::{
    folders::private_folder,
    ids::JobId,
    object_errors::of_named,
    pieces::{self, Layout},
    record::{Part, Upload},
};
use crate::{
    crawl::install_crypto,
    error::{Code, Result},
};

/// A folder of an object store.
#[derive(Clone)]
struct Folder {
    objects: Arc<dyn ObjectStore>,
    /// The scheme and the bucket, as in `s3://lake` or `file://`.
    store: String,
    path: Path,
}

/// The store of a URL, and the path within it. A path cannot hold `..`, however that is escaped.
fn locate(url: &Url) -> Option<(String, Path)> {
    let is_plain = url.query().is_none() && url.fragment().is_none() && url.username().is_empty();
    let store = match (url.scheme(), url.host_str()) {
        ("file", None) => "file://".into(),
        ("s3", Some(bucket)) if url.port().is_none() => format!("s3://{bucket}"),
        _ => return None,
    };
    Some((
        store,
        Path::from_url_path(url.path()).ok().filter(|_| is_plain)?,
    ))
}

/// Names that begin with `.` or `_` are a lake's bookkeeping.
fn is_hidden(file: &Path, folder: &Path) -> bool {
    let mut names = file.prefix_match(folder).into_iter().flatten();
    names.any(|name| name.as_ref().starts_with(['.', '_']))
}

impl Folder {
    /// S3's address and keys come from the usual `AWS_*` variables.
    fn at(url: &Url, setting: &str) -> Result<Self> {
        let invalid = |cause: &str| Code::InvalidOptions.because(format!("{setting}: {cause}"));
        let (store, path) = locate(url)
            .ok_or_else(|| invalid("expected a URL such as file:///srv/x or s3://bucket/x"))?;
        let objects: Arc<dyn ObjectStore> = match url.host_str() {
            None => Arc::new(LocalFileSystem::new().with_fsync(true)),
            Some(bucket) => {
                install_crypto();
                // A job is handed back and tried again if the storage stays away, so a request need
                // not wait long.
                let retry = RetryConfig {
                    max_retries: 5,
                    retry_timeout: Duration::from_secs(20),
                    ..Default::default()
                };
                let builder = AmazonS3Builder::from_env()
                    .with_bucket_name(bucket)
                    .with_retry(retry);
                Arc::new(
                    builder
                        .build()
                        .map_err(|error| invalid(&error.to_string()))?,
                )
            }
        };
        Ok(Self {
            objects,
            store,
            path,
        })
    }

    fn holds(&self, store: &str, path: &Path) -> bool {
        self.store == store && path.prefix_matches(&self.path)
    }

    fn named_upload(&self, part: Part, file: &ObjectMeta) -> Upload {
        let escaped = utf8_percent_encode(file.location.as_ref(), NON_ALPHANUMERIC);
        Upload {
            part,
            name: format!("{}/{}", self.store, file.location),
            path: format!("{}/{escaped}", self.store),
            bytes: file.size,
            is_named: true,
        }
    }

    fn join(&self, name: &str) -> Path {
        self.path.parts().chain(Path::from(name).parts()).collect()
    }
}

#[derive(Clone)]
pub struct Storage {
    uploads: Folder,
    /// The same folder, if it is on a disk.
    on_disk: Option<PathBuf>,
    inputs: Vec<Folder>,
}

impl Storage {
    pub fn in_folder(folder: &FilePath) -> Result<Self> {
        private_folder(folder)?;
        let folder = folder.canonicalize()?;
        let url = Url::from_directory_path(&folder)
            .map_err(|()| Code::Internal.because("a path is not absolute"))?;
        Ok(Self {
            uploads: Folder::at(&url, "the folder for uploads")?,
            on_disk: Some(folder),
            inputs: Vec::new(),
        })
    }

    /// Fails at once if files cannot be written there.
    pub async fn at(url: &Url) -> Result<Self> {
        let folder = Folder::at(url, "--storage-url")?;
        if let Some(folder) = url.to_file_path().ok().filter(|_| url.scheme() == "file") {
            return Self::in_folder(&folder.join("uploads"));
        }
        let uploads = Folder {
            path: folder.join("uploads"),
            ..folder
        };
        let probe = uploads.join("probe");
        let write = async {
            uploads
                .objects
                .put(&probe, Bytes::new().into())
                .await
                .and(uploads.objects.delete(&probe).await)
        };
        write.await.map_err(|error| {
            Code::Unavailable.because(format!(
                "cannot write to --storage-url; check the bucket and the AWS_* variables: {error}"
            ))
        })?;
        Ok(Self {
            uploads,
            on_disk: None,
            inputs: Vec::new(),
        })
    }

    pub fn with_inputs(self, prefixes: &[Url]) -> Result<Self> {
        let inputs = prefixes
            .iter()
            .map(|url| Folder::at(url, "--input-prefixes"))
            .collect::<Result<Vec<_>>>()?;
        let overlaps = |input: &Folder| {
            input.holds(&self.uploads.store, &self.uploads.path)
                || self.uploads.holds(&input.store, &input.path)
        };
        if inputs.iter().any(overlaps) {
            let detail = "--input-prefixes covers the uploads, which would let one owner read another's; narrow it";
            return Err(Code::InvalidOptions.because(detail));
        }
        Ok(Self { inputs, ..self })
    }

    /// Writes a file, which is durable when this returns.
    pub async fn write(
        &self,
        path: &str,
        body: impl Stream<Item = Result<Bytes>> + Unpin,
    ) -> Result<()> {
        pieces::write(&self.uploads.objects, &self.uploads.join(path), body).await
    }

    fn allowed(&self, url: &str) -> Result<(&Folder, Path)> {
        let found = Url::parse(url)
            .ok()
            .as_ref()
            .and_then(locate)
            .and_then(|(store, path)| {
                Some((
                    self.inputs
                        .iter()
                        .find(|folder| folder.holds(&store, &path))?,
                    path,
                ))
            });
        let detail = "a job cannot name this URL; the operator can widen --input-prefixes";
        found.ok_or_else(|| Code::InvalidOptions.because(detail).within(url))
    }

    /// The file at a URL, or those below it if it ends in a slash, without the empty and the hidden
    /// ones.
    pub async fn find(&self, part: Part, url: &str, most: usize) -> Result<Vec<Upload>> {
        let (folder, path) = self.allowed(url)?;
        let found = if url.ends_with('/') {
            folder
                .objects
                .list(Some(&path))
                .take(most + 1)
                .try_collect()
                .await
        } else {
            folder.objects.head(&path).await.map(|file| vec![file])
        };
        let mut files = found.map_err(|error| of_named(error).within(url))?;
        if files.len() > most {
            return Err(exceeded("the number of files", most, "--max-entries")
                .within(url)
                .into());
        }
        if url.ends_with('/') {
            files.retain(|file| file.size > 0 && !is_hidden(&file.location, &path));
        }
        if files.is_empty() {
            return Err(Code::UnreadableInput
                .because("the folder has no files")
                .within(url));
        }
        files.sort_by(|a, b| a.location.cmp(&b.location));
        Ok(files
            .iter()
            .map(|file| folder.named_upload(part, file))
            .collect())
    }

    /// Opens each file when it is reached. For use off the async runtime, to which `runtime` leads.
    pub fn inputs(
        &self,
        files: Vec<Upload>,
        runtime: Handle,
    ) -> impl Iterator<Item = mining::Result<Input<'static>>> + Send + use<> {
        let storage = self.clone();
        files.into_iter().map(move |file| {
            let (folder, path, layout) = match file.is_named {
                true => storage
                    .allowed(&file.path)
                    .map(|(folder, path)| (folder, path, Layout::Whole))?,
                false => (
                    &storage.uploads,
                    storage.uploads.join(&file.path),
                    Layout::Pieces,
                ),
            };
            let objects = Arc::clone(&folder.objects);
            let reader = pieces::Reader::open(objects, path, layout, file.bytes, runtime.clone());
            Ok(Input::new(
                &file.name,
                reader.map_err(|error| error.within(&file.name))?,
            ))
        })
    }

    /// Removes a job's uploads.
    pub async fn remove(&self, id: JobId) -> Result<()> {
        let Some(folder) = &self.on_disk else {
            let objects = &self.uploads.objects;
            let files = objects
                .list(Some(&self.uploads.join(&id.to_string())))
                .map_ok(|file| file.location);
            return Ok(objects
                .delete_stream(files.boxed())
                .try_for_each(async |_| Ok(()))
                .await?);
        };
        // A listing would not show half-written files.
        match tokio::fs::remove_dir_all(folder.join(id.to_string())).await {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Code::Unavailable.because(error.to_string()))
            }
            _ => Ok(()),
        }
    }
}
