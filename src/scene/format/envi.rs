//! ENVI rasters. GDAL reads a truncated one as zeros and a cube slowly, so they are read here.

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::envi_map::MapFields;
use super::number::{Kind, Number};
use super::raw::RawFile;
use super::{EnviHeader, Fault, Raster, StatedBand, Statements, plausible_grid};
use crate::scene::fill::Encoding;

pub(super) fn open(header: &EnviHeader, data: PathBuf) -> Result<Raster, Fault> {
    let count = header.number("bands")?.unwrap_or(1);
    let grid = plausible_grid(header.required("samples")?, header.required("lines")?, count)?;
    let mut stated = Statements::new(vec![data.clone()], grid);
    stated.bands = vec![StatedBand::default(); count];
    let source = raw_file(header, &data, &mut stated)?;
    stated.kind = source.number.kind;
    state(header, &mut stated)?;
    stated.interpret(source)
}

/// Adds what a header says to what is stated already, which goes first.
pub(super) fn state(header: &EnviHeader, stated: &mut Statements) -> Result<(), Fault> {
    let count = stated.bands.len();
    stated.files.push(header.path().to_owned());
    stated.state_unit(header.text("data units"));
    stated.state_unit(header.text("z units"));
    let wavelengths = header.numbers("wavelength", count)?.unwrap_or_default();
    stated.state_wavelengths(&wavelengths, header.text("wavelength units"));

    let (names, good) = (header.list("band names"), header.numbers("bbl", count)?);
    let encodings = encodings(header, stated)?;
    for (index, (band, encoding)) in stated.bands.iter_mut().zip(encodings).enumerate() {
        // Names that hold commas fall into too many pieces to be matched with their bands.
        band.name = band.name.take().or((names.len() == count).then(|| names[index].to_owned()));
        band.flagged_bad |= good.as_ref().is_some_and(|good| good[index] == 0.0);
        let own = band.encoding;
        let scale = if (own.gain, own.offset) == (1.0, 0.0) { encoding } else { own };
        band.encoding = Encoding { fill: own.fill.or(encoding.fill), ..scale };
    }
    if stated.class_names.is_empty() {
        stated.class_names = header.list("class names").into_iter().map(str::to_owned).collect();
    }
    if stated.class_colours.is_empty() {
        let channels = header.list("class lookup").into_iter().map_while(|text| text.parse().ok());
        stated.class_colours = channels.tuples().map(|(r, g, b)| [r, g, b]).collect();
    }
    if stated.grid.map_from_pixel.is_none() {
        MapFields::of(header).state(stated)?;
    }
    Ok(())
}

fn raw_file(header: &EnviHeader, path: &Path, stated: &mut Statements) -> Result<RawFile, Fault> {
    if header.number::<u8>("file compression")?.is_some_and(|method| method != 0) {
        return Err("its data is compressed; unpack it and remove \"file compression\"".into());
    }
    let number = number(header, stated)?;
    let (width, height) = (u64::from(stated.grid.width), u64::from(stated.grid.height));
    let counts @ [.., bands] = [height, width, stated.bands.len() as u64];
    if bands > 1 && header.text("interleave").is_none() {
        stated.assume("Bands follow each other (BSQ); the header gives no interleave.");
    }
    let order = match header.text("interleave").unwrap_or("bsq").to_lowercase().as_str() {
        "bsq" => [COLUMN, ROW, BAND],
        "bil" => [COLUMN, BAND, ROW],
        "bip" => [BAND, COLUMN, ROW],
        other => return Err(format!("interleave \"{other}\" is none of bsq, bil and bip").into()),
    };
    let file = File::open(path)?;
    let (found, start) = (file.metadata()?.len(), header.number("header offset")?.unwrap_or(0));
    let (minor, major) = (padding(header, "minor")?, padding(header, "major")?);
    let layout_with = |padding| Layout::new(start, number, counts, order, padding);
    let mut layout = layout_with([minor, major]);
    // In BSQ a major frame is a band, but GDAL takes it for a line. The file's length tells which.
    let by_line = layout_with([major, minor]);
    if order[2] == BAND && minor == [0; 2] && layout.end < by_line.end && by_line.end <= found {
        stated.assume("The major frame offsets pad each line, as the file's length shows.");
        layout = by_line;
    }
    if found < layout.end {
        let (name, needed) = (path.file_name().unwrap_or_default().display(), layout.end);
        return Err(format!(
            "{name} is truncated, or its header is wrong: {width} × {height} pixels in {bands} \
             bands need {needed} bytes, and it has {found}"
        )
        .into());
    }
    Ok(RawFile { file, start: layout.start, number, strides: layout.strides })
}

