use std::collections::HashMap;

use ndarray::ArrayView2;

use super::{Draw, Gpu, View};
use crate::geo::PixelRect;
use crate::raster::{ColourMap, PyramidTile, Ratio, Stretch};

/// Tiles kept beyond those in view, at 4 MB each.
const SPARE_TILES: usize = 32;

/// The tiles of an image that are on the GPU. Coarser ones stand in for those still missing.
#[derive(Debug)]
pub struct ImageLayer {
    scene: PixelRect,
    tiles: HashMap<PyramidTile, Resident>,
    draws: u64,
}

#[derive(Debug)]
struct Resident {
    texture: wgpu::TextureView,
    last_draw: u64,
}

/// How an [`ImageLayer`] looks.
#[derive(Clone, Copy, Debug)]
pub struct ImageStyle {
    /// What its values mean.
    pub shading: Shading,
    /// From 0 to 1.
    pub opacity: f32,
}

/// How a texel's three values become a colour.
#[derive(Clone, Copy, Debug)]
pub enum Shading {
    /// They are red, green and blue.
    FalseColour {
        /// For each of the three.
        stretches: [Stretch; 3],
        /// Above 1 brightens the dark values.
        gamma: f32,
    },
    /// They make a ratio, which is shown through a colour map.
    Ratio {
        /// How they make it.
        ratio: Ratio,
        /// The ratios at the ends of the colour map.
        stretch: Stretch,
        /// The colour map.
        colours: ColourMap,
    },
    /// The first two are the ground's rise to the right and downwards, lit from the upper left.
    Relief,
    /// The first is the share of the texel that this premultiplied colour covers.
    Mask([u8; 4]),
    /// Smooth lines run where the third is a whole multiple of an interval.
    Isolines {
        /// The interval.
        interval: f32,
        /// Premultiplied.
        colour: [u8; 4],
        /// Every so many lines one is bolder.
        bold_every: u32,
        /// A limit, and the premultiplied colour that covers values above it, and fill.
        shade: Option<(f32, [u8; 4])>,
    },
}

impl ImageLayer {
    /// A layer with no tiles yet.
    pub fn new(scene: PixelRect) -> Self {
        Self { scene, tiles: HashMap::new(), draws: 0 }
    }

    /// The tiles that have not been inserted, of the overview and those that `view` needs.
    pub fn missing(&self, view: &View) -> impl Iterator<Item = PyramidTile> {
        let overview = PyramidTile::overview(self.scene);
        let in_view =
            self.in_view(view).map(|(tile, _)| tile).filter(move |&tile| tile != overview);
        [overview].into_iter().chain(in_view).filter(|tile| !self.tiles.contains_key(tile))
    }

    /// Whether it can show all of the scene, if only coarsely.
    pub fn has_overview(&self) -> bool {
        self.tiles.contains_key(&PyramidTile::overview(self.scene))
    }

    /// Uploads a tile: three values and 1 for each sample, or four zeros for fill.
    pub fn insert(&mut self, gpu: &Gpu, tile: PyramidTile, texels: ArrayView2<'_, [f32; 4]>) {
        self.tiles
            .insert(tile, Resident { texture: gpu.float_texture(texels), last_draw: self.draws });
    }

    /// What draws the layer in `view`.
    pub fn draws(&mut self, gpu: &Gpu, view: &View, style: ImageStyle) -> Vec<Draw> {
        self.draws += 1;
        let style = gpu.uniform(&Uniform::from(style));
        let overview = PyramidTile::overview(self.scene);
        let mut draws = Vec::new();
        for (wanted, window) in self.in_view(view) {
            let mut stand_ins = (wanted.level..=overview.level).map(|level| wanted.ancestor(level));
            let Some(tile) = stand_ins.find(|tile| self.tiles.contains_key(tile)) else { continue };
            let resident = self.tiles.get_mut(&tile).expect("it was just found");
            resident.last_draw = self.draws;
            let PixelRect { col, row, .. } = tile.window(self.scene);
            let quad = view.quad(window, [col, row], tile.step());
            draws.push(gpu.draw(&gpu.image, quad, &style, &[&resident.texture]));
        }
        while self.tiles.len() > draws.len() + SPARE_TILES {
            let spare = self.tiles.iter().filter(|(tile, _)| **tile != overview);
            let oldest =
                spare.min_by_key(|(_, resident)| resident.last_draw).map(|(tile, _)| *tile);
            self.tiles.remove(&oldest.expect("there are spare tiles"));
        }
        draws
    }

    /// Each tile that `view` needs, with the part of it that shows.
    fn in_view(&self, view: &View) -> impl Iterator<Item = (PyramidTile, PixelRect)> + use<> {
        let (scene, level) = (self.scene, view.level(self.scene));
        view.visible(scene).into_iter().flat_map(move |visible| {
            PyramidTile::covering(visible, level)
                .filter_map(move |tile| Some((tile, tile.window(scene).intersection(visible)?)))
        })
    }
}

/// `Style` in `image.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Uniform {
    low: [f32; 3],
    gamma: f32,
    high: [f32; 3],
    opacity: f32,
    sun: [f32; 3],
    interval: f32,
    numerator: [f32; 4],
    denominator: [f32; 4],
    mask: [f32; 4],
    line: [f32; 4],
    shade: [f32; 4],
    bold_every: f32,
    limit: f32,
    padding: [f32; 2],
    stops: [[f32; 4]; STOPS],
}

/// `STOPS` in `image.wgsl`.
const STOPS: usize = 32;

impl From<ImageStyle> for Uniform {
    fn from(ImageStyle { shading, opacity }: ImageStyle) -> Self {
        let plain = Self { opacity, ..Self::default() };
        let floats = |colour: [u8; 4]| colour.map(|channel| f32::from(channel) / 255.0);
        match shading {
            Shading::FalseColour { stretches, gamma } => Self {
                low: stretches.map(|s| s.low),
                high: stretches.map(|s| s.high),
                gamma,
                ..plain
            },
            Shading::Ratio { ratio, stretch, colours } => {
                let padded = |[a, b, c]: [f32; 3]| [a, b, c, 0.0];
                let stop = |index| {
                    colours
                        .colour(index as f32 / (STOPS - 1) as f32)
                        .map(|channel| f32::from(channel) / 255.0)
                };
                Self {
                    low: [stretch.low; 3],
                    high: [stretch.high; 3],
                    numerator: padded(ratio.numerator),
                    denominator: padded(ratio.denominator),
                    stops: std::array::from_fn(|index| padded(stop(index))),
                    ..plain
                }
            }
            Shading::Relief => Self { sun: [-0.612, -0.612, 0.5], ..plain },
            Shading::Mask(colour) => Self { mask: floats(colour), ..plain },
            Shading::Isolines { interval, colour, bold_every, shade } => {
                let (limit, shade) = shade.unwrap_or((f32::MAX, [0; 4]));
                let (line, shade, bold_every) = (floats(colour), floats(shade), bold_every as f32);
                Self { interval, line, shade, bold_every, limit: limit.min(1e30), ..plain }
            }
        }
    }
}
