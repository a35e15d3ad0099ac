//! A cube's numbers, read in the chunks that it is stored in.
//!
//! A compressed chunk spans hundreds of rows and is unpacked whole for any of them, so chunks are
//! kept until a pass over the image has left them behind.

use std::sync::Arc;

use gdal::raster::GdalType;
use itertools::{Itertools, iproduct, izip};

use super::axes::Axes;
use super::catalogue::{Array, with_array};
use super::place::Mapping;
use crate::geo::{Pixel, PixelRect};
use crate::scene::cache::Cache;
use crate::scene::format::dataset::Pool;
use crate::scene::format::{Fault, Source};

pub(super) struct Chunks {
    pool: Pool,
    cube: Array,
    axes: Axes,
    mapping: Mapping,
    /// The size of a chunk along each of the cube's dimensions.
    shape: Vec<usize>,
    cache: Cache<Place, Arc<Chunk<f32>>>,
}

/// Which chunk, counting down, across and over the bands.
type Place = [usize; 3];

struct Chunk<T> {
    values: Vec<T>,
    /// From one row, one column and one band to the next.
    strides: [usize; 3],
}

/// Smaller chunks are read several at a time.
const FEWEST_VALUES: usize = 1 << 14;

/// Larger ones are read in parts.
const MOST_VALUES: usize = 1 << 24;

/// The values in each of the cache's two generations: 128 MiB, or up to 1 GiB if one row of chunks
/// needs it.
const GENERATION_VALUES: [usize; 2] = [1 << 25, 1 << 28];

impl Chunks {
    /// `stored` is the shape of the file's chunks, with 0 or nothing where it has none.
    pub fn new(pool: Pool, cube: &Array, axes: Axes, stored: &[usize], mapping: Mapping) -> Self {
        let sizes = cube.sizes().collect_vec();
        let stored = |axis: usize| stored.get(axis).map_or(1, |&n| n.clamp(1, sizes[axis]));
        let mut shape = (0..sizes.len()).map(stored).collect_vec();
        let values = |shape: &[usize]| shape.iter().fold(1_usize, |all, &n| all.saturating_mul(n));
        for axis in (0..shape.len()).rev() {
            shape[axis] = sizes[axis].min(shape[axis] * FEWEST_VALUES.div_ceil(values(&shape)));
        }
        for axis in 0..shape.len() {
            shape[axis] = shape[axis].div_ceil(values(&shape).div_ceil(MOST_VALUES));
        }
        let ([_, cols, bands], [_, across, deep]) = (axes.sizes(cube), axes.pick(&shape, 1));
        let [least, most] = GENERATION_VALUES.map(|all| all / values(&shape));
        let cache = Cache::new((cols.div_ceil(across) * bands.div_ceil(deep)).clamp(least, most));
        Self { pool, cube: cube.clone(), axes, mapping, shape, cache }
    }

    fn load<T: Copy + GdalType>(&self, [row, col, band]: Place) -> Result<Arc<Chunk<T>>, Fault> {
        let mut start = vec![0; self.shape.len()];
        let axes = [Some(self.axes.row), Some(self.axes.col), self.axes.band];
        for (axis, index) in izip!(axes, [row, col, band]).filter_map(|(a, i)| Some((a?, i))) {
            start[axis] = index * self.shape[axis];
        }
        let counts = izip!(&self.shape, &start, self.cube.sizes());
        let counts = counts.map(|(&count, start, size)| count.min(size - start)).collect_vec();
        let strides = (1..=counts.len()).map(|next| counts[next..].iter().product()).collect_vec();
        let start = start.into_iter().map(|index| index as u64).collect();
        let values = self.pool.with(|dataset| {
            with_array(dataset, &self.cube.path, |cube| cube.read_as(start, counts))
                .map_err(|fault| format!("its data is truncated or damaged ({fault})").into())
        })?;
        Ok(Arc::new(Chunk { values, strides: self.axes.pick(&strides, 0) }))
    }

    /// Copies `bands` of each pixel to `out`, visiting every chunk once.
    fn gather<T: Copy + From<f32>>(
        &self,
        pixels: impl Iterator<Item = Pixel>,
        bands: &[usize],
        out: &mut [T],
        chunk_at: impl Fn(Place) -> Result<Arc<Chunk<T>>, Fault>,
    ) -> Result<(), Fault> {
        out.fill(f32::NAN.into());
        let [down, across, deep] = self.axes.pick(&self.shape, 1);
        let wanted = pixels.zip(out.chunks_mut(bands.len())).filter_map(|(pixel, out)| {
            let Pixel { row, col } = self.mapping.stored(pixel)?;
            let (row, col) = (row as usize, col as usize);
            Some(([row / down, col / across], [row % down, col % across], out))
        });
        let mut wanted = wanted.sorted_by_key(|(place, ..)| *place).collect_vec();
        let layers = (bands.iter().enumerate())
            .map(|(slot, band)| (band / deep, (slot, band % deep)))
            .into_group_map();
        for pixels in wanted.chunk_by_mut(|a, b| a.0 == b.0) {
            let [row, col] = pixels[0].0;
            for (&layer, bands) in &layers {
                let chunk = chunk_at([row, col, layer])?;
                let [row_stride, col_stride, band_stride] = chunk.strides;
                for (_, [row, col], out) in &mut *pixels {
                    let spectrum = &chunk.values[*row * row_stride + *col * col_stride..];
                    for &(slot, band) in bands {
                        out[slot] = spectrum[band * band_stride];
                    }
                }
            }
        }
        Ok(())
    }

    fn cached(&self, place: Place) -> Result<Arc<Chunk<f32>>, Fault> {
        self.cache.get_or_load(place, || self.load(place))
    }
}

fn pixels_of(window: PixelRect, step: u32) -> impl Iterator<Item = Pixel> {
    let [rows, cols] = [window.rows(), window.cols()].map(|all| all.step_by(step as usize));
    iproduct!(rows, cols).map(|(row, col)| Pixel::new(col, row))
}

impl Source for Chunks {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        self.gather(pixels_of(window, step), bands, out, |place| self.cached(place))
    }

    fn read_precisely(&self, window: PixelRect, step: u32, out: &mut [f64]) -> Result<(), Fault> {
        self.gather(pixels_of(window, step), &[0], out, |place| self.load(place))
    }

    fn pick(&self, pixels: &[Pixel], bands: &[usize], out: &mut [f32]) -> Result<(), Fault> {
        self.gather(pixels.iter().copied(), bands, out, |place| self.cached(place))
    }
}
