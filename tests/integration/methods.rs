//! What each method makes of text.
