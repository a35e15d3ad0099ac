//! The ways in which Candela et al. work out gain.
