//! Files that go into a mission, and tables, regions and layers that come out of it.

use std::path::PathBuf;

use super::command::{Command, import_name};
use super::desk::Desk;
use super::document::Workspace;
use super::layers;
use super::plan::Tab;
use crate::analysis::{Days, Downlink, TableKind};
use crate::disk::write_atomically;
use crate::mission::{Edit, Import, Mission, Output, SavedPlan, VehicleFile};
use crate::scene::vectors;
use crate::workbench::Workbench;
use crate::{Error, Result};

/// A layer of the map that can be written as a raster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raster {
    Beliefs,
    Minerals,
    Novelty,
}

impl Raster {
    pub const ALL: [Self; 3] = [Self::Beliefs, Self::Minerals, Self::Novelty];

    pub fn title(self) -> &'static str {
        match self {
            Self::Beliefs => "Posterior and entropy",
            Self::Minerals => "Classified minerals",
            Self::Novelty => "Novelty",
        }
    }
}

pub fn import(desk: &mut Desk, kind: Import) {
    desk.open_file(&format!("Import: {}", import_name(kind).to_lowercase()), move |desk, path| {
        let tab = match kind {
            Import::Targets => Some(Tab::Targets),
            Import::GroundTypes | Import::KeepOut => Some(Tab::Ground),
            _ => None,
        };
        if let Some(tab) = tab {
            (desk.focus.tab, desk.focus.target) = (tab, None);
            desk.commands.push(Command::Workspace(Workspace::Plan));
        }
        if kind == Import::GroundTypes && vectors::is_readable(&path) {
            return desk.focus.ground_file = Some(path);
        }
        desk.edit_later("Importing", move |mission, progress| kind.read(&path, mission, progress));
    });
}

pub fn import_measurements(desk: &mut Desk) {
    desk.open_file("Import the rover's measurements", |desk, path: PathBuf| {
        take_downlink(desk, move |mission, on_show| {
            let edit = Downlink::read(&path, &mission.grid)?.take_in(mission, on_show)?.edit;
            let mut after = mission.clone();
            after.apply(edit.clone())?;
            let nothing_new =
                || Error::file(&path, "the mission has all of its measurements already");
            (after != *mission).then_some(edit).ok_or_else(nothing_new)
        });
    });
}

/// Ends today though nothing more has come back from it.
pub fn end_day(desk: &mut Desk) {
    take_downlink(desk, |mission, on_show| {
        Ok(Downlink { days: Days::Today, ..Downlink::default() }.take_in(mission, on_show)?.edit)
    });
}

fn take_downlink(
    desk: &mut Desk,
    take_in: impl FnOnce(&Mission, Option<SavedPlan>) -> Result<Edit> + Send + 'static,
) {
    desk.when(Workbench::plan_on_show, |desk, on_show| {
        desk.edit_later("Importing", move |mission, _| take_in(mission, on_show));
        desk.has_downlink = true;
        layers::show_beliefs(desk);
        desk.commands.push(Command::Workspace(Workspace::Uplink));
    });
}

pub fn locate_files(desk: &mut Desk, name: &str) {
    desk.open_file(&format!("Where is {name}?"), |desk, path| {
        desk.edit_later("Looking for the files", move |mission, _| {
            mission.find_moved(&path).map(Edit::from)
        });
    });
}

pub fn save_table(desk: &mut Desk, kind: TableKind) {
    desk.when(Workbench::beliefs, move |desk, beliefs| {
        let (mission, title) =
            (desk.mission(), format!("Save the {}", kind.title().to_lowercase()));
        desk.save_file(&title, &format!("-{}.csv", kind.name()), move |path, _| {
            write_atomically(path, kind.csv(&mission, &beliefs)?.as_bytes())
        });
    });
}

pub fn save_measurements(desk: &mut Desk) {
    desk.when(Workbench::measurements_csv, |desk, table| {
        let (output, ending) = (Output::Measurements(String::clone(&table)), "-measurements.csv");
        desk.save_output(output, "Save the measurements", ending, move |path, _| {
            write_atomically(path, table.as_bytes())
        });
    });
}

pub fn save_regions(desk: &mut Desk) {
    let mission = desk.mission();
    desk.save_file(
        "Save the regions as .gpkg, .geojson or .shp",
        "-regions.gpkg",
        move |path, _| vectors::write(path, &mission.grid, &mission.outlines()),
    );
}

pub fn save_targets(desk: &mut Desk) {
    let mission = desk.mission();
    desk.save_file("Save the targets", "-targets.csv", move |path, _| {
        write_atomically(path, mission.targets_csv().as_bytes())
    });
}

pub fn save_vehicle(desk: &mut Desk) {
    let text = VehicleFile::text(desk.bench.mission().route.rover);
    desk.save_text("Save the vehicle", "-vehicle.json", text);
}

pub fn save_raster(desk: &mut Desk, raster: Raster) {
    const TITLE: &str = "Save as GeoTIFF (.tif) or ENVI (.img)";
    match raster {
        Raster::Beliefs => desk.when(Workbench::beliefs, |desk, beliefs| {
            let mission = desk.mission();
            desk.save_file(TITLE, "-beliefs.tif", move |path, _| {
                beliefs.write_layers(path, &mission)
            });
        }),
        Raster::Minerals => desk.when(Workbench::classified, |desk, map| {
            let grid = desk.mission().grid;
            desk.save_file(TITLE, "-minerals.tif", move |path, _| map.write(path, &grid));
        }),
        Raster::Novelty => desk.when(Workbench::explorer, |desk, explorer| {
            let grid = desk.mission().grid;
            desk.save_file(TITLE, "-novelty.tif", move |path, _| explorer.write_layer(path, &grid));
        }),
    }
}
