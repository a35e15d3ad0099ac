//! How novel every tile is, after those that have been seen.

use itertools::Itertools;

use crate::novelty::{Candidates, Explorer, Likenesses, Scored, Strategy, Tile, Tiles, Tree};
use crate::raster::{ColourMap, Rgb, Stretch};
use crate::work::Progress;
use crate::workbench::{Lane, Outcome, Workbench};
use crate::{ById, Result};

#[derive(Clone)]
pub struct Survey {
    pub tiles: Tiles,
    pub strategy: Strategy,
    pub explorer: Explorer,
    pub likenesses: Likenesses,
    /// The candidates, most novel first.
    pub ranking: Vec<Scored>,
    /// For each tile of the layout; none for one that is seen or not usable.
    pub novelty: Vec<Option<f32>>,
    /// The novelty at the ends of the colour scale.
    pub scale: Stretch,
    pub tree: Option<Tree>,
    /// The goals that a walk has chosen since the last tile that was marked.
    pub goals: Vec<Scored>,
    candidates: Candidates,
}

impl Survey {
    pub const COLOURS: ColourMap = ColourMap::Viridis;

    /// After the tiles that the mission has seen.
    pub fn of(
        bench: &Workbench,
        strategy: Strategy,
        candidates: Candidates,
    ) -> Outcome<ById<Self>> {
        let (seed, kind) = (bench.mission().seed, bench.mission().exploration.kind);
        let (embedding, tiles) = (bench.embedding(kind)?, bench.tiles()?);
        let scorer = bench.derive(
            Lane::Medium,
            "Preparing to score",
            (strategy, tiles.clone(), embedding.clone(), seed),
            |(strategy, tiles, embedding, seed), progress| {
                strategy.scorer(&tiles, &embedding, seed, progress)
            },
        )?;
        let seen = bench.seen_tiles(tiles.tiling());
        bench.derive(
            Lane::Medium,
            "Scoring tiles",
            (tiles, embedding, scorer, seen, strategy, candidates, seed),
            |(tiles, embedding, scorer, seen, strategy, candidates, seed), progress| {
                let mut survey = Self {
                    tiles,
                    strategy,
                    explorer: Explorer::new(&scorer, seen[0], seed),
                    likenesses: Likenesses::new(&embedding, seen[0]),
                    ranking: Vec::new(),
                    novelty: Vec::new(),
                    scale: Stretch { low: 0.0, high: 1.0 },
                    tree: None,
                    goals: Vec::new(),
                    candidates,
                };
                for &tile in &seen[1..] {
                    progress.check()?;
                    survey.see(tile);
                }
                Ok(survey.scored().into())
            },
        )
    }

    /// After a walk of `steps`, or as many as there are tiles for. The goals that it is `known` to
    /// begin with are not looked for again.
    pub fn walked(&self, steps: usize, known: &[Scored], progress: &Progress) -> Result<Self> {
        let mut survey = self.clone();
        for step in self.goals.len()..steps {
            progress.check()?;
            let best = || survey.explorer.ranking(self.candidates).first().copied();
            let Some(goal) = known.get(step).copied().or_else(best) else { break };
            survey.see(goal.tile);
            survey.goals.push(goal);
        }
        Ok(survey.scored())
    }

    pub fn colour(&self, novelty: f32) -> Rgb {
        let Stretch { low, high } = self.scale;
        Self::COLOURS.colour((novelty - low) / (high - low).max(f32::MIN_POSITIVE))
    }

    fn see(&mut self, tile: Tile) {
        self.explorer.see(tile);
        self.likenesses.see(tile);
    }

    fn scored(mut self) -> Self {
        let all = self.explorer.ranking(Candidates::Anywhere);
        self.novelty = vec![None; self.tiles.tiling().layout().count()];
        all.iter().for_each(|scored| self.novelty[scored.tile] = Some(scored.novelty));
        if !all.is_empty() {
            let rising = all.iter().rev().map(|scored| scored.novelty).collect_vec();
            // A few very odd tiles would leave one colour for all the rest.
            self.scale = Stretch::clipping(&rising, 0.5);
        }
        self.tree = (self.candidates == Candidates::Tree).then(|| self.explorer.tree());
        self.ranking = match self.candidates {
            Candidates::Anywhere => all,
            candidates => self.explorer.ranking(candidates),
        };
        self
    }
}
