//! What was sent to the rover, the days that it has driven, and what came back from them.

use std::collections::HashSet;
use std::ops::Range;

use super::{Filing, Measurement, Mission, SavedPlan};
use crate::geo::Pixel;
use crate::traverse::Waypoint;
use crate::{Error, Result, Shared};

/// A plan that the rover was given. Nothing changes it afterwards.
#[derive(Clone, Debug, PartialEq)]
pub struct SentPlan {
    /// The index of the day that it begins on.
    pub first_day: usize,
    /// All of it, though the rover may have been given only some days.
    pub plan: Shared<SavedPlan>,
    /// Whether it was exported. If not, it was only saved, and measurements came back from its stops.
    pub is_exported: bool,
}

/// One of the mission's days.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Day {
    /// Only the last day may not be: it then holds what was measured before today's drive.
    pub is_over: bool,
    /// The plan that was driven, by its place in [`Mission::sent`].
    pub plan: Option<usize>,
    /// Where the rover stood in the evening, if that is known.
    pub ended_at: Option<Pixel>,
    /// Whether a scientist has said so. Otherwise it follows from the day's measurements.
    pub is_end_stated: bool,
    /// The number of its measurements, which follow those of the day before.
    pub measurements: usize,
    /// The stops that returned nothing.
    pub missed: Vec<Measurement>,
}

/// Why the log does not tell where the rover is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The last stop of the last day has no measurement.
    CutShort,
    /// A measurement without a time lies off the plan, or fits the plans of several days.
    Unmatched,
}

/// All of a mission's record, taken out of it to be worked on.
#[derive(Clone, Debug, PartialEq)]
pub struct Journal {
    /// See [`Mission::measurements`].
    pub measurements: Shared<Vec<Measurement>>,
    /// See [`Mission::days`].
    pub days: Shared<Vec<Day>>,
    /// See [`Mission::sent`].
    pub sent: Shared<Vec<SentPlan>>,
    /// See [`Mission::doubt`].
    pub doubt: Option<Doubt>,
}

/// A change to the record of what the rover has done.
#[derive(Clone, Debug)]
pub enum JournalEdit {
    /// Records that a plan has been exported.
    Send(SentPlan),
    /// Puts the second record in place of the first, unless the mission's is another by now.
    Replace(Box<[Journal; 2]>),
    /// Moves the start to where the rover is, or was last seen.
    Arrive(Pixel),
    /// Gives the measurement at this place in the list another reading.
    Correct(usize, String),
    /// Takes back the measurements at these pixels.
    Forget(HashSet<Pixel>),
}

impl Mission {
    /// The most measurements that a mission may have.
    pub const MAX_MEASUREMENTS: usize = 1_000_000;
    /// The most days that it may have.
    pub const MAX_DAYS: usize = 10_000;

    /// Its record.
    pub fn journal(&self) -> Journal {
        Journal {
            measurements: self.measurements.clone(),
            days: self.days.clone(),
            sent: self.sent.clone(),
            doubt: self.doubt,
        }
    }

    /// Where the measurements of a day lie among all. A day to come has none.
    pub fn range_of(&self, day: usize) -> Range<usize> {
        let first = self.days.iter().take(day).map(|day| day.measurements).sum();
        first..first + self.days.get(day).map_or(0, |day| day.measurements)
    }

    /// The plan that a day was driven by. For a day that is not over, that is the last one sent.
    pub fn plan_of(&self, day: usize) -> Option<&SentPlan> {
        match self.days.get(day).filter(|record| record.is_over) {
            Some(record) => self.sent.get(record.plan?),
            None => self.sent.iter().rfind(|sent| sent.waypoints_of(day).is_some()),
        }
    }

    /// The edit that records a plan as exported this morning.
    pub fn sending(&self, plan: SavedPlan) -> JournalEdit {
        JournalEdit::Send(SentPlan {
            first_day: self.today(),
            plan: plan.into(),
            is_exported: true,
        })
    }

