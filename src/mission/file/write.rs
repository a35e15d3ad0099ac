//! From a mission to the file's types.

use std::path::{Path, PathBuf};

use super::{FORMAT, VERSION, labels, schema};
use crate::geo::{Grid, Pixel, PixelRect};
use crate::mission::{Confusion, Dependence, Goal, Hypotheses, Mission, Route, SavedPlan, Sources};
use crate::table::Table;
use crate::traverse::Rover;

pub fn mission(mission: &Mission, folder: &Path) -> schema::Mission {
    let Mission {
        grid,
        sources,
        study_area,
        regions,
        hypotheses,
        recognition,
        measurements,
        route,
        exploration,
        plan,
        seed,
    } = mission;
    let Grid { width, height, map_from_pixel, crs_wkt, pixel_size_m } = Grid::clone(grid);
    let Hypotheses { units, minerals, confusion, dependence } = Hypotheses::clone(hypotheses);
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
        measurements: (measurements.iter())
            .map(|made| schema::Measurement {
                pixel: pixel(made.pixel),
                reading: made.reading.clone(),
            })
            .collect(),
        route: self::route(route),
        exploration: super::exploration::Exploration::of(exploration, folder),
        plan: plan.as_deref().map(self::plan),
    }
}

fn sources(sources: &Sources, folder: &Path) -> schema::Sources {
    let Sources { scene, units, minerals, library, elevation } = sources;
    let relative = |path: &Option<PathBuf>| {
        path.as_ref().map(|path| pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.clone()))
    };
    schema::Sources {
        scene: relative(scene),
        units: relative(units),
        minerals: relative(minerals),
        library: relative(library),
        elevation: relative(elevation),
    }
}

fn confusion(confusion: Confusion) -> schema::Confusion {
    match confusion {
        Confusion::Learned => schema::Confusion::Learned,
        Confusion::Assumed(accuracy) => schema::Confusion::Assumed { accuracy },
        Confusion::Given(table) => schema::Confusion::Given(confusion_table(table)),
    }
}

fn confusion_table(Table { rows, columns, values }: Table) -> schema::ConfusionTable {
    schema::ConfusionTable {
        minerals: rows,
        readings: columns,
        rows: values.outer_iter().map(|row| row.to_vec()).collect(),
    }
}

fn route(route: &Route) -> schema::Route {
    let Route { anchor, spacing_m, start, goal, stops, resource, budget, rover, planner, keep_out } =
        route;
    let Rover { max_slope_deg, speed_m_s, drive_power_w, measure_time_s, measure_energy_wh } =
        *rover;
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
        rover: schema::Rover {
            max_slope_deg,
            speed_m_s,
            drive_power_w,
            measure_time_s,
            measure_energy_wh,
        },
        planner: planner.name().to_owned(),
        keep_out: labels::encode(keep_out),
    }
}

fn plan(SavedPlan { planner, waypoints }: &SavedPlan) -> schema::Plan {
    schema::Plan {
        planner: planner.name().to_owned(),
        waypoints: (waypoints.iter())
            .map(|stop| schema::Waypoint { pixel: pixel(stop.pixel), measure: stop.measure })
            .collect(),
    }
}

fn area(PixelRect { col, row, width, height }: PixelRect) -> schema::Area {
    schema::Area { col, row, width, height }
}

fn pixel(Pixel { col, row }: Pixel) -> schema::Pixel {
    [col, row]
}
