use crate::belief::most_probable;

/// How beliefs fared on regions whose unit is known, starting from a uniform prior.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// The regions that were scored.
    pub regions: usize,
    /// Those of them whose own readings had no part in the table that scored them. The rest are
    /// the only sizeable region of their unit, and flatter the scores.
    pub regions_left_out: usize,
    /// The score after each of [`Self::READINGS`].
    pub by_readings: Vec<(usize, Score)>,
    /// The reliability diagram: the same beliefs by tenths of confidence, without empty tenths.
    /// Confidence equals the share that is right where probabilities mean what they say.
    pub reliability: Vec<Score>,
}

/// A set of beliefs, held against the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// How many there are.
    pub beliefs: usize,
    /// The mean of -log2 P(true unit). Guessing among `n` units scores log2 `n`.
    pub log_loss_bits: f64,
    /// The share whose most probable unit is the true one.
    pub share_right: f64,
    /// The mean probability of the most probable unit.
    pub confidence: f64,
    /// How many give one unit more than 95%.
    pub claims: usize,
    /// How many of those name the wrong unit.
    pub wrong_claims: usize,
}

const CLAIM: f64 = 0.95;
const TENTHS: usize = 10;
/// Ruling out the true unit costs this much, so that one zero in a table leaves the mean finite.
pub(super) const WORST_LOSS_BITS: f64 = 128.0;

impl Validation {
    /// The numbers of readings after which beliefs are scored.
    pub const READINGS: [usize; 6] = [1, 2, 5, 10, 20, 40];

    /// Takes the scores of single beliefs, each with its number of readings.
    pub(super) fn new(regions: usize, regions_left_out: usize, scores: &[(usize, Score)]) -> Self {
        let mut by_readings = Self::READINGS.map(|readings| (readings, Score::default()));
        let mut tenths = [Score::default(); TENTHS];
        for (readings, score) in scores {
            by_readings[Self::READINGS.partition_point(|other| other < readings)].1.add(score);
            tenths[((score.confidence * TENTHS as f64) as usize).min(TENTHS - 1)].add(score);
        }
        let reliability = tenths.into_iter().filter(|tenth| tenth.beliefs > 0).collect();
        Self { regions, regions_left_out, by_readings: by_readings.into(), reliability }
    }

    /// The score after the most readings.
    pub fn last(&self) -> Score {
        self.by_readings.last().map_or_else(Score::default, |&(_, score)| score)
    }

    /// The score of all beliefs, whatever their number of readings.
    pub fn overall(&self) -> Score {
        let mut overall = Score::default();
        self.reliability.iter().for_each(|tenth| overall.add(tenth));
        overall
    }
}

impl Score {
    pub(super) fn of(posterior: &[f64], true_unit: usize) -> Self {
        let named = most_probable(posterior).unwrap_or(true_unit);
        let (is_right, is_claim) = (named == true_unit, posterior[named] > CLAIM);
        Self {
            beliefs: 1,
            log_loss_bits: (-posterior[true_unit].log2()).min(WORST_LOSS_BITS),
            share_right: is_right.into(),
            confidence: posterior[named],
            claims: is_claim.into(),
            wrong_claims: (is_claim && !is_right).into(),
        }
    }

    fn add(&mut self, other: &Self) {
        self.beliefs += other.beliefs;
        let share = other.beliefs as f64 / self.beliefs as f64;
        self.log_loss_bits += share * (other.log_loss_bits - self.log_loss_bits);
        self.share_right += share * (other.share_right - self.share_right);
        self.confidence += share * (other.confidence - self.confidence);
        self.claims += other.claims;
        self.wrong_claims += other.wrong_claims;
    }
}
