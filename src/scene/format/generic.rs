//! Whatever GDAL reads as a plain raster: GeoTIFF, JPEG 2000, PDS, ISIS and the rest.

use std::ops::Range;
use std::path::Path;

use gdal::raster::{Buffer, GdalType, RasterBand};
use gdal::{Dataset, GdalOpenFlags, Metadata};
use gdal_sys::GDALRWFlag::GF_Read;

use super::cube::is_spatial;
use super::dataset::{self, Pool, transfer};
use super::label::Label as PlanetaryLabel;
use super::number::Kind;
use super::{EnviHeader, Fault, Raster, Source, StatedBand, Statements, envi, plausible_grid};
use crate::ffi;
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Rgb};
use crate::scene::fill::Encoding;

/// Followed by a class number, the key of that class's name in a band's metadata.
pub(in crate::scene) const CLASS_NAME_KEY: &str = "CLASS_";

/// ENVI keeps what it knows of such a file in a `header` beside it.
pub(super) fn open(path: &Path, header: Option<&EnviHeader>) -> Result<Raster, Fault> {
    let pool = || Pool::new(path, GdalOpenFlags::GDAL_OF_RASTER);
    pool().with(|dataset| {
        let ((width, height), count) = (dataset.raster_size(), dataset.raster_count());
        if count == 0 {
            return Err("holds several rasters or none; extract one with gdal_translate".into());
        }
        let grid = dataset::placed(plausible_grid(width, height, count)?, dataset);
        // What is cut short fails now, and not in the middle of a long job.
        let last = Pixel::new(grid.width - 1, grid.height - 1);
        read(dataset, PixelRect::between(last, last), 1, &[count - 1], &mut [0.0_f32])?;

        let bands = dataset.rasterbands().collect::<Result<Vec<_>, _>>()?;
        let first = &bands[0];
        require_upright(dataset, first)?;
        let mut stated = Statements::new(ffi::files(dataset), grid);
        stated.bands = bands.iter().enumerate().map(|(i, b)| describe(dataset, i, b)).collect();
        stated.kind = Kind::of_gdal(first.band_type());
        (stated.class_names, stated.class_colours) = (class_names(first), class_colours(first));
        stated.state_unit(Some(first.unit()));
        if let Some(label) = PlanetaryLabel::of(dataset) {
            label.state(&mut stated);
        }
        for key in ["units", "unit", "z_units"] {
            stated.state_unit(item(dataset, first, key));
        }
        if let Some(header) = header {
            let size = ["samples", "lines", "bands"].map(|key| header.number(key).ok().flatten());
            match size == [width, height, count].map(Some) {
                true => envi::state(header, &mut stated)?,
                false => stated.assume("The header beside it is not used: it gives another size."),
            }
        }
        if stated.grid.map_from_pixel.is_none() && !dataset.gcps().is_empty() {
            stated.assume("Its control points are not used; gdalwarp lays it on a map by them.");
        }
        stated.interpret(Generic {
            pool: pool(),
            has_overviews: first.overview_count()? > 0,
            masks: Masks::of(&bands)?,
        })
    })
}

/// GDAL's plain view of a NetCDF or HDF5 cube takes its first axis for the bands, and a file that
/// was converted through that view keeps the traces.
fn require_upright(dataset: &Dataset, band: &RasterBand) -> Result<(), Fault> {
    let axes = dataset.metadata_item("NETCDF_DIM_EXTRA", "");
    let axes = axes.or_else(|| band.metadata_item("Dimension_Labels", "")).unwrap_or_default();
    let first_axis = axes.trim_start_matches('{').split([',', '}']).next().unwrap_or_default();
    let entries = band.metadata_domain("").unwrap_or_default();
    let is_of_neon = entries.iter().any(|entry| entry.contains("Reflectance_Reflectance_Data_"));
    if is_of_neon || is_spatial(first_axis) {
        return Err(
            "is a cube on its side, with a band for each row of the image; open the NetCDF \
                    or HDF5 file that it was made from"
                .into(),
        );
    }
    Ok(())
}

/// An item of a band's metadata, or else of the dataset's.
fn item(dataset: &Dataset, band: &RasterBand, key: &str) -> Option<String> {
    band.metadata_item(key, "").or_else(|| dataset.metadata_item(key, ""))
}

