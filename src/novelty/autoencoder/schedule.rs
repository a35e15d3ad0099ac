//! The learning rate and early stopping, both led by the validation loss.

const FIRST_RATE: f64 = 1e-3;
/// The share by which the loss must fall to count as progress.
const PROGRESS: f32 = 0.005;
/// Epochs without progress after which the rate is halved.
const PATIENCE: usize = 3;
/// Epochs without progress after which training ends.
const LAST_PATIENCE: usize = 8;

#[derive(Debug)]
pub struct Schedule {
    rate: f64,
    /// The loss at the last progress.
    mark: f32,
    idle_epochs: usize,
}

impl Schedule {
    pub fn new() -> Self {
        Self { rate: FIRST_RATE, mark: f32::INFINITY, idle_epochs: 0 }
    }

    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub fn is_finished(&self) -> bool {
        self.idle_epochs >= LAST_PATIENCE
    }

    pub fn record(&mut self, validation_loss: f32) {
        if validation_loss < self.mark * (1.0 - PROGRESS) {
            (self.mark, self.idle_epochs) = (validation_loss, 0);
        } else {
            self.idle_epochs += 1;
            if self.idle_epochs.is_multiple_of(PATIENCE) {
                self.rate /= 2.0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plateau_halves_the_rate_and_then_ends_training() {
        let mut schedule = Schedule::new();
        let losses = [9.0, 9.1, 9.0, 5.0, 4.999, 5.2, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0];
        let halvings = losses.map(|loss| {
            assert!(!schedule.is_finished());
            schedule.record(loss);
            (FIRST_RATE / schedule.rate()).log2() as u32
        });
        assert_eq!(halvings, [0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2]);
        assert!(schedule.is_finished());
    }
}
