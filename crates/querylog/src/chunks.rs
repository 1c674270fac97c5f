//! A click graph as compressed chunks, the form in which it is stored. Each of its arrays is a
//! section of little-endian values, cut into pieces that zstd compresses and checksums one by one.

use std::borrow::Cow;

use bytemuck::Pod;
use rayon::prelude::*;
use termsift_input::{
    error::{Code, Result},
    strings::Strings,
};
use termsift_rank::Links;

use super::{
    graph::{Bots, ClickGraph},
    titles::Titles,
    url_texts::UrlTexts,
};

/// Raised with every change to the sections, or to the fold or the hash behind their order. Format
/// 1 has no sections of titles or bots, and reads as a graph that has none.
pub const FORMAT_VERSION: i16 = 2;
const CHUNK_BYTES: usize = 4 << 20;
const _: () = assert!(
    cfg!(target_endian = "little"),
    "sections are stored as they lie in memory"
);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    pub section: String,
    /// Orders the chunks of a section.
    pub position: i32,
    pub bytes: Vec<u8>,
}

/// Makes one piece of a section, when its turn comes.
type Piece<'a> = Box<dyn Fn() -> Cow<'a, [u8]> + Send + Sync + 'a>;

fn pieces<T: Pod + Sync>(values: &[T]) -> Vec<Piece<'_>> {
    let pieces = bytemuck::cast_slice(values).chunks(CHUNK_BYTES);
    pieces
        .map(|piece| Box::new(move || Cow::Borrowed(piece)) as Piece)
        .collect()
}

/// The pieces of the URLs' text, as if it lay end to end.
fn url_pieces<'a>(urls: &'a UrlTexts, lengths: &[u32]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (index, &length) in lengths.iter().enumerate() {
        while pieces.len() * CHUNK_BYTES < start + length as usize {
            let skipped = pieces.len() * CHUNK_BYTES - start;
            pieces.push(Box::new(move || {
                let mut piece = Vec::with_capacity(CHUNK_BYTES);
                let mut skipped = skipped;
                for url in urls.from(index) {
                    let rest = &url.as_bytes()[std::mem::take(&mut skipped)..];
                    piece.extend_from_slice(&rest[..rest.len().min(CHUNK_BYTES - piece.len())]);
                    if piece.len() == CHUNK_BYTES {
                        break;
                    }
                }
                Cow::Owned(piece)
            }) as Piece);
        }
        start += length as usize;
    }
    pieces
}

/// Passes each chunk of a graph that has kept its URLs to `take` as soon as it is made, in no
/// order.
pub fn encode(graph: &ClickGraph, take: impl Fn(Chunk) -> Result<()> + Sync) -> Result<()> {
    let Some(urls) = &graph.url_texts else {
        return Err(Code::Internal.because("a graph without its URLs cannot be stored"));
    };
    let lengths = |texts: &mut dyn Iterator<Item = &str>| {
        texts.map(|text| text.len() as u32).collect::<Vec<_>>()
    };
    let degrees = |links: &Links| {
        links
            .indptr()
            .raw_storage()
            .windows(2)
            .map(|at| at[1] - at[0])
            .collect::<Vec<_>>()
    };
    let (url_lengths, (query_lengths, [user_degrees, url_degrees])) = rayon::join(
        || lengths(&mut urls.from(0)),
        || {
            (
                lengths(&mut graph.queries.iter()),
                [&graph.users, &graph.urls].map(degrees),
            )
        },
    );
    let Titles {
        rows: title_rows,
        texts: titles,
        urls: title_urls,
    } = &graph.titles;
    let [title_lengths, title_url_lengths] =
        [titles, title_urls].map(|texts| lengths(&mut texts.iter()));
    let sections = [
        ("query.keys", pieces(&graph.query_keys)),
        ("searches", pieces(&graph.searches)),
        ("query.text", pieces(graph.queries.joined().as_bytes())),
        ("query.lengths", pieces(&query_lengths)),
        ("url.text", url_pieces(urls, &url_lengths)),
        ("url.lengths", pieces(&url_lengths)),
        ("user.degrees", pieces(&user_degrees)),
        ("user.queries", pieces(graph.users.indices())),
        ("user.counts", pieces(graph.users.data())),
        ("url.degrees", pieces(&url_degrees)),
        ("url.queries", pieces(graph.urls.indices())),
        ("url.counts", pieces(graph.urls.data())),
        ("title.rows", pieces(title_rows)),
        ("title.text", pieces(titles.joined().as_bytes())),
        ("title.lengths", pieces(&title_lengths)),
        ("title.url.text", pieces(title_urls.joined().as_bytes())),
        ("title.url.lengths", pieces(&title_url_lengths)),
        ("bot.users", pieces(&graph.bots.users)),
        ("bot.clicks", pieces(&graph.bots.clicks)),
    ];
    let all = sections
        .iter()
        .flat_map(|(section, pieces)| pieces.iter().zip(0..).map(move |piece| (section, piece)));
    all.par_bridge()
        .try_for_each(|(&section, (piece, position))| {
            let mut compressor = zstd::bulk::Compressor::new(1)?;
            compressor.include_checksum(true)?;
            take(Chunk {
                section: section.into(),
                position,
                bytes: compressor.compress(&piece())?,
            })
        })
}

