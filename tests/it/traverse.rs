//! Tests of `traverse`.
