use std::fs;
use std::path::{Path, PathBuf};

use gdal::cpl::CslStringList;
use gdal::raster::{ColorEntry, ColorTable, PaletteInterpretation, RasterBand};
use gdal::{Dataset, DriverManager, Metadata};
use itertools::Itertools;
use ndarray::Array3;

use super::format::{CLASS_NAME_KEY, Fault, extension, transfer};
use super::{Class, Image, strips, vectors};
use crate::disk::{Scratch, file_name, followed, remove_if_there, replace};
use crate::geo::{Grid, PixelRect, prepare_gdal};
use crate::raster::category_colour;
use crate::{Error, Result, ffi};

/// Writes named layers of floats, with NaN for no data, as GeoTIFF (`.tif`) or ENVI (`.img`, `.hdr`).
///
/// `values` is asked for one strip after another, indexed by row, column and layer.
pub fn write_layers(
    path: impl AsRef<Path>,
    grid: &Grid,
    names: &[String],
    values: impl Fn(PixelRect) -> Array3<f32>,
) -> Result<()> {
    write_raster(path.as_ref(), grid, Content::Layers(names), &values)
}

/// Writes reflectance as 16-bit ten-thousandths, in the formats and manner of [`write_layers`].
pub fn write_cube(
    path: impl AsRef<Path>,
    grid: &Grid,
    wavelengths_nm: &[f64],
    values: impl Fn(PixelRect) -> Array3<f32>,
) -> Result<()> {
    let stored = |value: f32| if value.is_nan() { CUBE_FILL } else { value * CUBE_SCALE };
    let values = |strip| values(strip).mapv_into(stored);
    write_raster(path.as_ref(), grid, Content::Cube(wavelengths_nm), &values)
}

/// Every file that writing to `path` makes, replaces or removes, apart from their
/// [sidecars](crate::disk::sidecars). It fails if one is the header of another raster.
pub fn files_written(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(Target { data, header, outdated, .. }) = Target::of(path) else {
        return Ok([path.to_owned()].into_iter().chain(vectors::companions(path)).collect());
    };
    let headers = header.into_iter().chain(outdated).collect_vec();
    for header in headers.iter().filter(|header| extension(header) == "hdr" && header.exists()) {
        let parts = Image::open_even_if_blank(header).map(|owner| owner.files());
        let parts = parts.unwrap_or_default().iter().map(|part| followed(part)).collect_vec();
        if parts.contains(&followed(header)) && !parts.contains(&followed(&data)) {
            let cause =
                format!("{} belongs to another raster, so choose another name", file_name(header));
            return Err(Error::file(path, cause));
        }
    }
    Ok([data].into_iter().chain(headers).collect())
}

/// The files of a raster that is to be written.
struct Target {
    format: Format,
    data: PathBuf,
    header: Option<PathBuf>,
    /// The other names under which a reader would find an earlier raster's header or statistics.
    outdated: Vec<PathBuf>,
}

impl Target {
    fn of(path: &Path) -> Option<Self> {
        let (format, data, header) = match extension(path).as_str() {
            "tif" | "tiff" => (Format::GeoTiff, path.to_owned(), None),
            "img" | "dat" => (Format::Envi, path.to_owned(), Some(path.with_extension("hdr"))),
            "hdr" => (Format::Envi, path.with_extension("img"), Some(path.to_owned())),
            _ => return None,
        };
        let names = ["hdr", "HDR", "sta"]
            .into_iter()
            .flat_map(|ending| [data.with_extension(ending), data.with_added_extension(ending)]);
        let is_outdated = |name: &PathBuf| header.as_ref().is_some_and(|header| header != name);
        Some(Self { outdated: names.filter(is_outdated).collect(), format, data, header })
    }
}

const CUBE_SCALE: f32 = 10_000.0;
const CUBE_FILL: f32 = -9999.0;

