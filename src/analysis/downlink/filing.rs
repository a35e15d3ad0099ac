//! Which day each row of a downlink is from.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;

use super::Days;
use super::drive::{Drive, Fix};
use super::log::{Entry, Log, Row};
use crate::geo::Pixel;
use crate::mission::{Clock, Filing, Measurement, SentPlan};

/// The drives that rows may be from: those of the days that are over, and one plan for the rest.
pub struct Timeline {
    /// The index of the first day that is not over.
    today: usize,
    /// Each with the progress beyond which the rover is known not to have come on that day.
    past: Vec<(Drive, f64)>,
    future: Vec<Drive>,
    /// The plan that `future` is from.
    pub plan: Option<SentPlan>,
    /// Whether that has been exported, or rows lie at stops that only it has.
    is_under_way: bool,
    /// Each day and waypoint at which a stop has been measured or missed already.
    reported: HashSet<(usize, usize)>,
}

impl Timeline {
    /// Chooses, among the plans that were sent and those that were only `saved`, the one at whose
    /// stops most of the new rows lie. Ties go as in [`plan_driven`](super::ending::plan_driven).
    pub fn new(log: &Log, saved: Vec<SentPlan>, rows: &[Row]) -> Self {
        let today = log.today();
        let driven = |day: usize| Drive::of(&log.sent[log.days[day].plan?], day);
        let past = (0..today).filter_map(driven).collect_vec();
        let pixels = rows.iter().filter(|row| !row.made.is_blank()).map(|row| row.made.pixel);
        let is_past = |&pixel: &Pixel| past.iter().any(|drive| is_at_stop(drive, pixel));
        let (again, unexplained): (Vec<_>, Vec<_>) = pixels.unique().partition(is_past);

        // A plan that was sent on a later morning has taken the place of those before it.
        let since = log.sent.iter().rfind(|sent| sent.is_exported).map_or(0, |sent| sent.first_day);
        let current = log.sent.iter().filter(|sent| sent.first_day >= since);
        let candidates = current.cloned().chain(saved).filter_map(|sent| {
            let mut drives = Drive::all_of(&sent);
            drives.retain(|drive| drive.day >= today);
            let at_stops = |pixels: &[Pixel]| {
                let is_hit = |&&pixel: &&Pixel| drives.iter().any(|drive| is_at_stop(drive, pixel));
                pixels.iter().filter(is_hit).count()
            };
            let rank = (at_stops(&unexplained), sent.is_exported, at_stops(&again));
            (!drives.is_empty()).then_some((rank, sent, drives))
        });
        let best = candidates.max_by_key(|(rank, ..)| *rank);
        let (hits, plan, mut future) =
            best.map_or((0, None, Vec::new()), |(rank, plan, drives)| (rank.0, Some(plan), drives));
        // Among many rows from elsewhere, a few lie on any plan by chance.
        let is_on_plan = |&&pixel: &&Pixel| {
            past.iter().chain(&future).any(|drive| drive.locate(pixel).is_some())
        };
        let on_plan = unexplained.iter().filter(is_on_plan).count();
        let stops = future.iter().flat_map(Drive::stops).count();
        if unexplained.len() - on_plan > stops.max(on_plan) {
            future.clear();
        }

        let limit = |drive: &Drive| {
            let record = &log.days[drive.day];
            let next = match log.days.get(drive.day + 1).filter(|next| next.is_over) {
                Some(next) => next.plan.map(|plan| &log.sent[plan]),
                None => plan.as_ref().filter(|_| hits > 0),
            };
            let woke_at = next.and_then(|next| Some(next.waypoints_of(drive.day + 1)?[0].pixel));
            let end = record.ended_at.filter(|_| record.is_end_stated).or(woke_at);
            let passes = end.into_iter().flat_map(|end| {
                drive.passes(end).chain(drive.locate(end).map(|fix| fix.waypoint as f64))
            });
            passes.reduce(f64::max).unwrap_or(f64::INFINITY)
        };
        let sure = log.entries.iter().filter(|entry| entry.made.filing == Filing::OnDay);
        let reported = sure.filter_map(|entry| {
            let drive = &past[past.binary_search_by_key(&entry.day, |drive| drive.day).ok()?];
            Some((entry.day, drive.locate(entry.made.pixel)?.stop?))
        });
        Self {
            today,
            reported: reported.collect(),
            past: past.iter().map(|drive| (drive.clone(), limit(drive))).collect(),
            is_under_way: hits > 0 || plan.as_ref().is_some_and(|plan| plan.is_exported),
            future,
            plan,
        }
    }

