//! The three autoencoders, and their training.
