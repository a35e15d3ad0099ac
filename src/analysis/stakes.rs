use std::collections::BTreeMap;

use ndarray::Array2;

use crate::belief::Likelihood;
use crate::mission::Measurement;
use crate::raster::{Label, Labels};
use crate::traverse::{GainCurves, Interest, Lattice, Objective};
use crate::{ById, Shared};

/// What there is to learn, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Stakes {
    /// The region of each pixel.
    pub regions: Labels,
    /// Each region's belief and priority.
    pub interests: Shared<BTreeMap<Label, Interest>>,
    /// Kept for as long as the model is, so that a changed prior costs one curve.
    pub curves: ById<GainCurves>,
    /// The same for the regions that have tables of their own.
    pub own_curves: BTreeMap<Label, ById<GainCurves>>,
    /// Clusters of novel ground, and the bits that each further measurement in each is worth.
    pub curiosity: Option<Shared<(Labels, Vec<Vec<f64>>)>>,
    /// The measurements so far. The sites at or beside them yield nothing more.
    pub measured: Shared<Vec<Measurement>>,
}

impl Stakes {
    /// Nothing to learn anywhere.
    pub fn none(regions: Labels) -> Self {
        let certain = Array2::eye(1);
        let curves = GainCurves::new(Likelihood::new(certain.view(), certain.view(), 0.0)).into();
        Self {
            regions,
            interests: Shared::default(),
            curves,
            own_curves: BTreeMap::new(),
            curiosity: None,
            measured: Shared::default(),
        }
    }

    /// What measuring at each site is worth.
    pub fn objective(&self, lattice: &Lattice) -> Objective {
        let interests = BTreeMap::clone(&self.interests);
        let own_curves =
            self.own_curves.iter().map(|(&id, curves)| (id, curves.0.clone())).collect();
        let mut objective =
            Objective::new(lattice, &self.regions, interests, self.curves.0.clone())
                .with_own_curves(own_curves);
        if let Some((clusters, increments)) = self.curiosity.as_deref() {
            objective = objective.with_attractions(clusters, increments.clone());
        }
        objective.without(self.measured.iter().filter_map(|made| lattice.site_beside(made.pixel)))
    }
}
