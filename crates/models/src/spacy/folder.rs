//! A pipeline's folder: checks from `config.cfg` that termsift can run it, and reads its files so
//! that any fault becomes an error with the file's name and a remedy.

use std::{fmt::Display, fs, path::Path};

use termsift_input::error::{Code, Error, Result};
use termsift_language::language::{Language, packs};

/// The outcome of decoding one file. `Folder::read` adds the name and the remedy.
pub type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The settings that decide what the weights mean: section, key and the one supported value.
const ARCHITECTURE: [(&str, &str, &str); 10] = [
    (
        "components.tok2vec.model",
        "@architectures",
        "spacy.Tok2Vec.v2",
    ),
    (
        "components.tok2vec.model.embed",
        "@architectures",
        "spacy.MultiHashEmbed.v2",
    ),
    (
        "components.tok2vec.model.encode",
        "@architectures",
        "spacy.MaxoutWindowEncoder.v2",
    ),
    ("components.tok2vec.model.encode", "window_size", "1"),
    (
        "components.tagger.model",
        "@architectures",
        "spacy.Tagger.v2",
    ),
    (
        "components.tagger.model.tok2vec",
        "@architectures",
        "spacy.Tok2VecListener.v1",
    ),
    (
        "components.parser.model",
        "@architectures",
        "spacy.TransitionBasedParser.v2",
    ),
    ("components.parser.model", "extra_state_tokens", "false"),
    ("components.parser.model", "use_upper", "true"),
    (
        "components.parser.model.tok2vec",
        "@architectures",
        "spacy.Tok2VecListener.v1",
    ),
];

pub struct Folder<'a> {
    dir: &'a Path,
    pub language: Language,
}

impl<'a> Folder<'a> {
    pub fn open(dir: &'a Path) -> Result<Self> {
        let parsed = || packs().filter(|pack| pack.spacy_pipeline.is_some());
        let refuse = |cause: String| {
            let pipelines: Vec<&str> = parsed().filter_map(|pack| pack.spacy_pipeline).collect();
            Code::UnreadableInput.because(format!(
                "{}: {cause}; give the folder of {} 3.8 that holds config.cfg",
                dir.display(),
                pipelines.join(" or ")
            ))
        };
        let config = fs::read_to_string(dir.join("config.cfg")).map_err(|error| {
            refuse(format!(
                "not a spaCy pipeline, as config.cfg cannot be read ({error})"
            ))
        })?;
        let code = setting(&config, "nlp", "lang").unwrap_or("unset");
        let Some(language) =
            Language::from_code(code).filter(|language| language.pack().spacy_pipeline.is_some())
        else {
            let codes = parsed()
                .map(|pack| pack.code)
                .collect::<Vec<_>>()
                .join(" and ");
            return Err(refuse(format!(
                "the pipeline's language is {code}, and only {codes} are supported"
            )));
        };
        let segmenter =
            (!language.pack().is_spaced).then_some(("nlp.tokenizer", "segmenter", "pkuseg"));
        for (section, key, supported) in ARCHITECTURE.into_iter().chain(segmenter) {
            let found = setting(&config, section, key).unwrap_or("unset");
            if found != supported {
                return Err(refuse(format!(
                    "unsupported architecture: {key} in [{section}] is {found}, not {supported}"
                )));
            }
        }
        Ok(Folder { dir, language })
    }

    pub fn read<T>(&self, name: &str, decode: impl FnOnce(&[u8]) -> Decoded<T>) -> Result<T> {
        let bytes = fs::read(self.dir.join(name)).map_err(|cause| self.fault(name, cause))?;
        decode(&bytes).map_err(|cause| self.fault(name, cause))
    }

    pub fn fault(&self, name: &str, cause: impl Display) -> Error {
        Code::UnreadableInput.because(format!(
            "{}: the file is missing, damaged or unsupported ({cause}); fetch the parser model again",
            self.dir.join(name).display()
        ))
    }
}

pub fn ensure(holds: bool, otherwise: &str) -> Decoded<()> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn setting<'a>(config: &'a str, section: &str, key: &str) -> Option<&'a str> {
    let header = format!("[{section}]");
    let lines = config
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != header)
        .skip(1);
    let mut entries = lines
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='));
    entries
        .find(|(name, _)| name.trim() == key)
        .map(|(_, value)| value.trim().trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::spacy::Parser;

    fn folder_with(edit: impl Fn(String) -> String) -> TempDir {
        let mut config = "[nlp]\nlang = \"en\"\n".to_string();
        for settings in ARCHITECTURE.chunk_by(|a, b| a.0 == b.0) {
            config += &format!("\n[{}]\n", settings[0].0);
            config.extend(
                settings
                    .iter()
                    .map(|(_, key, value)| format!("{key} = {value}\n")),
            );
        }
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("config.cfg"), edit(config)).unwrap();
        dir
    }

    fn refusal(dir: &TempDir) -> String {
        Parser::load(dir.path()).err().unwrap().detail
    }

    #[test]
    fn the_language_is_known_without_weights() {
        assert_eq!(
            Parser::language_of(folder_with(|config| config).path()).unwrap(),
            Language::En
        );
    }

    #[test]
    fn a_folder_without_a_configuration_is_not_a_pipeline() {
        assert!(refusal(&tempfile::tempdir().unwrap()).contains("not a spaCy pipeline"));
    }

    #[test]
    fn another_language_or_architecture_is_refused_by_name() {
        assert!(
            refusal(&folder_with(|config| config.replace("\"en\"", "\"de\"")))
                .contains("language is de")
        );
        assert!(
            refusal(&folder_with(|config| config.replace("MaxoutWindow", "Mish")))
                .contains("spacy.MishEncoder.v2")
        );
    }

    #[test]
    fn a_truncated_file_is_named_with_the_remedy() {
        let dir = folder_with(|config| config);
        fs::write(dir.path().join("tokenizer"), b"\x86\xadprefix").unwrap();
        let detail = refusal(&dir);
        assert!(
            detail.contains("tokenizer: the file is")
                && detail.ends_with("fetch the parser model again"),
            "{detail}"
        );
    }
}
