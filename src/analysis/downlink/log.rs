//! A mission's record, laid out by days while a downlink goes into it.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use itertools::Itertools;

use super::drive::distance;
use crate::mission::{Day, Doubt, Filing, Journal, Measurement, Mission, SentPlan};
use crate::table::folded;

pub struct Log {
    pub days: Vec<Day>,
    pub sent: Vec<SentPlan>,
    /// Measurements and missed stops alike, in the order in which they came.
    pub entries: Vec<Entry>,
}

/// A measurement or a missed stop, and the index of its day.
pub struct Entry {
    pub made: Measurement,
    pub day: usize,
    /// Whether it came with this downlink.
    pub is_new: bool,
}

/// A row of the downlink, and the index of its day where that is stated.
pub struct Row {
    pub made: Measurement,
    pub day: Option<usize>,
}

/// The rows of a downlink beside what the log holds.
#[derive(Default)]
pub struct Compared {
    /// The rows that it does not hold, each once.
    pub news: Vec<Row>,
    /// The entries that other rows repeat, each with the day that the row states.
    pub repeats: Vec<(usize, Option<usize>)>,
}

impl Log {
    /// A mission's record, with so many empty days put before its first.
    pub fn new(mission: &Mission, earlier_days: usize) -> Self {
        let mut days = vec![Day { is_over: true, ..Day::default() }; earlier_days];
        days.extend(mission.days.iter().cloned());
        let day_of_each = days.iter().enumerate().map(|(index, day)| vec![index; day.measurements]);
        let entry = |(made, day)| Entry { made, day, is_new: false };
        let measurements = mission.measurements.iter().cloned().zip(day_of_each.flatten());
        let mut entries = measurements.map(entry).collect_vec();
        for (index, day) in days.iter_mut().enumerate() {
            entries.extend(day.missed.drain(..).map(|made| entry((made, index))));
        }
        let later =
            |sent: &SentPlan| SentPlan { first_day: sent.first_day + earlier_days, ..sent.clone() };
        Self { days, sent: mission.sent.iter().map(later).collect(), entries }
    }

    /// The index of the first day that is not over.
    pub fn today(&self) -> usize {
        self.days.iter().take_while(|day| day.is_over).count()
    }

    /// Has the log reach as far as a day, without ending it.
    pub fn reach(&mut self, day: usize) {
        self.days.resize(self.days.len().max(day + 1), Day::default());
    }

    /// Ends a day, and all before it.
    pub fn end(&mut self, day: usize) {
        self.reach(day);
        self.days[..=day].iter_mut().for_each(|day| day.is_over = true);
    }

    /// Its measurements, without the missed stops.
    pub fn measurements(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.made.is_blank())
    }

    /// A row repeats one that says the same, unless the two are known to be from different days.
    pub fn compare(&self, rows: Vec<Row>) -> Compared {
        let mut logged = HashMap::<_, Vec<_>>::new();
        for (index, entry) in self.entries.iter().enumerate() {
            logged.entry(Content(&entry.made)).or_default().push(index);
        }
        let first_times =
            rows.iter().enumerate().unique_by(|(_, row)| (Content(&row.made), row.day));
        let mut is_news = vec![false; rows.len()];
        let mut repeats = Vec::new();
        for (place, row) in first_times {
            let same = logged.get(&Content(&row.made)).into_iter().flatten().copied();
            let on_day = same
                .clone()
                .find(|&index| row.day.is_none_or(|day| day == self.entries[index].day));
            let unsure =
                || same.clone().find(|&index| self.entries[index].made.filing == Filing::DayUnsure);
            match on_day.or_else(unsure) {
                Some(index) => repeats.push((index, row.day)),
                None => is_news[place] = true,
            }
        }
        let news =
            rows.into_iter().zip(is_news).filter_map(|(row, is_news)| is_news.then_some(row));
        Compared { news: news.collect(), repeats }
    }

    /// Has each new row correct the nearest earlier measurement in its pixel that the downlink does
    /// not repeat, and that is not known to be another. It counts them, and leaves the other rows.
    pub fn correct(&mut self, compared: &mut Compared) -> usize {
        let mut is_free = self.entries.iter().map(|entry| !entry.made.is_blank()).collect_vec();
        compared.repeats.iter().for_each(|&(index, _)| is_free[index] = false);
        let by_pixel = (0..self.entries.len()).into_group_map_by(|&i| self.entries[i].made.pixel);
        let rows = compared.news.len();
        compared.news.retain(|Row { made: new, day }| {
            let may_be_it = |&&index: &&usize| {
                let old = &self.entries[index];
                is_free[index]
                    && !new.is_blank()
                    && day.is_none_or(|day| day == old.day)
                    && new.time.zip(old.made.time).is_none_or(|(a, b)| a == b)
            };
            let gap = |index: usize| distance(self.entries[index].made.position, new.position);
            let earlier = by_pixel.get(&new.pixel).into_iter().flatten().filter(may_be_it);
            let Some(&index) = earlier.min_by(|&&a, &&b| gap(a).total_cmp(&gap(b))) else {
                return true;
            };
            let old = &mut self.entries[index].made;
            old.reading.clone_from(&new.reading);
            old.spectrum = new.spectrum.clone().or(old.spectrum.take());
            old.time = new.time.or(old.time);
            if !new.note.is_empty() {
                old.note.clone_from(&new.note);
            }
            is_free[index] = false;
            false
        });
        rows - compared.news.len()
    }

    /// The record, and the places in it of the measurements that are new.
    pub fn into_journal(mut self, doubt: Option<Doubt>) -> (Journal, Vec<usize>) {
        self.entries.sort_by_key(|entry| entry.day);
        self.days.iter_mut().for_each(|day| day.measurements = 0);
        let (mut measurements, mut added) = (Vec::with_capacity(self.entries.len()), Vec::new());
        for Entry { made, day, is_new } in self.entries {
            if made.is_blank() {
                self.days[day].missed.push(made);
            } else {
                added.extend(is_new.then_some(measurements.len()));
                self.days[day].measurements += 1;
                measurements.push(made);
            }
        }
        self.days.pop_if(|day| *day == Day::default());
        let (measurements, days, sent) = (measurements.into(), self.days.into(), self.sent.into());
        (Journal { measurements, days, sent, doubt }, added)
    }
}

/// What a row says, however its place and its reading are spelled.
struct Content<'a>(&'a Measurement);

impl Content<'_> {
    /// Degrees and map positions are rounded in tables, though by far less than this.
    fn place(&self) -> [i64; 2] {
        const STEPS_A_PIXEL: f64 = 1024.0;
        self.0.position.map(|at| (at * STEPS_A_PIXEL).round() as i64)
    }
}

impl PartialEq for Content<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.0, other.0);
        let name = |made: &Measurement| made.reading.as_deref().map(folded);
        (self.place(), a.time, &a.note, &a.spectrum)
            == (other.place(), b.time, &b.note, &b.spectrum)
            && (a.reading == b.reading || name(a) == name(b))
    }
}

/// A spectrum holds no NaN.
impl Eq for Content<'_> {}

impl Hash for Content<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.place(), self.0.time, &self.0.note).hash(state);
        self.0.reading.as_deref().map(folded).hash(state);
        for value in self.0.spectrum.iter().flat_map(|spectrum| spectrum.values.iter()) {
            // Adding zero turns -0 into the 0 that it equals.
            state.write_u32((value + 0.0).to_bits());
        }
    }
}
