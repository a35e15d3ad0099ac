//! From a mission to the file's types.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::{FORMAT, VERSION, journal, labels, schema};
use crate::geo::{Grid, Pixel, PixelRect, Tie};
use crate::mission::{
    Confusion, Dependence, Goal, GroundType, Hypotheses, Journal, Mission, Route, SavedPlan,
    Sources, Target,
};
use crate::scene::Corrections;
use crate::table::Table;
use crate::terrain::Rover;
use crate::traverse::{Calendar, Waypoint};

pub fn mission(mission: &Mission, folder: &Path) -> schema::Mission {
    let Mission {
        grid,
        sources,
        study_area,
        regions,
        hypotheses,
        recognition,
        measurements,
        days,
        sent,
        doubt,
        epoch,
        dictionary,
        onboard,
        route,
        targets,
        ground_types,
        exploration,
        plan,
        seed,
    } = mission;
    let Grid { width, height, map_from_pixel, crs_wkt, pixel_size_m } = Grid::clone(grid);
    let Hypotheses { units, minerals, confusion, dependence } = Hypotheses::clone(hypotheses);
    let journal = journal::Keys::of(&Journal {
        measurements: measurements.clone(),
        days: days.clone(),
        sent: sent.clone(),
        doubt: *doubt,
    });
    schema::Mission {
        format: FORMAT.to_owned(),
        version: VERSION,
        seed: *seed,
        sources: self::sources(sources, folder),
        grid: schema::Grid { width, height, map_from_pixel, crs_wkt, pixel_size_m },
        study_area: area(*study_area),
        minerals: (minerals.into_iter())
            .map(|mineral| schema::Mineral { name: mineral.name, colour: mineral.colour })
            .collect(),
        units: (units.into_iter())
            .map(|unit| schema::Unit {
                name: unit.name,
                colour: unit.colour,
                class: unit.class,
                class_name: unit.class_name,
                minerals: unit.minerals,
            })
            .collect(),
        confusion: self::confusion(confusion),
        dependence: match dependence {
            Dependence::Learned => schema::Dependence::Learned,
            Dependence::Given(dependence) => schema::Dependence::Given(dependence),
            Dependence::Independent => schema::Dependence::Independent,
        },
        recognition: super::recognition::Recognition::of(recognition),
        regions: (regions.list.iter())
            .map(|(&id, region)| schema::Region {
                id,
                name: region.name.clone(),
                colour: region.colour,
                prior: region.prior.as_deref().map(Vec::from),
                priority: region.priority,
                own_shares: region
                    .overrides
                    .as_ref()
                    .map(|own| own.shares.clone())
                    .unwrap_or_default(),
                own_confusion: region
                    .overrides
                    .as_ref()
                    .and_then(|own| own.confusion.clone())
                    .map(confusion_table),
            })
            .collect(),
        region_map: labels::encode(&regions.map),
        measurements: journal.measurements,
        wavelengths_nm: journal.wavelengths_nm,
        days: journal.days,
        sent: journal.sent,
        doubt: journal.doubt,
        epoch: Some(schema::Epoch {
            number: epoch.number,
            start: epoch.start.map(|start| start.to_rfc3339()),
        }),
        dictionary: Some(schema::Dictionary {
            drive: dictionary.drive.to_string(),
            measure: dictionary.measure.to_string(),
        }),
        onboard: onboard.as_deref().map(super::onboard::Onboard::of),
        route: self::route(route),
        targets: targets.iter().map(target).collect(),
        ground_types: ground_types.list.iter().map(ground_type).collect(),
        ground_type_map: (!ground_types.map.is_empty()).then(|| labels::encode(&ground_types.map)),
        exploration: super::exploration::Exploration::of(exploration, folder),
        plan: plan.as_deref().map(self::plan),
    }
}

fn sources(sources: &Sources, folder: &Path) -> schema::Sources {
    let Sources {
        scene,
        scene_digest,
        corrections,
        images,
        references,
        units,
        minerals,
        library,
        elevation,
        ties,
    } = sources;
    let Corrections { fill, scale, wavelengths_nm } = corrections.clone();
    let relative = |path: &PathBuf| relative(path, folder);
    let tie = |&Tie { shown, truly }| schema::Tie { shown, truly };
    schema::Sources {
        scene: scene.as_ref().map(relative),
        units: units.as_ref().map(relative),
        minerals: minerals.as_ref().map(relative),
        library: library.as_ref().map(relative),
        elevation: elevation.as_ref().map(relative),
        scene_digest: scene_digest.clone(),
        corrections: schema::Corrections { fill, scale, wavelengths_nm },
        images: images.iter().map(relative).collect(),
        references: references.iter().map(relative).collect(),
        control_points: ties
            .iter()
            .map(|(path, ties)| (relative(path), ties.iter().map(tie).collect()))
            .collect(),
    }
}

