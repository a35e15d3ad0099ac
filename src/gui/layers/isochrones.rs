//! Lines of equal cost from the start, with the ground that cannot be reached in shade.

use super::{Layer, Place, Switch, Symbol, opacity};
use crate::analysis::{Picture, SceneValues, TerrainLayer};
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::Mission;
use crate::quantity::round_below;
use crate::render::Shading;
use crate::terrain::Resource;
use crate::workbench::{Lane, Outcome, Workbench};
use crate::{ById, Error};

pub struct Isochrones;

/// The fewest lines up to the budget, or else up to the furthest ground.
const LINES: f64 = 5.0;

impl Layer for Isochrones {
    fn name(&self) -> String {
        "Reach".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().route.start.is_some()
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(0.8)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let bench = &frame.desk.bench;
        let Some((costs, greatest)) = bench.latest(costs).value else { return };
        let route = &bench.mission().route;
        let budget =
            route.budget.or(bench.latest(Workbench::reach).value.map(|reach| reach.budget));
        let interval = round(budget.unwrap_or(greatest).min(greatest) / LINES, route.resource);
        let limit = budget.map_or(f32::MAX, |budget| budget as f32);
        let lines = Shading::Isolines {
            interval: interval as f32,
            colour: theme::ISOCHRONE.to_array(),
            bold_every: u32::MAX,
            shade: Some((limit, theme::OUT_OF_REACH.to_array())),
        };
        frame.picture(Some(Picture::Values(costs)), Some(lines), opacity);
        frame.symbols.extend([
            (Symbol::Area(theme::OUT_OF_REACH), "Out of reach".to_owned()),
            (
                Symbol::Line(theme::ISOCHRONE),
                format!(
                    "Every {} of driving",
                    route.resource.quantity(interval).replace(" 00 min", "")
                ),
            ),
        ]);
    }

    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let cost = opacity(desk, self).and_then(|_| costs(&desk.bench).ok())?.0.at(pixel);
        let resource = desk.bench.mission().route.resource;
        (!cost.is_nan()).then(|| format!("About {} from the start", resource.quantity(cost.into())))
    }
}

/// The cost from the start without the steps between the ground's cells, and the greatest of them.
fn costs(bench: &Workbench) -> Outcome<(ById<SceneValues>, f64)> {
    let start = bench.mission().route.start;
    let start = start.ok_or_else(|| Error::invalid("the traverse has no start"))?;
    let inputs = (bench.terrain_layer(TerrainLayer::Cost(start))?, bench.drive_grid()?);
    bench.derive(Lane::Long, "Mapping the reach", inputs, |(costs, grid), _| {
        let greatest = costs.values.fold(0.0, |most: f32, &cost| most.max(cost));
        Ok((costs.smoothed(grid.cell_pixels()).into(), greatest.into()))
    })
}

/// A round amount, in the unit that it will be shown in.
fn round(amount: f64, resource: Resource) -> f64 {
    let units: &[f64] = if resource == Resource::Time { &[3600.0, 60.0] } else { &[] };
    let unit = units.iter().copied().find(|&unit| amount >= unit).unwrap_or(1.0);
    round_below(amount.max(1e-3) / unit) * unit
}
