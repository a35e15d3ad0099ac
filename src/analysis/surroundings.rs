//! A mission's sites, and the ground between them.

use crate::geo::{Pixel, Ruler};
use crate::mission::Mission;
use crate::raster::Labels;
use crate::scene::Terrain;
use crate::traverse::{Ground, Lattice, Profile, Reliefs, Resource, Rover, Survey};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// What decides where the rover can drive, and at what cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Surroundings {
    /// The sites.
    pub lattice: Lattice,
    /// Ground distance.
    pub ruler: Ruler,
    /// The painted keep-out zones, and where the scene has no data.
    pub forbidden: Vec<Labels>,
    /// Without it, the ground is flat.
    pub terrain: Option<Terrain>,
    /// What a hypothesis map knows of the terrain instead.
    pub reliefs: Option<Shared<(Lattice, Reliefs)>>,
    /// Where the rover stands, if it may be between sites.
    pub rover_at: Option<Pixel>,
    /// The rover model.
    pub rover: Rover,
    /// What the budget limits.
    pub resource: Resource,
}

/// The mission's sites. Only a spacing in metres needs a `ruler`.
pub fn lattice(mission: &Mission, ruler: Result<Ruler>) -> Result<Lattice> {
    let (area, route) = (mission.study_area, &mission.route);
    let anchor = route.anchor.unwrap_or_else(|| area.nearest(area.middle()));
    let pixel_size_m = match ruler {
        Ok(ruler) => ruler.pixel_size_m(anchor.centre()),
        Err(error) if route.spacing_m.is_some() => return Err(error),
        Err(_) => [1.0; 2],
    };
    Lattice::new(area, anchor, Lattice::step_for(area, route.spacing_m, pixel_size_m))
}

impl Surroundings {
    /// Surveys every leg between the sites.
    pub fn ground(&self, progress: &Progress) -> Result<Ground> {
        let forbidden = self.forbidden.iter().cloned().reduce(|mut all, more| {
            all.paint(more.spans(more.bounds()), |new, _| new);
            all
        });
        let profile = self.terrain.as_ref().map(|terrain| |from, to| terrain.profile(from, to));
        let survey = Survey {
            distance_m: &|from, to| self.ruler.distance_m(from, to),
            forbidden: &forbidden.unwrap_or_else(|| Labels::new(0, 0)),
            profile: profile.as_ref().map(|profile| profile as &Profile<'_>),
        };
        let reliefs = match self.reliefs.as_deref() {
            Some((lattice, reliefs)) if *lattice == self.lattice => reliefs.clone(),
            Some(_) => {
                return Err(Error::invalid(
                    "a hypothesis map knows the terrain between its own sites only, so other sites, as in a comparison or with a new spacing or study area, need the whole mission",
                ));
            }
            None => survey.reliefs(&self.lattice, progress)?,
        };
        let ground =
            Ground::with_reliefs(&self.lattice, survey, reliefs, self.rover, self.resource)?;
        self.rover_at
            .into_iter()
            .try_fold(ground, |ground, from| ground.approached_from(from, survey, self.rover))
    }
}
