//! Runs the examples of the README and the manual: each `console` block is commands after `$ `, and
//! what they print.

use std::{env, fs, path::Path, process::Command};

use tempfile::TempDir;

use crate::support::{Ran, Server, example, repository};

/// The commands of a page as one script, and their output.
fn examples(page: &str) -> (String, String) {
    let mut script = String::new();
    let mut output = String::new();
    let mut goes_on = false;
    let blocks = page
        .split("```console\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ").or(goes_on.then_some(line)) {
            Some(command) => {
                script.extend([command, "\n"]);
                goes_on = command.ends_with(['\\', '|']);
            }
            None => output.extend([line, "\n"]),
        }
    }
    (script, output)
}

#[tokio::test]
#[ignore = "needs jq"]
async fn every_example_prints_what_its_page_shows() {
    let pages = fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut tried = 0;
    let mut wrong = Vec::new();
    for page in pages
        .chain([repository("README.md").into()])
        .filter(|page| page.extension() == Some("md".as_ref()))
    {
        let (script, expected) = examples(&fs::read_to_string(&page).unwrap());
        if script.is_empty() {
            continue;
        }
        let server = Server::start().await;
        let folder = TempDir::new().unwrap();
        for name in ["log.tsv", "seeds.txt", "pages.jsonl"] {
            fs::write(folder.path().join(name), example(name)).unwrap();
        }
        let programs = Path::new(env!("CARGO_BIN_EXE_termsift")).parent().unwrap();
        let script = script.replace("localhost:8080", server.url.trim_start_matches("http://"));
        let mut bash = Command::new("bash");
        bash.args(["-ec", &script])
            .current_dir(&folder)
            .env("no_proxy", "*");
        bash.env(
            "PATH",
            format!("{}:{}", programs.display(), env::var("PATH").unwrap()),
        );
        let printed = Ran::from(&mut bash).ok();
        if printed != expected {
            wrong.push(format!("{} prints:\n{printed}", page.display()));
        }
        tried += 1;
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(tried >= 3, "only {tried} pages have examples");
}
