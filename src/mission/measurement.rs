//! One use of the real rover's instrument, as it was reported.

use std::sync::Arc;

use chrono::{DateTime, SecondsFormat, Utc};

use crate::geo::Pixel;

/// What the rover reported from one place. With neither a reading nor a spectrum, it is a stop
/// that was missed.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// The pixel that it lies in.
    pub pixel: Pixel,
    /// Its exact place, as a position in the scene.
    pub position: [f64; 2],
    /// When it was made.
    pub time: Option<DateTime<Utc>>,
    /// What a scientist wrote beside it.
    pub note: String,
    /// The name that it was given. In the mission, a spectrum has none: its reading is derived.
    pub reading: Option<String>,
    /// What the spectrometer returned.
    pub spectrum: Option<RawSpectrum>,
    /// How it stands to the day that it is listed under.
    pub filing: Filing,
}

/// A spectrum as it came, neither scaled nor resampled.
#[derive(Clone, Debug, PartialEq)]
pub struct RawSpectrum {
    /// Shared between the spectra of one instrument.
    pub wavelengths_nm: Arc<[f64]>,
    /// A finite one for each wavelength.
    pub values: Arc<[f32]>,
}

/// How a measurement stands to the day that it is listed under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filing {
    /// It was made on that day.
    #[default]
    OnDay,
    /// It may be from another day, and nobody has said which.
    DayUnsure,
    /// It was there before that day's drive, and so says nothing of where the rover is.
    BeforeDrive,
}

impl Measurement {
    /// What a spectrum that resembles no mineral reads as.
    pub const UNCLASSIFIED: &str = "Unclassified";

    /// A stop at a pixel's centre that returned nothing.
    pub fn blank(pixel: Pixel) -> Self {
        Self {
            pixel,
            position: pixel.centre(),
            time: None,
            note: String::new(),
            reading: None,
            spectrum: None,
            filing: Filing::default(),
        }
    }

    /// A reading at a pixel's centre.
    pub fn new(pixel: Pixel, reading: impl Into<String>) -> Self {
        Self { reading: Some(reading.into()), ..Self::blank(pixel) }
    }

    /// Whether it has neither a reading nor a spectrum.
    pub fn is_blank(&self) -> bool {
        self.reading.is_none() && self.spectrum.is_none()
    }

    /// Its time, as RFC 3339 has it.
    pub fn time_text(&self) -> Option<String> {
        Some(self.time?.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }

    /// Its reading, or [`Self::UNCLASSIFIED`].
    pub fn reading_name(&self) -> &str {
        self.reading.as_deref().unwrap_or(Self::UNCLASSIFIED)
    }
}
