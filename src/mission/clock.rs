//! The numbers and times of a mission's days.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime, Offset, TimeDelta, Utc};

use super::Mission;
use crate::{Error, Result};

/// What ties a mission's days to the calendar. Days are indexed from 0, the first in its journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch {
    /// What the first day is called.
    pub number: i64,
    /// When the first day's commands begin.
    pub start: Option<DateTime<Utc>>,
}

/// An [`Epoch`] with the length of a day on the mission's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    epoch: Epoch,
    is_on_mars: bool,
}

/// The mean solar day of Mars. Elsewhere, teams work by the days of Earth.
const SOL: TimeDelta = TimeDelta::milliseconds(88_775_244);

impl Default for Epoch {
    fn default() -> Self {
        Self { number: 1, start: None }
    }
}

impl Epoch {
    /// Reads a time such as `2027-01-04 09:30` or `2027-004T09:30:00`, in UTC unless it has an offset.
    pub fn parse_time(text: &str) -> Result<DateTime<Utc>> {
        let text = text.trim().to_uppercase();
        // Only the spellings that cannot mean another day: 03/02/2027 has two readings.
        const DATES: [&str; 6] =
            ["%Y-%m-%d", "%Y/%m/%d", "%Y-%j", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y"];
        let bare = text.trim_end_matches("UTC").trim_end_matches('Z').trim_end();
        let time = DATES.iter().find_map(|form| {
            let (date, rest) = NaiveDate::parse_and_remainder(bare, form).ok()?;
            let (time, offset) = match rest.trim_start_matches(['T', ' ']) {
                "" => (NaiveTime::MIN, ""),
                rest => ["%H:%M:%S%.f", "%H:%M"]
                    .iter()
                    .find_map(|form| NaiveTime::parse_and_remainder(rest, form).ok())?,
            };
            let offset = match offset.trim() {
                "" => Utc.fix(),
                offset => {
                    offset.parse::<FixedOffset>().ok().filter(|_| offset.len() <= "+00:00".len())?
                }
            };
            Some(date.and_time(time).and_local_timezone(offset).single()?.to_utc())
        });
        time.filter(|time| (1900..9000).contains(&time.year())).ok_or_else(|| {
            Error::invalid(format!(
                "\"{text}\" is not a time: write it year first, as 2027-01-04 09:30"
            ))
        })
    }
}

impl Clock {
    /// Days on Mars are sols.
    pub fn new(epoch: Epoch, body: Option<&str>) -> Self {
        Self { epoch, is_on_mars: body == Some("Mars") }
    }

    /// "sol" or "day".
    pub fn noun(self) -> &'static str {
        if self.is_on_mars { "sol" } else { "day" }
    }

    /// From one morning to the next.
    pub fn day_length(self) -> TimeDelta {
        if self.is_on_mars { SOL } else { TimeDelta::days(1) }
    }

    /// What a day is called.
    pub fn number(self, day: usize) -> i64 {
        self.epoch.number.saturating_add(day as i64)
    }

    /// Such as "Sol 12".
    pub fn name(self, day: usize) -> String {
        format!("{} {}", if self.is_on_mars { "Sol" } else { "Day" }, self.number(day))
    }

    /// When a day's commands begin.
    pub fn start(self, day: usize) -> Option<DateTime<Utc>> {
        self.epoch.start?.checked_add_signed(self.day_length() * day as i32)
    }

    /// The index of the day with this number, unless that is before the first.
    pub fn index(self, number: i64) -> Option<usize> {
        number.checked_sub(self.epoch.number)?.try_into().ok()
    }

    /// The day that a time falls in, if the days are tied to the calendar. The first takes in all
    /// that is earlier.
    pub fn day_at(self, time: DateTime<Utc>) -> Option<usize> {
        // Work may begin a little before its time, and seldom goes on all night.
        let elapsed = time - self.epoch.start? + self.day_length() / 8;
        Some((elapsed.as_seconds_f64() / self.day_length().as_seconds_f64()) as usize)
    }

    /// The same days by the same numbers, with so many more before the first.
    pub fn with_earlier_days(self, days: usize) -> Self {
        let numbered = Self { epoch: self.numbering(days, self.number(0)), ..self };
        Self { epoch: numbered.starting(days, self.start(0)), ..self }
    }

    /// What ties it to the calendar.
    pub fn epoch(self) -> Epoch {
        self.epoch
    }

    /// The epoch in which a day has this number.
    pub fn numbering(self, day: usize, number: i64) -> Epoch {
        Epoch { number: number.saturating_sub(day as i64), ..self.epoch }
    }

    /// The epoch in which a day begins at this time.
    pub fn starting(self, day: usize, start: Option<DateTime<Utc>>) -> Epoch {
        Epoch { start: start.map(|start| start - self.day_length() * day as i32), ..self.epoch }
    }
}

impl Mission {
    /// The index of the day that is being planned.
    pub fn today(&self) -> usize {
        self.days.len() - usize::from(self.days.last().is_some_and(|day| !day.is_over))
    }

    /// Names and times its days.
    pub fn clock(&self) -> Clock {
        Clock::new(self.epoch, self.grid.body().as_deref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_reads_the_same_however_it_is_written() {
        for text in [
            "2027-02-03 09:30",
            "2027-02-03t09:30:00z",
            " 2027-034T09:30:00.000 ",
            "2027-02-03 09:30 UTC",
            "2027/02/03 9:30",
            "03.02.2027 09:30",
            "3 Feb 2027 09:30:00",
            "2027-02-03 10:30 +0100",
            "2027-02-03T01:30:00-08:00",
        ] {
            assert_eq!(Epoch::parse_time(text).unwrap().timestamp(), 1_801_647_000, "{text}");
        }
        assert!(Epoch::parse_time("03/02/2027 09:30").is_err());
    }
}
