//! Simulated scenes.
