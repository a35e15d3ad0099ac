use std::fmt;

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};
use itertools::{Itertools, izip};
use ndarray::{Array1, Array3, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::{Layout, TileSize};
use crate::geo::{Grid, PixelRect};
use crate::raster::Labels;
use crate::scene::{Image, Terrain, point_cloud};
use crate::spectra::Pca;
use crate::work::Progress;
use crate::{Error, Result};

/// Everything that [`Tiles`](super::Tiles) depend on. All of it counts in the image's pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// What is cut.
    pub image: Image,
    /// The study area.
    pub area: PixelRect,
    /// What the network is shown.
    pub channels: Channels,
    /// The ground that one tile covers.
    pub size: TileSize,
    /// The size of a pixel, for an image with no map projection.
    pub pixel_size_m: Option<f64>,
    /// The heights. A point cloud needs none.
    pub terrain: Option<Terrain>,
    /// Labelled where the image is painted out.
    pub skipped: Labels,
}

/// What a tile holds at each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channels {
    /// Red, green and blue; a grey image counts three times.
    Colour,
    /// Those and the height.
    ColourAndHeight,
    /// A cube's first three principal components.
    Components,
}

impl Source {
    /// All of an image: a cube by its components, a point cloud with its height.
    pub fn new(image: Image) -> Self {
        let channels = match image.bands().len() {
            _ if point_cloud::height_band(&image).is_some() => Channels::ColourAndHeight,
            0..=4 => Channels::Colour,
            _ => Channels::Components,
        };
        let area = image.grid().bounds();
        let (size, skipped) = (TileSize::Automatic, Labels::new(area.width, area.height));
        Self { image, area, channels, size, pixel_size_m: None, terrain: None, skipped }
    }

    /// Where the tiles will lie. This reads nothing, so a bad size is refused at once.
    pub fn layout(&self) -> Result<Layout> {
        let own = self.image.grid();
        let grid = Grid { pixel_size_m: self.pixel_size_m.or(own.pixel_size_m), ..own.clone() };
        Layout::new(&grid, self.area, self.size)
    }
}

impl Channels {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::Colour, Self::ColourAndHeight, Self::Components];

    /// The number of values at a sample.
    pub fn count(self) -> usize {
        if self == Self::ColourAndHeight { 4 } else { 3 }
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Colour => "colour",
            Self::ColourAndHeight => "colour and height",
            Self::Components => "principal components",
        })
    }
}

/// Reads a source's channels. The first three are proportional to the light that falls.
pub(super) struct Reader<'a> {
    image: &'a Image,
    recipe: Recipe<'a>,
}

enum Recipe<'a> {
    Bands(Vec<usize>),
    BandsAndTerrain([usize; 3], &'a Terrain),
    Components { pca: Pca, mean_spectrum: Array1<f32> },
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, progress: &Progress) -> Result<Self> {
        let Source { image, terrain, .. } = source;
        let colour = colour_bands(image);
        let recipe = match (source.channels, terrain, point_cloud::height_band(image)) {
            (Channels::Colour, ..) => Recipe::Bands(colour.to_vec()),
            (Channels::ColourAndHeight, _, Some(height)) => {
                Recipe::Bands([&colour[..], &[height]].concat())
            }
            (Channels::ColourAndHeight, Some(terrain), _) => {
                Recipe::BandsAndTerrain(colour, terrain)
            }
            (Channels::ColourAndHeight, None, None) => {
                let cause = "has no heights; add an elevation model, or use colour alone";
                return Err(Error::file(image.path(), cause));
            }
            (Channels::Components, ..) => {
                let area = source.area.intersection(image.grid().bounds()).unwrap_or_default();
                let pca = Pca::fit(image, area, progress)?;
                Recipe::Components { mean_spectrum: along_components(image, area, &pca)?, pca }
            }
        };
        Ok(Self { image, recipe })
    }

    /// Every `step`th pixel of `window` as row × column × channel, with NaN for fill.
    pub fn read(&self, window: PixelRect, step: u32) -> Result<Array3<f32>> {
        match &self.recipe {
            Recipe::Bands(bands) => self.image.read(window, step, bands),
            Recipe::BandsAndTerrain(bands, terrain) => {
                let heights = terrain.heights(window, step)?.insert_axis(Axis(2));
                Ok(concatenate![Axis(2), self.image.read(window, step, bands)?, heights])
            }
            Recipe::Components { pca, mean_spectrum } => {
                Ok(pca.read(self.image, window, step)? + mean_spectrum)
            }
        }
    }
}

/// True colour if the wavelengths allow it, and else the first three bands or the first alone.
fn colour_bands(image: &Image) -> [usize; 3] {
    match [650.0, 550.0, 460.0].map(|nm| image.nearest_band(nm)) {
        [Some(red), Some(green), Some(blue)] if red != blue => [red, green, blue],
        _ if image.bands().len() >= 3 => [0, 1, 2],
        _ => [0; 3],
    }
}

/// The mean spectrum along the first three components. Scores count from the mean, so adding this
/// makes them count from black. It is the slope of (spectrum · mean) against each score.
fn along_components(image: &Image, area: PixelRect, pca: &Pca) -> Result<Array1<f32>> {
    const SAMPLE_PIXELS: u64 = 10_000;
    let step = (area.area() / SAMPLE_PIXELS).isqrt().max(1) as u32;
    let (spectra, scores) = (image.read(area, step, pca.bands())?, pca.read(image, area, step)?);
    let pixels = izip!(spectra.rows(), scores.rows());
    let pixels = pixels.filter(|(_, scores)| scores[0].is_finite()).collect_vec();
    let (components, mut along) = (pca.dimensions().min(3), Array1::zeros(3));
    if pixels.len() > components {
        let sum = pixels.iter().fold(Array1::zeros(pca.bands().len()), |sum, pixel| sum + pixel.0);
        let mean: Array1<f32> = sum / pixels.len() as f32;
        let products = Col::from_fn(pixels.len(), |pixel| f64::from(pixels[pixel].0.dot(&mean)));
        let design = Mat::from_fn(pixels.len(), components + 1, |pixel, term| {
            if term < components { f64::from(pixels[pixel].1[term]) } else { 1.0 }
        });
        let slopes = design.qr().solve_lstsq(products);
        for (component, along) in along.iter_mut().take(components).enumerate() {
            // This sample's mean is not quite that of the components, and scores the difference.
            let exact = slopes[component] - design.col(component).sum() / pixels.len() as f64;
            *along = if exact.is_finite() { exact as f32 } else { 0.0 };
        }
    }
    Ok(along)
}