    /// Whether a pixel lies on the plan for today or a later day.
    pub fn lies_ahead(&self, pixel: Pixel) -> bool {
        self.future.iter().any(|drive| drive.locate(pixel).is_some())
    }

    /// Whether a measurement shows that the rover has set out on today's drive. Where that was only
    /// saved, one from around the start may as well have been made before.
    pub fn shows_departure(&self, pixel: Pixel) -> bool {
        let is_exported = self.plan.as_ref().is_some_and(|plan| plan.is_exported);
        let fix = self.future.first().and_then(|drive| drive.locate(pixel));
        fix.is_some_and(|fix| is_exported || fix.stop != Some(0))
    }

    /// The first day from `first` on that is to end beside a pixel.
    pub fn day_ending_at(&self, pixel: Pixel, first: usize) -> Option<usize> {
        let mut drives = self.future.iter().filter(|drive| drive.day >= first);
        let is_on_first = drives.clone().next()?.locate(pixel).is_some();
        drives
            .find(|drive| !is_on_first && drive.is_beside(pixel, drive.end()))
            .map(|drive| drive.day)
    }

    /// The days, in order, on which the rover may have been where a row is from.
    fn fixes(&self, made: &Measurement, dated: &Dated) -> Vec<(usize, Fix)> {
        let past = self
            .past
            .iter()
            .filter_map(|(drive, limit)| Some((drive.day, drive.locate(made.pixel)?, *limit)));
        // Stops that the rover did not get to were left for a later day, unless they are reported
        // as missed. But a place that an earlier day has too is not made that day's by it.
        let is_unreached =
            |&(_, fix, limit): &(usize, Fix, f64)| !made.is_blank() && fix.waypoint as f64 > limit;
        let past = past.skip_while(is_unreached).map(|(day, fix, _)| (day, fix));
        let future = self.future.iter();
        let future = future.filter_map(|drive| Some((drive.day, drive.locate(made.pixel)?)));
        let mut fixes = past.chain(future).collect_vec();
        let is_open = |day: usize, fix: Fix| {
            fix.stop.is_some_and(|stop| !self.reported.contains(&(day, stop)))
        };
        fixes.retain(|&(day, _)| made.time.is_none_or(|time| dated.admits(day, time)));
        prefer(&mut fixes, |_, fix| fix.stop.is_some());
        prefer(&mut fixes, |_, fix| fix.is_exact);
        prefer(&mut fixes, is_open);
        prefer(&mut fixes, |day, _| day < self.today || self.is_under_way);
        fixes
    }

    fn candidates(&self, row: &Row, stated: Days, dated: &Dated) -> Candidates {
        let matched = || {
            let fixes = self.fixes(&row.made, dated);
            let days = fixes.iter().map(|&(day, _)| day).collect();
            match fixes.iter().any(|(_, fix)| fix.stop.is_some()) {
                true => Candidates::Firm(days),
                false => Candidates::OnTheWay(days),
            }
        };
        let day = match (row.day, stated) {
            (Some(day), _) => day,
            (None, Days::Matched) => return matched(),
            (None, Days::Last) => self.today.saturating_sub(1),
            (None, Days::Today) => matched().only_day().unwrap_or(0).max(self.today),
        };
        Candidates::Firm(vec![day])
    }

