use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::compare::Compare;
use super::report::{Report, columns};
use crate::Result;
use crate::experiments::gain::{GAIN_EXAMPLE, GainCurve};
use crate::experiments::learning::LearningCurve;
use crate::mission::{Dependence, HypothesisEdit};
use crate::quantity::{length, percent};
use crate::stats::mean;
use crate::workbench::{Viewer, Workbench};

#[derive(Args)]
pub struct Candela {
    #[command(flatten)]
    compare: Compare,
    /// Keep the mission's model of dependent readings, instead of the paper's independent ones
    #[arg(long)]
    own_model: bool,
}

impl Candela {
    pub fn run(self) -> Result<Report> {
        let papers_model =
            (!self.own_model).then_some(HypothesisEdit::Dependence(Dependence::Independent));
        let bench = self
            .compare
            .subject
            .open(|mission| papers_model.into_iter().try_for_each(|edit| mission.apply(edit)))?;
        let differences = differences(&bench)?;
        let (gains, learning) =
            (bench.wait(Workbench::gain_methods)?, bench.wait(Workbench::learning_curves)?);
        let planners = self.compare.report(&bench, true)?;

        let rows = differences.iter().map(|(what, ours, papers)| [*what, ours.as_str(), *papers]);
        let text = [
            columns([["How the data differ", "This mission", "The paper"]].into_iter().chain(rows)),
            format!("Figure 3. {GAIN_EXAMPLE}\n{}", gains_text(&*gains)),
            match &learning {
                Some(curves) => format!(
                    "Figure 7. The right unit's mean probability, by readings\n{}",
                    learning_text(&**curves)
                ),
                None => "Figure 7 needs a map of units, and a classifier trained on the scene.\n"
                    .to_owned(),
            },
            format!("Tables II and III. {}", planners.text),
        ];
        let differences = differences
            .iter()
            .map(|(what, ours, papers)| json!({ "what": what, "mission": ours, "paper": papers }));
        let mut json = planners.json;
        json["differences"] = differences.collect();
        json["figure_3"] = json!(*gains);
        json["figure_7"] = json!(learning.as_deref());
        Ok(Report { json, text: text.join("\n") })
    }
}

fn differences(bench: &Workbench) -> Result<Vec<(&'static str, String, &'static str)>> {
    let (mission, model) = (bench.mission(), bench.wait(Workbench::model)?);
    let (area, step) = (mission.study_area, bench.wait(Workbench::lattice)?.step());
    let [across_m, _] = bench.wait(Workbench::ruler)?.pixel_size_m(area.middle());
    let bands = bench.wait(Workbench::image)?.map(|image| image.bands().len().to_string());
    let reader =
        bench.can_read().then(|| bench.wait(|bench| bench.reader(Viewer::Rover))).transpose()?;
    Ok(vec![
        ("Pixels", format!("{} × {}", area.width, area.height), "2555 × 2268"),
        ("Pixel size", length(across_m), "4 m"),
        ("Bands", bands.unwrap_or("no scene".to_owned()), "425"),
        ("Units", mission.hypotheses.units.len().to_string(), "32"),
        ("Minerals", mission.hypotheses.minerals.len().to_string(), "20"),
        (
            "Readings that are right",
            reader.map_or("no classifier".to_owned(), |reader| percent(reader.accuracy())),
            "57%",
        ),
        ("Site spacing", length(f64::from(step[0]) * across_m), "200 m"),
        ("Dependence between readings", format!("{:.2}", model.dependence), "0"),
    ])
}

fn gains_text(curves: &[GainCurve]) -> String {
    let rows = curves.iter().map(|curve| {
        let fit = curve.r_squared.map_or(String::new(), |fit| format!("{fit:.5}"));
        [
            curve.method.label().to_owned(),
            format!("{:.4}", curve.rms_error_bits),
            fit,
            format!("{:.1}", 1e3 * curve.time_s),
        ]
    });
    columns(
        [["Method", "RMS error (bits)", "R²", "Time (ms)"].map(String::from)]
            .into_iter()
            .chain(rows),
    )
}

fn learning_text(curves: &[LearningCurve]) -> String {
    let row =
        |name: &str, cells: Vec<String>| [name.to_owned()].into_iter().chain(cells).collect_vec();
    let header =
        row("Prior", curves[0].stages.iter().map(|stage| stage.readings.to_string()).collect());
    let means = |curve: &LearningCurve| {
        curve.stages.iter().map(|stage| percent(mean(&stage.correct_probability))).collect()
    };
    columns(
        [header]
            .into_iter()
            .chain(curves.iter().map(|curve| row(curve.prior.label(), means(curve)))),
    )
}
