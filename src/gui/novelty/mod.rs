//! The Novelty workspace.
