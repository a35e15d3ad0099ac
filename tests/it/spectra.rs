//! Tests of `spectra`.
