//! Regions from spectral similarity.