/// `chunks` must be in the order of their positions.
pub fn decode(version: i16, chunks: &[Chunk], keep_urls: bool) -> Result<ClickGraph> {
    if version > FORMAT_VERSION {
        return Err(Code::IncompatibleData.because(format!(
            "the log is stored in format {version}, and this termsift reads up to {FORMAT_VERSION}; upgrade termsift"
        )));
    }
    let strings = |name: &str| {
        let text = String::from_utf8(section(chunks, &format!("{name}.text"))?).ok()?;
        Strings::from_parts(text, &section::<u32>(chunks, &format!("{name}.lengths"))?)
    };
    let graph = || {
        let query_keys: Vec<u64> = section(chunks, "query.keys")?;
        let links = |name: &str| {
            let degrees: Vec<u32> = section(chunks, &format!("{name}.degrees"))?;
            let ends = degrees.iter().scan(0u32, |end, &degree| {
                *end = end.wrapping_add(degree);
                Some(*end)
            });
            let starts = [0].into_iter().chain(ends).collect();
            let queries = section(chunks, &format!("{name}.queries"))?;
            let counts = section(chunks, &format!("{name}.counts"))?;
            Links::try_new((degrees.len(), query_keys.len()), starts, queries, counts).ok()
        };
        let url_texts = || {
            if keep_urls {
                Some(Some(UrlTexts::in_order(strings("url")?)))
            } else {
                Some(None)
            }
        };
        let ((queries, url_texts), (users, urls)) = rayon::join(
            || (strings("query"), url_texts()),
            || (links("user"), links("url")),
        );
        let queries = queries?;
        let url_texts = url_texts?;
        let users = users?;
        let urls = urls?;
        let searches: Vec<u32> = section(chunks, "searches")?;
        let titles = Titles {
            rows: section(chunks, "title.rows")?,
            texts: strings("title")?,
            urls: strings("title.url")?,
        };
        let bots = Bots {
            users: section(chunks, "bot.users")?,
            clicks: section(chunks, "bot.clicks")?,
        };
        let is_whole = [queries.len(), searches.len()] == [query_keys.len(); 2]
            && [titles.texts.len(), titles.urls.len()] == [titles.rows.len(); 2]
            && url_texts
                .as_ref()
                .is_none_or(|texts| texts.count() == urls.rows());
        is_whole.then_some(ClickGraph {
            queries,
            query_keys,
            searches,
            users,
            urls,
            url_texts,
            titles,
            bots,
            whole: None,
        })
    };
    graph().ok_or_else(|| Code::Internal.because("the stored log is damaged; upload it again"))
}

fn section<T: Pod>(chunks: &[Chunk], name: &str) -> Option<Vec<T>> {
    let pieces: Vec<&[u8]> = chunks
        .iter()
        .filter(|chunk| chunk.section == name)
        .map(|chunk| &chunk.bytes[..])
        .collect();
    let Some(last) = pieces.last() else {
        return Some(Vec::new());
    };
    let last_length = zstd::zstd_safe::get_frame_content_size(last)
        .ok()??
        .min(CHUNK_BYTES as u64) as usize;
    let mut values =
        bytemuck::zeroed_vec(((pieces.len() - 1) * CHUNK_BYTES + last_length) / size_of::<T>());
    let targets = bytemuck::cast_slice_mut::<T, u8>(&mut values).par_chunks_mut(CHUNK_BYTES);
    let unpack = |(target, piece): (&mut [u8], &[u8])| {
        zstd::bulk::decompress_to_buffer(piece, target).is_ok_and(|length| length == target.len())
    };
    targets.zip(pieces).all(unpack).then_some(values)
}
