//! Keep-out zones and ground types from vector files and rasters.

use std::path::Path;

use itertools::Itertools;

use crate::geo::{Grid, PixelRect};
use crate::mission::{Edit, GroundType, GroundTypeEdit, GroundTypes, RouteEdit};
use crate::raster::{Labels, Shape, Span};
use crate::scene::vectors::{Feature, is_readable, read_features};
use crate::scene::{ClassMap, read_mask};
use crate::table::{folded, position};
use crate::work::Progress;
use crate::{Error, Result};

/// The attributes that name a ground type unless the scientist says which does.
const USUAL_ATTRIBUTES: [&str; 6] = ["ground_type", "ground", "type", "terrain", "class", "name"];

/// Forbids every pixel that a feature, or a marked pixel of a raster, touches.
pub fn keep_out(path: &Path, grid: &Grid, progress: &Progress) -> Result<Edit> {
    let zones = if is_readable(path) {
        let mut zones = Labels::new(grid.width, grid.height);
        for feature in read_features(path, grid, progress)? {
            zones.paint(feature.touched(grid.bounds()).into_iter().map(|span| (span, 1)), |_, _| 1);
            progress.check()?;
        }
        require_on_scene(path, &zones)?;
        zones
    } else {
        read_mask(path, grid, progress)?
    };
    let spans = zones.spans(zones.bounds()).map(|(span, _)| span).collect();
    Ok(RouteEdit::KeepOut(Shape::Spans(spans), true).into())
}

impl GroundTypes {
    /// Reads an edit from a raster of classes, or from features whose `attribute` names their type.
    pub fn read(
        path: &Path,
        attribute: Option<&str>,
        grid: &Grid,
        progress: &Progress,
    ) -> Result<Edit> {
        let types = if is_readable(path) {
            let features = read_features(path, grid, progress)?;
            Self::of_features(&features, attribute, grid).map_err(|why| Error::file(path, why))?
        } else {
            Self::of_classes(ClassMap::read(path, grid, progress)?)
        };
        require_on_scene(path, &types.map)?;
        Ok(GroundTypeEdit::Overlay(types).into())
    }

    /// The attributes of some features, each with its distinct values. The usual ones come first.
    pub fn attributes(features: &[Feature]) -> Vec<(String, Vec<String>)> {
        let all = || features.iter().flat_map(|feature| &feature.attributes);
        let rank = |name: &String| USUAL_ATTRIBUTES.iter().position(|&usual| usual == folded(name));
        let names = all().map(|(name, _)| name).unique();
        let values = |name: &String| {
            let own = all().filter(|(own, _)| own == name).map(|(_, value)| value.trim());
            own.filter(|value| !value.is_empty())
                .unique_by(|value| folded(value))
                .map_into()
                .collect()
        };
        let in_order = names.sorted_by_key(|name| rank(name).unwrap_or(usize::MAX));
        in_order.map(|name| (name.clone(), values(name))).collect()
    }

    fn of_classes(ClassMap { mut labels, classes }: ClassMap) -> Self {
        let index = |number| classes.binary_search_by_key(&number, |class| class.number);
        labels.relabel(|number| index(number).map_or(0, Self::label));
        let list = classes.into_iter().map(|class| GroundType::named(class.name)).collect_vec();
        Self { map: labels, list: list.into() }
    }

    fn of_features(features: &[Feature], attribute: Option<&str>, grid: &Grid) -> Result<Self> {
        let (attributes, values): (Vec<_>, Vec<_>) = Self::attributes(features).into_iter().unzip();
        let chosen = match (attribute, &attributes[..]) {
            (_, []) => return Err(Error::invalid("has no attribute to name the ground types by")),
            (Some(name), _) => position(&attributes, name),
            (None, [_]) => Some(0),
            (None, [first, ..]) => USUAL_ATTRIBUTES.contains(&folded(first).as_str()).then_some(0),
        };
        let chosen = chosen.ok_or_else(|| {
            let names = attributes.join(", ");
            Error::invalid(format!("choose the attribute that names the ground types from {names}"))
        })?;
        let (attribute, names) = (&attributes[chosen], &values[chosen]);
        Self::check_count(names.len())?;

        let blank = Labels::new(grid.width, grid.height);
        let (mut centres, mut map) = (blank.clone(), blank.clone());
        let mut list = names.iter().map(GroundType::named).collect_vec();
        for feature in features {
            let Some(index) = feature.attribute(attribute).and_then(|name| position(names, name))
            else {
                continue;
            };
            let paint = |labels: &mut Labels, spans: &[Span], label| {
                labels.paint(spans.iter().map(|span| (span.clone(), label)), |new, _| new);
            };
            let (touched, covered) =
                (feature.touched(grid.bounds()), feature.covered(grid.bounds()));
            paint(&mut map, &touched, Self::label(index));
            paint(&mut centres, &covered, Self::label(index));
            let mut edge = blank.clone();
            paint(&mut edge, &touched, 1);
            paint(&mut edge, &covered, 0);
            let fringe = list[index].fringe.get_or_insert_with(|| blank.clone());
            fringe.paint(
                touched.iter().flat_map(|span| {
                    edge.spans(PixelRect::spanning(span.cols.clone(), span.row..span.row + 1))
                }),
                |_, _| 1,
            );
        }
        // Ground goes to what covers its centre. What is too thin for that must not vanish.
        map.paint(centres.spans(grid.bounds()), |new, _| new);
        Ok(Self { map, list: list.into() })
    }
}

fn require_on_scene(path: &Path, labels: &Labels) -> Result<()> {
    if labels.is_empty() { Err(Error::file(path, "does not overlap the scene")) } else { Ok(()) }
}
