//! The days that have been driven, and the measurements that came back from them.

use std::collections::{HashMap, HashSet};

use super::Mission;
use crate::geo::Pixel;
use crate::traverse::Waypoint;
use crate::{Error, Result};

/// A reading that the real rover made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    /// Where.
    pub pixel: Pixel,
    /// The reading's name.
    pub reading: String,
}

/// A day that is over, or, without a planned drive, what has been measured before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Day {
    /// The drive that was planned for it; empty for measurements that no plan led to.
    pub planned: Vec<Waypoint>,
    /// Where the rover stood in the evening, if that is known.
    pub ended_at: Option<Pixel>,
    /// The number of its measurements, which follow those of the day before.
    pub measurements: usize,
}

/// A change to the record of what the rover has done.
#[derive(Clone, Debug)]
pub enum JournalEdit {
    /// Records a day with this planned drive. What follows belongs to it.
    NewDay(Vec<Waypoint>),
    /// Adds measurements to the last day. A pixel counts once: its first reading stands.
    Observe(Vec<Measurement>),
    /// Says where the last day ended, which is where the next begins.
    Arrive(Pixel),
    /// Replaces the readings at pixels that have been measured.
    Correct(Vec<Measurement>),
    /// Takes back the measurements at these pixels.
    Forget(HashSet<Pixel>),
}

impl Mission {
    /// The most measurements that a mission may have.
    pub const MAX_MEASUREMENTS: usize = 1_000_000;

    /// The measurements of one of [`Self::days`].
    pub fn measurements_of(&self, day: usize) -> &[Measurement] {
        let first = self.measurements_before(day).len();
        &self.measurements[first..first + self.days[day].measurements]
    }

    /// The measurements of the days before that one.
    pub fn measurements_before(&self, day: usize) -> &[Measurement] {
        &self.measurements[..self.days[..day].iter().map(|day| day.measurements).sum()]
    }

    pub(super) fn change_journal(&mut self, edit: JournalEdit) -> Result<()> {
        match edit {
            JournalEdit::NewDay(planned) => {
                let earlier = self.days.pop_if(|day| day.planned.is_empty()).unwrap_or_default();
                self.days.push(Day { planned, ..earlier });
            }
            JournalEdit::Observe(measurements) => {
                let mut measured: HashSet<_> =
                    self.measurements.iter().map(|old| old.pixel).collect();
                for new in measurements.into_iter().filter(|new| measured.insert(new.pixel)) {
                    self.check_pixel(new.pixel)?;
                    self.last_day().measurements += 1;
                    self.measurements.push(new);
                }
                if self.measurements.len() > Self::MAX_MEASUREMENTS {
                    return Err(Error::invalid(format!(
                        "a mission has at most {} measurements",
                        Self::MAX_MEASUREMENTS
                    )));
                }
            }
            JournalEdit::Arrive(pixel) => {
                self.check_pixel(pixel)?;
                self.last_day().ended_at = Some(pixel);
                self.route.arrive(pixel);
            }
            JournalEdit::Correct(measurements) => {
                let mut readings: HashMap<_, _> =
                    measurements.into_iter().rev().map(|new| (new.pixel, new.reading)).collect();
                for old in self.measurements.iter_mut() {
                    readings
                        .remove(&old.pixel)
                        .into_iter()
                        .for_each(|reading| old.reading = reading);
                }
            }
            JournalEdit::Forget(pixels) => {
                let mut kept = self.measurements.iter().map(|made| !pixels.contains(&made.pixel));
                for day in self.days.iter_mut() {
                    day.measurements =
                        kept.by_ref().take(day.measurements).filter(|&kept| kept).count();
                }
                self.measurements.retain(|made| !pixels.contains(&made.pixel));
            }
        }
        Ok(())
    }

    fn last_day(&mut self) -> &mut Day {
        if self.days.is_empty() {
            self.days.push(Day::default());
        }
        self.days.last_mut().expect("there is one now")
    }
}
