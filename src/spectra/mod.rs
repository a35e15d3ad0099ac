//! From spectra to minerals.
