//! The paper's Table I and Figure 3.

use egui::{Color32, RichText, Ui};
use egui_plot::{Corner, HLine, Line, LineStyle, Points};
use itertools::Itertools;

use crate::experiments::puck::{Entrant, Results, Row};
use crate::gui::{theme, widgets};
use crate::novelty::Strategy;
use crate::quantity::p_value;
use crate::raster::category_colour;
use crate::stats::{BoxSummary, TTest};
use crate::table::{Cell, csv_text};

/// What is shown of the walks so far.
pub struct Standings {
    rows: Vec<Standing>,
    walks: usize,
    length: usize,
    scene_entropy: f64,
}

struct Standing {
    entrant: Entrant,
    mean: f64,
    deviation: f64,
    spread: Option<BoxSummary>,
    curve: Vec<[f64; 2]>,
    /// Against each of [`BASELINES`].
    tests: [Option<TTest>; 2],
}

const BASELINES: [Strategy; 2] = [Strategy::Random, Strategy::Rost];
/// Differences that chance would give more often than this are shown faintly.
const SIGNIFICANCE: f64 = 0.05;
const WHOLE_SCENE: &str = "Whole scene";

impl Standings {
    pub fn of(results: &Results) -> Self {
        let standing = |row: &Row| {
            let [mean, deviation] = row.summary();
            let test = |baseline| {
                row.against(results.row(baseline).filter(|other| other.entrant != row.entrant)?)
            };
            Standing {
                entrant: row.entrant,
                mean,
                deviation,
                spread: BoxSummary::of(&row.entropies()),
                curve: row.mean_curve().iter().map(|&(tiles, nats)| [tiles as f64, nats]).collect(),
                tests: BASELINES.map(test),
            }
        };
        let walks = results.rows.first().map_or(&[][..], |row| &row.walks);
        Self {
            rows: results.rows.iter().map(standing).collect(),
            walks: walks.len(),
            length: walks.first().map_or(0, |walk| walk.path.len()),
            scene_entropy: results.scene_entropy,
        }
    }

    pub fn table(&self, ui: &mut Ui, all_walks: usize) {
        let Self { walks, length, .. } = self;
        let title =
            format!("Entropy after {walks} of {all_walks} simulated walks of {length} tiles");
        widgets::section(ui, &title, |_| {});
        let header =
            ["", "Mean (nats)", "Standard deviation", "Lead over random (p)", "Lead over ROST (p)"];
        let figure = |nats: f64| RichText::new(format!("{nats:.2}")).color(theme::inks().strong);
        let rows = self.rows.iter().map(|row| {
            let name = RichText::new(row.entrant.title()).color(colour(row.entrant));
            let tests = row.tests.map(|test| test.map(difference).unwrap_or_default());
            [name, figure(row.mean), figure(row.deviation)].into_iter().chain(tests).collect()
        });
        let scene = vec![RichText::new(WHOLE_SCENE), figure(self.scene_entropy)];
        widgets::table(ui, header.map(RichText::new).into(), rows.chain([scene]));
        widgets::hint(
            ui,
            "Higher is better. By paired t-tests, blue is better than the baseline, amber is worse, and grey could be chance. The mixtures' curves are dashed.",
        );
    }

    pub fn curves(&self, ui: &mut Ui) {
        ui.add_space(theme::GAP);
        let plot = widgets::plot("entropies", "Path length (tiles)", "Differential entropy (nats)");
        let plot = plot.legend(widgets::legend().position(Corner::RightBottom));
        // The room at the right is the legend's.
        plot.include_x(1.2 * self.length as f64).show(ui, |plot| {
            for Standing { entrant, curve, .. } in &self.rows {
                let is_dashed = entrant.strategy == Strategy::Mixture;
                let style = if is_dashed { LineStyle::dashed_dense() } else { LineStyle::Solid };
                let (name, colour) = (entrant.title(), colour(*entrant));
                plot.line(Line::new(&name, curve.clone()).color(colour).style(style));
                let end = Points::new(name, curve.last().copied().into_iter().collect_vec());
                plot.points(end.color(colour).radius(theme::ROUTE_WIDTH));
            }
            plot.hline(self.scene_line());
        });
    }

    pub fn boxes(&self, ui: &mut Ui) {
        widgets::plot_title(ui, "Entropy at the end of each walk", &Ok(()));
        let names = self.rows.iter().map(|row| row.entrant.title()).collect();
        widgets::category_plot("walks", names, "", "Entropy (nats)").show(ui, |plot| {
            for (index, row) in self.rows.iter().enumerate() {
                let Some(of) = &row.spread else { continue };
                widgets::box_with_mean(plot, index, of, row.mean, colour(row.entrant));
            }
            plot.hline(self.scene_line());
        });
    }

    pub fn csv(&self) -> String {
        let header = [
            "strategy",
            "mean_entropy_nats",
            "deviation_nats",
            "lead_over_random_nats",
            "p_against_random",
            "lead_over_rost_nats",
            "p_against_rost",
            "walks",
            "tiles",
        ];
        let rows = self.rows.iter().map(|row| {
            let tests = row.tests.iter().flat_map(|test| {
                [test.map(|test| test.mean_difference), test.map(|test| test.p)].map(Cell::from)
            });
            let own = [row.entrant.title().into(), row.mean.into(), row.deviation.into()];
            own.into_iter().chain(tests).chain([self.walks.into(), self.length.into()]).collect()
        });
        let scene = [WHOLE_SCENE.into(), self.scene_entropy.into()].into_iter();
        let scene = scene.pad_using(header.len(), |_| Cell::Empty).collect();
        csv_text([header.map(Cell::from).into()].into_iter().chain(rows).chain([scene]))
    }

    fn scene_line(&self) -> HLine {
        let line = HLine::new(WHOLE_SCENE, self.scene_entropy);
        line.color(theme::inks().strong).style(LineStyle::dotted_dense())
    }
}

/// A model has one colour under both of its strategies.
fn colour(entrant: Entrant) -> Color32 {
    match (entrant.kind, entrant.strategy) {
        (Some(kind), _) => theme::colour(category_colour(kind as usize)),
        (None, Strategy::Rost) => theme::colour(category_colour(3)),
        (None, _) => theme::inks().weak,
    }
}

fn difference(TTest { mean_difference, p, .. }: TTest) -> RichText {
    let ink = match (p < SIGNIFICANCE, mean_difference > 0.0) {
        (false, _) => theme::inks().weak,
        (true, true) => theme::inks().accent,
        (true, false) => theme::inks().warning,
    };
    RichText::new(format!("{mean_difference:+.2} ({})", p_value(p))).color(ink)
}
