use std::collections::HashSet;
use std::path::Path;

use ndarray::{Array2, Axis};

use super::blocks::Blocks;
use super::write::{Content, write_raster};
use super::{Image, strips};
use crate::Result;
use crate::geo::{Grid, Pixel, PixelRect, Registration};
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
        let image = Image::open_even_if_blank(path.as_ref())?;
        let registration = image.register_single_band("a map of classes", grid)?;
        let blocks = Blocks::new(image.clone());
        let mut labels = Labels::new(grid.width, grid.height);
        progress.begin(grid.height as usize);
        for strip in strips(grid.bounds(), 1) {
            let values = if registration.is_identity() {
                image.read(strip, 1, &[0])?.remove_axis(Axis(2))
            } else {
                warp(&blocks, &registration, strip)?
            };
            // The cast saturates, and takes NaN to 0.
            let is_label = |value: f32| value.is_nan() || f32::from(value as Label) == value;
            if let Some(value) = values.iter().find(|value| !is_label(**value)) {
                return Err(image.error(format_args!(
                    "holds {value}, but classes are whole numbers from 0 to {}",
                    Label::MAX
                )));
            }
            labels.write(Pixel::new(0, strip.row), values.mapv(|value| value as Label).view());
            progress.advance(strip.height as usize)?;
        }
        let classes = legend(&image, labels.counts(grid.bounds()).into_keys());
        Ok(Self { labels, classes })
    }

    /// Writes a GeoTIFF (`.tif`) or an ENVI classification (`.img`, `.hdr`) with names and colours.
    pub fn write(&self, path: impl AsRef<Path>, grid: &Grid) -> Result<()> {
        let values = |strip| self.labels.read(strip, 1).mapv(f32::from).insert_axis(Axis(2));
        write_raster(path.as_ref(), grid, Content::Classes(&self.classes), &values)
    }
}

fn warp(blocks: &Blocks, registration: &Registration, strip: PixelRect) -> Result<Array2<f32>> {
    let mut cursor = blocks.cursor(1);
    let mut values = Array2::zeros(strip.shape_at(1));
    for (line, row) in values.outer_iter_mut().zip(strip.rows()) {
        let [from, to] = [strip.col, strip.cols().end - 1].map(|col| Pixel::new(col, row).centre());
        for (value, at) in line.into_iter().zip(registration.line(from, to, strip.width as usize)) {
            *value = cursor.nearest(at)?;
        }
    }
    Ok(values)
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
