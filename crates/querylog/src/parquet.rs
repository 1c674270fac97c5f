//! Tables in Parquet. Row groups are read in parallel, and only the columns that the layout uses.

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use parquet::{
    errors::ParquetError,
    file::{
        metadata::ParquetMetaDataReader,
        reader::{FileReader, SerializedFileReader},
        serialized_reader::ReadOptionsBuilder,
    },
    record::{Field, Row},
    schema::types::Type,
};
use rayon::prelude::*;
use termsift_input::{
    error::{Code, Error, Result},
    limits::exceeded,
};

use super::{
    columns::Positions,
    context::{Context, Outcome},
    layout::{self, Layout, SAMPLE_ROWS},
    report::Tally,
};

pub fn read(bytes: Vec<u8>, context: &Context) -> Result<Outcome> {
    let file = open(bytes).map_err(unreadable)?;
    let schema = file.metadata().file_metadata().schema();
    let groups = file.metadata().row_groups();
    let too_large = || exceeded("the log", context.limits.max_log, "--max-log");
    // Dictionaries and run lengths can hold billions of rows in a few bytes, so a row counts as 32
    // bytes at least.
    let size = groups.iter().map(|group| {
        group
            .total_byte_size()
            .max(group.num_rows().saturating_mul(32))
            .max(0) as u64
    });
    if size.fold(0, u64::saturating_add) > context.limits.max_log.as_u64() {
        return Err(too_large());
    }
    let unpacked = AtomicU64::new(0);
    let measure = |line, cells: &[Cow<str>]| {
        let size = cells.iter().map(|cell| cell.len()).sum();
        context.check_line(line, size)?;
        if unpacked.fetch_add(size as u64, Relaxed) > context.limits.max_log.as_u64() {
            Err(too_large())
        } else {
            Ok(())
        }
    };

    let mut sample = vec![
        schema
            .get_fields()
            .iter()
            .map(|field| field.name().to_owned())
            .collect::<Vec<_>>(),
    ];
    for (row, line) in file
        .get_row_iter(None)
        .map_err(unreadable)?
        .take(SAMPLE_ROWS)
        .zip(1..)
    {
        let row = row.map_err(unreadable)?;
        let cells = cells(&row);
        context.check_line(line, cells.iter().map(|cell| cell.len()).max().unwrap_or(0))?;
        sample.push(cells.into_iter().map(Cow::into_owned).collect());
    }
    let found = layout::recognise(&sample, context.options.format, &context.options.columns);
    let layout = found
        .ok_or_else(|| layout::unrecognised(context.options.format))?
        .layout?;

    let Positions {
        query,
        user,
        url,
        clicks,
        date,
        title,
    } = layout.positions;
    let date_if_needed = date.filter(|_| context.options.dates.is_set());
    let mut used: Vec<usize> = [Some(query), user, url, clicks, date_if_needed, title]
        .into_iter()
        .flatten()
        .collect();
    used.sort_unstable();
    used.dedup();
    let fields = used
        .iter()
        .map(|&at| Arc::clone(&schema.get_fields()[at]))
        .collect();
    let projection = Type::group_type_builder(schema.name())
        .with_fields(fields)
        .build()
        .map_err(unreadable)?;
    let moved = |at: Option<usize>| used.binary_search(&at?).ok();
    let query = moved(Some(query)).unwrap_or_default();
    let positions = Positions {
        query,
        user: moved(user),
        url: moved(url),
        clicks: moved(clicks),
        date: moved(date),
        title: moved(title),
    };
    let projected = Layout {
        positions,
        width: 0..=used.len(),
        header: None,
        ..layout
    };

    let first_lines: Vec<u64> = groups
        .iter()
        .scan(1, |next, group| {
            Some(std::mem::replace(
                next,
                *next + group.num_rows().max(0) as u64,
            ))
        })
        .collect();
    let tallies = first_lines
        .into_par_iter()
        .enumerate()
        .map(|(index, first_line)| {
            let group = file.get_row_group(index).map_err(unreadable)?;
            let mut reader = context.row_reader();
            for (row, line) in group
                .get_row_iter(Some(projection.clone()))
                .map_err(unreadable)?
                .zip(first_line..)
            {
                let row = row.map_err(unreadable)?;
                let cells = cells(&row);
                measure(line, &cells)?;
                reader.read(&projected, line, &cells);
                context.progress.check()?;
            }
            reader.finish()
        });
    Ok(Outcome::new(
        &layout,
        "parquet",
        tallies.try_reduce(Tally::default, |one, other| Ok(one.merge(other)))?,
    ))
}

/// The parquet crate follows a schema's nesting on the stack, so the schema is measured before it
/// is read.
fn open(bytes: Vec<u8>) -> Result<SerializedFileReader<Bytes>, ParquetError> {
    let refuse = |cause: &str| ParquetError::General(cause.into());
    let footer = bytes
        .strip_suffix(b"PAR1")
        .and_then(<[u8]>::split_last_chunk)
        .and_then(|(rest, length)| {
            rest.get(
                rest.len()
                    .checked_sub(u32::from_le_bytes(*length) as usize)?..,
            )
        });
    // In Thrift: the version, then a list whose length is in its first byte or in a varint after
    // it.
    let schema = match footer {
        Some(
            footer @ ([0x15, ..0x80, 0x19, ..0xF0, ..]
            | [0x15, ..0x80, 0x19, _, ..0x80, ..]
            | [0x15, ..0x80, 0x19, _, _, ..8, ..]),
        ) => ParquetMetaDataReader::decode_schema(footer)?,
        Some([0x15, _, 0x19, ..]) => {
            return Err(refuse(
                "it has over 1,023 columns; export only those of the log",
            ));
        }
        _ => return Err(refuse("it is damaged, cut short or encrypted")),
    };
    if schema
        .columns()
        .iter()
        .any(|column| column.path().parts().len() > 32)
    {
        return Err(refuse(
            "its columns are nested over 32 deep; export only those of the log",
        ));
    }
    SerializedFileReader::new_with_options(
        Bytes::from(bytes),
        ReadOptionsBuilder::new()
            .with_parquet_schema(schema)
            .build(),
    )
}

fn cells(row: &Row) -> Vec<Cow<'_, str>> {
    fn text(field: &Field) -> Cow<'_, str> {
        match field {
            Field::Null => Cow::Borrowed(""),
            Field::Str(text) => Cow::Borrowed(text),
            Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()),
            other => Cow::Owned(other.to_string()),
        }
    }
    row.get_column_iter()
        .map(|(_, field)| text(field))
        .collect()
}

fn unreadable(error: ParquetError) -> Error {
    Code::UnreadableInput.because(format!("the Parquet file cannot be read: {error}"))
}
