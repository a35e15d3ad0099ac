//! The targets, and as many of their names as there is room for.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Layer, Place, Switch, Symbol};
use crate::Shared;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::{Frame, Labeller};
use crate::gui::theme;
use crate::gui::tools::Pin;
use crate::mission::{Mission, Target};
use crate::workbench::Workbench;

pub struct Targets;

/// Where the plan on show measures.
pub fn visited_pixels(desk: &Desk) -> Shared<HashSet<Pixel>> {
    desk.bench.memo(desk.bench.latest(Workbench::plan).value, |plan, _| {
        let stops = plan.iter().flat_map(|plan| &plan.traverse.waypoints);
        stops.filter(|stop| stop.measure).map(|stop| stop.pixel).collect::<HashSet<_>>().into()
    })
}

impl Layer for Targets {
    fn name(&self) -> String {
        "Targets".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        !desk.bench.mission().targets.is_empty()
    }

    fn place(&self) -> Place {
        Place::OverRoutes
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(1.0)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (desk, canvas) = (frame.desk, frame.canvas);
        let (visited, selected) = (visited_pixels(desk), desk.target());
        let looks = |target: &Target| (visited.contains(&target.pixel), target.is_required);
        let targets = desk.bench.mission().targets.iter().enumerate();
        // What matters most gets its name first, and is drawn last.
        let in_view = targets
            .filter(|(_, target)| canvas.rect.contains(canvas.centre(target.pixel)))
            .sorted_by(|(a, one), (b, other)| {
                let rank = |index, target: &Target| {
                    (selected == Some(index), target.is_required, looks(target).0)
                };
                let by_rank = rank(*b, other).cmp(&rank(*a, one));
                by_rank.then(other.value_bits.total_cmp(&one.value_bits))
            })
            .collect_vec();

        let mut labeller = Labeller::new(canvas);
        for (_, pixel) in Pin::all(desk) {
            labeller.keep_clear(canvas.centre(pixel), theme::PIN_RADIUS);
        }
        for &(_, target) in in_view.iter().rev() {
            let (at, (is_visited, is_required)) = (canvas.centre(target.pixel), looks(target));
            canvas.target(at, is_visited, is_required, opacity);
            labeller.keep_clear(at, theme::TARGET_RADIUS);
        }
        for &(index, target) in &in_view {
            let at = canvas.centre(target.pixel);
            if selected == Some(index) {
                canvas.ring(at, theme::PIN_RADIUS, theme::MARK);
                labeller.insist(at, &target.name);
            } else {
                labeller.offer(at, &target.name, opacity);
            }
        }
        labeller.paint();

        let kinds = in_view.iter().map(|(_, target)| looks(target)).collect::<HashSet<_>>();
        for (is_visited, is_required, text) in [
            (false, false, "Target"),
            (true, false, "Target in the plan"),
            (false, true, "Required target"),
            (true, true, "Required, in the plan"),
        ] {
            if kinds.contains(&(is_visited, is_required)) {
                frame.symbols.push((Symbol::Target { is_visited, is_required }, text.into()));
            }
        }
    }

    fn describe(&self, desk: &Desk, _: Pixel) -> Option<String> {
        let target = desk.bench.mission().targets.get(desk.tools.pointed_target?)?;
        Some(format!("Target: {}", target.name))
    }
}
