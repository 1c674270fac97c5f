//! The parser models: where they are, `fetch-models`, which gets them, and `parse`, which shows
//! what they make of text.

use std::{
    fs,
    io::{self, Read},
    path::PathBuf,
    process::Command,
};

use termsift_input::{decode::decode, progress::Progress};
use termsift_language::language::Language;
use termsift_mine::Parsers;
use termsift_models::spacy::{Parser, write_conllu};
use walkdir::WalkDir;

use super::{
    admin::DataDir,
    files::{about, open},
    output,
};
use crate::{
    error::{Code, Result},
    options::choices,
    store::folders::{private_data_dir, private_folder},
};

/// The folder within the data folder that `fetch-models` fills.
const FOLDER: &str = "models";
const VERSION: &str = "3.8";

#[derive(clap::Args)]
pub struct ParserModels {
    /// A spaCy pipeline's folder, the one with config.cfg, once for each language [default: those
    /// of fetch-models]
    #[arg(
        long,
        env = "TERMSIFT_PARSER_MODEL",
        value_name = "DIR",
        value_delimiter = ':'
    )]
    parser_model: Vec<PathBuf>,
}

impl ParserModels {
    pub fn find(&self, data_dir: Result<PathBuf>) -> Result<Parsers> {
        let fetched = data_dir.ok().map(|folder| folder.join(FOLDER));
        Ok(Parsers::new(&self.parser_model, fetched.as_deref())?)
    }
}

#[derive(clap::Args)]
pub struct FetchModels {
    /// Fetch only this language's model
    #[arg(long, value_parser = choices::<Language>())]
    language: Option<Language>,
    #[command(flatten)]
    data_dir: DataDir,
}

impl FetchModels {
    pub fn run(self) -> Result<()> {
        let folder = self.data_dir.path()?.join(FOLDER);
        private_data_dir(&self.data_dir.path()?).and_then(|()| private_folder(&folder))?;
        let wanted = Language::ALL
            .into_iter()
            .filter(|&language| self.language.is_none_or(|only| only == language));
        for name in wanted.filter_map(|language| language.pack().spacy_pipeline) {
            let target = folder.join(name);
            if Parser::language_of(&target).is_err() {
                eprintln!("fetching {name} {VERSION} from conda-forge");
                let scratch = tempfile::tempdir_in(&folder).map_err(about(&folder))?;
                install(name, &scratch)?;
                let files = WalkDir::new(scratch.path().join("prefix"))
                    .into_iter()
                    .flatten();
                let found = files
                    .filter(|file| file.file_name() == "config.cfg")
                    .find_map(|file| Some(file.path().parent()?.to_owned()));
                let found = found.ok_or_else(|| {
                    Code::NoParser.because(format!("the package of {name} holds no pipeline"))
                })?;
                Parser::load(&found)?;
                fs::rename(found, &target).map_err(about(&target))?;
            }
            eprintln!("{name} is in {}", target.display());
        }
        Ok(())
    }
}

/// Unpacks a model's package, without Python or spaCy, by whichever conda client is installed.
fn install(name: &str, scratch: &tempfile::TempDir) -> Result<()> {
    for client in ["micromamba", "mamba", "conda"] {
        let mut command = Command::new(client);
        command.args([
            "create",
            "--yes",
            "--quiet",
            "--no-deps",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        command
            .arg(scratch.path().join("prefix"))
            .arg(format!("spacy-model-{name}={VERSION}"))
            .stdout(io::stderr());
        match command.status() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Ok(status) if status.success() => return Ok(()),
            _ => {
                return Err(
                    Code::NoParser.because(format!("{client} could not fetch spacy-model-{name}"))
                );
            }
        }
    }
    Err(Code::NoParser.because(format!(
        "fetching needs micromamba, mamba or conda. Or get {name} {VERSION} another way, such as `python -m spacy download \
        {name}`, and name its folder with --parser-model"
    )))
}

#[derive(clap::Args)]
pub struct Parse {
    /// Plain text with one paragraph a line, or - for standard input
    file: PathBuf,
    /// The language of the text [default: that of the one --parser-model, or else detected]
    #[arg(long, value_parser = choices::<Language>())]
    language: Option<Language>,
    #[command(flatten)]
    models: ParserModels,
    #[command(flatten)]
    data_dir: DataDir,
}

impl Parse {
    pub fn run(self) -> Result<()> {
        let parsers = self.models.find(self.data_dir.path())?;
        let progress = Progress::default();
        let mut bytes = Vec::new();
        open(&self.file)?
            .reader
            .read_to_end(&mut bytes)
            .map_err(about(&self.file))?;
        let text = decode(&bytes, None);
        let named = if let [only] = &self.models.parser_model[..] {
            Parser::language_of(only).ok()
        } else {
            None
        };
        let language = self
            .language
            .or(named)
            .unwrap_or_else(|| Language::detect_or_fallback(text.lines()));
        let parses = parsers.get(language)?.parse(&[&text], &progress)?;
        output::print(|mut out| write_conllu(&text, &parses[0], &mut out))
    }
}
