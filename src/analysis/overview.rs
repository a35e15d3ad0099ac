//! Pictures of a mission that are made without a GPU.

use ndarray::Array2;

use super::{Palette, Picture};
use crate::Result;
use crate::geo::PixelRect;
use crate::raster::{Rgb, Stretch};
use crate::scene::Image;

/// The bands to show at first: a known palette, grey for one or two, as stored for a colour image,
/// and else spread over the good bands.
pub fn usual_bands(image: &Image) -> [usize; 3] {
    let good: Vec<usize> =
        (0..image.bands().len()).filter(|&band| !image.bands()[band].flagged_bad).collect();
    Palette::ALL.into_iter().find_map(|palette| palette.bands(image)).unwrap_or_else(
        || match good[..] {
            [] => [0; 3],
            [grey] | [grey, _] => [grey; 3],
            [red, green, blue] | [red, green, blue, _] => [red, green, blue],
            _ => [3, 2, 1].map(|quarters| good[good.len() * quarters / 4]),
        },
    )
}

/// Every `step`th pixel of `area` in the usual bands, with 1% clipped at each end. Fill has no colour.
pub fn overview(image: &Image, area: PixelRect, step: u32) -> Result<Array2<Option<Rgb>>> {
    let picture = Picture::Bands(image.clone(), usual_bands(image));
    let stretches =
        picture.sorted_sample(area, None)?.map(|sorted| Stretch::clipping(&sorted, 1.0));
    let colour = |texel: [f32; 4]| {
        std::array::from_fn(|channel| {
            let Stretch { low, high } = stretches[channel];
            (255.0 * (texel[channel] - low) / (high - low)) as u8
        })
    };
    Ok(picture.texels(area, step)?.mapv(|texel| (texel[3] > 0.0).then(|| colour(texel))))
}
