//! The repository's own rules: which crate and folder may use which, and that the committed spec is
//! the served one.

use std::{env, fs};

use crate::support::{Server, cli, repository};

/// From the bottom up. A crate may use only those of lower layers.
const CRATES: [&[&str]; 7] = [
    &["input"],
    &["language", "rank"],
    &["models"],
    &["querylog", "corpus"],
    &["terms"],
    &["glossary"],
    &["mine"],
];

/// The program's folders, from the bottom up. One may use those of its own layer and below.
const FOLDERS: [&[&str]; 4] = [
    &["error"],
    &["options", "store", "postgres", "crawl", "spark"],
    &["jobs"],
    &["cli", "api", "ui", "lib", "main"],
];

fn layer(layers: &[&[&str]], name: &str) -> usize {
    let found = layers.iter().position(|layer| layer.contains(&name));
    found.unwrap_or_else(|| panic!("{name} is in no layer"))
}

#[test]
fn a_crate_uses_only_those_below_it_and_knows_nothing_of_the_outside() {
    for member in fs::read_dir(repository("crates")).unwrap().flatten() {
        let name = member.file_name().into_string().unwrap();
        let manifest = fs::read_to_string(member.path().join("Cargo.toml")).unwrap();
        for key in manifest
            .lines()
            .filter_map(|line| line.split(['.', ' ']).next())
        {
            if let Some(used) = key.strip_prefix("termsift-") {
                assert!(
                    layer(&CRATES, used) < layer(&CRATES, &name),
                    "{name} uses {used}"
                );
            }
            let outside = [
                "axum",
                "clap",
                "futures-util",
                "http",
                "object_store",
                "reqwest",
                "sqlx",
                "tokio",
            ];
            assert!(!outside.contains(&key), "{name} uses {key}");
        }
    }
}

/// The top-level modules that `crate::a` and `crate::{a, b::{c, d}}` name.
fn modules_used(source: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    for path in source.split("crate::").skip(1) {
        let mut depth = 0;
        starts.push(path);
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => starts.push(path[at + 1..].trim_start()),
                _ => {}
            }
        }
    }
    let names = starts.into_iter().filter_map(|start| {
        start
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    });
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn a_folder_uses_only_those_beside_and_below_it() {
    assert_eq!(
        modules_used("use crate::{a::{b, c}, d,\n}; crate::e::f(g, h)"),
        ["a", "d", "e"]
    );
    let root = repository("src/");
    let is_product =
        |entry: &walkdir::DirEntry| entry.path().file_stem().is_none_or(|name| name != "tests");
    for file in walkdir::WalkDir::new(&root)
        .into_iter()
        .filter_entry(is_product)
        .flatten()
    {
        let Some(path) = file
            .path()
            .to_str()
            .and_then(|path| path.strip_prefix(&root)?.strip_suffix(".rs"))
        else {
            continue;
        };
        let module = path.split('/').next().unwrap();
        let source = fs::read_to_string(file.path()).unwrap();
        for used in modules_used(&source) {
            assert!(
                layer(&FOLDERS, used) <= layer(&FOLDERS, module),
                "{path} uses {used}"
            );
        }
        let has_sql = ["sqlx::query", "query!(", "query_as!(", "query_scalar!("]
            .iter()
            .any(|call| source.contains(call));
        assert!(module == "store" || !has_sql, "{path} has SQL");
    }
}

#[test]
fn the_committed_spec_is_up_to_date() {
    let path = repository("openapi/openapi.json");
    let spec = cli(&["openapi"]).ok();
    if env::var_os("UPDATE_OPENAPI").is_some() {
        fs::write(&path, &spec).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == spec,
        "run: UPDATE_OPENAPI=1 cargo test committed_spec"
    );
}

#[tokio::test]
async fn the_spec_is_served_with_swagger_ui_and_has_no_dangling_reference() {
    let server = Server::start().await;
    let spec = server.get("/openapi.json").await.json();
    assert_eq!(
        spec,
        cli(&["openapi"]).ok().parse::<serde_json::Value>().unwrap()
    );
    for reference in spec
        .to_string()
        .split("\"$ref\":\"#")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
    {
        assert!(spec.pointer(reference).is_some(), "{reference}");
    }
    assert!(server.get("/docs/").await.text().contains("swagger-ui"));
}
