//! Tests of novelty.
