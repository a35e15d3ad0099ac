//! The record of what was sent and what came back, in the file's own types.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{damaged, read, schema, write};
use crate::Result;
use crate::mission::{self, Journal, RawSpectrum};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    pixel: schema::Pixel,
    /// Left out at the pixel's centre.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    position: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    note: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reading: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spectrum: Option<Spectrum>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    filing: Option<Filing>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spectrum {
    /// A place in the mission's `wavelengths_nm`.
    wavelengths: usize,
    /// Little-endian 32-bit floats, in base64.
    values: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Filing {
    DayUnsure,
    BeforeDrive,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Day {
    #[serde(default)]
    is_over: bool,
    #[serde(default)]
    plan: Option<usize>,
    /// Format 2 kept the day's waypoints in place of its plan, and none for a day that is not over.
    #[serde(default, skip_serializing)]
    planned: Vec<schema::Waypoint>,
    ended_at: Option<schema::Pixel>,
    #[serde(default)]
    is_end_stated: bool,
    measurements: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missed: Vec<Measurement>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SentPlan {
    first_day: usize,
    is_exported: bool,
    plan: schema::Plan,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    CutShort,
    Unmatched,
}

/// The keys of the file that hold the record.
pub struct Keys {
    pub measurements: Vec<Measurement>,
    pub wavelengths_nm: Vec<Arc<[f64]>>,
    pub days: Vec<Day>,
    pub sent: Vec<SentPlan>,
    pub doubt: Option<Doubt>,
}

impl Keys {
    pub fn of(journal: &Journal) -> Self {
        let spectra = journal.measurements.iter().filter_map(|made| made.spectrum.as_ref());
        let mut wavelengths_nm = Vec::new();
        for spectrum in spectra {
            if !wavelengths_nm.contains(&spectrum.wavelengths_nm) {
                wavelengths_nm.push(spectrum.wavelengths_nm.clone());
            }
        }
        let all_of = |list: &[mission::Measurement]| {
            list.iter().map(|made| Measurement::of(made, &wavelengths_nm)).collect()
        };
        let day = |day: &mission::Day| Day {
            is_over: day.is_over,
            plan: day.plan,
            planned: Vec::new(),
            ended_at: day.ended_at.map(write::pixel),
            is_end_stated: day.is_end_stated,
            measurements: day.measurements,
            missed: all_of(&day.missed),
        };
        let sent = |sent: &mission::SentPlan| SentPlan {
            first_day: sent.first_day,
            is_exported: sent.is_exported,
            plan: write::plan(&sent.plan),
        };
        Self {
            measurements: all_of(&journal.measurements),
            days: journal.days.iter().map(day).collect(),
            sent: journal.sent.iter().map(sent).collect(),
            doubt: journal.doubt.map(|doubt| match doubt {
                mission::Doubt::CutShort => Doubt::CutShort,
                mission::Doubt::Unmatched => Doubt::Unmatched,
            }),
            wavelengths_nm,
        }
    }

    /// What formats 1 and 2 kept in another way, in the way of format 3.
    pub fn upgrade(&mut self, saved: Option<&schema::Plan>) {
        if self.days.is_empty() && !self.measurements.is_empty() {
            self.days.push(Day {
                is_over: false,
                plan: None,
                planned: Vec::new(),
                ended_at: None,
                is_end_stated: false,
                measurements: self.measurements.len(),
                missed: Vec::new(),
            });
        }
        for (first_day, day) in self.days.iter_mut().enumerate() {
            if !day.planned.is_empty() {
                let plan = schema::Plan {
                    planner: crate::traverse::Planner::default().name().to_owned(),
                    waypoints: std::mem::take(&mut day.planned),
                    ..schema::Plan::default()
                };
                (day.is_over, day.plan) = (true, Some(self.sent.len()));
                // It may have been given with `--at`, so no measurement may overrule it unasked.
                day.is_end_stated = day.ended_at.is_some();
                self.sent.push(SentPlan { first_day, is_exported: false, plan });
            }
        }
        let undriven = self.days.last().filter(|day| !day.is_over);
        for made in
            self.measurements.iter_mut().rev().take(undriven.map_or(0, |day| day.measurements))
        {
            made.filing = Some(Filing::BeforeDrive);
        }
        if let Some(plan) = saved.filter(|plan| plan.is_sent) {
            let first_day = self.days.iter().filter(|day| day.is_over).count();
            self.sent.push(SentPlan { first_day, is_exported: true, plan: plan.clone() });
        }
    }

    pub fn read(self) -> Result<Journal> {
        let all_of = |list: Vec<Measurement>| -> Result<Vec<_>> {
            list.into_iter().map(|made| made.read(&self.wavelengths_nm)).collect()
        };
        let day = |day: Day| {
            Ok(mission::Day {
                is_over: day.is_over,
                plan: day.plan,
                ended_at: day.ended_at.map(read::pixel),
                is_end_stated: day.is_end_stated,
                measurements: day.measurements,
                missed: all_of(day.missed)?,
            })
        };
        let sent = |SentPlan { first_day, is_exported, plan }| {
            if first_day > mission::Mission::MAX_DAYS {
                return Err(damaged("a plan that was sent begins after the last day"));
            }
            Ok(mission::SentPlan { first_day, is_exported, plan: read::plan(plan)?.into() })
        };
        Ok(Journal {
            measurements: all_of(self.measurements)?.into(),
            days: self.days.into_iter().map(day).collect::<Result<Vec<_>>>()?.into(),
            sent: self.sent.into_iter().map(sent).collect::<Result<Vec<_>>>()?.into(),
            doubt: self.doubt.map(|doubt| match doubt {
                Doubt::CutShort => mission::Doubt::CutShort,
                Doubt::Unmatched => mission::Doubt::Unmatched,
            }),
        })
    }
}

impl Measurement {
    fn of(made: &mission::Measurement, wavelengths_nm: &[Arc<[f64]>]) -> Self {
        let spectrum = |spectrum: &RawSpectrum| Spectrum {
            wavelengths: (wavelengths_nm.iter())
                .position(|known| *known == spectrum.wavelengths_nm)
                .expect("every spectrum's wavelengths are listed"),
            values: BASE64_STANDARD
                .encode(spectrum.values.iter().flat_map(|value| value.to_le_bytes()).collect_vec()),
        };
        Self {
            pixel: write::pixel(made.pixel),
            position: Some(made.position).filter(|&at| at != made.pixel.centre()),
            time: made.time_text(),
            note: made.note.clone(),
            reading: made.reading.clone(),
            spectrum: made.spectrum.as_ref().map(spectrum),
            filing: match made.filing {
                mission::Filing::OnDay => None,
                mission::Filing::DayUnsure => Some(Filing::DayUnsure),
                mission::Filing::BeforeDrive => Some(Filing::BeforeDrive),
            },
        }
    }

    fn read(self, wavelengths_nm: &[Arc<[f64]>]) -> Result<mission::Measurement> {
        let spectrum = |Spectrum { wavelengths, values }| -> Result<_> {
            let bytes = BASE64_STANDARD.decode(values).map_err(damaged)?;
            let values: Arc<[f32]> =
                bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            let wavelengths_nm = (wavelengths_nm.get(wavelengths).cloned())
                .filter(|all| all.len() == values.len() && values.iter().all(|v| v.is_finite()))
                .ok_or_else(|| damaged("a spectrum does not fit its wavelengths"))?;
            Ok(RawSpectrum { wavelengths_nm, values })
        };
        let pixel = read::pixel(self.pixel);
        Ok(mission::Measurement {
            pixel,
            position: self.position.unwrap_or(pixel.centre()),
            time: self.time.map(|time| time.parse()).transpose().map_err(damaged)?,
            note: self.note,
            reading: self.reading,
            spectrum: self.spectrum.map(spectrum).transpose()?,
            filing: match self.filing {
                None => mission::Filing::OnDay,
                Some(Filing::DayUnsure) => mission::Filing::DayUnsure,
                Some(Filing::BeforeDrive) => mission::Filing::BeforeDrive,
            },
        })
    }
}

/// What beliefs take from the measurements, as bytes for a digest. Notes and days do not count.
pub fn evidence(measurements: &[mission::Measurement]) -> Vec<u8> {
    #[derive(Serialize)]
    struct Evidence<'a> {
        pixel: schema::Pixel,
        reading: &'a Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        spectrum: Option<&'a [f32]>,
    }
    let evidence = measurements.iter().map(|made| Evidence {
        pixel: write::pixel(made.pixel),
        reading: &made.reading,
        spectrum: made.spectrum.as_ref().map(|spectrum| &*spectrum.values),
    });
    serde_json::to_vec(&evidence.collect_vec()).expect("memory takes any list")
}
