use crate::geo::PixelRect;
use crate::raster::PyramidTile;

/// The part of a scene that a viewport shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The position in the scene of the viewport's top left corner.
    pub origin: [f64; 2],
    /// Screen pixels to a scene pixel, along each axis.
    pub scale: [f64; 2],
    /// The viewport's size in screen pixels.
    pub size_px: [f64; 2],
}

/// `Quad` in `quad.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Quad {
    clip: [f32; 4],
    texels: [f32; 4],
}

impl View {
    /// The pixels of `scene` that are in view, if any are.
    pub fn visible(&self, scene: PixelRect) -> Option<PixelRect> {
        let [cols, rows] = [0, 1].map(|axis| {
            let end = self.origin[axis] + self.size_px[axis] / self.scale[axis];
            self.origin[axis] as u32..end.ceil() as u32
        });
        PixelRect::spanning(cols, rows).intersection(scene)
    }

    /// The pyramid level whose samples are nearest in size to screen pixels.
    pub(super) fn level(&self, scene: PixelRect) -> u32 {
        let nearest = (-self.scale[0].min(self.scale[1]).log2()).round() as u32;
        nearest.min(PyramidTile::overview(scene).level)
    }

    /// Places `window`, drawn from a texture whose samples are `step` pixels apart from `anchor`.
    pub(super) fn quad(&self, window: PixelRect, anchor: [u32; 2], step: u32) -> Quad {
        let edges = [window.col, window.row, window.cols().end, window.rows().end].map(f64::from);
        let clip = std::array::from_fn(|edge| {
            let axis = edge % 2;
            let share = (edges[edge] - self.origin[axis]) * self.scale[axis] / self.size_px[axis];
            ([1.0, -1.0][axis] * (2.0 * share - 1.0)) as f32
        });
        let texels = std::array::from_fn(|edge| {
            ((edges[edge] - f64::from(anchor[edge % 2])) / f64::from(step)) as f32
        });
        Quad { clip, texels }
    }
}
