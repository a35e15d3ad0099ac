//! What spectra say: principal components, the mineral classifier, and the tables of Candela et
//! al. as learned from reference maps. `docs/classifier.md` describes the method.

mod classifier;
mod eigen;
mod field;
mod field_reader;
mod gaussian;
mod integer;
mod judge;
pub mod library;
mod pca;
mod portable;
mod projection;
pub mod segmentation;
mod split;
mod tables;
mod training;

pub use classifier::Classifier;
pub use field_reader::{Air, FieldReader};
pub use pca::Pca;
pub use portable::Spectrometer;
pub use split::Split;
pub use tables::unit_minerals;
pub use training::Trained;
