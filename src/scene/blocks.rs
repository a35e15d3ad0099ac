use std::sync::Arc;

use ndarray::Array3;

use super::Image;
use super::cache::Cache;
use crate::Result;
use crate::geo::{Pixel, PixelRect};

/// Random access to the first band of an image, through a cache of bounded size.
pub(super) struct Blocks {
    image: Image,
    cache: Cache<Key, Block>,
}

/// A block has this many values a side.
const SIDE: u32 = 128;

/// The blocks in each of the cache's two generations: 64 MiB.
const GENERATION: usize = 1024;

/// A block's top left pixel and its step.
type Key = (Pixel, u32);
type Block = Arc<Array3<f32>>;

impl Blocks {
    pub fn new(image: Image) -> Self {
        Self { image, cache: Cache::new(GENERATION) }
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// A reader of every `step`th pixel, for one thread.
    pub fn cursor(&self, step: u32) -> Cursor<'_> {
        Cursor { blocks: self, step, current: None }
    }

    fn block(&self, key @ (origin, step): Key) -> Result<Block> {
        let bounds = self.image.grid().bounds();
        let span = |start: u32, end: u32| start..end.min(start + SIDE * step);
        let window =
            PixelRect::spanning(span(origin.col, bounds.width), span(origin.row, bounds.height));
        self.cache.get_or_load(key, || self.image.read(window, step, &[0]).map(Arc::new))
    }
}

/// Keeps the last block at hand, so that a walk takes the lock only when it leaves one.
pub(super) struct Cursor<'a> {
    blocks: &'a Blocks,
    step: u32,
    current: Option<(Pixel, Block)>,
}

impl Cursor<'_> {
    /// The value of the pixel under a position; NaN outside the image.
    pub fn nearest(&mut self, [x, y]: [f64; 2]) -> Result<f32> {
        let pixel = Pixel::new(x as u32, y as u32);
        if !(x >= 0.0 && y >= 0.0 && self.blocks.image.grid().bounds().contains(pixel)) {
            return Ok(f32::NAN);
        }
        let span = SIDE * self.step;
        let origin = Pixel::new(pixel.col / span * span, pixel.row / span * span);
        let (_, block) = match &mut self.current {
            Some(current) if current.0 == origin => current,
            other => other.insert((origin, self.blocks.block((origin, self.step))?)),
        };
        let index = |at: u32| (at % span / self.step) as usize;
        Ok(block[[index(pixel.row), index(pixel.col), 0]])
    }

    /// The value at a position, blended from those of the four pixels around it that hold data.
    pub fn bilinear(&mut self, at: [f64; 2]) -> Result<f32> {
        if self.nearest(at)?.is_nan() {
            return Ok(f32::NAN);
        }
        let step = f64::from(self.step);
        let [cols, rows] = at.map(|at| {
            let before = ((at - 0.5) / step).floor() * step + 0.5;
            let share = (at - before) / step;
            [(before, 1.0 - share), (before + step, share)]
        });
        let (mut sum, mut weights) = (0.0, 0.0);
        for ((y, down), (x, across)) in itertools::iproduct!(rows, cols) {
            let value = self.nearest([x, y])?;
            if !value.is_nan() {
                sum += down * across * f64::from(value);
                weights += down * across;
            }
        }
        Ok((sum / weights) as f32)
    }
}
