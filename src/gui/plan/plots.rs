use egui::Ui;
use egui_plot::{Line, LineStyle, Points, VLine};
use itertools::Itertools;

use crate::gui::desk::Desk;
use crate::gui::simulation::Rehearsal;
use crate::gui::theme::{self, GAP};
use crate::gui::widgets;
use crate::mission::Mission;
use crate::quantity::bits;
use crate::traverse::Planner;
use crate::workbench::Workbench;

/// Which plot is under the map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Entropy,
    Profile,
    Budget,
}

impl Choice {
    pub const WIDTH: f32 = 27.0 * GAP;

    /// What a mission has most to show in.
    pub fn fitting(mission: &Mission) -> Self {
        let is_a_drive = mission.regions.list.is_empty() && mission.sources.elevation.is_some();
        if is_a_drive { Self::Profile } else { Self::Entropy }
    }

    /// Gives the one that was clicked.
    pub fn choose(self, ui: &mut Ui) -> Option<Self> {
        let options =
            [(Self::Entropy, "Entropy"), (Self::Profile, "Profile"), (Self::Budget, "By budget")];
        widgets::segments(ui, self, &options)
    }

    pub fn show(self, ui: &mut Ui, desk: &Desk, rehearsal: Option<&Rehearsal>) {
        match self {
            Self::Entropy => entropy(ui, desk, rehearsal),
            Self::Profile => super::profile::show(ui, desk),
            Self::Budget => budget(ui, desk),
        }
    }
}

/// What the plan expects, and what the simulated rover has found.
fn entropy(ui: &mut Ui, desk: &Desk, rehearsal: Option<&Rehearsal>) {
    let latest = desk.bench.latest(Workbench::plan);
    let (Some(plan), Ok(beliefs)) = (latest.value, desk.bench.provisional_beliefs()) else {
        return widgets::plot_unready(ui, "Planning…", &latest.state);
    };
    if beliefs.regions.is_empty() {
        return widgets::plot_placeholder(ui, "There is no entropy until there are regions.");
    }
    let start = beliefs.entropy_bits();
    let expected = plan.score.waypoints.iter().scan(start, |entropy, stop| {
        *entropy -= stop.gain_bits;
        Some([stop.so_far.length_m, *entropy])
    });
    let expected = [[0.0, start]].into_iter().chain(expected).collect_vec();
    let colour = theme::planner_colour(plan.planner);
    widgets::plot("entropy", "Distance driven (m)", "Entropy (bits)")
        .legend(widgets::legend())
        .show(ui, |plot| {
            let ink = if rehearsal.is_some() { theme::inks().weak } else { colour };
            plot.line(Line::new("Expected", expected).color(ink).style(LineStyle::dashed_dense()));
            let Some(rehearsal) = rehearsal else { return };
            let (past, whole) = rehearsal.curve(&rehearsal.entropies());
            plot.line(widgets::unseen(whole));
            plot.points(Points::new("Simulated", past[past.len() - 1]).color(colour).radius(4.0));
            plot.line(Line::new("Simulated", past).color(colour).width(2.0));
        });
}

fn budget(ui: &mut Ui, desk: &Desk) {
    let curve = desk.bench.latest(Workbench::gain_by_budget);
    let (Some(points), Some(reach)) = (curve.value, desk.bench.latest(Workbench::reach).value)
    else {
        return widgets::plot_unready(ui, "Trying other budgets…", &curve.state);
    };
    let resource = desk.bench.mission().route.resource;
    let mut from_today = points.iter().skip_while(|[budget, _]| *budget < reach.budget);
    let more = from_today.next().zip(from_today.find(|[budget, _]| *budget > 1.05 * reach.budget));
    let title = more.map_or("What search gains on each budget".to_owned(), |(today, more)| {
        format!(
            "With search, another {} would buy {}",
            resource.quantity(more[0] - today[0]),
            bits(more[1] - today[1])
        )
    });
    widgets::plot_title(ui, &title, &curve.state);
    let ((symbol, size), colour) =
        (resource.everyday_unit(), theme::planner_colour(Planner::Search));
    let points = points.iter().map(|&[budget, gain]| [budget / size, gain]).collect_vec();
    widgets::plot("budget", &format!("Budget ({symbol})"), "Gain (bits)").show(ui, |plot| {
        plot.vline(
            VLine::new("Today's budget", reach.budget / size)
                .color(theme::inks().weak)
                .style(LineStyle::dashed_dense()),
        );
        plot.line(Line::new("", points.clone()).color(colour));
        plot.points(Points::new("", points).color(colour).radius(2.5));
    });
}
