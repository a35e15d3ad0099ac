//! Tells whether a plan was made for the inputs that a mission has now.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{journal, write};
use crate::Shared;
use crate::disk::digest_of_bytes;
use crate::mission::{Mission, SourceVersion, Sources};

/// A digest of each group of inputs that a plan depends on, by the group's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub(super) BTreeMap<String, String>);

impl Fingerprint {
    /// Reads samples of the mission's files. Where they lie, names, notes and colours do not count.
    pub fn of(mission: &Mission) -> Self {
        let inputs = Mission {
            sources: Sources {
                corrections: mission.sources.corrections.clone(),
                ..Sources::default()
            }
            .into(),
            // There may be a million, which take their own way to a digest.
            measurements: Shared::default(),
            ..mission.clone()
        };
        let mut file =
            serde_json::to_value(write::mission(&inputs, Path::new(""))).unwrap_or_default();
        let mut take =
            |pointer: &str| file.pointer_mut(pointer).map(Value::take).unwrap_or_default();
        let column = |rows: &Value, keys: &[&str]| -> Value {
            let rows = rows.as_array().into_iter().flatten();
            rows.map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>()).collect()
        };
        let (regions, sources) = (take("/regions"), &mission.sources);
        let files = sources.analysed().map(|path| {
            (SourceVersion::new(path).digest(), format!("{:?}", sources.ties.get(path)))
        });
        let novelty = (mission.exploration.weight > 0.0).then(|| {
            let models = mission.exploration.models.values().map(|path| Sources::digest_of(path));
            take("/exploration/models");
            json!([models.collect_vec(), take("/exploration")])
        });
        let groups = [
            (
                "the scene, maps or terrain",
                json!([
                    files.collect_vec(),
                    take("/sources/corrections"),
                    take("/grid"),
                    take("/study_area"),
                    take("/onboard")
                ]),
            ),
            ("the regions", json!([take("/region_map"), column(&regions, &["id", "priority"])])),
            ("the priors", column(&regions, &["prior"])),
            (
                "the tables",
                json!([
                    column(&take("/units"), &["class", "minerals"]),
                    column(&take("/minerals"), &["name"]),
                    take("/confusion"),
                    take("/dependence"),
                    take("/recognition"),
                    column(&regions, &["own_shares", "own_confusion"])
                ]),
            ),
            ("the keep-out zones", take("/route/keep_out")),
            ("the rover model", take("/route/rover")),
            ("the start, goal, stops or budget", take("/route")),
            ("the search for novelty", json!(novelty)),
            ("the seed", take("/seed")),
        ];
        // These count only where there are any, as plans of format 2 have no digest of them.
        let targets = column(&take("/targets"), &["pixel", "value_bits", "is_required"]);
        let rules = column(&take("/ground_types"), &["speed_m_s", "is_forbidden", "fringe"]);
        let optional = [
            (!mission.targets.is_empty()).then_some(("the targets", targets)),
            (!mission.ground_types.map.is_empty())
                .then(|| ("the ground types", json!([take("/ground_type_map"), rules]))),
        ];
        let groups = groups.into_iter().chain(optional.into_iter().flatten());
        let groups = groups.map(|(name, inputs)| (name, inputs.to_string().into_bytes()));
        let groups = groups.chain([("the measurements", journal::evidence(&mission.measurements))]);
        Self(groups.map(|(name, bytes)| (name.to_owned(), digest_of_bytes(&bytes))).collect())
    }

    /// The groups that are not as they were in an `earlier` one, such as "the priors".
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> Vec<&'a str> {
        let names = self.0.keys().merge(earlier.0.keys()).dedup();
        names.filter(|&name| self.0.get(name) != earlier.0.get(name)).map(String::as_str).collect()
    }

    /// One digest of all the inputs.
    pub fn digest(&self) -> String {
        digest_of_bytes(self.0.values().join("").as_bytes())
    }
}