fn number(header: &EnviHeader, stated: &mut Statements) -> Result<Number, Fault> {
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
    let order = header.number::<u8>("byte order")?;
    match (order, kind) {
        (Some(0 | 1), _) | (None, Kind::U8) => {}
        (Some(other), _) => return Err(format!("byte order {other} is neither 0 nor 1").into()),
        (None, _) => stated.assume("Numbers are little-endian; the header gives no byte order."),
    }
    Ok(Number { kind, big_endian: order == Some(1) })
}

/// The bytes before and after each minor or major frame.
fn padding(header: &EnviHeader, frame: &str) -> Result<[u64; 2], Fault> {
    let key = format!("{frame} frame offsets");
    let items = header.list(&key);
    match items.iter().map(|item| item.parse::<u32>()).collect_array() {
        Some([Ok(before), Ok(after)]) => Ok([before.into(), after.into()]),
        _ if items.is_empty() => Ok([0; 2]),
        _ => Err(format!("the header's \"{key}\" must be two counts of bytes").into()),
    }
}

const ROW: usize = 0;
const COLUMN: usize = 1;
const BAND: usize = 2;

/// Where a file has its numbers, in bytes.
struct Layout {
    start: u64,
    strides: [u64; 3],
    end: u64,
}

impl Layout {
    /// `order` has the axes from the fastest to the slowest. A run of the first is a minor frame,
    /// and a run of those a major one.
    fn new(
        header_bytes: u64,
        number: Number,
        counts: [u64; 3],
        order: [usize; 3],
        [minor, major]: [[u64; 2]; 2],
    ) -> Self {
        let (mut strides, mut bytes) = ([0; 3], number.bytes() as u64);
        for (axis, [before, after]) in order.into_iter().zip([minor, major, [0; 2]]) {
            strides[axis] = bytes;
            bytes = bytes.saturating_mul(counts[axis]).saturating_add(before + after);
        }
        let start = header_bytes.saturating_add(minor[0] + major[0]);
        Self { start, strides, end: header_bytes.saturating_add(bytes) }
    }
}

fn encodings(header: &EnviHeader, stated: &mut Statements) -> Result<Vec<Encoding>, Fault> {
    let count = stated.bands.len();
    // Where a header has both, the plain gains give radiance.
    let has = |key| header.text(key).is_some();
    let is_reflectance = has("data reflectance gain values");
    if is_reflectance && has("data gain values") {
        stated.assume("Values are reflectance; the header also has gains for radiance.");
    }
    let prefix = if is_reflectance { "data reflectance" } else { "data" };
    let list = |name, default| {
        let stated = header.numbers(&format!("{prefix} {name} values"), count);
        stated.map(|stated| stated.unwrap_or(vec![default; count]))
    };
    let (gains, offsets) = (list("gain", 1.0)?, list("offset", 0.0)?);
    // A header with both states one scale twice.
    let has_gains = gains.iter().any(|gain| *gain != 1.0);
    let factor = header.number::<f64>("reflectance scale factor")?;
    let factor = factor.filter(|factor| *factor > 0.0 && !has_gains).unwrap_or(1.0);
    let fills = match header.list("data ignore value").len() {
        1 => header.numbers("data ignore value", 1)?.map(|one| one.repeat(count)),
        _ => header.numbers("data ignore value", count)?,
    };
    let encoding = |band: usize| Encoding {
        gain: gains[band] / factor,
        offset: offsets[band] / factor,
        fill: fills.as_ref().map(|fills| fills[band]),
    };
    Ok((0..count).map(encoding).collect())
}
