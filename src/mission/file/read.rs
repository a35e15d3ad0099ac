//! From the file's types to a mission, by way of the checks that edits pass.

use std::path::{Path, PathBuf};

use ndarray::Array2;

use super::{damaged, labels, schema};
use crate::disk::resolved;
use crate::geo::{Grid, Pixel, PixelRect};
use crate::mission::{
    Confusion, Dependence, Edit, Goal, Hypotheses, Measurement, Mineral, Mission, Overrides,
    Region, Regions, Route, SavedPlan, Sources, Unit,
};
use crate::table::Table;
use crate::traverse::{Rover, Waypoint};
use crate::{Error, Result};

/// Pixels along a side of the grid: far above any orbital strip.
const MAX_SIDE: u32 = 1 << 24;

pub fn mission(file: schema::Mission, folder: &Path) -> Result<Mission> {
    let schema::Grid { width, height, map_from_pixel, crs_wkt, pixel_size_m } = file.grid;
    let mut mission =
        Mission::new(Grid { width, height, map_from_pixel, crs_wkt, pixel_size_m: None });
    let schema::Area { col, row, width, height } = file.study_area;
    if [mission.grid.width, mission.grid.height, col, row, width, height]
        .iter()
        .any(|&n| n > MAX_SIDE)
    {
        return Err(Error::invalid(format!("a scene has at most {MAX_SIDE} pixels along a side")));
    }
    let bounds = mission.grid.bounds();

    let unit =
        |schema::Unit { name, colour, class, minerals }| Unit { name, colour, class, minerals };
    let mineral = |schema::Mineral { name, colour }| Mineral { name, colour };
    let hypotheses = Hypotheses {
        units: file.units.into_iter().map(unit).collect(),
        minerals: file.minerals.into_iter().map(mineral).collect(),
        confusion: confusion(file.confusion)?,
        dependence: match file.dependence {
            schema::Dependence::Learned => Dependence::Learned,
            schema::Dependence::Given(dependence) => Dependence::Given(dependence),
            schema::Dependence::Independent => Dependence::Independent,
        },
    };
    hypotheses.check()?;

    let regions: Vec<_> = file.regions.into_iter().map(region).collect::<Result<_>>()?;
    mission.regions = Regions::checked(
        labels::decode(&file.region_map, bounds)?,
        regions.into_iter(),
        &hypotheses,
    )?;
    mission.recognition = file.recognition.read(bounds, hypotheses.minerals.len())?.into();
    mission.hypotheses = hypotheses.into();
    mission.sources = sources(file.sources, folder).into();
    mission.route = route(file.route, bounds)?;
    mission.check_route()?;
    mission.exploration = file.exploration.read(folder)?.into();

    let measurement =
        |schema::Measurement { pixel: at, reading }| Measurement { pixel: pixel(at), reading };
    let mut edits = vec![
        Edit::StudyArea(PixelRect { col, row, width, height }),
        Edit::Observe(file.measurements.into_iter().map(measurement).collect()),
        Edit::Plan(file.plan.map(plan).transpose()?),
        Edit::Seed(file.seed),
    ];
    edits.extend(pixel_size_m.map(Edit::PixelSize));
    mission.apply(Edit::All(edits))?;
    Ok(mission)
}

fn sources(sources: schema::Sources, folder: &Path) -> Sources {
    let schema::Sources { scene, units, minerals, library, elevation } = sources;
    let absolute = |path: Option<PathBuf>| path.map(|path| resolved(&folder.join(path)));
    Sources {
        scene: absolute(scene),
        units: absolute(units),
        minerals: absolute(minerals),
        library: absolute(library),
        elevation: absolute(elevation),
    }
}

fn confusion(confusion: schema::Confusion) -> Result<Confusion> {
    Ok(match confusion {
        schema::Confusion::Learned => Confusion::Learned,
        schema::Confusion::Assumed { accuracy } => Confusion::Assumed(accuracy),
        schema::Confusion::Given(table) => Confusion::Given(confusion_table(table)?),
    })
}

fn confusion_table(
    schema::ConfusionTable { minerals, readings, rows }: schema::ConfusionTable,
) -> Result<Table> {
    let values = Array2::from_shape_vec((minerals.len(), readings.len()), rows.concat());
    let values = values.map_err(|_| damaged("a confusion table does not fit its names"))?;
    Ok(Table { rows: minerals, columns: readings, values })
}

fn region(region: schema::Region) -> Result<(u16, Region)> {
    let schema::Region { id, name, colour, prior, priority, own_shares, own_confusion } = region;
    let own = Overrides {
        shares: own_shares,
        confusion: own_confusion.map(confusion_table).transpose()?,
    };
    let overrides = (own != Overrides::default()).then(|| own.into());
    Ok((id, Region { name, colour, prior: prior.map(Into::into), priority, overrides }))
}

fn route(route: schema::Route, bounds: PixelRect) -> Result<Route> {
    let schema::Rover {
        max_slope_deg,
        speed_m_s,
        drive_power_w,
        measure_time_s,
        measure_energy_wh,
    } = route.rover;
    Ok(Route {
        anchor: route.anchor.or(route.start).map(pixel),
        spacing_m: route.spacing_m,
        start: route.start.map(pixel),
        goal: match route.goal {
            None => Goal::Unset,
            Some(schema::Goal::At(at)) => Goal::At(pixel(at)),
            Some(schema::Goal::Start) => Goal::Start,
            Some(schema::Goal::Free) => Goal::Free,
        },
        stops: route.stops.into_iter().map(pixel).collect(),
        resource: route.resource.parse().map_err(damaged)?,
        budget: route.budget,
        rover: Rover { max_slope_deg, speed_m_s, drive_power_w, measure_time_s, measure_energy_wh },
        planner: route.planner.parse().map_err(damaged)?,
        keep_out: labels::decode(&route.keep_out, bounds)?,
    })
}

fn plan(plan: schema::Plan) -> Result<SavedPlan> {
    let waypoint = |schema::Waypoint { pixel: at, measure }| Waypoint { pixel: pixel(at), measure };
    Ok(SavedPlan {
        planner: plan.planner.parse().map_err(damaged)?,
        waypoints: plan.waypoints.into_iter().map(waypoint).collect(),
    })
}

fn pixel([col, row]: schema::Pixel) -> Pixel {
    Pixel::new(col, row)
}
