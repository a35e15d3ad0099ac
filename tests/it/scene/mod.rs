//! Rasters in and out.

mod real;
