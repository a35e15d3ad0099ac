use std::collections::HashMap;

use ndarray::Array2;

use crate::analysis::Picture;
use crate::geo::PixelRect;
use crate::raster::PyramidTile;
use crate::render::{Draw, Gpu, ImageLayer, ImageStyle, Shading, View};
use crate::workbench::{Lane, Pool, Task};
use crate::{Error, Result};

/// A picture whose tiles are read by workers as they come into view.
pub struct Imagery {
    scene: PixelRect,
    shown: Option<(Tiles, Shading)>,
    /// The picture that was asked for. The one before it stays until this can take its place.
    next: Option<Tiles>,
}

struct Tiles {
    picture: Picture,
    layer: ImageLayer,
    /// A tile that failed stays here, so that it is not asked for again and again.
    loading: HashMap<PyramidTile, Task<Array2<[f32; 4]>>>,
    failure: Option<Error>,
}

impl Imagery {
    pub fn new(scene: PixelRect) -> Self {
        Self { scene, shown: None, next: None }
    }

    /// Moves towards showing `picture`. Its `shading` may come some frames later.
    pub fn ask(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        view: &View,
        picture: Picture,
        shading: Option<Shading>,
    ) -> Result<()> {
        if let Some((tiles, shown)) =
            self.shown.as_mut().filter(|(tiles, _)| tiles.picture == picture)
        {
            (self.next, *shown) = (None, shading.unwrap_or(*shown));
            return tiles.load(gpu, pool, view, self.scene);
        }
        self.next.take_if(|next| next.picture != picture);
        let layer = || ImageLayer::new(self.scene);
        let next = self.next.get_or_insert_with(|| Tiles {
            picture,
            layer: layer(),
            loading: HashMap::new(),
            failure: None,
        });
        next.load(gpu, pool, view, self.scene)?;
        if let Some(shading) = shading.filter(|_| next.layer.has_overview()) {
            self.shown = self.next.take().map(|next| (next, shading));
        }
        Ok(())
    }

    pub fn draws(&mut self, gpu: &Gpu, view: &View, opacity: f32) -> Vec<Draw> {
        let draws = |(tiles, shading): &mut (Tiles, Shading)| {
            tiles.layer.draws(gpu, view, ImageStyle { shading: *shading, opacity })
        };
        self.shown.as_mut().map(draws).unwrap_or_default()
    }
}

impl Tiles {
    fn load(&mut self, gpu: &Gpu, pool: &Pool, view: &View, scene: PixelRect) -> Result<()> {
        let missing: Vec<_> = self.layer.missing(view).collect();
        self.loading.retain(|tile, task| {
            match task.take() {
                Some(Ok(texels)) => self.layer.insert(gpu, *tile, texels.view()),
                Some(Err(error)) => {
                    self.failure = Some(error).filter(|error| *error != Error::Cancelled)
                }
                None => {}
            }
            missing.contains(tile)
        });
        for tile in missing {
            self.loading.entry(tile).or_insert_with(|| {
                let picture = self.picture.clone();
                pool.spawn(Lane::Quick, "Reading the scene", move |_| {
                    picture.texels(tile.window(scene), tile.step())
                })
            });
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}
