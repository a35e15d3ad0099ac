//! The `novelty` commands.
