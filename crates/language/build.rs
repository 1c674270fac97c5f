//! Makes two tables from crates that hold them in a form which is slow to load.

use std::{collections::HashSet, env, error::Error, fmt::Write, fs, path::Path};

use ferrous_opencc::{OpenCC, config::BuiltinConfig};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("simplified.rs"), simplified()?)?;
    Ok(fs::write(
        Path::new(&folder).join("english.txt"),
        english()?,
    )?)
}

/// OpenCC's traditional-to-simplified mapping a character at a time, so that folding is an array
/// lookup.
fn simplified() -> Result<String, Box<dyn Error>> {
    let opencc = OpenCC::from_config(BuiltinConfig::T2s)?;
    let simplify = |c: char| {
        opencc
            .convert(c.encode_utf8(&mut [0; 4]))
            .chars()
            .next()
            .unwrap_or(c)
    };
    // Twice, because a few results are themselves listed as traditional, and folding must be
    // idempotent.
    let simplify = |c: char| simplify(simplify(c));

    let mut source = String::from("static COMMON_HAN: [char; 0x6C00] = [");
    for c in '\u{3400}'..='\u{9FFF}' {
        write!(source, "'{}',", simplify(c).escape_unicode())?;
    }
    source.push_str("];\nstatic RARE_HAN: &[(char, char)] = &[");
    for c in ('\u{20000}'..='\u{323AF}').filter(|&c| simplify(c) != c) {
        write!(
            source,
            "('{}','{}'),",
            c.escape_unicode(),
            simplify(c).escape_unicode()
        )?;
    }
    source.push_str("];\n");
    Ok(source)
}

/// The tokens of GPT-2's vocabulary that are words, in their order.
fn english() -> Result<String, Box<dyn Error>> {
    let vocabulary = tiktoken_rs::r50k_base()?;
    let mut seen = HashSet::new();
    let tokens = (0..50_256).filter_map(|token| vocabulary.decode(&[token]).ok());
    let words = tokens.filter_map(|token| Some(token.strip_prefix(' ')?.to_owned()));
    let words = words.filter(|word| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && seen.insert(word.clone())
    });
    Ok(words.map(|word| word + "\n").collect())
}
