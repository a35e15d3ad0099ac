use std::path::Path;
use std::str::FromStr;

use itertools::{Itertools, izip};
use ndarray::Array3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::score::{Memory, stream};
use super::{Likeness, Scorer, Tile, Tiling, Tree};
use crate::geo::{Grid, Pixel};
use crate::scene::write_layers;
use crate::work::Progress;
use crate::{Error, Result};

/// A rover among the tiles: what it has seen, how novel that leaves the rest, and where to go next.
///
/// All that it says follows from its scorer, its seed and the order of the tiles seen.
#[derive(Clone, Debug)]
pub struct Explorer {
    tiling: Tiling,
    memory: Memory,
    seed: u64,
    path: Vec<Tile>,
    marks: Vec<Mark>,
}

/// Where the next goal may lie. Only usable tiles that have not been seen count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Candidates {
    /// Next to the last tile seen, as in the paper. When none is left, the nearest of the frontier.
    #[default]
    Neighbours,
    /// Next to any tile seen.
    Frontier,
    /// At the nodes of a random tree grown from the last tile seen.
    Tree,
    /// Anywhere.
    Anywhere,
}

/// A tile with its novelty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// The tile.
    pub tile: Tile,
    /// Higher is more novel, in the unit of [`Strategy::measure`](super::Strategy::measure).
    pub novelty: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mark {
    Far,
    BesideSeen,
    Seen,
}

impl Explorer {
    /// At a usable tile, such as [`Tiling::nearest`] gives, having seen only that.
    pub fn new(scorer: &Scorer, start: Tile, seed: u64) -> Self {
        let tiling = scorer.tiling().clone();
        assert!(tiling.is_usable(start), "the start is usable");
        let (memory, marks) = (Memory::new(scorer, start, seed), tiling.states().len());
        let mut explorer =
            Self { tiling, memory, seed, path: vec![], marks: vec![Mark::Far; marks] };
        explorer.mark(start);
        explorer
    }

    /// At the start of the `run`th walk of a series, which is the same tile for every scorer.
    pub fn for_run(scorer: &Scorer, run: usize, seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        rng.advance(run as u128);
        let mut rng = Pcg64Mcg::seed_from_u64(rng.random());
        let usable = scorer.tiling().usable();
        Self::new(scorer, usable[rng.random_range(0..usable.len())], rng.random())
    }

    /// The tiles seen, in order from the start.
    pub fn path(&self) -> &[Tile] {
        &self.path
    }

    /// Whether a tile has been seen.
    pub fn has_seen(&self, tile: Tile) -> bool {
        self.marks.get(tile) == Some(&Mark::Seen)
    }

    /// Goes to a tile anywhere. One that is seen already or not usable changes nothing.
    pub fn see(&mut self, tile: Tile) {
        if self.tiling.is_usable(tile) && !self.has_seen(tile) {
            self.mark(tile);
            self.memory.see_last(&self.path, self.seed);
        }
    }

    /// The candidates, most novel first. There are some until every usable tile has been seen.
    pub fn ranking(&self, candidates: Candidates) -> Vec<Scored> {
        let tiles = self.candidates(candidates);
        let scores = self.memory.scores(&tiles, &self.path, self.seed);
        let scored = izip!(tiles, scores).map(|(tile, novelty)| Scored { tile, novelty });
        scored.sorted_by(|a, b| b.novelty.total_cmp(&a.novelty)).collect()
    }

    /// Writes each tile's novelty over its cell of `grid`: 0 where it is seen, and none where it
    /// is not usable.
    pub fn write_layer(&self, path: &Path, grid: &Grid) -> Result<()> {
        let layout = self.tiling.layout();
        let mut novelty = vec![f32::NAN; layout.count()];
        self.path.iter().for_each(|&tile| novelty[tile] = 0.0);
        self.ranking(Candidates::Anywhere)
            .into_iter()
            .for_each(|scored| novelty[scored.tile] = scored.novelty);
        write_layers(path, grid, &["Novelty (latent distance)".to_owned()], |strip| {
            let (rows, cols) = strip.shape_at(1);
            Array3::from_shape_fn((rows, cols, 1), |(row, col, _)| {
                layout
                    .at(Pixel::new(strip.col + col as u32, strip.row + row as u32))
                    .map_or(f32::NAN, |tile| novelty[tile])
            })
        })
    }

    /// The seen tile that a usable one is most like, when scoring by distance.
    /// [`Likenesses`](super::Likenesses) tells it beside any other strategy.
    pub fn likeness(&self, tile: Tile) -> Option<Likeness> {
        match &self.memory {
            Memory::Distance(likenesses) => Some(likenesses.of(tile)),
            _ => None,
        }
    }

    /// The tree whose nodes are now the candidates of [`Candidates::Tree`].
    pub fn tree(&self) -> Tree {
        Tree::grow(&self.tiling, self.here(), &mut stream(!self.seed, &self.path, 0))
    }

    /// Goes to the most novel candidate, if any tile is left.
    pub fn step(&mut self, candidates: Candidates) -> Option<Tile> {
        let goal = self.ranking(candidates).first()?.tile;
        self.see(goal);
        Some(goal)
    }

    /// Steps on until the path has `length` tiles or none is left, advancing `progress` by one each.
    pub fn walk(
        &mut self,
        candidates: Candidates,
        length: usize,
        progress: &Progress,
    ) -> Result<()> {
        while self.path.len() < length && self.step(candidates).is_some() {
            progress.advance(1)?;
        }
        Ok(())
    }

    fn candidates(&self, candidates: Candidates) -> Vec<Tile> {
        let unseen = |tile: &Tile| self.tiling.is_usable(*tile) && !self.has_seen(*tile);
        let frontier = || self.marks.iter().positions(|mark| *mark == Mark::BesideSeen);
        let anywhere = || self.tiling.usable().iter().copied().filter(unseen);
        let tiles: Vec<Tile> = match candidates {
            Candidates::Neighbours => self.tiling.neighbours(self.here()).filter(unseen).collect(),
            Candidates::Frontier => frontier().collect(),
            Candidates::Tree => self.tree().nodes.iter().map(|n| n.tile).filter(unseen).collect(),
            Candidates::Anywhere => anywhere().collect(),
        };
        if !tiles.is_empty() {
            return tiles;
        }
        // Boxed in; and with no frontier either, only islands are left.
        let steps = |tile: &Tile| self.tiling.layout().steps_between(self.here(), *tile);
        let nearer = |a: &Tile, b: &Tile| steps(a).total_cmp(&steps(b));
        let nearest = frontier().min_set_by(nearer);
        if nearest.is_empty() { anywhere().min_set_by(nearer) } else { nearest }
    }

    fn here(&self) -> Tile {
        self.path[self.path.len() - 1]
    }

    fn mark(&mut self, tile: Tile) {
        self.path.push(tile);
        self.marks[tile] = Mark::Seen;
        for neighbour in self.tiling.neighbours(tile) {
            if self.marks[neighbour] == Mark::Far {
                self.marks[neighbour] = Mark::BesideSeen;
            }
        }
    }
}

impl Candidates {
    /// Every choice.
    pub const ALL: [Self; 4] = [Self::Neighbours, Self::Frontier, Self::Tree, Self::Anywhere];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Neighbours => "neighbours",
            Self::Frontier => "frontier",
            Self::Tree => "rrt",
            Self::Anywhere => "anywhere",
        }
    }
}

impl FromStr for Candidates {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        found
            .ok_or_else(|| Error::invalid("the choices are neighbours, frontier, rrt and anywhere"))
    }
}
