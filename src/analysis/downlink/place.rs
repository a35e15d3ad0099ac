//! Where the rover is once a downlink is in the log, or why that cannot be told.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::drive::Drive;
use super::ending::{Ending, ending, plan_driven};
use super::filing::Timeline;
use super::log::{Entry, Log};
use crate::geo::Pixel;
use crate::mission::{Clock, Doubt, Filing, Measurement};

/// What is known of the rover's place apart from the log.
pub struct Place {
    /// Where a scientist says that it is.
    pub stated: Option<Pixel>,
    /// Where it was taken to be until now.
    pub start: Option<Pixel>,
    pub clock: Clock,
}

impl Place {
    /// Ends the days that the rover must have driven to be where it is said or timed to be.
    /// Before the downlink, `today` was the first day that was not over.
    pub fn end_days_driven(&self, log: &mut Log, timeline: &Timeline, today: usize) {
        let made = self.telling(log, today);
        let by_time = match ending(&made, None) {
            Ending::At(pixel) => Some(pixel),
            Ending::Unsettled(..) => None,
        };
        let has_moved = self.stated.or(by_time).is_some_and(|pixel| Some(pixel) != self.start);
        if has_moved && !made.is_empty() && timeline.plan.is_some() {
            log.end(today);
        }
        if let Some(pixel) = self.stated.filter(|_| log.today() > today)
            && let Some(day) = timeline.day_ending_at(pixel, log.today() - 1)
        {
            log.end(day);
        }
    }

    /// Works out the plan and the ending of each `touched` day. It gives the place that the start is
    /// to move to, and why that is in doubt.
    pub fn settle(
        &self,
        log: &mut Log,
        touched: &BTreeSet<usize>,
    ) -> (Option<Pixel>, Option<Doubt>) {
        let today = log.today();
        let (mut rover, mut doubt) = (None, None);
        for &day in touched.range(..today) {
            let (made, before) = (self.telling(log, day), log.days[day].ended_at);
            let (plan, drive) = plan_driven(&log.sent, day, &made).unzip();
            let found = ending(&made, drive.as_ref());
            if let Some(drive) = &drive {
                unmark_measured(log, drive);
            }
            let record = &mut log.days[day];
            record.plan = plan;
            match found {
                _ if record.is_end_stated => doubt = None,
                Ending::At(pixel) => {
                    record.ended_at = Some(pixel);
                    // The start may have been moved by hand since the day ended there.
                    if before != Some(pixel) {
                        rover = Some(pixel);
                    }
                    doubt = None;
                }
                Ending::Unsettled(cause, last_seen) => {
                    record.ended_at = None;
                    (rover, doubt) = (last_seen.or(rover), Some(cause));
                }
            }
            // Late news of a day leaves the rover where a later day has taken it.
            if day + 1 < today
                && log.days[day + 1..today].iter().any(|later| later.ended_at.is_some())
            {
                rover = None;
            }
        }

        let undriven = self.telling(log, today);
        let is_unsure = undriven.iter().any(|made| made.filing == Filing::DayUnsure);
        let is_news = log.measurements().any(|entry| entry.is_new && entry.day == today);
        match ending(&undriven, None) {
            Ending::At(pixel) if is_news => (rover, doubt) = (Some(pixel), None),
            Ending::Unsettled(cause, _) if is_unsure => doubt = Some(cause),
            _ => {}
        }
        let Some(pixel) = self.stated else { return (rover, doubt) };
        if let Some(last) = today.checked_sub(1) {
            (log.days[last].ended_at, log.days[last].is_end_stated) = (Some(pixel), true);
        }
        for entry in log.entries.iter_mut().filter(|entry| entry.day == today) {
            entry.made.filing = Filing::BeforeDrive;
        }
        (Some(pixel), None)
    }

    /// The measurements that bear on where a day ended.
    fn telling<'a>(&self, log: &'a Log, day: usize) -> Vec<&'a Measurement> {
        let first_morning = self.clock.start(0).map(|start| start - self.clock.day_length());
        let is_of_mission = |entry: &&Entry| match entry.made.time {
            Some(time) => first_morning.is_none_or(|first| time >= first),
            None => true,
        };
        // Before there is a plan, times are all that can place the rover.
        let old_times =
            log.measurements().filter(|entry| !entry.is_new).map(|entry| entry.made.time);
        let last_heard = old_times.max().flatten();
        let is_driven = |entry: &&Entry| {
            entry.made.filing != Filing::BeforeDrive || entry.made.time > last_heard
        };
        let telling = || log.measurements().filter(is_of_mission).filter(is_driven);
        let mut made =
            telling().filter(|entry| entry.day == day).map(|entry| &entry.made).collect_vec();
        // A rover that went back has its last measurement at a stop of an earlier day.
        if let Some(latest) = made.iter().filter_map(|made| made.time).max()
            && day + 1 == log.today()
        {
            let later = telling().filter(|entry| entry.day < day && entry.made.time > Some(latest));
            made.extend(later.map(|entry| &entry.made));
        }
        made
    }
}

/// A stop that has a measurement was not missed, whatever another downlink left blank.
fn unmark_measured(log: &mut Log, drive: &Drive) {
    let stop_of = |entry: &Entry| {
        let stop = (entry.day == drive.day).then(|| drive.locate(entry.made.pixel))??.stop?;
        Some(stop)
    };
    let measured: HashSet<_> = log.measurements().filter_map(stop_of).collect();
    log.entries.retain(|entry| {
        !(entry.made.is_blank() && stop_of(entry).is_some_and(|stop| measured.contains(&stop)))
    });
}
