//! Outlines, in and out of vector files.
