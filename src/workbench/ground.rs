//! From the terrain model to where the rover can drive and stop.

use super::derived::settled;
use super::{Lane, Outcome, Workbench};
use crate::analysis::{self, Requirements, SceneValues, TerrainLayer};
use crate::mission::Mission;
use crate::raster::Labels;
use crate::terrain::{DriveGrid, Elevation, HeightGrid, Surface};
use crate::traverse::{Ground, Lattice};
use crate::{ById, Shared};

impl Workbench {
    /// The even spread of sites.
    pub fn lattice(&self) -> Outcome<Lattice> {
        self.lattice_of(self.mission())
    }

    pub(super) fn lattice_of(&self, mission: &Mission) -> Outcome<Lattice> {
        Ok(analysis::lattice(mission, settled(self.ruler())?)?)
    }

    /// What is known of the heights under the study area.
    pub fn elevation(&self) -> Outcome<Elevation> {
        let mission = self.history.settled();
        let Some(terrain) = self.terrain()? else {
            return Ok(mission
                .onboard
                .as_ref()
                .map_or(Elevation::Unknown, |map| map.elevation.clone()));
        };
        let reach_m = mission.route.rover.footprint_m / 2.0 + mission.route.rover.margin_m;
        let (warp, window) = self.derive(
            Lane::Medium,
            "Placing the terrain model",
            (terrain.clone(), mission.study_area, reach_m, self.ruler()?),
            |(terrain, area, reach_m, ruler), _| {
                let place = |at| terrain.registration().position(at);
                HeightGrid::window_under(area, reach_m, &ruler, terrain.grid().bounds(), place)
            },
        )?;
        self.derive(
            Lane::Medium,
            "Reading heights",
            (terrain, warp, window),
            |(terrain, warp, window), progress| {
                let heights =
                    HeightGrid::read(&warp, window, |strip| terrain.read_heights(strip), progress)?;
                Ok(Elevation::Model(heights.into()))
            },
        )
    }

    /// The vehicle and the ground under it, as the mission gives them.
    pub fn surface(&self) -> Outcome<Shared<Surface>> {
        self.until_edited(|bench| {
            let (mission, no_data, elevation) =
                (bench.mission(), bench.no_data(), bench.elevation());
            let flat = Surface::flat(mission.study_area, bench.ruler()?, mission.route.rover);
            Ok(Surface {
                elevation: elevation?,
                keep_out: mission.forbidden_ground(),
                no_data: no_data?.unwrap_or_else(|| flat.no_data.clone()),
                ground_types: mission.ground_types.map.clone(),
                speeds_m_s: mission.ground_types.list.iter().map(|kind| kind.speed_m_s).collect(),
                ..flat
            }
            .into())
        })
    }

    /// Where the rover may drive.
    pub fn drive_grid(&self) -> Outcome<ById<DriveGrid>> {
        self.until_edited(|bench| {
            let inputs = (bench.surface()?, bench.mission().route.resource);
            bench.derive(
                Lane::Medium,
                "Judging the ground",
                inputs,
                |(surface, resource), progress| {
                    DriveGrid::new(Surface::clone(&surface), resource, progress).map(ById::from)
                },
            )
        })
    }

    /// What is asked of the traverse. Fails while the start or the goal is not set.
    pub fn requirements(&self) -> Outcome<Shared<Requirements>> {
        // What the scientist has yet to say is told before any work is waited for.
        analysis::request(self.mission())?;
        self.until_edited(|bench| Ok(Requirements::new(bench.mission(), &bench.ruler()?)?.into()))
    }

    /// The sites, the legs between them, and their costs.
    pub fn ground(&self) -> Outcome<ById<Ground>> {
        self.until_edited(|bench| {
            let layout = bench.requirements()?.layout(&bench.mission().regions.map);
            let inputs = (layout, bench.drive_grid()?);
            bench.derive(Lane::Medium, "Linking the sites", inputs, |(layout, grid), progress| {
                layout.ground(grid.0, progress).map(ById::from)
            })
        })
    }

    /// A layer of the ground, to be drawn on the scene.
    pub fn terrain_layer(&self, layer: TerrainLayer) -> Outcome<ById<SceneValues>> {
        let instance = match layer {
            TerrainLayer::Tilt => 0,
            TerrainLayer::Undrivable => 1,
            TerrainLayer::Cost(_) => 2,
        };
        let inputs = (layer, self.drive_grid()?);
        self.derive_of(
            instance,
            Lane::Long,
            "Mapping the ground",
            inputs,
            |(layer, grid), progress| Ok(layer.on(&grid, progress)?.on_scene().into()),
        )
    }

    pub(super) fn no_data(&self) -> Outcome<Option<Labels>> {
        let Some(image) = self.image()? else {
            return Ok(self.mission().onboard.as_ref().map(|onboard| onboard.no_data.clone()));
        };
        let inputs = (image, self.history.settled().study_area);
        self.derive(Lane::Medium, "Finding gaps in the scene", inputs, |(image, area), progress| {
            image.no_data(area, progress).map(Some)
        })
    }
}