    /// Gives each row a day: the one that is stated, or else the one whose drive it lies on, or else
    /// the one that its time falls in. What is left is marked as unsure.
    pub fn file(&self, log: &Log, rows: Vec<Row>, stated: Days, clock: Clock) -> Vec<Entry> {
        let sure = log.measurements().filter(|entry| entry.made.filing == Filing::OnDay);
        let mut dated = Dated::default();
        dated.extend(sure.map(|entry| (entry.day, entry.made.time)));
        let candidates = rows.iter().map(|row| self.candidates(row, stated, &dated)).collect_vec();
        let firm = rows.iter().zip(&candidates).filter(|(row, _)| !row.made.is_blank());
        let firm = firm.filter_map(|(row, days)| Some((days.only_day()?, row.made.time)));
        let latest = firm.clone().map(|(day, _)| day).max();
        dated.extend(firm);

        let likeliest = self.likeliest(log, latest);
        // Before there was ever a plan, there is no drive that a row could be from.
        let has_set_out = self.today > 0 || self.plan.is_some() || latest.is_some();
        let entry = |(Row { made, .. }, candidates): (Row, Candidates)| {
            let by_time = made.time.and_then(|time| dated.day_at(time).or(clock.day_at(time)));
            let day = candidates.only_day().or(match candidates {
                Candidates::Firm(days) => by_time.filter(|day| days.contains(day)),
                // A rover that strays may come by any day's way, so that only bears other rows out.
                Candidates::OnTheWay(days) => {
                    by_time.or(latest.filter(|day| *day == likeliest && days.contains(day)))
                }
            });
            let (day, filing) = match day {
                Some(day) => (day, Filing::OnDay),
                None if has_set_out => (likeliest, Filing::DayUnsure),
                None => (0, Filing::BeforeDrive),
            };
            Entry { made: Measurement { filing, ..made }, day, is_new: true }
        };
        rows.into_iter().zip(candidates).map(entry).collect()
    }

    /// The day that a row is listed under while its own is unsure, given the `latest` of the others.
    fn likeliest(&self, log: &Log, latest: Option<usize>) -> usize {
        let yesterday = self.today.saturating_sub(1);
        let is_settled = log.days.get(yesterday).is_none_or(|day| day.ended_at.is_some());
        let begins_today = self.plan.as_ref().is_some_and(|plan| plan.first_day == self.today);
        match latest {
            Some(day) if day >= self.today => day,
            Some(_) if !self.is_under_way => yesterday,
            _ if begins_today && is_settled => self.today,
            _ => yesterday,
        }
    }
}

/// The days that a row may be from.
enum Candidates {
    /// One is stated, or their plans have a stop there.
    Firm(Vec<usize>),
    /// Their plans have a waypoint there, but no stop. There may be none.
    OnTheWay(Vec<usize>),
}

impl Candidates {
    fn only_day(&self) -> Option<usize> {
        let Self::Firm(days) = self else { return None };
        days.iter().copied().exactly_one().ok()
    }
}

/// The first and the last time that is known of each day.
#[derive(Default)]
struct Dated(BTreeMap<usize, [DateTime<Utc>; 2]>);

impl Dated {
    fn extend(&mut self, times: impl Iterator<Item = (usize, Option<DateTime<Utc>>)>) {
        for (day, time) in times.filter_map(|(day, time)| Some((day, time?))) {
            let [first, last] = self.0.entry(day).or_insert([time; 2]);
            (*first, *last) = (time.min(*first), time.max(*last));
        }
    }

    /// Whether a time could be one of a day's.
    fn admits(&self, day: usize, time: DateTime<Utc>) -> bool {
        const LONGEST_PAUSE: TimeDelta = TimeDelta::hours(12);
        let is_near = |&[first, last]: &[DateTime<Utc>; 2]| {
            (first - LONGEST_PAUSE..=last + LONGEST_PAUSE).contains(&time)
        };
        self.0.get(&day).is_none_or(is_near)
            && self.0.range(..day).all(|(_, [_, last])| *last <= time)
            && self.0.range(day + 1..).all(|(_, [first, _])| *first >= time)
    }

    /// The day that has measurements before and after a time.
    fn day_at(&self, time: DateTime<Utc>) -> Option<usize> {
        let around = self.0.iter().filter(|(_, [first, last])| (*first..=*last).contains(&time));
        around.map(|(&day, _)| day).exactly_one().ok()
    }
}

fn is_at_stop(drive: &Drive, pixel: Pixel) -> bool {
    drive.locate(pixel).is_some_and(|fix| fix.stop.is_some())
}

/// Keeps the fixes that are better, unless none is.
fn prefer(fixes: &mut Vec<(usize, Fix)>, is_better: impl Fn(usize, Fix) -> bool) {
    if fixes.iter().any(|&(day, fix)| is_better(day, fix)) {
        fixes.retain(|&(day, fix)| is_better(day, fix));
    }
}
