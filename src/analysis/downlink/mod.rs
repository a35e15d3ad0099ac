//! From what the rover sends back to the next morning's mission.
//!
//! Rows are compared with the [`log`], [filed](filing) under days by the [drives](drive) that they
//! lie on, and each day that they touch has its [`ending`] worked out anew. Their order never counts.

mod drive;
mod ending;
mod filing;
mod log;
mod place;
mod stops;
mod tomorrow;

use std::collections::BTreeSet;

use filing::Timeline;
use itertools::Itertools;
use log::{Log, Row};
use place::Place;
pub use stops::{DayReport, StopReport};

use crate::geo::Pixel;
use crate::mission::{Clock, Edit, Filing, JournalEdit, Measurement, Mission, SavedPlan, SentPlan};
use crate::{Error, Result};

/// What came back from the rover, and what a scientist says about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Downlink {
    /// In any order.
    pub rows: Vec<Report>,
    /// Where the rover stands now.
    pub rover: Option<Pixel>,
    /// The day of the rows that state none.
    pub days: Days,
    /// Whether a row corrects an earlier measurement in its pixel, and is not a further sample.
    pub corrects: bool,
    /// The places in the mission's measurements of those that are taken back.
    pub withdrawn: Vec<usize>,
}

/// One row of a downlink.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// A blank one is a stop that was missed.
    pub measurement: Measurement,
    /// The number of its day.
    pub day: Option<i64>,
    /// Whether it is said to have been missed. Otherwise a blank may be a stop that is still to come.
    pub is_missed: bool,
}

/// Which day rows are from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Days {
    /// Their places and times tell.
    #[default]
    Matched,
    /// Today, which is now over.
    Today,
    /// The last day that is over.
    Last,
}

/// A downlink that has been taken in.
#[derive(Clone, Debug)]
pub struct Intake {
    /// What it does to the mission.
    pub edit: Edit,
    /// The places of the new measurements among the mission's, after the edit.
    pub added: Vec<usize>,
    /// The measurements that the mission had already, or that the downlink had twice.
    pub repeated: usize,
    /// The earlier measurements that it corrects.
    pub corrected: usize,
    /// The stops that it newly marks as missed.
    pub missed: usize,
}

