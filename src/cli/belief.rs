use std::path::PathBuf;

use clap::{Args, value_parser};
use itertools::Itertools;
use serde_json::{Map, json};

use super::Subject;
use super::progress;
use super::report::{Report, columns};
use crate::belief::most_probable;
use crate::quantity::{bits, percent};
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
pub struct Belief {
    #[command(flatten)]
    subject: Subject,
    /// Give the gain of 0 to N more readings in each region
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1000))]
    gain: Option<u16>,
    /// Write a band for each unit's posterior and one for entropy: GeoTIFF, or ENVI for .hdr and .img
    #[arg(long, value_name = "RASTER")]
    out: Option<PathBuf>,
}

impl Belief {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|_| Ok(()))?;
        let (mission, beliefs) = (bench.mission(), bench.wait(Workbench::beliefs)?);
        let units = mission.hypotheses.unit_names();
        if units.is_empty() {
            return Err(Error::file(
                &self.subject.mission,
                "it has no units to have beliefs about",
            ));
        }
        let no_gain = beliefs
            .model
            .as_ref()
            .err()
            .filter(|_| self.gain.is_none())
            .map(|cause| format!("Gain is left out: {cause}."));
        let readings = bench.wait(Workbench::readings)?;
        readings.warnings().chain(beliefs.warning()).chain(no_gain).for_each(progress::say);
        // Priors can be shown without the tables, unless gain is asked for.
        let readings = self.gain.map(usize::from).or(beliefs.model.is_ok().then_some(1));
        let ids = beliefs.regions.keys().copied().collect_vec();
        let curves = readings
            .map(|readings| bench.wait(|bench| bench.gain_curves(&ids, readings)))
            .transpose()?;
        if let Some(out) = &self.out {
            mission.check_output(out, Some(&self.subject.mission))?;
            beliefs.write_layers(out, mission)?;
        }

        let validation = bench.wait(Workbench::calibration)?.map(|(_, validation)| {
            let stages = validation.by_readings.iter().map(|(readings, score)| {
                json!({ "readings": readings, "log_loss_bits": score.log_loss_bits, "share_right": score.share_right, "confidence": score.confidence })
            });
            json!({ "regions": validation.regions, "by_readings": stages.collect_vec() })
        });
        let gain = readings.map_or(String::new(), |readings| format!("Gain of {readings}"));
        let mut rows =
            vec![["Id", "Region", "Most probable unit", "", "Entropy", &gain].map(String::from)];
        let mut regions = Vec::new();
        for (id, verdict) in &beliefs.regions {
            let name = &mission.regions.list[id].name;
            let curve = curves.as_ref().map_or(&[0.0][..], |curves| &curves[id]);
            let posterior: Map<_, _> =
                units.iter().cloned().zip(verdict.posterior.iter().map(|&p| p.into())).collect();
            regions.push(json!({
                "id": id,
                "name": name,
                "readings": verdict.belief.readings().len(),
                "fits_no_unit": beliefs.is_discovery(*id),
            "posterior": posterior,
                "entropy_bits": verdict.entropy_bits,
                "gain_bits": curve,
            }));
            let best = most_probable(&verdict.posterior).expect("there are units");
            rows.push([
                id.to_string(),
                name.clone(),
                if beliefs.is_discovery(*id) {
                    format!("Fits no unit; least badly {}", units[best])
                } else {
                    units[best].clone()
                },
                percent(verdict.posterior[best]),
                bits(verdict.entropy_bits),
                readings.map_or(String::new(), |readings| bits(curve[readings])),
            ]);
        }
        Ok(Report {
            json: json!({ "dependence": beliefs.model.as_ref().ok().map(|model| model.dependence), "validation": validation, "entropy_bits": beliefs.entropy_bits(), "regions": regions }),
            text: columns(rows),
        })
    }
}
