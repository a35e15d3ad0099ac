use std::sync::Arc;

use ndarray::Array2;

use super::SceneValues;
use crate::geo::{Pixel, PixelRect, Ruler};
use crate::raster::Ratio;
use crate::scene::{Image, Overlay, Terrain};
use crate::spectra::Pca;
use crate::{ById, Result};

/// Three values for every pixel, which the map turns into a colour.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Three bands of the scene.
    Bands(Image, [usize; 3]),
    /// Three bands of a further image, on its fine grid.
    Overlay(Overlay, [usize; 3]),
    /// The scene's first three principal components.
    Components(Image, Arc<Pca>),
    /// The ground's rise to the right and downwards, in metres per metre, and its height.
    Relief(Terrain, Ruler),
    /// A value, 1 and the value again, so that it serves as a ratio and for isolines alike.
    Values(ById<SceneValues>),
}

/// A choice of three bands that is known to show something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// As the eye would see it.
    TrueColour,
    /// The absorptions of alunite, of clays and micas, and of carbonates.
    Minerals,
    /// Ferric iron is bright in the red and dark both in the blue and near 0.9 µm.
    IronOxides,
}

/// Samples along the longer side of the area that a stretch is worked out from.
const SAMPLE_SIDE: u32 = 256;

impl Picture {
    /// Every `step`th pixel of `window`: three values and 1, or four zeros for fill.
    pub fn texels(&self, window: PixelRect, step: u32) -> Result<Array2<[f32; 4]>> {
        let values = match self {
            Self::Bands(image, bands) => image.read(window, step, bands)?,
            Self::Overlay(overlay, bands) => overlay.read(window, step, bands)?,
            Self::Components(image, pca) => pca.read(image, window, step)?,
            Self::Relief(terrain, ruler) => return rises(terrain, ruler, window, step),
            Self::Values(values) => {
                return Ok(Array2::from_shape_fn(window.shape_at(step), |(row, col)| {
                    let [across, down] = [col, row].map(|index| index as u32 * step);
                    let value = values.at(Pixel::new(window.col + across, window.row + down));
                    texel([value, 1.0, value])
                }));
            }
        };
        let pixels = values.as_slice().expect("in standard layout").as_chunks().0;
        let texels = pixels.iter().copied().map(texel).collect();
        Ok(Array2::from_shape_vec(window.shape_at(step), texels).expect("sized to the window"))
    }

    /// The pixels of its grid along a side of one of the scene's.
    pub fn fineness(&self) -> u32 {
        if let Self::Overlay(overlay, _) = self { overlay.fineness() } else { 1 }
    }

    /// Texels that are spread evenly over `area`.
    pub fn sample(&self, area: PixelRect) -> Result<Array2<[f32; 4]>> {
        self.texels(area, area.width.max(area.height).div_ceil(SAMPLE_SIDE))
    }

    /// For each of the three, a sample of its values in `area` in ascending order, without fill.
    /// With a ratio, all three are samples of that.
    pub fn sorted_sample(&self, area: PixelRect, ratio: Option<Ratio>) -> Result<[Vec<f32>; 3]> {
        let texels = self.sample(area)?;
        Ok(std::array::from_fn(|channel| {
            let data = texels.iter().filter(|texel| texel[3] > 0.0).map(|&[a, b, c, _]| [a, b, c]);
            let mut values: Vec<f32> = data
                .filter_map(|values| ratio.map_or(Some(values[channel]), |ratio| ratio.of(values)))
                .collect();
            values.sort_unstable_by(f32::total_cmp);
            values
        }))
    }
}

impl Palette {
    /// From the most to the least familiar.
    pub const ALL: [Self; 3] = [Self::TrueColour, Self::Minerals, Self::IronOxides];

    /// What the window calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::TrueColour => "True colour",
            Self::Minerals => "Minerals (2.1, 2.2, 2.34 µm)",
            Self::IronOxides => "Iron oxides",
        }
    }

    /// The bands for red, green and blue, if the image has any near enough.
    pub fn bands(self, image: &Image) -> Option<[usize; 3]> {
        const TOLERANCE_NM: f64 = 60.0;
        let [red, green, blue] = match self {
            Self::TrueColour => [650.0, 550.0, 460.0],
            Self::Minerals => [2100.0, 2200.0, 2340.0],
            Self::IronOxides => [700.0, 880.0, 480.0],
        }
        .map(|wanted_nm: f64| {
            let band = image.nearest_band(wanted_nm)?;
            ((image.bands()[band].wavelength_nm? - wanted_nm).abs() <= TOLERANCE_NM).then_some(band)
        });
        Some([red?, green?, blue?])
    }
}

fn texel(values: [f32; 3]) -> [f32; 4] {
    let [a, b, c] = values;
    if values.iter().all(|value| value.is_finite()) { [a, b, c, 1.0] } else { [0.0; 4] }
}

fn rises(
    terrain: &Terrain,
    ruler: &Ruler,
    window: PixelRect,
    step: u32,
) -> Result<Array2<[f32; 4]>> {
    let heights = terrain.heights(window, step)?;
    let [across_m, down_m] =
        ruler.pixel_size_m(window.middle()).map(|metres| metres as f32 * step as f32);
    let neighbours = |at: usize, count: usize| (at.saturating_sub(1), (at + 1).min(count - 1));
    Ok(Array2::from_shape_fn(heights.dim(), |(row, col)| {
        let ((up, down), (left, right)) =
            (neighbours(row, heights.nrows()), neighbours(col, heights.ncols()));
        texel([
            (heights[[row, right]] - heights[[row, left]])
                / ((right - left).max(1) as f32 * across_m),
            (heights[[down, col]] - heights[[up, col]]) / ((down - up).max(1) as f32 * down_m),
            heights[[row, col]],
        ])
    }))
}
