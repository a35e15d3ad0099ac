//! From the file's types to a mission, by way of the checks that edits pass.

use std::path::{Path, PathBuf};

use ndarray::Array2;

use super::{Fingerprint, damaged, journal, labels, schema};
use crate::disk::resolved;
use crate::geo::{Grid, Pixel, PixelRect, Tie};
use crate::mission::{
    Confusion, Dependence, Dictionary, Edit, Epoch, Goal, GroundType, Hypotheses, Mineral, Mission,
    Overrides, Region, Regions, Route, SavedPlan, Sources, Target, TargetEdit, Unit,
};
use crate::scene::Corrections;
use crate::table::Table;
use crate::terrain::Rover;
use crate::traverse::{self, Calendar, Waypoint};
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

    let unit = |schema::Unit { name, colour, class, class_name, minerals }| Unit {
        name,
        colour,
        class,
        class_name,
        minerals,
    };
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
    mission.sources = sources(file.sources, folder)?.into();
    mission.route = route(file.route, bounds)?;
    mission.check_route()?;
    let ground_types = file.ground_types.into_iter().map(|kind| ground_type(kind, bounds));
    mission.ground_types.list = ground_types.collect::<Result<Vec<_>>>()?.into();
    if let Some(map) = &file.ground_type_map {
        mission.ground_types.map = labels::decode(map, bounds)?;
    }
    mission.ground_types.check_map()?;
    mission.exploration = file.exploration.read(folder)?.into();

    mission.onboard =
        file.onboard.map(|onboard| onboard.read(bounds).map(Into::into)).transpose()?;

    let mut journal = journal::Keys {
        measurements: file.measurements,
        wavelengths_nm: file.wavelengths_nm,
        days: file.days,
        sent: file.sent,
        doubt: file.doubt,
    };
    if file.version < 3 {
        journal.upgrade(file.plan.as_ref());
    }
    mission.set_journal(journal.read()?)?;

    let mut edits = vec![
        Edit::StudyArea(PixelRect { col, row, width, height }),
        TargetEdit::Add(file.targets.into_iter().map(target).collect()).into(),
        Edit::Plan(file.plan.map(plan).transpose()?),
        Edit::Seed(file.seed),
    ];
    edits.extend(pixel_size_m.map(Edit::PixelSize));
    if let Some(schema::Epoch { number, start }) = file.epoch {
        edits.push(Edit::Epoch(Epoch {
            number,
            start: start.map(|time| time.parse()).transpose().map_err(damaged)?,
        }));
    }
    if let Some(schema::Dictionary { drive, measure }) = file.dictionary {
        edits.push(Edit::Dictionary(Dictionary {
            drive: drive.parse()?,
            measure: measure.parse()?,
        }));
    }
    mission.apply(Edit::All(edits))?;
    Ok(mission)
}

fn sources(sources: schema::Sources, folder: &Path) -> Result<Sources> {
    let schema::Corrections { fill, scale, wavelengths_nm } = sources.corrections;
    let absolute = |path: PathBuf| absolute(&path, folder);
    let tie = |schema::Tie { shown, truly }| Tie { shown, truly };
    let ties = sources
        .control_points
        .into_iter()
        .map(|(path, ties)| (absolute(path), ties.into_iter().map(tie).collect()));
    let sources = Sources {
        scene: sources.scene.map(absolute),
        scene_digest: sources.scene_digest,
        corrections: Corrections { fill, scale, wavelengths_nm },
        images: sources.images.into_iter().map(absolute).collect(),
        references: sources.references.into_iter().map(absolute).collect(),
        units: sources.units.map(absolute),
        minerals: sources.minerals.map(absolute),
        library: sources.library.map(absolute),
        elevation: sources.elevation.map(absolute),
        ties: ties.collect(),
    };
    sources.check().map(|()| sources)
}

/// Backslashes are Windows's separators, unless a file here really has them in its name.
pub fn absolute(path: &Path, folder: &Path) -> PathBuf {
    let as_stored = folder.join(path);
    resolved(&match path.to_str() {
        Some(text) if text.contains('\\') && !as_stored.exists() => {
            folder.join(text.replace('\\', "/"))
        }
        _ => as_stored,
    })
}

fn confusion(confusion: schema::Confusion) -> Result<Confusion> {
    Ok(match confusion {
        schema::Confusion::Learned => Confusion::Learned,
        schema::Confusion::Assumed { accuracy } => Confusion::Assumed(accuracy),
        schema::Confusion::Given(table) => Confusion::Given(confusion_table(table)?),
    })
}

pub fn confusion_table(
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
        rover: rover(route.rover),
        planner: route.planner.parse().map_err(damaged)?,
        keep_out: labels::decode(&route.keep_out, bounds)?,
        is_start_exact: route.is_start_exact,
        skipped: route.skipped.into_iter().map(pixel).collect(),
        drawn: route.drawn.into_iter().map(pixel).collect(),
        calendar: route
            .calendar
            .map(|schema::Calendar { days, overnight_slope_deg }| Calendar {
                days,
                overnight_slope_deg,
            })
            .unwrap_or_default(),
        targets_only: route.targets_only,
    })
}

fn rover(rover: schema::Rover) -> Rover {
    Rover {
        max_slope_deg: rover.max_slope_deg,
        speed_m_s: rover.speed_m_s,
        drive_power_w: rover.drive_power_w,
        measure_time_s: rover.measure_time_s,
        measure_energy_wh: rover.measure_energy_wh,
        footprint_m: rover.footprint_m.0,
        margin_m: rover.margin_m,
    }
}

fn target(target: schema::Target) -> Target {
    let schema::Target { name, pixel: at, value_bits, is_required, note } = target;
    Target { name, pixel: pixel(at), value_bits, is_required, note }
}

fn ground_type(kind: schema::GroundType, bounds: PixelRect) -> Result<GroundType> {
    let schema::GroundType { name, speed_m_s, is_forbidden, fringe } = kind;
    let fringe = fringe.map(|text| labels::decode(&text, bounds)).transpose()?;
    Ok(GroundType { name, speed_m_s, is_forbidden, fringe })
}

pub fn plan(plan: schema::Plan) -> Result<SavedPlan> {
    let plan = SavedPlan {
        path: plan.path.map(|legs| traverse::Path { legs }),
        planner: plan.planner.parse().map_err(damaged)?,
        waypoints: waypoints(plan.waypoints),
        nights: plan.nights,
        budget: plan.budget,
        inputs: plan.inputs.map(Fingerprint),
    };
    plan.is_whole()
        .then_some(plan)
        .ok_or_else(|| damaged("its plan's path and nights do not fit its waypoints"))
}

fn waypoints(waypoints: Vec<schema::Waypoint>) -> Vec<Waypoint> {
    let waypoint = |schema::Waypoint { pixel: at, measure }| Waypoint { pixel: pixel(at), measure };
    waypoints.into_iter().map(waypoint).collect()
}

pub fn pixel([col, row]: schema::Pixel) -> Pixel {
    Pixel::new(col, row)
}
