//! The Novelty workspace, by pointer and keyboard.
