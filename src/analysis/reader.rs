use itertools::Itertools;
use ndarray::Array1;

use crate::geo::{Pixel, PixelRect};
use crate::mission::Measurement;
use crate::raster::Label;
use crate::scene::{Class, ClassMap, Image};
use crate::spectra::library::{Background, Library, Mapper, Settings};
use crate::spectra::{Spectrometer, Trained};
use crate::table::Table;
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// Turns the spectra of one instrument into readings.
#[derive(Clone, Debug, PartialEq)]
pub struct Reader {
    /// The scene as that instrument sees it.
    pub image: Image,
    /// The minerals that it can report.
    pub classes: Vec<Class>,
    /// P(reading | mineral), with a row for each of them.
    pub confusion: Table,
    /// The minerals that it was asked to look for and cannot.
    pub missed: Vec<String>,
    /// How it tells them apart.
    pub method: Method,
}

/// How a [`Reader`] tells minerals apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// By a classifier, whose confusion was counted on held-out pixels.
    Trained(Shared<Trained>),
    /// By matching with a library. Its confusion is an estimate, and it has one more reading.
    Library(Mapper),
}

/// How often a mineral that the library lacks is taken for one that it has.
const MISTAKEN_FOR_KNOWN: f64 = 0.2;

impl Reader {
    /// `classes` are in the order of the classifier's minerals.
    pub fn trained(image: Image, classes: Vec<Class>, trained: Shared<Trained>) -> Self {
        let names = classes.iter().map(|class| class.name.clone()).collect_vec();
        let confusion =
            Table { rows: names.clone(), columns: names, values: trained.confusion.clone() };
        Self { image, classes, confusion, missed: Vec::new(), method: Method::Trained(trained) }
    }

    /// Looks for those of `minerals` that the library has and that the image's bands can show.
    pub fn matching(
        image: Image,
        background: &Background,
        library: &Library,
        minerals: &[String],
        settings: &Settings,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let known = minerals.iter().filter_map(|name| Some((name, library.mineral(name).ok()?)));
        let tried = known.map(|(name, mineral)| {
            Mapper::new(std::slice::from_ref(&mineral), background, settings)
                .map(|_| (name.clone(), mineral))
        });
        let (usable, refusals): (Vec<_>, Vec<_>) = tried.partition_result();
        if usable.is_empty() {
            let none = || {
                Error::invalid(
                    "none of the mission's minerals is in the library: pick some from it",
                )
            };
            return Err(refusals.into_iter().next().unwrap_or_else(none));
        }
        let (rows, usable): (Vec<String>, Vec<_>) = usable.into_iter().unzip();
        let missed = minerals.iter().filter(|name| !rows.contains(name)).cloned().collect();
        let mapper = Mapper::new(&usable, background, settings)?;
        let values = mapper.estimate_confusion(background, seed, progress)?;
        let classes = rows.iter().zip(1..).map(|(name, number): (_, Label)| Class {
            number,
            name: name.clone(),
            colour: None,
        });
        let columns = rows.iter().cloned().chain([Measurement::UNCLASSIFIED.to_owned()]).collect();
        Ok(Self {
            image,
            classes: classes.collect(),
            confusion: Table { rows, columns, values },
            missed,
            method: Method::Library(mapper),
        })
    }

    /// The reading of a spectrum with all of the image's bands, as a column of the confusion
    /// table. There is none for fill.
    pub fn classify(&self, spectrum: &[f32]) -> Option<usize> {
        match &self.method {
            Method::Trained(trained) => trained.classifier.classify(spectrum),
            Method::Library(mapper) => {
                let unclassified =
                    spectrum.iter().any(|value| value.is_finite()).then_some(self.classes.len());
                mapper.classify(spectrum).or(unclassified)
            }
        }
    }

    /// The same without the scene, for spectra that the rover sends.
    pub fn spectrometer(&self) -> Spectrometer {
        let (bands, readings) = (self.image.bands(), self.confusion.columns.clone());
        match &self.method {
            Method::Trained(trained) => Spectrometer::trained(bands, readings, &trained.classifier),
            Method::Library(mapper) => Spectrometer::matching(bands, readings, mapper),
        }
    }

    /// The reading at a pixel.
    pub fn read(&self, pixel: Pixel) -> Result<Option<usize>> {
        Ok(self.classify(&self.image.spectrum(pixel)?))
    }

    /// The mineral of every pixel of `area`.
    pub fn map(&self, area: PixelRect, progress: &Progress) -> Result<ClassMap> {
        let labels = match &self.method {
            Method::Trained(trained) => trained.classifier.map(&self.image, area, progress)?,
            Method::Library(mapper) => mapper.map(&self.image, area, progress)?,
        };
        Ok(ClassMap { labels, classes: self.classes.clone() })
    }

    /// The share of held-out pixels that it gets right; for a library, an estimate of that, in which
    /// a missed mineral is never right.
    pub fn accuracy(&self) -> f64 {
        match &self.method {
            Method::Trained(trained) => trained.accuracy,
            Method::Library(_) => {
                self.confusion.values.diag().sum() / (self.classes.len() + self.missed.len()) as f64
            }
        }
    }

    /// What it reads on a mineral that it does not know.
    pub fn confusion_of_unknown(&self) -> Array1<f64> {
        let known = self.classes.len();
        match self.method {
            Method::Trained(_) => Array1::from_elem(known, 1.0 / known as f64),
            Method::Library(_) => (0..known)
                .map(|_| MISTAKEN_FOR_KNOWN / known as f64)
                .chain([1.0 - MISTAKEN_FOR_KNOWN])
                .collect(),
        }
    }
}
