//! The papers' experiments, as functions that give plain data.

pub mod comparison;
pub mod gain;
pub mod learning;
pub mod puck;
