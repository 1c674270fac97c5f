//! Glossaries, review and exports.
