use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    termsift_corpus::isolate_pdfs().unwrap_or_else(termsift::cli::main)
}
