//! The places where the planner may stop within the budget.

use egui::{Mesh, Rect, Vec2};

use super::{Layer, Place, Switch, Symbol};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::theme;
use crate::mission::Mission;
use crate::workbench::Workbench;

pub struct Sites;

/// Sites that are closer on the screen than this would only hide the ground.
const LEAST_SPACING: f32 = 9.0;

impl Layer for Sites {
    fn name(&self) -> String {
        "Sites".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        let route = &desk.bench.mission().route;
        route.start.is_some() && !route.targets_only
    }

    fn place(&self) -> Place {
        Place::UnderRoutes
    }

    fn default_switch(&self, mission: &Mission) -> Switch {
        Switch { is_on: !mission.regions.list.is_empty(), opacity: 1.0 }
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (bench, canvas) = (&frame.desk.bench, frame.canvas);
        let (Ok(lattice), Some(reach)) = (bench.lattice(), bench.latest(Workbench::reach).value)
        else {
            return;
        };
        let spacing = canvas.scale() * Vec2::from(lattice.step().map(|pixels| pixels as f32));
        if spacing.min_elem() < LEAST_SPACING {
            return;
        }
        let (mut mesh, colour) = (Mesh::default(), theme::SITE.gamma_multiply(opacity));
        let points = reach.sites.iter().map(|&pixel| canvas.centre(pixel));
        for at in points.filter(|&at| canvas.rect.contains(at)) {
            mesh.add_colored_rect(Rect::from_center_size(at.round(), Vec2::splat(2.0)), colour);
        }
        canvas.painter.add(mesh);
        frame.symbols.push((Symbol::Dot(theme::SITE), "Site within the budget".into()));
    }
}
