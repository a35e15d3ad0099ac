use std::collections::HashMap;

use ndarray::Array2;

use super::{Draw, Gpu, View};
use crate::geo::PixelRect;
use crate::raster::{ColourMap, Label, Labels, PyramidTile, Rgb};

const SIDE: u32 = PyramidTile::SIDE;
/// Tiles along the texture's edge: enough for a 4K screen.
const MAX_SLOTS: u32 = 12;
/// `TABLE_WIDTH` in `labels.wgsl`.
const TABLE_WIDTH: usize = 256;

/// The part of a label raster that is in view, kept on the GPU.
///
/// One texture holds it, so that outlines cross tile edges. Tiles wrap around in that texture.
#[derive(Debug)]
pub struct LabelLayer {
    texture: wgpu::TextureView,
    slots: [u32; 2],
    residents: HashMap<[u32; 2], PyramidTile>,
    /// What the resident tiles show.
    uploaded: Labels,
}

/// How a [`LabelLayer`] looks.
#[derive(Clone, Debug, Default)]
pub struct LabelStyle {
    /// What fills each label.
    pub fill: Fill,
    /// Of the fill, from 0 to 1.
    pub opacity: f32,
    /// Whether the fill is striped.
    pub hatched: bool,
    /// The premultiplied colour of the lines between labels.
    pub outline: [u8; 4],
    /// A label to outline boldly, and the premultiplied colour for it.
    pub highlight: Option<(Label, [u8; 4])>,
    /// The width of an outline in screen pixels.
    pub line_width_px: f32,
}

/// What fills each label. Labels that are not listed stay clear.
#[derive(Clone, Debug, Default)]
pub enum Fill {
    /// Nothing.
    #[default]
    None,
    /// A colour and an opacity.
    Colours(Vec<(Label, Rgb, f32)>),
    /// A share of a colour map.
    Heatmap(Vec<(Label, f32)>, ColourMap),
}

impl LabelLayer {
    /// A layer for rasters of this size.
    pub fn new(gpu: &Gpu, scene: PixelRect) -> Self {
        let most = MAX_SLOTS.min(gpu.max_texture_side() / SIDE);
        let slots = [scene.width, scene.height].map(|pixels| pixels.div_ceil(SIDE).min(most));
        Self {
            texture: gpu.texture(slots.map(|count| count * SIDE), wgpu::TextureFormat::R16Uint),
            slots,
            residents: HashMap::new(),
            uploaded: Labels::new(scene.width, scene.height),
        }
    }

    /// What draws `labels` in `view`, after uploading what has changed or come into view.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        view: &View,
        labels: &Labels,
        style: &LabelStyle,
    ) -> Option<Draw> {
        let scene = labels.bounds();
        let visible = view.visible(scene)?;
        let level = (view.level(scene)..).find(|&level| self.holds(visible, level))?;

        for changed in labels.changes_since(&self.uploaded) {
            for tile in self.residents.values() {
                if let Some(dirty) = tile.window(scene).intersection(changed) {
                    self.upload(gpu, labels, dirty, tile.step());
                }
            }
        }
        self.uploaded = labels.clone();
        for tile in PyramidTile::covering(visible, level) {
            let slot = [tile.col % self.slots[0], tile.row % self.slots[1]];
            if self.residents.insert(slot, tile) != Some(tile) {
                self.upload(gpu, labels, tile.window(scene), tile.step());
            }
        }

        let whole_wraps = |at: u32, slots: u32| at - at % ((slots * SIDE) << level);
        let anchor =
            [whole_wraps(visible.col, self.slots[0]), whole_wraps(visible.row, self.slots[1])];
        let quad = view.quad(visible, anchor, 1 << level);
        let table = gpu.float_texture(style.fill.table().view());
        Some(gpu.draw(
            &gpu.labels,
            quad,
            &gpu.uniform(&Uniform::from(style)),
            &[&self.texture, &table],
        ))
    }

    fn holds(&self, window: PixelRect, level: u32) -> bool {
        let side = SIDE << level;
        let fits = |pixels: std::ops::Range<u32>, slots| {
            pixels.end.div_ceil(side) - pixels.start / side <= slots
        };
        fits(window.cols(), self.slots[0]) && fits(window.rows(), self.slots[1])
    }

    fn upload(&self, gpu: &Gpu, labels: &Labels, window: PixelRect, step: u32) {
        let wrapped = |at: u32, slots: u32| at / step % (slots * SIDE);
        let origin = [wrapped(window.col, self.slots[0]), wrapped(window.row, self.slots[1])];
        gpu.upload(&self.texture, origin, labels.read(window, step).view());
    }
}

impl Fill {
    /// `table` in `labels.wgsl`.
    fn table(&self) -> Array2<[f32; 4]> {
        let texel = |[r, g, b]: Rgb, opacity| {
            [f32::from(r) / 255.0, f32::from(g) / 255.0, f32::from(b) / 255.0, opacity]
        };
        let mut texels = vec![[0.0; 4]; TABLE_WIDTH];
        let entries: Vec<(Label, [f32; 4])> = match self {
            Self::None => Vec::new(),
            Self::Colours(colours) => {
                colours.iter().map(|&(label, rgb, opacity)| (label, texel(rgb, opacity))).collect()
            }
            Self::Heatmap(shares, map) => {
                for (stop, colour) in texels.iter_mut().enumerate() {
                    *colour = texel(map.colour(stop as f32 / (TABLE_WIDTH - 1) as f32), 1.0);
                }
                shares.iter().map(|&(label, share)| (label, [share, 0.0, 0.0, 1.0])).collect()
            }
        };
        let rows = entries
            .iter()
            .map(|(label, _)| usize::from(*label) / TABLE_WIDTH + 2)
            .max()
            .unwrap_or(1);
        texels.resize(rows * TABLE_WIDTH, [0.0; 4]);
        for (label, entry) in entries {
            texels[TABLE_WIDTH + usize::from(label)] = entry;
        }
        Array2::from_shape_vec((rows, TABLE_WIDTH), texels).expect("it was sized to whole rows")
    }
}

/// `Style` in `labels.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Uniform {
    outline: [f32; 4],
    highlight: [f32; 4],
    highlighted: u32,
    is_heatmap: u32,
    hatch_period: f32,
    line_width: f32,
    opacity: f32,
    padding: [f32; 3],
}

impl From<&LabelStyle> for Uniform {
    fn from(style: &LabelStyle) -> Self {
        let floats = |colour: [u8; 4]| colour.map(|channel| f32::from(channel) / 255.0);
        let (highlighted, highlight) = style.highlight.unwrap_or_default();
        Self {
            outline: floats(style.outline),
            highlight: floats(highlight),
            highlighted: highlighted.into(),
            is_heatmap: matches!(style.fill, Fill::Heatmap(..)).into(),
            hatch_period: if style.hatched { 10.0 * style.line_width_px } else { 0.0 },
            line_width: style.line_width_px,
            opacity: style.opacity,
            padding: [0.0; 3],
        }
    }
}
