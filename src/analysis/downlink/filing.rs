//! Which day each row of a downlink is from.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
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

        let candidates = log.sent.iter().cloned().chain(saved).filter_map(|sent| {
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
        if 2 * unexplained.iter().filter(is_on_plan).count() < unexplained.len() {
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
            let passes = end
                .into_iter()
                .flat_map(|end| drive.passes(end).chain(drive.locate(end).map(|fix| fix.progress)));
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
        self.future.first().is_some_and(|drive| {
            let is_onward = |fix: Fix| match fix.stop {
                Some(stop) => stop > 0,
                None => !drive.is_beside(pixel, drive.waypoints[0].pixel),
            };
            drive.locate(pixel).is_some_and(|fix| is_exported || is_onward(fix))
        })
    }

    /// The first day from `first` on that is to end beside a pixel.
    pub fn day_ending_at(&self, pixel: Pixel, first: usize) -> Option<usize> {
        let mut drives = self.future.iter().filter(|drive| drive.day >= first);
        let is_on_first = drives.clone().next()?.locate(pixel).is_some();
        drives
            .find(|drive| !is_on_first && drive.is_beside(pixel, drive.end()))
            .map(|drive| drive.day)
    }

    /// The days, in order, on which the rover may have reported from a pixel.
    fn days_of(&self, pixel: Pixel) -> Vec<(usize, Fix)> {
        let past = self.past.iter().filter_map(|(drive, limit)| {
            Some((drive.day, drive.locate(pixel).filter(|fix| fix.progress <= *limit)?))
        });
        let future = self.future.iter().filter_map(|drive| Some((drive.day, drive.locate(pixel)?)));
        let mut fixes = past.chain(future).collect_vec();
        let is_open = |day: usize, fix: Fix| {
            fix.stop.is_some_and(|stop| !self.reported.contains(&(day, stop)))
        };
        prefer(&mut fixes, |_, fix| fix.stop.is_some());
        prefer(&mut fixes, |_, fix| fix.is_exact);
        prefer(&mut fixes, is_open);
        prefer(&mut fixes, |day, _| day < self.today || self.is_under_way);
        // One night's place is the end of one drive and the start of the next.
        prefer(&mut fixes, |_, fix| fix.progress > 0.0);
        fixes
    }

    /// The days that a row may be from, each with whether it is stated or has a stop there.
    fn options(&self, row: &Row, stated: Days) -> Vec<(usize, bool)> {
        let matched = || {
            let fixes = self.days_of(row.made.pixel).into_iter();
            fixes.map(|(day, fix)| (day, fix.stop.is_some()))
        };
        match (row.day, stated) {
            (Some(day), _) => vec![(day, true)],
            (None, Days::Matched) => matched().collect(),
            (None, Days::Last) => vec![(self.today.saturating_sub(1), true)],
            (None, Days::Today) => {
                let ahead = matched().filter(|&(day, is_stop)| is_stop && day >= self.today);
                vec![ahead.exactly_one().unwrap_or((self.today, true))]
            }
        }
    }

    /// Gives each row a day: the one that is stated, or else the one whose drive it lies on, or else
    /// the one that its time falls in. What is left is marked as unsure.
    pub fn file(&self, log: &Log, rows: Vec<Row>, stated: Days, clock: Clock) -> Vec<Entry> {
        let yesterday = self.today.saturating_sub(1);
        let is_settled = log.days.get(yesterday).is_none_or(|day| day.ended_at.is_some());
        let begins_today = self.plan.as_ref().is_some_and(|plan| plan.first_day == self.today);
        let mut options = rows.iter().map(|row| self.options(row, stated)).collect_vec();
        let shown = options.iter().zip(&rows).filter_map(|(days, row)| match days[..] {
            [(day, true)] if !row.made.is_blank() => Some(day),
            _ => None,
        });
        let latest = shown.max();
        let likeliest = match latest {
            Some(day) => day.max(yesterday),
            None if begins_today && is_settled => self.today,
            None => yesterday,
        };
        // A rover that strays may cross any day's way, so lying on one only bears that day out.
        for days in &mut options {
            days.retain(|&(day, is_firm)| is_firm || day == likeliest);
        }
        let options =
            options.into_iter().map(|days| days.into_iter().map(|(day, _)| day).collect_vec());
        let options = options.collect_vec();

        let logged = log.measurements().filter(|entry| entry.made.filing == Filing::OnDay);
        let logged = logged.filter_map(|entry| Some((entry.made.time?, entry.day)));
        let matched = rows.iter().zip(&options).filter_map(|(row, days)| {
            Some((row.made.time?, days.iter().copied().exactly_one().ok()?))
        });
        let dated = logged.chain(matched).sorted().collect_vec();

        // Before there was ever a plan, there is no drive that a row could be from.
        let has_set_out = self.today > 0 || self.plan.is_some() || latest.is_some();
        let entry = |(Row { made, .. }, days): (Row, Vec<usize>)| {
            let by_time = made.time.and_then(|time| day_at(time, clock, &dated));
            let (day, filing) = match (&days[..], by_time) {
                (&[day], _) => (day, Filing::OnDay),
                (_, Some(day)) if days.is_empty() || days.contains(&day) => (day, Filing::OnDay),
                _ if has_set_out => (likeliest, Filing::DayUnsure),
                _ => (0, Filing::BeforeDrive),
            };
            Entry { made: Measurement { filing, ..made }, day, is_new: true }
        };
        rows.into_iter().zip(options).map(entry).collect()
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

/// The day of a time: that of the `dated` measurements on both sides of it, or else the clock's.
fn day_at(time: DateTime<Utc>, clock: Clock, dated: &[(DateTime<Utc>, usize)]) -> Option<usize> {
    let after = dated.partition_point(|&(other, _)| other < time);
    let day_before = after.checked_sub(1).map_or(0, |before| dated[before].1);
    let between = dated.get(after).filter(|&&(_, day)| day == day_before);
    between.map(|&(_, day)| day).or_else(|| clock.day_at(time))
}
