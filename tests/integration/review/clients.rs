//! What generators of clients need of the spec.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::cli;

#[test]
fn no_parameter_is_declared_twice_and_files_are_bytes() {
    let spec: Value = cli(&["openapi"]).ok().parse().unwrap();
    for operation in spec["paths"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|path| path.as_object().unwrap().values())
    {
        let mut seen = HashSet::new();
        let mut parameters = operation["parameters"].as_array().into_iter().flatten();
        assert!(
            parameters.all(|parameter| seen.insert(&parameter["name"])),
            "{}",
            operation["operationId"]
        );
    }
    let first_type = |body: &Value| {
        body["content"]
            .as_object()
            .unwrap()
            .keys()
            .next()
            .unwrap()
            .clone()
    };
    let import = &spec["paths"]["/glossaries/{name}/import"]["post"]["requestBody"];
    let export = &spec["paths"]["/jobs/{id}/export"]["get"]["responses"]["200"];
    assert_eq!(
        [import, export].map(first_type),
        ["application/octet-stream"; 2]
    );
    assert_eq!(
        spec["components"]["schemas"]["JobForm"]["properties"]["seeds"]["format"],
        "binary"
    );
}
