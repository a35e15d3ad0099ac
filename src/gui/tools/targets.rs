//! Placing, selecting and dragging targets.

use egui::Pos2;

use crate::gui::desk::Desk;
use crate::gui::layers::{self, Targets};
use crate::gui::map::Canvas;
use crate::gui::theme;
use crate::mission::{Target, TargetEdit};

/// The nearest of the targets on show, if the pointer is on it. The selected one wins a tie.
pub fn target_at(desk: &Desk, canvas: &Canvas, pointer: Pos2) -> Option<usize> {
    layers::opacity(desk, &Targets)?;
    let targets = &desk.bench.mission().targets;
    let gap = |index: usize| canvas.centre(targets[index].pixel).distance(pointer);
    let indices = desk.target().into_iter().chain(0..targets.len());
    let near = indices.filter(|&index| gap(index) <= theme::TARGET_RADIUS + 3.0);
    near.min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
}

/// Selects the target under the pointer, or else adds one there.
pub fn press(desk: &mut Desk, canvas: &Canvas, pointer: Pos2) {
    let mission = desk.mission();
    let mut index = target_at(desk, canvas, pointer);
    if let (None, Some(pixel)) = (index, canvas.pixel(pointer)) {
        desk.edit(TargetEdit::Add(vec![mission.new_target(pixel)]));
        index = Some(mission.targets.len());
    }
    desk.select_target(index);
}

/// Moves the selected target.
pub fn drag(desk: &mut Desk, position: [f64; 2]) {
    let (Some(index), mission) = (desk.target(), desk.mission()) else { return };
    let pixel = mission.grid.bounds().nearest(position);
    desk.edit(TargetEdit::Set(index, Target { pixel, ..mission.targets[index].clone() }));
}
