//! Tables of numbers with named rows and columns.
