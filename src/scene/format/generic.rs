//! Whatever GDAL reads: GeoTIFF, JPEG 2000, PDS, ISIS and the rest.

use std::path::Path;

use gdal::raster::{Buffer, RasterBand};
use gdal::{Dataset, GdalOpenFlags, Metadata};
use gdal_sys::GDALRWFlag::GF_Read;

use super::dataset::{self, Pool, transfer};
use super::{Fault, Raster, Source, plausible_grid};
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Rgb};
use crate::scene::band::{Band, wavelength_nm};
use crate::scene::fill::Encoding;

/// Followed by a class number, the key of that class's name in a band's metadata.
pub(in crate::scene) const CLASS_NAME_KEY: &str = "CLASS_";

pub(super) fn open(path: &Path) -> Result<Raster, Fault> {
    let pool = || Pool::new(path, GdalOpenFlags::GDAL_OF_RASTER);
    pool().with(|dataset| {
        let ((width, height), count) = (dataset.raster_size(), dataset.raster_count());
        if count == 0 {
            return Err("holds several rasters or none; extract one with gdal_translate".into());
        }
        let grid = dataset::placed(plausible_grid(width, height, count)?, dataset);
        // What is cut short fails now, and not in the middle of a long job.
        let last = Pixel::new(grid.width - 1, grid.height - 1);
        read(dataset, PixelRect::between(last, last), 1, &[count - 1], &mut [0.0])?;

        let bands = dataset.rasterbands().collect::<Result<Vec<_>, _>>()?;
        let first = &bands[0];
        let mask = first.mask_flags()?;
        Ok(Raster {
            files: dataset::files(dataset),
            grid,
            bands: bands.iter().enumerate().map(|(i, band)| describe(dataset, i, band)).collect(),
            encodings: bands.iter().map(encoding).collect(),
            unit: first.unit(),
            class_names: class_names(first),
            class_colours: class_colours(first),
            source: Box::new(Generic {
                pool: pool(),
                has_overviews: first.overview_count()? > 0,
                has_mask: mask.is_per_dataset() && !mask.is_nodata(),
            }),
        })
    })
}

fn describe(dataset: &Dataset, index: usize, band: &RasterBand) -> Band {
    let item = |key| band.metadata_item(key, "").or_else(|| dataset.metadata_item(key, ""));
    let number = |text: String| text.trim().parse::<f64>().ok();
    let unit = item("wavelength_units").or_else(|| item("wavelength_unit"));
    let stated = band.metadata_item("wavelength", "").and_then(number);
    let imagery = || band.metadata_item("CENTRAL_WAVELENGTH_UM", "IMAGERY").and_then(number);
    let nm = stated
        .and_then(|value| wavelength_nm(value, unit.as_deref()))
        .or_else(|| wavelength_nm(imagery()?, Some("um")));
    let name = band.description().ok().filter(|name| !name.is_empty());
    let name = name.or_else(|| dataset.metadata_item(&format!("Band_{}", index + 1), ""));
    let flagged_bad = band.metadata_item("bbl", "").and_then(number) == Some(0.0);
    Band { flagged_bad, ..Band::new(index, name.as_deref(), nm) }
}

fn encoding(band: &RasterBand) -> Encoding {
    Encoding {
        gain: band.scale().unwrap_or(1.0),
        offset: band.offset().unwrap_or(0.0),
        fill: band.no_data_value(),
    }
}

fn class_names(band: &RasterBand) -> Vec<String> {
    let mut names = dataset::category_names(band);
    for entry in band.metadata_domain("").unwrap_or_default() {
        let pair = entry.strip_prefix(CLASS_NAME_KEY).and_then(|rest| rest.split_once('='));
        if let Some((Ok(number), name)) = pair.map(|(key, name)| (key.parse::<Label>(), name)) {
            names.resize(names.len().max(usize::from(number) + 1), String::new());
            names[usize::from(number)] = name.to_owned();
        }
    }
    names
}

fn class_colours(band: &RasterBand) -> Vec<Rgb> {
    let Some(palette) = band.color_table() else { return Vec::new() };
    let entries = (0..palette.entry_count()).map_while(|index| palette.entry_as_rgb(index));
    entries.map(|entry| [entry.r, entry.g, entry.b].map(|channel| channel as u8)).collect()
}

struct Generic {
    pool: Pool,
    has_overviews: bool,
    /// An alpha band or a mask marks the pixels without data.
    has_mask: bool,
}

impl Source for Generic {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        // Below this, exact pixels are quick enough to decode.
        const OVERVIEW_AREA: u64 = 1 << 21;
        self.pool.with(|dataset| {
            if step == 1 || (self.has_overviews && window.area() > OVERVIEW_AREA) {
                return self.read_masked(dataset, window, step, bands, out);
            }
            // GDAL's own resampling takes the middle of each step, not its start.
            let mut line = vec![0.0; window.width as usize * bands.len()];
            let lines = out.chunks_mut(window.shape_at(step).1 * bands.len());
            for (out, row) in lines.zip(window.rows().step_by(step as usize)) {
                let whole_row = PixelRect { row, height: 1, ..window };
                self.read_masked(dataset, whole_row, 1, bands, &mut line)?;
                let pixels = line.chunks(bands.len()).step_by(step as usize);
                out.chunks_mut(bands.len())
                    .zip(pixels)
                    .for_each(|(to, from)| to.copy_from_slice(from));
            }
            Ok(())
        })
    }
}

impl Generic {
    fn read_masked(
        &self,
        dataset: &Dataset,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        read(dataset, window, step, bands, out)?;
        if self.has_mask {
            let (rows, cols) = window.shape_at(step);
            let origin = (window.col as isize, window.row as isize);
            let size = (window.width as usize, window.height as usize);
            let first = dataset.rasterband(1)?;
            let mask: Buffer<u8> =
                first.open_mask_band()?.read_as(origin, size, (cols, rows), None)?;
            let hidden =
                out.chunks_mut(bands.len()).zip(mask.data()).filter(|(_, mask)| **mask == 0);
            hidden.for_each(|(pixel, _)| pixel.fill(f32::NAN));
        }
        Ok(())
    }
}

fn read(
    dataset: &Dataset,
    window: PixelRect,
    step: u32,
    bands: &[usize],
    out: &mut [f32],
) -> Result<(), Fault> {
    transfer(dataset, GF_Read, window, step, bands, out)
        .map_err(|fault| format!("its data is truncated or damaged ({fault})").into())
}
