//! The terrain in a hypothesis map.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use itertools::{Itertools, izip};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{damaged, read, schema, write};
use crate::Result;
use crate::geo::{Pixel, PixelRect};
use crate::mission::Onboard;
use crate::terrain::{HeightGrid, LegSlope, LegSlopes, Warp};
use crate::traverse::Lattice;

/// The terrain model's own pixels, bit for bit, so that the map judges ground as the mission does.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heights {
    /// Where they lie in the model.
    window: schema::Area,
    /// An area of the scene, and where an even mesh over it lies in the window.
    area: schema::Area,
    mesh: Vec<[f64; 2]>,
    /// See [`pack`].
    heights_m: String,
}

/// Format 2's terrain. Each list has four legs for each site.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Legs {
    first_site: schema::Pixel,
    last_site: schema::Pixel,
    step: [u32; 2],
    climb_mm: Vec<u32>,
    descent_mm: Vec<u32>,
    steepest_cdeg: Vec<u16>,
    ends_cdeg: Vec<[u16; 2]>,
}

impl Heights {
    pub fn of(heights: &HeightGrid) -> Self {
        Self {
            window: write::area(heights.window()),
            area: write::area(heights.warp().area()),
            mesh: heights.warp().nodes().to_vec(),
            heights_m: pack(heights.heights_m()),
        }
    }

    pub fn read(self) -> Result<HeightGrid> {
        let [window, area] = [self.window, self.area]
            .map(|schema::Area { col, row, width, height }| PixelRect { col, row, width, height });
        let is_sized = (1..=Onboard::MAX_TERRAIN_PIXELS).contains(&window.area());
        let heights_m = is_sized.then(|| unpack(&self.heights_m, window.shape_at(1))).flatten();
        let (heights_m, warp) = (heights_m.zip(Warp::from_nodes(area, self.mesh)))
            .ok_or_else(|| damaged("its terrain does not fit its grid"))?;
        Ok(HeightGrid::new(Pixel::new(window.col, window.row), warp, heights_m))
    }
}

impl Legs {
    pub fn of(slopes: &LegSlopes) -> Self {
        let legs = (slopes.legs.iter().flatten())
            .map(|leg| (leg.climb_mm, leg.descent_mm, leg.steepest_cdeg, leg.ends_cdeg));
        let (climb_mm, descent_mm, steepest_cdeg, ends_cdeg) = legs.multiunzip();
        let [first_site, last_site] = [slopes.first, slopes.last].map(write::pixel);
        Self {
            first_site,
            last_site,
            step: slopes.step,
            climb_mm,
            descent_mm,
            steepest_cdeg,
            ends_cdeg,
        }
    }

    pub fn read(self, bounds: PixelRect) -> Result<LegSlopes> {
        let misfit = || damaged("its terrain does not fit its sites");
        let [first, last] = [self.first_site, self.last_site].map(read::pixel);
        (bounds.contains(first) && bounds.contains(last)).then_some(()).ok_or_else(misfit)?;
        let sites = Lattice::new(PixelRect::between(first, last), first, self.step)?.sites();
        let legs = izip!(self.climb_mm, self.descent_mm, self.steepest_cdeg, self.ends_cdeg).map(
            |(climb_mm, descent_mm, steepest_cdeg, ends_cdeg)| LegSlope {
                climb_mm,
                descent_mm,
                steepest_cdeg,
                ends_cdeg,
            },
        );
        let legs = legs.collect_vec().as_chunks().0.to_vec();
        (legs.len() == sites)
            .then_some(LegSlopes { first, last, step: self.step, legs })
            .ok_or_else(misfit)
    }
}

/// Each float's bits, less what the plane through its left, upper and upper left neighbours'
/// gives, are folded about zero. All lowest bytes come first, and so on; then zlib, and base64.
fn pack(heights_m: ArrayView2<'_, f32>) -> String {
    let bits = heights_m.mapv(f32::to_bits);
    let residuals = bits.indexed_iter().map(|(index, own)| {
        let residual = own.wrapping_sub(predicted(&bits, index)).cast_signed();
        ((residual << 1) ^ (residual >> 31)).to_le_bytes()
    });
    let residuals = residuals.collect_vec();
    let planes =
        (0..4).flat_map(|byte| residuals.iter().map(move |bytes| bytes[byte])).collect_vec();
    let mut compressed = Vec::new();
    let mut encoder = ZlibEncoder::new(planes.as_slice(), Compression::default());
    encoder.read_to_end(&mut compressed).expect("reading from memory cannot fail");
    BASE64_STANDARD.encode(compressed)
}

fn unpack(text: &str, (rows, cols): (usize, usize)) -> Option<Array2<f32>> {
    let (compressed, count) = (BASE64_STANDARD.decode(text).ok()?, rows * cols);
    let mut planes = vec![0; 4 * count];
    ZlibDecoder::new(compressed.as_slice()).read_exact(&mut planes).ok()?;
    let mut bits = Array2::zeros((rows, cols));
    for (place, index) in (0..rows).cartesian_product(0..cols).enumerate() {
        let folded = u32::from_le_bytes([0, 1, 2, 3].map(|byte| planes[byte * count + place]));
        let residual = (folded >> 1) ^ (folded & 1).wrapping_neg();
        bits[index] = residual.wrapping_add(predicted(&bits, index));
    }
    Some(bits.mapv(f32::from_bits))
}

fn predicted(bits: &Array2<u32>, (row, col): (usize, usize)) -> u32 {
    let at = |up: usize, left: usize| {
        bits.get((row.wrapping_sub(up), col.wrapping_sub(left))).copied().unwrap_or(0)
    };
    at(0, 1).wrapping_add(at(1, 0)).wrapping_sub(at(1, 1))
}
