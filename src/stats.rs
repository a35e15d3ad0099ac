//! Summaries and significance tests.
