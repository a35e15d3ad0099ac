//! Point clouds, seen from above.
