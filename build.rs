//! Keeps the build from needing a database.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=migrations");
    choose_sql_source();
}

/// The query macros read `.sqlx`, whatever DATABASE_URL the user has set. Only
/// scripts/prepare-sql.sh lets them ask a database, by naming a folder for the answers.
fn choose_sql_source() {
    println!("cargo::rerun-if-env-changed=TERMSIFT_PREPARE_SQL");
    match env::var("TERMSIFT_PREPARE_SQL") {
        Ok(folder) => {
            println!("cargo::rustc-env=SQLX_OFFLINE=false");
            println!("cargo::rustc-env=SQLX_OFFLINE_DIR={folder}");
        }
        Err(_) => println!("cargo::rustc-env=SQLX_OFFLINE=true"),
    }
}
