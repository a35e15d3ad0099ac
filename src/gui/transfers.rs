//! Files that go into a mission, and tables and regions that come out of it.

use super::command::import_name;
use super::desk::Desk;
use crate::analysis::{TableKind, read_measurements};
use crate::disk::write_atomically;
use crate::mission::{Edit, Import};
use crate::scene::vectors;
use crate::workbench::Workbench;

pub fn import(desk: &mut Desk, kind: Import) {
    desk.open_file(&format!("Import a {}", import_name(kind).to_lowercase()), move |desk, path| {
        desk.edit_later("Importing", move |mission, progress| kind.read(&path, mission, progress));
    });
}

pub fn import_measurements(desk: &mut Desk) {
    desk.when(Workbench::instrument, |desk, (model, reader)| {
        desk.open_file("Import the rover's measurements", |desk, path| {
            desk.edit_later("Importing", move |mission, _| {
                read_measurements(&path, mission, &model, &reader).map(Edit::Observe)
            });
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

pub fn save_regions(desk: &mut Desk) {
    let mission = desk.mission();
    desk.save_file(
        "Save the regions as .gpkg, .geojson or .shp",
        "-regions.gpkg",
        move |path, _| vectors::write(path, &mission.grid, &mission.outlines()),
    );
}