    /// The last plan that has been exported this morning.
    pub fn exported_today(&self) -> Option<&SentPlan> {
        self.sent.iter().rfind(|sent| sent.is_exported && sent.first_day == self.today())
    }

    /// Says that the rover's place is not settled, and why, if that is so.
    pub fn doubt_in_words(&self) -> Option<String> {
        let day = self.clock().name(self.days.len().saturating_sub(1)).to_lowercase();
        let cause = match self.doubt? {
            Doubt::CutShort => format!("nothing has come back from the last stop of {day}"),
            Doubt::Unmatched => {
                "some measurements have no time, and lie on no one day's plan".to_owned()
            }
        };
        Some(format!("the rover's place is not settled, as {cause}"))
    }

    /// What is to be said beside a plan while the rover's place is not settled.
    pub fn start_warning(&self) -> Option<String> {
        Some(format!("This plan starts where the rover was last seen: {}.", self.doubt_in_words()?))
    }

    /// Fails while commands would begin from a place where the rover may not be.
    pub fn check_place(&self) -> Result<()> {
        self.doubt_in_words().map_or(Ok(()), |doubt| {
            Err(Error::invalid(format!(
                "{doubt}: say where it is in the Downlink view, or with `outcrop observe MISSION --at COL,ROW`"
            )))
        })
    }

    pub(super) fn change_journal(&mut self, edit: JournalEdit) -> Result<()> {
        match edit {
            JournalEdit::Send(sent) => {
                if self.sent.last() != Some(&sent) {
                    self.sent.push(sent);
                }
            }
            JournalEdit::Replace(journals) => {
                let [old, new] = *journals;
                if old != self.journal() {
                    return Err(Error::invalid(
                        "the log changed while these measurements were taken in: give them again",
                    ));
                }
                self.set_journal(new)?;
            }
            JournalEdit::Arrive(pixel) => {
                self.check_pixel(pixel)?;
                self.route.arrive(pixel);
            }
            JournalEdit::Correct(index, reading) => {
                let missing = || Error::invalid("there is no such measurement");
                self.measurements.get_mut(index).ok_or_else(missing)?.reading = Some(reading);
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

    pub(super) fn set_journal(&mut self, journal: Journal) -> Result<()> {
        let Journal { measurements, days, sent, doubt } = journal;
        if measurements.len() > Self::MAX_MEASUREMENTS {
            let most = Self::MAX_MEASUREMENTS;
            return Err(Error::invalid(format!("a mission has at most {most} measurements")));
        }
        let listed = days.iter().try_fold(0, |sum, day| day.measurements.checked_add(sum));
        let has_plan = |day: &Day| day.plan.is_none_or(|plan| plan < sent.len());
        if listed != Some(measurements.len()) || !days.iter().all(has_plan) {
            return Err(Error::invalid("its days do not add up to its measurements and plans"));
        }
        let missed = days.iter().flat_map(|day| &day.missed);
        measurements.iter().chain(missed).try_for_each(|made| self.check_pixel(made.pixel))?;
        (self.measurements, self.days, self.sent, self.doubt) = (measurements, days, sent, doubt);
        Ok(())
    }

    /// Whoever sets the start says where the rover is, and so answers any question about that.
    pub(super) fn settle_at(&mut self, pixel: Pixel) {
        let (today, was_in_doubt) = (self.today(), self.doubt.take().is_some());
        if was_in_doubt {
            let undriven = self.range_of(today);
            for made in &mut self.measurements[undriven] {
                made.filing = Filing::BeforeDrive;
            }
        }
        if let Some(last) = today.checked_sub(1)
            && (self.days[last].ended_at.is_none() || self.days[last].is_end_stated)
        {
            (self.days[last].ended_at, self.days[last].is_end_stated) = (Some(pixel), true);
        }
    }
}

impl SentPlan {
    /// The drive that it has for one of the mission's days, from where that begins.
    pub fn waypoints_of(&self, day: usize) -> Option<&[Waypoint]> {
        self.plan.days().nth(day.checked_sub(self.first_day)?).filter(|drive| !drive.is_empty())
    }
}
