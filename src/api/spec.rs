//! The parts of the OpenAPI document that no handler's types give: bodies that are streamed or
//! served as stored, the key, and the problem document that any operation can answer with.

use std::collections::BTreeMap;

use strum::VariantArray;
use termsift_glossary::{Format, listing::Selection};
use termsift_mine::{PageOutcome, PageStatus};
use utoipa::{
    IntoResponses, OpenApi, PartialSchema, ToSchema,
    openapi::{
        self, Content, ContentBuilder, HeaderBuilder, KnownFormat, Ref, RefOr, Response,
        ResponseBuilder, Schema, SchemaFormat,
        path::{Operation, Parameter},
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};

use super::problem::{self, Problem};
use crate::{
    options::Options,
    store::{record::Status, results::RankedQuery},
};

const LEFT_OUT: &str = "Termsift-Left-Out";

#[derive(OpenApi)]
#[openapi(
    info(title = "termsift", description = "Finds a field's terms in a search click log or in documents."),
    components(schemas(Problem, Status, PageStatus, Format, Selection)),
    security((), ("key" = [])),
)]
pub struct Base;

pub fn complete(spec: &mut openapi::OpenApi) {
    let key = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    spec.components
        .get_or_insert_default()
        .add_security_scheme("key", key);
    let content = ContentBuilder::new()
        .schema(Some(Ref::from_schema_name("Problem")))
        .build();
    let problem = ResponseBuilder::new()
        .description("A problem document")
        .content(problem::MEDIA_TYPE, content)
        .build();
    for path in spec.paths.paths.values_mut() {
        for operation in [
            &mut path.get,
            &mut path.post,
            &mut path.put,
            &mut path.patch,
            &mut path.delete,
        ]
        .into_iter()
        .flatten()
        {
            offer_bytes(operation);
            operation
                .responses
                .responses
                .insert("default".into(), problem.clone().into());
            for parameter in operation.parameters.iter_mut().flatten() {
                if let RefOr::T(Parameter {
                    schema: Some(schema),
                    ..
                }) = parameter
                {
                    widen_unsigned(schema);
                }
            }
        }
    }
    spec.components
        .get_or_insert_default()
        .schemas
        .values_mut()
        .for_each(widen_unsigned);
}

/// Generators of clients know few media types, and take a response's first. So a file is bytes
/// before all else.
fn offer_bytes(operation: &mut Operation) {
    const BYTES: &str = "application/octet-stream";
    if let Some(RefOr::T(body)) = &mut operation.request_body
        && body.content.remove("text/plain").is_some()
    {
        body.content.insert(BYTES.into(), file().into());
    }
    if let Some(RefOr::T(Response {
        content, headers, ..
    })) = operation.responses.responses.get_mut("200")
        && (headers.contains_key(LEFT_OUT) || content.keys().eq(["image/svg+xml"]))
    {
        content.shift_insert(0, BYTES.into(), file().into());
    }
}

fn file() -> Content {
    ContentBuilder::new().schema(Some(File::schema())).build()
}

/// utoipa calls a `u32` an `int32`, which leaves out the upper half of its range.
fn widen_unsigned(schema: &mut RefOr<Schema>) {
    let RefOr::T(Schema::Object(object)) = schema else {
        return;
    };
    if object.format == Some(SchemaFormat::KnownFormat(KnownFormat::Int32))
        && object.minimum.is_some()
    {
        object.format = Some(SchemaFormat::KnownFormat(KnownFormat::Int64));
        object.maximum.get_or_insert(u32::MAX.into());
    }
    object.properties.values_mut().for_each(widen_unsigned);
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(#[expect(dead_code, reason = "only describes a body")] Vec<u8>);

/// An export, whose media type depends on its format.
pub struct Download;

impl IntoResponses for Download {
    fn responses() -> BTreeMap<String, RefOr<Response>> {
        let left_out = HeaderBuilder::new().schema(Some(u32::schema()));
        let left_out = left_out
            .description(Some("How many written forms the format cannot hold"))
            .build();
        let response = ResponseBuilder::new()
            .description("The file")
            .header(LEFT_OUT, left_out);
        let media_types = Format::VARIANTS.iter().map(|format| format.file_type().0);
        let response = media_types.fold(response, |response, kind| response.content(kind, file()));
        BTreeMap::from([("200".into(), response.build().into())])
    }
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes a body")]
pub struct JobForm {
    /// One or more files of a click log.
    #[schema(required = false, inline)]
    log: Vec<File>,
    /// Queries or terms of the field, one a line.
    #[schema(required = false, value_type = String, format = Binary)]
    seeds: File,
    /// The log's pages, as JSON Lines or WARC, in place of a crawl.
    #[schema(required = false, inline)]
    pages: Vec<File>,
    /// Documents to mine, in place of a log.
    #[schema(required = false, inline)]
    corpus: Vec<File>,
    /// One a line, added to the option of this name.
    #[schema(required = false, value_type = String, format = Binary)]
    negative_seeds: File,
    /// One a line, added to the option of this name.
    #[schema(required = false, value_type = String, format = Binary)]
    dictionary: File,
    /// One a line, added to the option of this name.
    #[schema(required = false, value_type = String, format = Binary)]
    stop_list: File,
    #[schema(required = false)]
    options: Options,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes a body")]
pub struct LogForm {
    /// One or more files of a click log.
    #[schema(inline)]
    log: Vec<File>,
    /// Only the options for reading apply.
    #[schema(required = false)]
    options: Options,
}

macro_rules! list {
    ($list:ident, $field:ident, $item:ty) => {
        #[derive(ToSchema)]
        #[expect(dead_code, reason = "only describes a body")]
        pub struct $list {
            $field: Vec<$item>,
            /// How many there are, on all pages.
            total: u64,
        }
    };
}

list!(QueryList, queries, RankedQuery);
list!(PageList, pages, PageOutcome);