impl Downlink {
    /// Takes it into a mission. Besides the plans that were sent and the one that is saved, the
    /// rover may have driven one that is only `on_show`.
    pub fn take_in(self, mission: &Mission, on_show: Option<SavedPlan>) -> Result<Intake> {
        self.rover.map(|pixel| mission.check_pixel(pixel)).transpose()?;
        let (earlier_days, clock) = self.clock(mission)?;
        let mut log = Log::new(mission, earlier_days);
        let today = log.today();
        let mut touched: BTreeSet<_> = today.checked_sub(1).into_iter().collect();
        for &index in self.withdrawn.iter().sorted().rev().dedup() {
            touched.insert(log.entries.remove(index).day);
        }

        let measured = self.rows.iter().filter(|row| !row.measurement.is_blank()).count();
        let declared = self.rows.iter().filter(|row| row.is_missed);
        let last_declared = declared.filter_map(|row| clock.index(row.day?)).max();
        let row = |Report { measurement, day, .. }| Row {
            made: measurement,
            day: day.and_then(|number| clock.index(number)),
        };
        let mut compared = log.compare(self.rows.into_iter().map(row).collect());
        let corrected = if self.corrects { log.correct(&mut compared) } else { 0 };

        let saved = mission.plan.iter().cloned().chain(on_show.map(Into::into));
        let saved = saved.map(|plan| SentPlan { first_day: today, plan, is_exported: false });
        let timeline = Timeline::new(&log, saved.collect(), &compared.news);
        let stated_days = compared.news.iter().map(|row| row.day.is_some()).collect_vec();
        let filed = timeline.file(&log, compared.news, self.days, clock);
        let repeats = compared.repeats.iter().map(|&(index, _)| &log.entries[index]);
        let last_day = last_day_reported(repeats.chain(&filed), today).max(last_declared);
        let is_due =
            |(entry, _): &(log::Entry, bool)| !entry.made.is_blank() || Some(entry.day) <= last_day;
        let filed = filed.into_iter().zip(stated_days).filter(is_due).collect_vec();

        // Giving the same rows again with `Days::Today` does not end a further day.
        let is_news = !filed.is_empty() || last_day.is_none_or(|day| day >= today);
        let stated_day = match self.days {
            Days::Matched => None,
            Days::Today if is_news => Some(today),
            Days::Today | Days::Last => Some(today.saturating_sub(1)),
        };
        if self.days == Days::Today {
            log.end(stated_day.unwrap_or(today));
        }
        for &(index, day) in &compared.repeats {
            let entry = &mut log.entries[index];
            if let Some(day) = day.or(stated_day).filter(|_| entry.made.filing == Filing::DayUnsure)
            {
                touched.extend([entry.day, day]);
                (entry.day, entry.made.filing) = (day, Filing::OnDay);
                log.end(day);
            }
        }
        let mut is_plan_used = false;
        for (entry, is_day_stated) in filed {
            let (day, pixel) = (entry.day, entry.made.pixel);
            if day >= Mission::MAX_DAYS {
                return Err(too_many_days(clock.number(day), clock));
            }
            log.reach(day);
            let is_sure = entry.made.filing == Filing::OnDay && day >= today;
            let has_driven = is_day_stated || day > today || timeline.shows_departure(pixel);
            if is_sure && has_driven && (is_day_stated || self.days != Days::Last) {
                log.end(day);
            }
            is_plan_used |= is_sure && timeline.lies_ahead(pixel);
            // Where a scientist last put the rover, it may have driven on from since.
            if entry.made.filing == Filing::DayUnsure && !entry.made.is_blank() {
                log.days[day].is_end_stated = false;
            }
            touched.insert(day);
            log.entries.push(entry);
        }

        let place = Place { stated: self.rover, start: mission.route.start, clock };
        if self.days != Days::Last {
            place.end_days_driven(&mut log, &timeline, today);
        }
        if let Some(plan) = timeline.plan.filter(|_| is_plan_used || log.today() > today)
            && !log.sent.contains(&plan)
        {
            log.sent.push(plan);
        }
        touched.extend(today..log.today());
        let (rover, doubt) = place.settle(&mut log, &touched);

        let tomorrow = tomorrow::edits(mission, &log, today, rover);
        let missed = log.entries.iter().filter(|entry| entry.is_new && entry.made.is_blank());
        let missed = missed.count();
        let (journal, added) = log.into_journal(doubt);
        let mut edits = vec![JournalEdit::Replace([mission.journal(), journal].into()).into()];
        edits.extend((earlier_days > 0).then(|| Edit::Epoch(clock.epoch())));
        edits.extend(tomorrow);
        let repeated = measured - added.len() - corrected;
        Ok(Intake { edit: Edit::All(edits), added, repeated, corrected, missed })
    }

    /// How many days the rows need before the mission's first, and its clock with those.
    fn clock(&self, mission: &Mission) -> Result<(usize, Clock)> {
        let clock = mission.clock();
        let first = self.rows.iter().filter_map(|row| row.day).fold(clock.number(0), i64::min);
        let earlier = clock.number(0).abs_diff(first) as usize;
        if earlier.saturating_add(mission.days.len()) > Mission::MAX_DAYS {
            return Err(too_many_days(first, clock));
        }
        Ok((earlier, clock.with_earlier_days(earlier)))
    }
}

fn too_many_days(number: i64, clock: Clock) -> Error {
    let (noun, first, most) = (clock.noun(), clock.number(0), Mission::MAX_DAYS);
    Error::invalid(format!(
        "a measurement is from {noun} {number}, but the mission begins on {noun} {first} and has at most {most}"
    ))
}

/// A plan of several days that is filled in as they go by has blanks for the days to come. So blanks
/// count up to the last day with a measurement, or if there is none, on their first day that has begun.
fn last_day_reported<'a>(
    entries: impl Iterator<Item = &'a log::Entry>,
    today: usize,
) -> Option<usize> {
    let (blanks, measured): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.made.is_blank());
    let last = measured.iter().map(|entry| entry.day).max();
    last.or(blanks.iter().map(|entry| entry.day.min(today)).min())
}
