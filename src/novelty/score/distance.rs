use itertools::izip;

use crate::novelty::kmeans::squared_distance;
use crate::novelty::{Embedding, Tile};

/// For every tile, the most similar of those seen so far: equation 1 of Puck et al.
#[derive(Clone, Debug, PartialEq)]
pub struct Likenesses {
    embedding: Embedding,
    /// One for each usable tile.
    nearest: Vec<Likeness>,
}

/// The seen tile that another is most like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Likeness {
    /// The seen tile.
    pub tile: Tile,
    /// The latent distance to it, which is the other's novelty.
    pub distance: f32,
}

impl Likenesses {
    /// With nothing seen but one usable tile.
    pub fn new(embedding: &Embedding, start: Tile) -> Self {
        let unknown = Likeness { tile: start, distance: f32::INFINITY };
        let nearest = vec![unknown; embedding.points().nrows()];
        let mut likenesses = Self { embedding: embedding.clone(), nearest };
        likenesses.see(start);
        likenesses
    }

    /// Takes in one more usable tile, in one pass over the scene however many were seen before.
    pub fn see(&mut self, tile: Tile) {
        let (seen, points) = (self.embedding.point(tile), self.embedding.points());
        for (nearest, point) in izip!(&mut self.nearest, points.rows()) {
            let distance = squared_distance(point, seen).sqrt();
            if distance < nearest.distance {
                *nearest = Likeness { tile, distance };
            }
        }
    }

    /// What a usable tile is most like.
    pub fn of(&self, tile: Tile) -> Likeness {
        self.nearest[self.embedding.index(tile)]
    }
}
