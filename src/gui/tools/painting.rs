//! The edits that the tools make of a shape or a click.

use itertools::Itertools;

use crate::Error;
use crate::belief::with_share;
use crate::geo::{Pixel, PixelRect};
use crate::gui::desk::Desk;
use crate::mission::{RecognitionEdit, RegionEdit, Teacher};
use crate::raster::{Label, Labels, Shape};
use crate::spectra::segmentation;
use crate::workbench::Workbench;

pub fn paint(desk: &mut Desk, shape: Shape) {
    let locked = desk.tools.locked;
    let edit = painted_region(desk).map(|id| RegionEdit::Paint { id, shape, locked });
    desk.edit_if(edit);
}

fn painted_region(desk: &mut Desk) -> Option<Label> {
    desk.region().or_else(|| desk.add_region())
}

pub fn paint_prior(desk: &mut Desk, stroke: &Shape) {
    let (Some(unit), mission) = (desk.unit(), desk.mission()) else { return };
    let regions = &mission.regions;
    for id in regions_under(&regions.map, stroke).unique() {
        let prior = regions.list[&id].prior_over(mission.hypotheses.units.len());
        if prior[unit] != desk.tools.confidence {
            desk.edit(RegionEdit::Prior(id, Some(with_share(&prior, unit, desk.tools.confidence))));
        }
        desk.select_region(Some(id));
    }
}

pub fn lasso(desk: &mut Desk, outline: Vec<[f64; 2]>) {
    if outline.len() >= 3 {
        paint(desk, Shape::Polygon(outline));
    }
}

pub fn fill(desk: &mut Desk, seed: Pixel) {
    let (Some(id), locked) = (painted_region(desk), desk.tools.locked) else { return };
    desk.edit_later("Filling", move |mission, _| {
        let shape = Shape::Spans(mission.regions.map.area_around(seed, mission.study_area));
        Ok(RegionEdit::Paint { id, shape, locked }.into())
    });
}

pub fn wand(desk: &mut Desk, seed: Pixel) {
    let (Some(id), locked) = (painted_region(desk), desk.tools.locked) else { return };
    let tolerance = desk.tools.tolerance as f32;

    desk.when(Workbench::features, move |desk, (image, pca)| {
        desk.edit_later("Finding like ground", move |mission, progress| {
            let spans =
                segmentation::wand(&image, &pca, seed, tolerance, mission.study_area, progress)?;
            Ok(RegionEdit::Paint { id, shape: Shape::Spans(spans), locked }.into())
        });
    });
}

/// Cuts the region that most of the line lies in, or the selected one if the line meets it.
pub fn split(desk: &mut Desk, line: Vec<[f64; 2]>) {
    let selected = desk.region();
    desk.edit_later("Splitting", move |mission, _| {
        let map = &mission.regions.map;
        let strokes =
            line.iter().tuple_windows().map(|(&from, &to)| Shape::Stroke { from, to, radius: 1.0 });
        let crossed = strokes.flat_map(|stroke| regions_under(map, &stroke).collect_vec()).counts();
        let commonest = crossed.iter().max_by_key(|&(id, count)| (count, id)).map(|(&id, _)| id);
        let id = selected.filter(|id| crossed.contains_key(id)).or(commonest).unwrap_or_default();
        let pieces = Some(map.cut(id, &line)?).filter(|pieces| !pieces.is_empty());
        let pieces =
            pieces.ok_or_else(|| Error::invalid("the line must go right across a region"))?;
        Ok(RegionEdit::Split(id, pieces).into())
    });
}

/// The first example makes examples what the classifier learns from.
pub fn paint_example(desk: &mut Desk, stroke: Shape) {
    let Some(mineral) = desk.mineral() else { return };
    if desk.bench.mission().recognition.examples.is_empty() {
        desk.edit(RecognitionEdit::Teacher(Teacher::Examples));
    }
    desk.edit(RecognitionEdit::Example(stroke, (!desk.tools.erases_examples).then_some(mineral)));
}

/// Once for each row that a region has under the shape.
fn regions_under(map: &Labels, shape: &Shape) -> impl Iterator<Item = Label> {
    let rows = shape
        .spans(map.bounds())
        .into_iter()
        .map(|span| PixelRect::spanning(span.cols, span.row..span.row + 1));
    rows.flat_map(|row| map.spans(row)).map(|(_, id)| id)
}
