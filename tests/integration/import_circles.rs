//! No two files of a crate import each other, directly or through others.

use std::{collections::BTreeMap, fs, path::Path};

use crate::support::repository;

/// For each module, such as `crate::text::fold`, the paths that its file imports.
type Imports = BTreeMap<String, Vec<String>>;

/// The paths of a `use` tree: `a::{b, c::{d}}` has `a::b` and `a::c::d`.
fn paths(tree: &str) -> Vec<String> {
    let Some(open) = tree.rfind('{') else {
        return tree
            .split(',')
            .map(str::trim)
            .filter(|path| !path.is_empty())
            .map(String::from)
            .collect();
    };
    let close = open + tree[open..].find('}').unwrap();
    let start = tree[..open].rfind(['{', ',']).map_or(0, |at| at + 1);
    let prefix = tree[start..open].trim();
    let group: Vec<String> = paths(&tree[open + 1..close])
        .iter()
        .map(|path| format!("{prefix}{path}"))
        .collect();
    paths(&format!(
        "{}{}{}",
        &tree[..start],
        group.join(","),
        &tree[close + 1..]
    ))
}

/// What a file imports outside its test module.
fn imported(source: &str) -> Vec<String> {
    let product = source.split("mod tests {").next().unwrap();
    let mut found = Vec::new();
    for (at, _) in product.match_indices("use ") {
        let before = product[..at].rsplit('\n').next().unwrap().trim();
        if ["", "pub", "pub(crate)", "pub(super)"].contains(&before) {
            found.extend(paths(
                product[at + "use ".len()..].split(';').next().unwrap(),
            ));
        }
    }
    found
}

fn read_crate(src: &Path) -> Imports {
    let mut imports = Imports::new();
    for file in walkdir::WalkDir::new(src).into_iter().flatten() {
        let path = file.path().strip_prefix(src).unwrap().to_str().unwrap();
        let Some(stem) = path.strip_suffix(".rs") else {
            continue;
        };
        if stem == "main" || stem.split('/').any(|part| part.ends_with("tests")) {
            continue;
        }
        let module = match stem {
            "lib" => "crate".into(),
            _ => format!(
                "crate::{}",
                stem.trim_end_matches("/mod").replace('/', "::")
            ),
        };
        imports.insert(module, imported(&fs::read_to_string(file.path()).unwrap()));
    }
    imports
}

/// The module that defines what `path` names in `module`, unless that is in another crate.
fn resolve(imports: &Imports, module: &str, path: &str) -> Option<String> {
    let mut current = module.to_owned();
    for (depth, name) in path.split(" as ").next()?.split("::").enumerate() {
        let child = format!("{current}::{name}");
        current = match name {
            "crate" => "crate".into(),
            "self" => current,
            "super" => current.rsplit_once("::")?.0.into(),
            _ if imports.contains_key(&child) => child,
            _ if depth == 0 => return None,
            _ => match imports
                .get(&current)?
                .iter()
                .find(|path| path.rsplit([':', ' ']).next() == Some(name))
            {
                Some(re_export) => return resolve(imports, &current, re_export),
                None => break,
            },
        };
    }
    Some(current)
}

/// A breadth-first search from each module, through those later in the alphabet, so that no circle
/// is named twice.
fn circles(imports: &Imports) -> Vec<String> {
    let mut found = Vec::new();
    for start in imports.keys() {
        let mut routes = vec![vec![start.clone()]];
        let mut next = 0;
        while let Some(route) = routes.get(next).cloned() {
            next += 1;
            let module = route.last().unwrap();
            let paths = imports.get(module).into_iter().flatten();
            let used: Vec<String> = paths
                .filter_map(|path| resolve(imports, module, path))
                .collect();
            if module != start && used.contains(start) {
                found.push(format!("{} -> {start}", route.join(" -> ")));
                break;
            }
            for other in used {
                if other > *start && !routes.iter().any(|route| route.last() == Some(&other)) {
                    routes.push([route.clone(), vec![other]].concat());
                }
            }
        }
    }
    found
}

#[test]
fn a_circle_is_found_through_a_re_export() {
    let files = [
        ("crate", "pub use b::{Other, Thing};"),
        ("crate::a", "use std::fs;\nuse crate::{c::{self}, Thing};"),
        ("crate::b", "use super::a::Item;"),
        ("crate::c", "mod tests {\n    use crate::a::Item;\n}"),
    ];
    let imports = Imports::from(files.map(|(module, source)| (module.into(), imported(source))));
    assert_eq!(circles(&imports), ["crate::a -> crate::b -> crate::a"]);
}

#[test]
fn no_files_import_each_other() {
    let members = fs::read_dir(repository("crates"))
        .into_iter()
        .flatten()
        .flatten();
    let mut found = Vec::new();
    for src in members
        .map(|member| member.path().join("src"))
        .chain([repository("src").into()])
    {
        found.extend(
            circles(&read_crate(&src))
                .iter()
                .map(|circle| format!("{}: {circle}", src.display())),
        );
    }
    assert!(
        found.is_empty(),
        "these files import each other:\n{}",
        found.join("\n")
    );
}