/// With forward slashes, which every system reads.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let path = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned());
    match path.to_str() {
        Some(text) if path.is_relative() => text.replace(MAIN_SEPARATOR, "/").into(),
        _ => path,
    }
}

fn confusion(confusion: Confusion) -> schema::Confusion {
    match confusion {
        Confusion::Learned => schema::Confusion::Learned,
        Confusion::Assumed(accuracy) => schema::Confusion::Assumed { accuracy },
        Confusion::Given(table) => schema::Confusion::Given(confusion_table(table)),
    }
}

pub fn confusion_table(Table { rows, columns, values }: Table) -> schema::ConfusionTable {
    schema::ConfusionTable {
        minerals: rows,
        readings: columns,
        rows: values.outer_iter().map(|row| row.to_vec()).collect(),
    }
}

fn route(route: &Route) -> schema::Route {
    let Route {
        anchor,
        spacing_m,
        start,
        goal,
        stops,
        resource,
        budget,
        rover,
        planner,
        keep_out,
        is_start_exact,
        skipped,
        drawn,
        calendar,
        targets_only,
    } = route;
    let Calendar { days, overnight_slope_deg } = *calendar;
    schema::Route {
        anchor: anchor.map(pixel),
        spacing_m: *spacing_m,
        start: start.map(pixel),
        goal: match *goal {
            Goal::Unset => None,
            Goal::At(at) => Some(schema::Goal::At(pixel(at))),
            Goal::Start => Some(schema::Goal::Start),
            Goal::Free => Some(schema::Goal::Free),
        },
        stops: stops.iter().copied().map(pixel).collect(),
        resource: resource.name().to_owned(),
        budget: *budget,
        rover: self::rover(*rover),
        planner: planner.name().to_owned(),
        keep_out: labels::encode(keep_out),
        is_start_exact: *is_start_exact,
        skipped: skipped.iter().copied().map(pixel).collect(),
        drawn: drawn.iter().copied().map(pixel).collect(),
        calendar: Some(schema::Calendar { days, overnight_slope_deg }),
        targets_only: *targets_only,
    }
}

fn rover(rover: Rover) -> schema::Rover {
    schema::Rover {
        max_slope_deg: rover.max_slope_deg,
        speed_m_s: rover.speed_m_s,
        drive_power_w: rover.drive_power_w,
        measure_time_s: rover.measure_time_s,
        measure_energy_wh: rover.measure_energy_wh,
        footprint_m: schema::Footprint(rover.footprint_m),
        margin_m: rover.margin_m,
    }
}

fn target(target: &Target) -> schema::Target {
    let Target { name, pixel: at, value_bits, is_required, note } = target.clone();
    schema::Target { name, pixel: pixel(at), value_bits, is_required, note }
}

fn ground_type(kind: &GroundType) -> schema::GroundType {
    let GroundType { name, speed_m_s, is_forbidden, fringe } = kind.clone();
    schema::GroundType {
        name,
        speed_m_s,
        is_forbidden,
        fringe: fringe.as_ref().map(labels::encode),
    }
}

pub fn plan(plan: &SavedPlan) -> schema::Plan {
    schema::Plan {
        planner: plan.planner.name().to_owned(),
        waypoints: waypoints(&plan.waypoints),
        path: plan.path.clone().map(|path| path.legs),
        nights: plan.nights.clone(),
        budget: plan.budget,
        inputs: plan.inputs.clone().map(|inputs| inputs.0),
        is_sent: false,
    }
}

fn waypoints(waypoints: &[Waypoint]) -> Vec<schema::Waypoint> {
    waypoints
        .iter()
        .map(|stop| schema::Waypoint { pixel: pixel(stop.pixel), measure: stop.measure })
        .collect()
}

pub fn area(PixelRect { col, row, width, height }: PixelRect) -> schema::Area {
    schema::Area { col, row, width, height }
}

pub fn pixel(Pixel { col, row }: Pixel) -> schema::Pixel {
    [col, row]
}
