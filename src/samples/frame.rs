use std::path::Path;

use gdal::spatial_ref::SpatialRef;
use ndarray::Axis;
use serde::Deserialize;

use super::SampleFiles;
use super::field::{Field, within};
use crate::geo::{Grid, Pixel, prepare_gdal};
use crate::scene::write_layers;
use crate::{Error, Result};

/// The grid and the traverse.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Frame {
    pub seed: u16,
    pub width: u32,
    pub height: u32,
    pub pixel_size_m: f32,
    pub crs: String,
    pub top_left_m: [f64; 2],
    /// The elevation from which heights are counted.
    pub base_elevation_m: f32,
    pub spacing_m: f64,
    #[serde(default)]
    pub margin_m: f64,
    pub start: [u32; 2],
    pub goal: [u32; 2],
}

impl Frame {
    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.height as usize, self.width as usize)
    }

    pub fn grid(&self) -> Result<Grid> {
        prepare_gdal();
        let crs_wkt = SpatialRef::from_definition(&self.crs).and_then(|crs| crs.to_wkt());
        let crs_wkt = crs_wkt.map_err(|cause| Error::invalid(format!("{}: {cause}", self.crs)))?;
        let ([east_m, north_m], size_m) = (self.top_left_m, self.pixel_size_m);
        Ok(Grid {
            width: self.width,
            height: self.height,
            map_from_pixel: Some([east_m, size_m.into(), 0.0, north_m, 0.0, (-size_m).into()]),
            crs_wkt: Some(crs_wkt),
            pixel_size_m: None,
        })
    }

    /// The files that every sample has.
    pub fn files(&self, folder: &Path) -> SampleFiles {
        SampleFiles {
            image: folder.join("scene.img"),
            units: None,
            minerals: None,
            regions: None,
            library: None,
            preset: None,
            elevation: folder.join("elevation.tif"),
            spacing_m: self.spacing_m,
            margin_m: self.margin_m,
            start: Pixel::new(self.start[0], self.start[1]),
            goal: Pixel::new(self.goal[0], self.goal[1]),
        }
    }

    pub fn write_elevation(&self, path: &Path, heights_m: &Field) -> Result<()> {
        write_layers(path, &self.grid()?, &["Elevation (m)".to_owned()], |window| {
            (&within(heights_m, window) + self.base_elevation_m).insert_axis(Axis(2))
        })
    }
}
