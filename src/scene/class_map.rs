use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use itertools::{Itertools, izip};
use ndarray::Axis;

use super::blocks::Blocks;
use super::fill::Encoding;
use super::format::{Fault, Raster, Source};
use super::write::{Content, write_raster};
use super::{Batch, Image, LANES, Lanes};
use crate::Result;
use crate::geo::{Alignment, Grid, Pixel, PixelRect, Registration};
use crate::raster::{Label, Labels, Rgb};
use crate::work::Progress;

/// A raster of regions, units or minerals, with its legend.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassMap {
    /// The class number of each pixel.
    pub labels: Labels,
    /// The classes other than 0 that occur, by rising number. No two share a name.
    pub classes: Vec<Class>,
}

/// One entry of a legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// Its value in the raster.
    pub number: Label,
    /// The file's name for it, or else its number.
    pub name: String,
    /// The file's colour for it.
    pub colour: Option<Rgb>,
}

impl ClassMap {
    /// The number of each class, in order.
    pub fn numbers(&self) -> Vec<Label> {
        self.classes.iter().map(|class| class.number).collect()
    }

    /// Reads a map onto `grid`, taking the nearest pixel if it has another. Fill becomes 0.
    pub fn read(path: impl AsRef<Path>, grid: &Grid, progress: &Progress) -> Result<Self> {
        Self::read_aligned(path, grid, Alignment::default(), progress)
    }

    /// The same for a map that control points have moved.
    pub fn read_aligned(
        path: impl AsRef<Path>,
        grid: &Grid,
        alignment: Alignment,
        progress: &Progress,
    ) -> Result<Self> {
        let image = Image::open_even_if_blank(path.as_ref())?;
        let registration = image.register_single_band("a map of classes", grid)?.aligned(alignment);
        let on_grid = if registration.is_identity() {
            image.clone()
        } else {
            warped(&image, registration, grid)
        };
        let label = |batch: Batch| {
            let (pixels, values) = (batch.pixels(), &batch.values()[0]);
            as_labels(values, pixels).map_err(|value| {
                image.error(format_args!(
                    "holds {value}, but classes are whole numbers from 0 to {}",
                    Label::MAX
                ))
            })
        };
        let labels = on_grid.label(grid.bounds(), &[0], || label, progress)?;
        let classes = legend(&image, labels.counts(grid.bounds()).into_keys());
        Ok(Self { labels, classes })
    }

    /// Writes a GeoTIFF (`.tif`) or an ENVI classification (`.img`, `.hdr`) with names and colours.
    pub fn write(&self, path: impl AsRef<Path>, grid: &Grid) -> Result<()> {
        let values = |strip| self.labels.read(strip, 1).mapv(f32::from).insert_axis(Axis(2));
        write_raster(path.as_ref(), grid, Content::Classes(&self.classes), &values)
    }
}

/// Fill becomes 0. Fails with any of the first `pixels` values that is no label.
fn as_labels(values: &Lanes, pixels: usize) -> Result<[Label; LANES], f32> {
    // Added to this, a whole number stands in the low bits. Unlike a cast, that vectorises.
    const UNITS: f32 = (1 << 23) as f32;
    let (mut labels, mut all_fit) = ([0; LANES], true);
    for (label, &value) in izip!(&mut labels, &values.0) {
        let value = if value.is_nan() { 0.0 } else { value };
        *label = (value + UNITS).to_bits() as Label;
        all_fit &= f32::from(*label) == value;
    }
    if all_fit {
        return Ok(labels);
    }
    let misfit = |&(value, label): &(f32, Label)| !value.is_nan() && f32::from(label) != value;
    izip!(values.0, labels).take(pixels).find(misfit).map_or(Ok(labels), |(value, _)| Err(value))
}

/// The nearest pixel of an image for each of another grid.
struct Warped {
    blocks: Blocks,
    registration: Registration,
}

fn warped(image: &Image, registration: Registration, grid: &Grid) -> Image {
    image.with_raster(Raster {
        grid: grid.clone(),
        encodings: vec![Encoding::default()],
        source: Arc::new(Warped { blocks: Blocks::new(image.clone()), registration }),
        ..image.raster_to_restate()
    })
}

impl Source for Warped {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        _: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let (mut cursor, cols) = (self.blocks.cursor(1), window.shape_at(step).1);
        let ends = [window.col, window.col + (cols as u32 - 1) * step];
        let mut last_pixels = None;
        for (start, row) in (0..).step_by(cols).zip(window.rows().step_by(step as usize)) {
            let [from, to] = ends.map(|col| Pixel::new(col, row).centre());
            // Where the grids are parallel, many rows cross the same pixels of a coarse map.
            let pixels = [from, [from[0].midpoint(to[0]), from[1]], to]
                .map(|at| self.registration.position(at));
            let pixels = pixels.map(|[x, y]| [x, y.floor()]);
            if last_pixels.replace(pixels) == Some(pixels)
                && pixels.iter().map(|at| at[1]).all_equal()
            {
                out.copy_within(start - cols..start, start);
                continue;
            }
            let line = &mut out[start..start + cols];
            let positions = self.registration.line(from, to, cols);
            // A coarse map is asked once for each of its own pixels.
            let mut col = 0;
            while let Some(&[x, y]) = positions.get(col) {
                let (xs, ys) = (x.floor()..x.floor() + 1.0, y.floor()..y.floor() + 1.0);
                let rest = positions[col + 1..].iter();
                let count = 1 + rest.take_while(|[x, y]| xs.contains(x) && ys.contains(y)).count();
                line[col..col + count].fill(cursor.nearest([x, y])?);
                col += count;
            }
        }
        Ok(())
    }

    fn strip_rows(&self, _: u32, _: usize) -> usize {
        16
    }
}

/// Tables refer to classes by name, so a name that the file repeats gets the class's number.
fn legend(image: &Image, numbers: impl Iterator<Item = Label>) -> Vec<Class> {
    let raster = image.raster();
    let mut taken = HashSet::new();
    let classes = numbers.map(|number| {
        let stated = raster.class_names.get(usize::from(number)).filter(|name| !name.is_empty());
        let mut name = stated.cloned().unwrap_or_else(|| number.to_string());
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name} ({number})");
        }
        Class { number, name, colour: raster.class_colours.get(usize::from(number)).copied() }
    });
    classes.collect()
}
