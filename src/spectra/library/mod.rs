//! Spectral libraries, and mapping minerals with them.
