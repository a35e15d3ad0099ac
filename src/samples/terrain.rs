use ndarray::{Array2, Array3};

use super::drainage::Drainage;
use super::field::Field;

/// The shape of a district's ground.
pub(super) struct Terrain {
    /// Above the frame's base elevation.
    pub heights_m: Field,
    /// 1 on bare rock, 0 on gravel and mud.
    pub bedrock: Field,
    /// Positive where wind leaves dark sand, and negative where it sweeps the ground clean.
    pub sand_traps: Field,
    /// `None` where no water has run for ages.
    pub drainage: Option<Drainage>,
    /// Where each cell lies among the recipe's landforms, whose outlines are warped.
    pub places: Array2<[f32; 2]>,
}

impl Terrain {
    /// As [`Drainage::catchments`]. Without water each cell is its own catchment.
    pub fn catchments(&self) -> Field {
        self.drainage.as_ref().map_or_else(|| Field::ones(self.places.dim()), Drainage::catchments)
    }

    /// As [`Drainage::upstream_means`].
    pub fn upstream_means(&self, layers: Array3<f32>, supply: &Field) -> Array3<f32> {
        match &self.drainage {
            Some(drainage) => drainage.upstream_means(layers, supply),
            None => layers,
        }
    }
}
