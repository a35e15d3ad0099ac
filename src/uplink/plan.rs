use crate::geo::Pixel;
use crate::mission::Mission;
use crate::raster::Label;
use crate::traverse::{Planner, Resource, Score, Usage};

/// A checked traverse with all that an export says about it.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandPlan {
    /// Who made it.
    pub planner: Planner,
    /// With this seed.
    pub seed: u64,
    /// The planet or moon.
    pub body: Option<String>,
    /// The system that [`Stop::map_position`] is in.
    pub crs_name: Option<String>,
    /// The system that [`Stop::lon_lat`] is in, unless that is WGS 84.
    pub geographic_crs_urn: Option<String>,
    /// What the budget limits.
    pub resource: Resource,
    /// In that resource's unit.
    pub budget: f64,
    /// What the whole traverse takes.
    pub usage: Usage,
    /// Its expected gain.
    pub gain_bits: f64,
    /// Every site passed, in order.
    pub stops: Vec<Stop>,
}

/// A site on a command plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// Where it is in the scene.
    pub pixel: Pixel,
    /// The pixel's centre in the scene's map system.
    pub map_position: Option<[f64; 2]>,
    /// The same in degrees on the scene's body, east positive.
    pub lon_lat: Option<[f64; 2]>,
    /// The id and the name of its region.
    pub region: Option<(Label, String)>,
    /// Whether the rover measures here.
    pub measure: bool,
    /// What that adds to the measurements before it.
    pub gain_bits: f64,
    /// The distance driven to get here.
    pub distance_m: f64,
    /// Seconds from the start until the rover is here.
    pub arrival_s: f64,
    /// Seconds from the start until it can leave.
    pub departure_s: f64,
    /// The energy used by then.
    pub energy_wh: f64,
}

impl CommandPlan {
    /// Places a scored traverse on the mission's map.
    pub fn new(mission: &Mission, planner: Planner, score: &Score, budget: f64) -> Self {
        let grid = &mission.grid;
        let centres: Vec<_> =
            score.waypoints.iter().map(|scored| scored.waypoint.pixel.centre()).collect();
        let lon_lats = grid.lon_lat(&centres);
        let stops = score.waypoints.iter().enumerate().map(|(index, scored)| {
            let measure = scored.waypoint.measure;
            let measuring_s = if measure { mission.route.rover.measure_time_s } else { 0.0 };
            Stop {
                pixel: scored.waypoint.pixel,
                map_position: grid.map_position(centres[index]),
                lon_lat: lon_lats.as_ref().map(|all| all[index]),
                region: mission
                    .regions
                    .list
                    .get(&scored.region)
                    .map(|region| (scored.region, region.name.clone())),
                measure,
                gain_bits: scored.gain_bits,
                distance_m: scored.so_far.length_m,
                arrival_s: scored.so_far.time_s - measuring_s,
                departure_s: scored.so_far.time_s,
                energy_wh: scored.so_far.energy_wh,
            }
        });
        Self {
            planner,
            seed: mission.seed,
            body: grid.body(),
            crs_name: grid.crs_name(),
            geographic_crs_urn: grid.geographic_crs_urn(),
            resource: mission.route.resource,
            budget,
            usage: score.usage,
            gain_bits: score.gain_bits,
            stops: stops.collect(),
        }
    }
}

/// Rounds to the digits that mean something, so that files are not cluttered with the rest.
pub(super) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}
