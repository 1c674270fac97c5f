//! The parts of the OpenAPI document that no handler's types give: bodies that are streamed or served as stored, the
//! key, and the problem document that any operation can answer with.

use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, ContentBuilder, Ref, ResponseBuilder,
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};

use super::problem::{self, Problem};
use crate::{
    pipeline::{Options, PageOutcome, PageStatus},
    store::{record::Status, results::RankedQuery},
    terms::term::Term,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "termsift", description = "Finds a field's terms in a search click log or in documents."),
    components(schemas(Problem, Status, PageStatus)),
    security((), ("key" = [])),
)]
pub struct Base;

pub fn complete(spec: &mut openapi::OpenApi) {
    let key = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    spec.components.get_or_insert_default().add_security_scheme("key", key);
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let problem =
        ResponseBuilder::new().description("A problem document").content(problem::MEDIA_TYPE, content).build();
    for path in spec.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(#[expect(dead_code, reason = "only describes a body")] Vec<u8>);

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes a body")]
pub struct JobForm {
    /// One or more files of a click log.
    #[schema(required = false, inline)]
    log: Vec<File>,
    /// Queries or terms of the field, one a line.
    #[schema(required = false, inline)]
    seeds: File,
    /// The log's pages, as JSON Lines or WARC, in place of a crawl.
    #[schema(required = false, inline)]
    pages: Vec<File>,
    /// Documents to mine, in place of a log.
    #[schema(required = false, inline)]
    corpus: Vec<File>,
    /// One a line, added to the option of this name.
    #[schema(required = false, inline)]
    negative_seeds: File,
    /// One a line, added to the option of this name.
    #[schema(required = false, inline)]
    dictionary: File,
    /// One a line, added to the option of this name.
    #[schema(required = false, inline)]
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

list!(TermList, terms, Term);
list!(QueryList, queries, RankedQuery);
list!(PageList, pages, PageOutcome);
