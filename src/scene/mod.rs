//! Images, class maps and terrain, in and out through GDAL.
