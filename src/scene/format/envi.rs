//! ENVI rasters. GDAL reads a truncated one as zeros and a cube slowly, so it is asked only what
//! the map fields mean.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gdal::{Dataset, vsi};
use itertools::Itertools;

use super::number::{Kind, Number};
use super::raw::RawFile;
use super::{EnviHeader, Fault, Raster, dataset, plausible_grid};
use crate::geo::Grid;
use crate::scene::Band;
use crate::scene::fill::Encoding;

pub(super) fn open(header: EnviHeader, data: PathBuf) -> Result<Raster, Fault> {
    if header.text("file type").is_some_and(|kind| kind.to_lowercase().contains("library")) {
        return Err("is a spectral library, not an image".into());
    }
    let count = header.number("bands")?.unwrap_or(1);
    let grid = plausible_grid(header.required("samples")?, header.required("lines")?, count)?;
    let source = Box::new(raw_file(&header, &data, &grid, count as u64)?);
    let channels = header.list("class lookup").into_iter().map_while(|text| text.parse().ok());
    Ok(Raster {
        files: vec![data, header.path().to_owned()],
        grid: placed(grid, &header)?,
        bands: bands(&header, count)?,
        encodings: encodings(&header, count)?,
        unit: header.text("data units").unwrap_or_default().to_owned(),
        class_names: header.list("class names").into_iter().map(str::to_owned).collect(),
        class_colours: channels.tuples().map(|(r, g, b)| [r, g, b]).collect(),
        source,
    })
}

fn raw_file(header: &EnviHeader, path: &Path, grid: &Grid, bands: u64) -> Result<RawFile, Fault> {
    if header.number::<u8>("file compression")?.is_some_and(|method| method != 0) {
        return Err("its data is compressed; unpack it and remove \"file compression\"".into());
    }
    let kind = match header.required::<u32>("data type")? {
        1 => Kind::U8,
        2 => Kind::I16,
        3 => Kind::I32,
        4 => Kind::F32,
        5 => Kind::F64,
        12 => Kind::U16,
        13 => Kind::U32,
        14 => Kind::I64,
        15 => Kind::U64,
        other => return Err(format!("data type {other} is not a type of real numbers").into()),
    };
    let number = Number { kind, big_endian: header.number::<u8>("byte order")? == Some(1) };
    let size = number.bytes() as u64;
    let (width, height) = (u64::from(grid.width), u64::from(grid.height));
    let strides = match header.text("interleave").unwrap_or("bsq").to_lowercase().as_str() {
        "bsq" => [width, 1, width * height],
        "bil" => [width * bands, 1, width],
        "bip" => [width * bands, bands, 1],
        other => return Err(format!("interleave \"{other}\" is none of bsq, bil and bip").into()),
    };
    let start: u64 = header.number("header offset")?.unwrap_or(0);
    let needed = start.saturating_add(width * height * bands * size);
    let file = File::open(path)?;
    let found = file.metadata()?.len();
    if found < needed {
        let name = path.file_name().unwrap_or_default().display();
        return Err(format!(
            "{name} is truncated, or its header is wrong: {width} × {height} pixels in {bands} \
             bands need {needed} bytes, and it has {found}"
        )
        .into());
    }
    Ok(RawFile { file, start, number, strides: strides.map(|values| values * size) })
}

fn bands(header: &EnviHeader, count: usize) -> Result<Vec<Band>, Fault> {
    let (names, good) = (header.list("band names"), header.numbers("bbl", count)?);
    // Names that hold commas fall into too many pieces to be matched with their bands.
    let name = |index: usize| (names.len() == count).then(|| names[index]);
    let bands = header.wavelengths_nm(count)?.into_iter().enumerate().map(|(index, nm)| Band {
        flagged_bad: good.as_ref().is_some_and(|good| good[index] == 0.0),
        ..Band::new(index, name(index), nm)
    });
    Ok(bands.collect())
}

fn encodings(header: &EnviHeader, count: usize) -> Result<Vec<Encoding>, Fault> {
    let gains = header.numbers("data gain values", count)?.unwrap_or(vec![1.0; count]);
    let offsets = header.numbers("data offset values", count)?.unwrap_or(vec![0.0; count]);
    // A header with both states one scale twice.
    let has_gains = gains.iter().any(|gain| *gain != 1.0);
    let factor = header.number::<f64>("reflectance scale factor")?;
    let factor = factor.filter(|factor| *factor > 0.0 && !has_gains).unwrap_or(1.0);
    let fill = header.number("data ignore value")?;
    let pairs = gains.into_iter().zip(offsets);
    Ok(pairs
        .map(|(gain, at)| Encoding { gain: gain / factor, offset: at / factor, fill })
        .collect())
}

/// Has GDAL read the map fields, from a tidy header for a raster of two bytes in memory.
fn placed(grid: Grid, header: &EnviHeader) -> Result<Grid, Fault> {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    if header.text("map info").is_none() {
        return Ok(grid);
    }
    let fields = ["map info", "projection info", "coordinate system string"]
        .into_iter()
        .filter_map(|key| Some(format!("{key} = {{{}}}\n", header.text(key)?)))
        .join("");
    let text = format!("ENVI\nsamples = 2\nlines = 1\nbands = 1\ndata type = 1\n{fields}");
    let data = PathBuf::from(format!("/vsimem/envi-{}.img", SERIAL.fetch_add(1, Relaxed)));
    vsi::create_mem_file(&data, vec![0; 2])?;
    vsi::create_mem_file(data.with_extension("hdr"), text.into_bytes())?;
    let grid = Dataset::open(&data).map(|stand_in| dataset::placed(grid, &stand_in));
    vsi::unlink_mem_file(data.with_extension("hdr"))?;
    vsi::unlink_mem_file(data)?;
    Ok(grid?)
}