/// What a raster holds, and the names or wavelengths that go with it.
#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Layers(&'a [String]),
    Cube(&'a [f64]),
    Classes(&'a [Class]),
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    GeoTiff,
    Envi,
}

type Values<'a> = &'a dyn Fn(PixelRect) -> Array3<f32>;

/// Writes in a scratch folder and then renames, so that a failure leaves an earlier file whole.
pub(super) fn write_raster(
    path: &Path,
    grid: &Grid,
    content: Content,
    values: Values,
) -> Result<()> {
    let write = || -> Result<(), Fault> {
        let Target { format, data, header, outdated } =
            Target::of(path).ok_or("expected a name that ends in .tif (GeoTIFF) or .img (ENVI)")?;
        let scratch = Scratch::beside(&data)?;
        let draft = scratch.path().join("raster");
        fill(create(&draft, format, grid, content)?, grid, values)?;

        outdated.iter().try_for_each(|file| remove_if_there(file))?;
        if let Some(header) = header {
            // GDAL describes the file by the path that it was written to.
            let drafted = draft.with_extension("hdr");
            let text = fs::read_to_string(&drafted)?;
            fs::write(&drafted, text.replace(&*draft.to_string_lossy(), &file_name(&data)))?;
            replace(&drafted, &header)?;
        }
        Ok(replace(&draft, &data)?)
    };
    write().map_err(|fault| Error::file(path, fault))
}

fn create(path: &Path, format: Format, grid: &Grid, content: Content) -> Result<Dataset, Fault> {
    prepare_gdal();
    let (driver, options) = match format {
        Format::GeoTiff => ("GTiff", "COMPRESS=DEFLATE ZLEVEL=1 INTERLEAVE=BAND BIGTIFF=IF_SAFER"),
        Format::Envi => ("ENVI", "INTERLEAVE=BIL"),
    };
    let (driver, options) = (DriverManager::get_driver_by_name(driver)?, options.parse()?);
    let (width, height) = (grid.width as usize, grid.height as usize);
    let mut dataset = match content {
        Content::Layers(names) => driver.create_with_band_type_with_options::<f32, _>(
            path,
            width,
            height,
            names.len(),
            &options,
        ),
        Content::Cube(bands) => driver.create_with_band_type_with_options::<i16, _>(
            path,
            width,
            height,
            bands.len(),
            &options,
        ),
        Content::Classes(classes) if classes.iter().all(|class| class.number < 256) => {
            driver.create_with_band_type_with_options::<u8, _>(path, width, height, 1, &options)
        }
        Content::Classes(_) => {
            driver.create_with_band_type_with_options::<u16, _>(path, width, height, 1, &options)
        }
    }?;
    if let Some(affine) = &grid.map_from_pixel {
        dataset.set_geo_transform(affine)?;
    }
    if let Some(wkt) = &grid.crs_wkt {
        dataset.set_projection(wkt)?;
    }
    match content {
        Content::Layers(names) => describe_layers(&dataset, format, names)?,
        Content::Cube(wavelengths_nm) => describe_cube(&mut dataset, format, wavelengths_nm)?,
        Content::Classes(classes) => describe_classes(dataset.rasterband(1)?, format, classes)?,
    }
    Ok(dataset)
}

impl Format {
    /// A name as the format can hold it: ENVI's lists have no way to quote.
    fn name(self, name: &str) -> String {
        match self {
            Self::GeoTiff => name.to_owned(),
            Self::Envi => name.replace([',', '\n'], ";").replace('{', "(").replace('}', ")"),
        }
    }
}

fn describe_layers(dataset: &Dataset, format: Format, names: &[String]) -> Result<(), Fault> {
    for (band, name) in dataset.rasterbands().zip(names) {
        let mut band = band?;
        band.set_description(&format.name(name))?;
        band.set_no_data_value(Some(f64::NAN))?;
    }
    Ok(())
}

fn describe_cube(dataset: &mut Dataset, format: Format, bands_nm: &[f64]) -> Result<(), Fault> {
    for (band, nm) in dataset.rasterbands().zip(bands_nm) {
        let mut band = band?;
        band.set_no_data_value(Some(CUBE_FILL.into()))?;
        if format == Format::GeoTiff {
            band.set_metadata_item("wavelength", &nm.to_string(), "")?;
            band.set_metadata_item("wavelength_units", "Nanometers", "")?;
            band.set_scale(1.0 / f64::from(CUBE_SCALE))?;
        }
    }
    if format == Format::Envi {
        let list = format!("{{{}}}", bands_nm.iter().join(",\n "));
        dataset.set_metadata_item("wavelength", &list, "ENVI")?;
        dataset.set_metadata_item("wavelength_units", "Nanometers", "ENVI")?;
        dataset.set_metadata_item("reflectance_scale_factor", &CUBE_SCALE.to_string(), "ENVI")?;
    }
    Ok(())
}

fn describe_classes(mut band: RasterBand, format: Format, classes: &[Class]) -> Result<(), Fault> {
    let count = classes.iter().map(|class| usize::from(class.number)).max().unwrap_or(0) + 1;
    let mut names = (0..count).map(|number| number.to_string()).collect_vec();
    names[0] = "Unclassified".to_owned();
    let mut palette = ColorTable::new(PaletteInterpretation::Rgba);
    palette.set_color_entry(0, &ColorEntry::rgba(0, 0, 0, 0));
    for (index, class) in classes.iter().enumerate() {
        names[usize::from(class.number)] = format.name(&class.name);
        let [r, g, b] = class.colour.unwrap_or_else(|| category_colour(index)).map(i16::from);
        palette.set_color_entry(class.number, &ColorEntry::rgba(r, g, b, 255));
        // GDAL would keep a TIFF's category names in a second file.
        let key = format!("{CLASS_NAME_KEY}{}", class.number);
        band.set_metadata_item(&key, &class.name, "")?;
    }
    if classes.iter().any(|class| class.colour.is_some()) {
        band.set_color_table(&palette);
    }
    band.set_no_data_value(Some(0.0))?;
    let mut list = CslStringList::new();
    names.iter().try_for_each(|name| list.add_string(name))?;
    ffi::set_category_names(&mut band, &list);
    Ok(())
}

fn fill(mut dataset: Dataset, grid: &Grid, values: Values) -> Result<(), Fault> {
    let bands = (0..dataset.raster_count()).collect_vec();
    for strip in strips(grid.bounds(), bands.len()) {
        let (values, (rows, cols)) = (values(strip), strip.shape_at(1));
        assert_eq!(values.dim(), (rows, cols, bands.len()), "values must fit their strip");
        let mut values = values.as_standard_layout();
        let values = values.as_slice_mut().expect("standard layout");
        transfer(&dataset, gdal_sys::GDALRWFlag::GF_Write, strip, 1, &bands, values)?;
    }
    dataset.flush_cache()?;
    Ok(dataset.close()?)
}