fn describe(dataset: &Dataset, index: usize, band: &RasterBand) -> StatedBand {
    let number = |key, domain| band.metadata_item(key, domain)?.trim().parse::<f64>().ok();
    let keys = ["wavelength", "NETCDF_DIM_wavelength", "NETCDF_DIM_wavelengths"];
    let unit_keys =
        ["wavelength_units", "wavelength_unit", "wavelength#units", "wavelengths#units"];
    let (wavelength, wavelength_unit) = match keys.into_iter().find_map(|key| number(key, "")) {
        Some(value) => {
            (Some(value), unit_keys.into_iter().find_map(|key| item(dataset, band, key)))
        }
        None => number("CENTRAL_WAVELENGTH_UM", "IMAGERY").map(|um| (um, "um".to_owned())).unzip(),
    };
    let name = band.description().ok().filter(|name| !name.is_empty());
    StatedBand {
        name: name.or_else(|| dataset.metadata_item(&format!("Band_{}", index + 1), "")),
        wavelength,
        wavelength_unit,
        flagged_bad: number("bbl", "") == Some(0.0),
        encoding: Encoding {
            gain: band.scale().unwrap_or(1.0),
            offset: band.offset().unwrap_or(0.0),
            fill: band.no_data_value(),
        },
    }
}

fn class_names(band: &RasterBand) -> Vec<String> {
    let mut names = ffi::category_names(band);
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
    masks: Masks,
}

/// What hides pixels, besides the fill values.
enum Masks {
    /// An alpha band, or one mask for all bands.
    Shared,
    /// Whether each band has a mask of its own, such as the special pixels of an ISIS cube.
    Own(Vec<bool>),
}

impl Masks {
    fn of(bands: &[RasterBand]) -> Result<Self, Fault> {
        let flags = bands.iter().map(RasterBand::mask_flags).collect::<Result<Vec<_>, _>>()?;
        Ok(match flags[0].is_per_dataset() {
            true => Self::Shared,
            false => Self::Own(flags.iter().map(|f| !f.is_all_valid() && !f.is_nodata()).collect()),
        })
    }
}

impl Source for Generic {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        self.read_strided(window, step, bands, out)
    }

    fn read_precisely(&self, window: PixelRect, step: u32, out: &mut [f64]) -> Result<(), Fault> {
        self.read_strided(window, step, &[0], out)
    }
}

impl Generic {
    fn read_strided<T: GdalType + Copy + From<f32>>(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [T],
    ) -> Result<(), Fault> {
        // Below this, exact pixels are quick enough to decode.
        const OVERVIEW_AREA: u64 = 1 << 21;
        self.pool.with(|dataset| {
            if step == 1 || (self.has_overviews && window.area() > OVERVIEW_AREA) {
                return self.read_masked(dataset, window, step, bands, out);
            }
            // GDAL's own resampling takes the middle of each step, not its start.
            let mut line = vec![T::from(0.0); window.width as usize * bands.len()];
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

    fn read_masked<T: GdalType + Copy + From<f32>>(
        &self,
        dataset: &Dataset,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [T],
    ) -> Result<(), Fault> {
        read(dataset, window, step, bands, out)?;
        let (rows, cols) = window.shape_at(step);
        let origin = (window.col as isize, window.row as isize);
        let size = (window.width as usize, window.height as usize);
        let mut hide = |band: usize, places: Range<usize>| {
            let band = dataset.rasterband(band + 1)?;
            let mask: Buffer<u8> =
                band.open_mask_band()?.read_as(origin, size, (cols, rows), None)?;
            let pixels = out.chunks_mut(bands.len()).zip(mask.data());
            for (pixel, _) in pixels.filter(|(_, mask)| **mask == 0) {
                pixel[places.clone()].fill(f32::NAN.into());
            }
            Ok(())
        };
        match &self.masks {
            Masks::Shared => hide(0, 0..bands.len()),
            Masks::Own(has_mask) => (bands.iter().enumerate())
                .filter(|(_, band)| has_mask[**band])
                .try_for_each(|(place, &band)| hide(band, place..place + 1)),
        }
    }
}

fn read<T: GdalType>(
    dataset: &Dataset,
    window: PixelRect,
    step: u32,
    bands: &[usize],
    out: &mut [T],
) -> Result<(), Fault> {
    transfer(dataset, GF_Read, window, step, bands, out)
        .map_err(|fault| format!("its data is truncated or damaged ({fault})").into())
}
