LISTEN ?= 127.0.0.1:8080

.PHONY: run test lint postgres

# Builds, serves, mines the example, and keeps serving.
run: postgres
	cargo build --release --locked
	scripts/run-example.sh $(or $(CARGO_TARGET_DIR),target)/release/termsift $(LISTEN)

test: postgres
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

postgres:
	@scripts/install-postgres.sh
