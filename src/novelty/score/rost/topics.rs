use std::array::from_fn;
use std::collections::HashMap;

use itertools::izip;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::Words;
use super::words::{VOCABULARY, WORDS_A_TILE, Word};
use crate::novelty::Tile;

/// A topic model of the tiles seen so far, refined by Gibbs sampling as each one comes.
///
/// A word's topic is drawn by how often that topic has that word, and by how common the topic is in
/// the word's tile and the seen tiles around it.
#[derive(Clone, Debug)]
pub struct Topics {
    words: Words,
    model: Model,
    cells: Vec<Cell>,
    cell_of: HashMap<Tile, usize>,
}

const TOPICS: usize = 32;

/// The Dirichlet priors of a neighbourhood's topics and of a topic's words.
const ALPHA: f32 = 0.1;
const BETA: f32 = 0.1;

/// Sweeps over a tile's words when it is first met.
const FIRST_SWEEPS: usize = 3;

/// Earlier tiles that are swept again whenever one is seen.
const REFINED_CELLS: usize = 4;

/// A number for each topic.
type Counts = [f32; TOPICS];

#[derive(Clone, Debug)]
struct Model {
    by_word: Vec<Counts>,
    totals: Counts,
}

/// A tile with a topic for each of its words, once they have been drawn.
#[derive(Clone, Debug)]
struct Cell {
    tile: Tile,
    topics: [Option<u8>; WORDS_A_TILE],
    counts: Counts,
}

impl Topics {
    pub fn new(words: &Words) -> Self {
        let model = Model { by_word: vec![[0.0; TOPICS]; VOCABULARY], totals: [0.0; TOPICS] };
        Self { words: words.clone(), model, cells: Vec::new(), cell_of: HashMap::new() }
    }

    /// Learns from a tile, and thinks again about a few earlier ones.
    pub fn see(&mut self, tile: Tile, rng: &mut Pcg64Mcg) {
        let newest = self.cells.len();
        self.cells.push(Cell::new(tile));
        self.cell_of.insert(tile, newest);
        let earlier: [usize; REFINED_CELLS] = from_fn(|_| rng.random_range(0..=newest));
        for index in [newest; FIRST_SWEEPS].into_iter().chain(earlier) {
            let around = self.around(self.cells[index].tile);
            let Cell { tile, topics, counts } = &mut self.cells[index];
            for (&word, topic) in izip!(self.words.of(*tile), topics) {
                if let Some(old) = *topic {
                    self.model.count(word, old, -1.0);
                }
                let weights = self.model.likelihoods(word);
                self.model.count(word, redraw(topic, counts, &around, &weights, rng), 1.0);
            }
        }
    }

    /// The topic perplexity of a tile, whose words are given topics without being learned from.
    pub fn perplexity(&self, tile: Tile, rng: &mut Pcg64Mcg) -> f32 {
        let (mut cell, around) = (Cell::new(tile), self.around(tile));
        let likelihoods = self.words.of(tile).map(|word| self.model.likelihoods(word));
        for _ in 0..FIRST_SWEEPS {
            for (weights, topic) in izip!(&likelihoods, &mut cell.topics) {
                redraw(topic, &mut cell.counts, &around, weights, rng);
            }
        }
        perplexity(&cell.counts, &self.model.totals)
    }

    /// The prior, and the topics of the seen neighbours.
    fn around(&self, tile: Tile) -> Counts {
        let seen = self.words.tiling().neighbours(tile).filter_map(|tile| self.cell_of.get(&tile));
        seen.fold([ALPHA; TOPICS], |sum, &cell| from_fn(|k| sum[k] + self.cells[cell].counts[k]))
    }
}

impl Model {
    fn count(&mut self, word: Word, topic: u8, change: f32) {
        self.by_word[usize::from(word)][usize::from(topic)] += change;
        self.totals[usize::from(topic)] += change;
    }

    /// The probability of a word in each topic.
    fn likelihoods(&self, word: Word) -> Counts {
        let counts = &self.by_word[usize::from(word)];
        from_fn(|k| (counts[k] + BETA) / (self.totals[k] + BETA * VOCABULARY as f32))
    }
}

impl Cell {
    fn new(tile: Tile) -> Self {
        Self { tile, topics: [None; WORDS_A_TILE], counts: [0.0; TOPICS] }
    }
}

/// Draws a word's topic given all others, and keeps the `counts` of its tile in step.
fn redraw(
    topic: &mut Option<u8>,
    counts: &mut Counts,
    around: &Counts,
    likelihoods: &Counts,
    rng: &mut Pcg64Mcg,
) -> u8 {
    if let Some(old) = *topic {
        counts[usize::from(old)] -= 1.0;
    }
    let mut sum = 0.0;
    let running: Counts = from_fn(|k| {
        sum += (counts[k] + around[k]) * likelihoods[k];
        sum
    });
    let ticket = rng.random::<f32>() * sum;
    let new = running.iter().filter(|&&sum| sum < ticket).count();
    counts[new] += 1.0;
    *topic.insert(new as u8)
}

/// exp(-mean log p(topic)) over a tile's words, where p goes by each topic's total so far.
fn perplexity(counts: &[f32], totals: &[f32]) -> f32 {
    let all = totals.iter().sum::<f32>() + ALPHA * totals.len() as f32;
    let surprise = izip!(counts, totals).map(|(count, total)| count * (all / (total + ALPHA)).ln());
    (surprise.sum::<f32>() / counts.iter().sum::<f32>()).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are those of `ROST_txy.cell_perplexity_topic` in rostpy 0.2.0.
    #[test]
    fn perplexity_matches_rostpy() {
        let totals = [30.0, 10.0, 2.0, 0.0];
        assert!((perplexity(&[3.0, 2.0, 1.0, 1.0], &totals) - 6.361_673).abs() < 1e-4);
        assert!((perplexity(&[4.0, 0.0, 0.0, 0.0], &totals) - 1.408_638).abs() < 1e-4);
    }
}
