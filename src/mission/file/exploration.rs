//! The file's section on novelty.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::schema;
use crate::geo::Pixel;
use crate::{Result, mission};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exploration {
    seen: Vec<schema::Pixel>,
    weight: f64,
}

impl Exploration {
    pub fn of(exploration: &mission::Exploration, _folder: &Path) -> Self {
        let mission::Exploration { seen, weight } = exploration;
        Self { seen: seen.iter().map(|pixel| [pixel.col, pixel.row]).collect(), weight: *weight }
    }

    pub fn read(self, _folder: &Path) -> Result<mission::Exploration> {
        let seen = self.seen.into_iter().map(|[col, row]| Pixel::new(col, row)).collect();
        let exploration = mission::Exploration { seen, weight: self.weight };
        exploration.check().map(|()| exploration)
    }
}
