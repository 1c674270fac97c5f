//! Tabulates OpenCC's traditional-to-simplified mapping a character at a time, so that folding is an array lookup.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use ferrous_opencc::{OpenCC, config::BuiltinConfig};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=migrations");
    let opencc = OpenCC::from_config(BuiltinConfig::T2s)?;
    let simplify = |c: char| opencc.convert(c.encode_utf8(&mut [0; 4])).chars().next().unwrap_or(c);
    // Twice, because a few results are themselves listed as traditional, and folding must be idempotent.
    let simplify = |c: char| simplify(simplify(c));

    let mut source = String::from("static COMMON_HAN: [char; 0x6C00] = [");
    for c in '\u{3400}'..='\u{9FFF}' {
        write!(source, "'{}',", simplify(c).escape_unicode())?;
    }
    source.push_str("];\nstatic RARE_HAN: &[(char, char)] = &[");
    for c in ('\u{20000}'..='\u{323AF}').filter(|&c| simplify(c) != c) {
        write!(source, "('{}','{}'),", c.escape_unicode(), simplify(c).escape_unicode())?;
    }
    source.push_str("];\n");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("simplified.rs"), source)?)
}
