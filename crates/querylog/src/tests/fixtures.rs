//! A table of text, written in each container.

use std::sync::Arc;

use parquet::{
    data_type::{ByteArray, ByteArrayType},
    file::{properties::WriterProperties, writer::SerializedFileWriter},
    schema::parser::parse_message_type,
};
use serde_json::{Map, Value};

pub type Table = Vec<Vec<String>>;

/// Rows on lines, and cells between bars.
pub fn table(text: &str) -> Table {
    text.lines()
        .map(|line| line.split('|').map(String::from).collect())
        .collect()
}

pub fn tsv(rows: &Table) -> String {
    rows.iter().map(|row| row.join("\t") + "\n").collect()
}

/// Quoted only where needed, with CRLF, as spreadsheets save it.
pub fn csv(rows: &Table, separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    rows.iter()
        .for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// An empty cell has no key.
pub fn objects(rows: &Table) -> Vec<Value> {
    let object = |row: &Vec<String>| {
        let cells = rows[0].iter().zip(row).filter(|(_, cell)| !cell.is_empty());
        Value::Object(
            cells
                .map(|(key, cell)| (key.clone(), cell.as_str().into()))
                .collect::<Map<_, _>>(),
        )
    };
    rows[1..].iter().map(object).collect()
}

pub fn json_lines(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

pub fn xlsx(sheets: &[&Table]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for rows in sheets {
        let sheet = workbook.add_worksheet();
        for (row, at) in rows.iter().zip(0..) {
            for (cell, column) in row.iter().zip(0..) {
                match cell.parse::<u32>() {
                    Ok(number) if number.to_string() == *cell => {
                        sheet.write_number(at, column, number).unwrap()
                    }
                    _ => sheet.write_string(at, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

pub fn parquet(rows: &Table) -> Vec<u8> {
    let fields: String = rows[0]
        .iter()
        .map(|name| format!("required binary {name} (UTF8);"))
        .collect();
    let schema = Arc::new(parse_message_type(&format!("message log {{ {fields} }}")).unwrap());
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema, Arc::new(WriterProperties::default()))
            .unwrap();
    for run in rows[1..].chunks(500) {
        let mut group = writer.next_row_group().unwrap();
        for at in 0..rows[0].len() {
            let cells: Vec<ByteArray> = run.iter().map(|row| row[at].as_str().into()).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column
                .typed::<ByteArrayType>()
                .write_batch(&cells, None, None)
                .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xFEFF]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(bytes_of)
        .collect()
}

pub const UBI_QUERIES: &str = r#"{"index": {"_index": "ubi_queries"}}
{"query_id": "1", "client_id": "ann", "user_query": "rice", "timestamp": "2024-03-01T10:00:00Z"}
{"query_id": "2", "client_id": "bo", "user_query": "稻飞虱", "timestamp": "2024-03-02T10:00:00Z"}
"#;

pub const UBI_EVENTS: &str = r#"{"index": {"_index": "ubi_events"}}
{"action_name": "impression", "query_id": "2", "event_attributes": {"object": {"object_id": "B2"}}}
{"action_name": "click", "query_id": "1", "timestamp": 1709287200000, "event_attributes": {"object": {"object_id": "B1"}}}
{"action_name": "click", "user_query": "wheat", "client_id": "ann", "event_attributes": {"object": {"object_id": 7}}}
{"action_name": "click", "query_id": "9", "event_attributes": {"object": {"object_id": "B3"}}}
"#;
