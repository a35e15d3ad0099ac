//! ENVI spectral libraries: a raster of one band, with a spectrum to a line.

use std::path::{Path, PathBuf};

use itertools::{Itertools, izip};

use super::{Spectrum, extension, is_auxiliary, measured};
use crate::scene::EnviHeader;
use crate::{Error, Result};

pub(super) fn read(picked: &Path) -> Result<Vec<Spectrum>> {
    let (header, data) = locate(picked)?;
    let header = EnviHeader::read(header)?;
    if !header.is_library() && header.text("spectra names").is_none() {
        return Err(Error::file(picked, "is an image, not a spectral library"));
    }
    let (bands, count): (usize, usize) = (header.required("samples")?, header.required("lines")?);
    if bands == 0 || count == 0 {
        return Ok(Vec::new());
    }
    let stored = numbers(&header, &data, bands.saturating_mul(count))?;
    let wavelengths_nm: Option<Vec<f64>> = header.wavelengths_nm(bands)?.into_iter().collect();
    let wavelengths_nm = wavelengths_nm
        .ok_or_else(|| Error::file(header.path(), "the header does not give every wavelength"))?;
    let names = names(&header, count)?;
    let good = header.numbers("bbl", bands)?.unwrap_or(vec![1.0; bands]);
    let fill = header.number::<f64>("data ignore value")?;
    let scale = header.number::<f32>("reflectance scale factor")?.filter(|scale| *scale > 0.0);

    let records = names.iter().zip(stored.chunks(bands)).filter(|(name, _)| !is_auxiliary(name));
    let spectra = records.map(|(name, stored)| {
        let points = izip!(&wavelengths_nm, stored, &good).map(|(&nm, &value, &good)| {
            let missing = good == 0.0 || fill.is_some_and(|fill| fill as f32 == value as f32);
            (nm, if missing { f32::NAN } else { measured(value) / scale.unwrap_or(1.0) })
        });
        Spectrum::new(name, points)
    });
    Ok(spectra.collect())
}

/// The header and the data file, from either.
fn locate(picked: &Path) -> Result<(PathBuf, PathBuf)> {
    let beside = |endings: &[&str], missing: &str| {
        let endings = endings.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
        endings
            .flat_map(|end| [picked.with_added_extension(&end), picked.with_extension(&end)])
            .find(|path| path != picked && path.is_file())
            .ok_or_else(|| Error::file(picked, missing))
    };
    if extension(picked) == "hdr" {
        let endings = ["sli", "", "lib", "img", "dat"];
        Ok((picked.to_owned(), beside(&endings, "has no data file (.sli) beside it")?))
    } else {
        let missing = "is not a .csv or .txt file, and has no ENVI header (.hdr) beside it";
        Ok((beside(&["hdr"], missing)?, picked.to_owned()))
    }
}

fn names(header: &EnviHeader, count: usize) -> Result<Vec<String>> {
    let names = header.list("spectra names");
    if names.is_empty() {
        return Ok((1..=count).map(|number| format!("Spectrum-{number}")).collect());
    }
    if names.len() != count {
        let cause = format!("the header lists {} names for {count} spectra", names.len());
        return Err(Error::file(header.path(), cause + "; a name may not hold a comma"));
    }
    // The library that comes with ENVI begins each name with that of a file: `alunite1.spc`.
    let bare = |name: &str| name.split_once(".spc ").map_or(name, |(_, rest)| rest).to_owned();
    Ok(names.into_iter().map(bare).collect())
}

fn numbers(header: &EnviHeader, data: &Path, count: usize) -> Result<Vec<f64>> {
    let raw = Raw {
        path: data,
        start: header.number("header offset")?.unwrap_or(0),
        big_endian: header.number::<u8>("byte order")? == Some(1),
        count,
    };
    match header.required::<u32>("data type")? {
        1 => raw.read(u8::from_le_bytes),
        2 => raw.read(i16::from_le_bytes),
        3 => raw.read(i32::from_le_bytes),
        4 => raw.read(f32::from_le_bytes),
        5 => raw.read(f64::from_le_bytes),
        12 => raw.read(u16::from_le_bytes),
        13 => raw.read(u32::from_le_bytes),
        other => Err(Error::file(header.path(), format!("data type {other} cannot hold spectra"))),
    }
}

struct Raw<'a> {
    path: &'a Path,
    start: usize,
    big_endian: bool,
    count: usize,
}

impl Raw<'_> {
    fn read<const N: usize, T: Into<f64>>(&self, decode: fn([u8; N]) -> T) -> Result<Vec<f64>> {
        let bytes = std::fs::read(self.path).map_err(|cause| Error::file(self.path, cause))?;
        let (found, needed) =
            (bytes.len(), self.count.saturating_mul(N).saturating_add(self.start));
        let stored = bytes.get(self.start..needed).ok_or_else(|| {
            let cause =
                format!("is truncated: its header needs {needed} bytes, and it has {found}");
            Error::file(self.path, cause)
        })?;
        let numbers = stored.as_chunks().0.iter().copied().update(|number: &mut [u8; N]| {
            if self.big_endian {
                number.reverse();
            }
        });
        Ok(numbers.map(|number| decode(number).into()).collect())
    }
}
