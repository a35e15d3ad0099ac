use std::collections::{BTreeMap, HashSet};

use ndarray::Array2;

use super::Requirements;
use crate::belief::Likelihood;
use crate::geo::Pixel;
use crate::mission::Measurement;
use crate::raster::{Label, Labels};
use crate::traverse::{GainCurves, Interest, Objective, Sites};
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
    pub fn objective(&self, sites: &Shared<Sites>) -> Objective {
        self.everywhere(sites).without(self.beside_measurements(sites))
    }

    /// The same with a mission's targets, and without what it skips. A place that is asked for by
    /// name is closed only by a measurement or a skip on its very pixel.
    pub fn objective_for(&self, sites: &Shared<Sites>, requirements: &Requirements) -> Objective {
        let Requirements { request, skipped, targets, .. } = requirements;
        let named: HashSet<_> =
            targets.iter().map(|target| target.0).chain(request.stops.clone()).collect();
        let mut closed = self.beside_measurements(sites);
        closed
            .extend(sites.near(skipped.clone(), sites.lattice().step().map(|step| (step - 1) / 2)));
        if requirements.is_targets_only {
            closed.extend(
                sites
                    .pixels()
                    .filter(|&pixel| pixel != request.start && Some(pixel) != request.goal),
            );
        }
        closed.retain(|pixel| !named.contains(pixel));
        let measured = self.measured.iter().map(|made| made.pixel).filter(|at| named.contains(at));
        let objective = self.everywhere(sites).with_targets(targets.iter().copied());
        objective.without(closed.into_iter().chain(measured).chain(skipped.iter().copied()))
    }

    /// No rover stops on the very pixel, so a site within a quarter of a step counts as measured.
    fn beside_measurements(&self, sites: &Sites) -> Vec<Pixel> {
        let reach = sites.lattice().step().map(|step| step / 4);
        sites.near(self.measured.iter().map(|made| made.pixel), reach)
    }

    fn everywhere(&self, sites: &Shared<Sites>) -> Objective {
        let interests = BTreeMap::clone(&self.interests);
        let own_curves =
            self.own_curves.iter().map(|(&id, curves)| (id, curves.0.clone())).collect();
        let mut objective = Objective::new(sites, &self.regions, interests, self.curves.0.clone())
            .with_own_curves(own_curves);
        if let Some((clusters, increments)) = self.curiosity.as_deref() {
            objective = objective.with_attractions(clusters, increments.clone());
        }
        objective
    }
}
