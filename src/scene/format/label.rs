//! The labels of PDS3, PDS4, ISIS and VICAR, of which GDAL acts on only a part.

use gdal::{Dataset, Metadata};
use serde_json::Value;

use super::Statements;
use crate::ffi::{XmlText, xml_texts};

/// Every value of a label, with its key and its group in lower case. A list repeats its key, and a
/// value's unit is the key `unit` in a group named after the value.
pub(super) struct Label(Vec<XmlText>);

/// The groups that describe the stored numbers.
const IMAGE_GROUPS: [&str; 5] =
    ["image", "qube", "spectral_qube", "element_array", "special_constants"];

const MAP_GROUPS: [&str; 2] = ["mapping", "image_map_projection"];

impl Label {
    /// The label that GDAL has read, or has kept in a file that was converted from one.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        let text = |domain| dataset.metadata_domain(domain)?.into_iter().next();
        if let Some(xml) = text("xml:PDS4") {
            return xml_texts(xml.into_bytes()).map(Self);
        }
        let json = ["json:ISIS3", "json:PDS", "json:VICAR"].into_iter().find_map(text)?;
        let mut label = Self(Vec::new());
        label.add(&Default::default(), &serde_json::from_str(&json).ok()?);
        Some(label)
    }

    fn add(&mut self, path: &[String; 2], value: &Value) {
        let mut add_text = |text| self.0.push(XmlText { path: path.clone(), text });
        match value {
            Value::String(text) => add_text(text.trim_matches(['"', '\'', ' ']).to_owned()),
            Value::Number(number) => add_text(number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| self.add(path, item)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    match key.as_str() {
                        "value" => self.add(path, field),
                        key => self.add(&[key.to_lowercase(), path[0].clone()], field),
                    }
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Adds what GDAL has passed over.
    pub fn state(&self, stated: &mut Statements) {
        stated.state_unit(self.within(&IMAGE_GROUPS, &["unit", "core_unit"]).next());
        self.state_special_values(stated);

        let centres = ["band_bin_center", "center_wavelength"];
        let wavelengths: Vec<f64> = self.texts(&centres).filter_map(number).collect();
        let unit = self.texts(&["band_bin_unit"]).chain(self.within(&centres, &["unit"])).next();
        stated.state_wavelengths(&wavelengths, unit);

        let says = |keys, word| self.texts(keys).any(|text| text.to_lowercase().contains(word));
        let first = |keys| self.texts(keys).find_map(number);
        if says(
            &["longitudedirection", "positive_longitude_direction", "longitude_direction"],
            "west",
        ) {
            // Other groups of a PDS3 label have the longitude of the image's own centre.
            let in_map = self.within(&MAP_GROUPS, &["centerlongitude", "center_longitude"]).next();
            stated.centre_west_deg = (in_map.and_then(number))
                .or(first(&["longitude_of_central_meridian", "center_longitude"]));
        }
        let latitude_keys = &[
            "latitudetype",
            "coordinate_system_name",
            "projection_latitude_type",
            "latitude_type",
        ];
        stated.is_planetographic = says(latitude_keys, "planetographic")
            && !says(latitude_keys, "planetocentric")
            && first(&["equatorialradius", "a_axis_radius", "semi_major_radius"])
                != first(&["polarradius", "c_axis_radius", "polar_radius"]);
    }

    fn state_special_values(&self, stated: &mut Statements) {
        let is_code = |entry: &&XmlText| {
            let [key, group] = &entry.path;
            let endings = ["null", "_constant", "_saturation"];
            IMAGE_GROUPS.contains(&group.as_str()) && endings.iter().any(|end| key.ends_with(end))
        };
        let codes = self.0.iter().filter(is_code).filter_map(|entry| number(&entry.text));
        stated.special.codes.extend(codes);
        // PDS3 labels give this range now in stored numbers and now in scaled ones.
        let limit = |key| self.within(&["special_constants"], key).find_map(number);
        stated.special.least_valid = limit(&["valid_minimum"]);
        stated.special.greatest_valid = limit(&["valid_maximum"]);
    }

    /// The values of these keys, in any group.
    fn texts<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|entry| keys.contains(&entry.name())).map(|entry| entry.text.as_str())
    }

    /// The values of these keys in these groups.
    fn within<'a>(&'a self, groups: &'a [&str], keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let is_wanted = |entry: &&XmlText| {
            keys.contains(&entry.name()) && groups.contains(&entry.path[1].as_str())
        };
        self.0.iter().filter(is_wanted).map(|entry| entry.text.as_str())
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok()
}
