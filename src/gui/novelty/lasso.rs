use egui::{Event, Id, Key, Painter, Pos2, Response, Shape, Stroke};
use itertools::Itertools;

use crate::gui::theme;

/// An outline that is drawn freehand over one of several panes.
#[derive(Default)]
pub struct Lasso {
    /// The pane that it began in.
    pane: Option<Id>,
    points: Vec<Pos2>,
}

/// A finished lasso.
pub struct Outline(Vec<Pos2>);

impl Lasso {
    /// While it `is_armed`, a drag in the pane draws it. It gives the outline when that ends.
    pub fn follow(
        &mut self,
        pane: &Response,
        painter: &Painter,
        is_armed: bool,
    ) -> Option<Outline> {
        let (pointer, escape) =
            pane.ctx.input(|input| (input.pointer.clone(), input.key_pressed(Key::Escape)));
        if is_armed
            && pointer.primary_pressed()
            && (pane.is_pointer_button_down_on() || pane.hovered())
        {
            *self = Self { pane: Some(pane.id), points: Vec::new() };
            // With the drag taken from it, the pane does not pan.
            pane.ctx.set_dragged_id(pane.id.with("lasso"));
        }
        self.pane.take_if(|_| escape);
        self.pane.filter(|&id| id == pane.id)?;
        // Every move counts, so that a slow frame cuts no corner.
        pane.ctx.input(|input| {
            let is_button = |event: &&Event| matches!(event, Event::PointerButton { .. });
            let before = if self.points.is_empty() {
                input.events.iter().take_while(|event| !is_button(event)).count()
            } else {
                0
            };
            for event in &input.events[before..] {
                match *event {
                    Event::PointerMoved(at)
                    | Event::PointerButton { pos: at, pressed: true, .. } => self.points.push(at),
                    Event::PointerButton { .. } => break,
                    _ => {}
                }
            }
        });
        if !pointer.primary_down() {
            pane.ctx.request_repaint();
            return Some(Outline(std::mem::take(self).points));
        }
        for stroke in [Stroke::new(3.0, theme::CASING), Stroke::new(1.25, theme::MARK)] {
            let sides = self.points.iter().circular_tuple_windows();
            painter.extend(sides.map(|(&from, &to)| Shape::line_segment([from, to], stroke)));
        }
        None
    }
}

impl Outline {
    /// By the even-odd rule.
    pub fn contains(&self, point: Pos2) -> bool {
        let crosses = |(from, to): &(&Pos2, &Pos2)| {
            (from.y > point.y) != (to.y > point.y)
                && point.x < from.lerp(**to, (point.y - from.y) / (to.y - from.y)).x
        };
        self.0.iter().circular_tuple_windows().filter(crosses).count() % 2 == 1
    }
}
