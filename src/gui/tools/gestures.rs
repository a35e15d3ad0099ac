//! From the pointer on the map to edits.

use egui::{CursorIcon, Key, Pos2, Response, Shape as Drawing, Stroke};

use super::drawing::draw_to;
use super::painting::{fill, lasso, paint, paint_example, paint_prior, split, wand};
use super::{BRUSH_DIAMETERS, Drag, Pin, Tool, aligning, targets};
use crate::geo::PixelRect;
use crate::gui::command::Command;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::theme;
use crate::mission::{Edit, Goal, GroundTypeEdit, RegionEdit, RouteEdit};
use crate::raster::Shape;

/// Lets the tool in hand act on what the pointer and keyboard did. `pins` are those on show,
/// and targets are only if the map `has_routes`.
pub fn act(
    desk: &mut Desk,
    response: &Response,
    canvas: &Canvas,
    pins: &[(Pin, Pos2)],
    has_routes: bool,
) {
    let (pressed, released, pointer, origin) = response.ctx.input(|input| {
        let pointer = &input.pointer;
        (
            pointer.primary_pressed(),
            !pointer.primary_down(),
            pointer.latest_pos(),
            pointer.press_origin(),
        )
    });
    keys(desk, response);
    let Some(pointer) = pointer else { return };
    if response.hovered() {
        desk.tools.pointed_target =
            targets::target_at(desk, canvas, pointer).filter(|_| has_routes);
    }
    let is_ours = response.is_pointer_button_down_on() || response.clicked();
    if pressed && is_ours {
        let origin = origin.unwrap_or(pointer);
        press(desk, canvas.position(origin), pin_at(pins, origin));
        if desk.tools.active == Tool::Target {
            targets::press(desk, canvas, origin);
        }
    }
    if let Some(drag) = desk.tools.drag.filter(|_| is_ours || response.drag_stopped()) {
        let position = canvas.position(pointer);
        if pressed || position != drag.last {
            follow(desk, canvas, drag, position);
        }
        desk.tools.drag = Some(Drag { last: position, ..drag });
        if response.clicked() {
            click(desk, canvas, pointer);
        }
        if released {
            release(desk);
        }
    }
    if response.hovered() {
        response.ctx.set_cursor_icon(match desk.tools.active {
            Tool::Select if pin_at(pins, pointer).is_some() => CursorIcon::Grab,
            Tool::Target if desk.tools.pointed_target.is_some() => CursorIcon::Grab,
            Tool::Select | Tool::EditStops => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
    }
}

/// Draws the brush's outline, or the polygon so far.
pub fn preview(desk: &Desk, response: &Response, canvas: &Canvas) {
    let tools = &desk.tools;
    if tools.active == Tool::Align {
        aligning::preview(desk, canvas);
    }
    let outline: Vec<Pos2> = tools
        .corners
        .iter()
        .map(|&corner| canvas.point(corner))
        .chain(response.hover_pos())
        .collect();
    for stroke in [Stroke::new(3.0, theme::CASING), Stroke::new(1.25, theme::MARK)] {
        if let Some(pointer) = response.hover_pos().filter(|_| tools.active.is_brush()) {
            let radii = canvas.scale() * brush_radius(desk, canvas) as f32;
            canvas.painter.add(Drawing::ellipse_stroke(pointer, radii, stroke));
        }
        if !tools.corners.is_empty() {
            let draw =
                if tools.active == Tool::Split { Drawing::line } else { Drawing::closed_line };
            canvas.painter.add(draw(outline.clone(), stroke));
        }
    }
    for &corner in
        outline.iter().take(tools.corners.len()).filter(|_| tools.active == Tool::Polygon)
    {
        canvas.dot(corner, 3.0, theme::MARK);
    }
}

fn keys(desk: &mut Desk, response: &Response) {
    let pressed = |key| {
        !response.ctx.text_edit_focused() && response.ctx.input(|input| input.key_pressed(key))
    };
    let tools = &mut desk.tools;
    for (key, factor) in [(Key::OpenBracket, 0.8), (Key::CloseBracket, 1.25)] {
        if pressed(key) && response.hovered() {
            tools.brush_diameter = (tools.brush_diameter * factor)
                .clamp(*BRUSH_DIAMETERS.start(), *BRUSH_DIAMETERS.end());
        }
    }
    if pressed(Key::Backspace) {
        tools.corners.pop();
    }
    if pressed(Key::Enter) {
        close_polygon(desk);
    }
}

fn press(desk: &mut Desk, position: [f64; 2], under: Option<Pin>) {
    let mut stops = desk.bench.mission().route.stops.clone();
    let holds = match (desk.tools.active, under) {
        (Tool::Select, under) => under,
        (Tool::EditStops, under) => under.filter(|pin| !matches!(pin, Pin::Stop(_))),
        (Tool::Draw, _) => {
            draw_to(desk, position, true);
            None
        }
        (Tool::Start, _) => Some(Pin::Start),
        (Tool::Goal, _) => Some(Pin::Goal),
        (Tool::Stop, Some(Pin::Stop(index))) => {
            stops.remove(index);
            return desk.edit(RouteEdit::Stops(stops));
        }
        (Tool::Stop, _) => Some(Pin::Stop(stops.len())),
        _ => None,
    };
    desk.tools.drag = Some(Drag { began: position, last: position, holds });
}

fn follow(desk: &mut Desk, canvas: &Canvas, drag: Drag, position: [f64; 2]) {
    let stroke =
        Shape::Stroke { from: drag.last, to: position, radius: brush_radius(desk, canvas) };
    let has_moved = canvas.point(drag.began).distance(canvas.point(position)) > theme::GAP / 2.0;
    match (desk.tools.active, drag.holds) {
        (Tool::Select | Tool::EditStops, Some(_)) if !has_moved => {}
        (_, Some(pin)) => pin.place(desk, position),
        (Tool::Draw, _) if has_moved => draw_to(desk, position, false),
        (Tool::Target, _) if has_moved => targets::drag(desk, position),
        (Tool::Ground, _) => desk.edit(GroundTypeEdit::Paint(stroke, desk.ground_type())),
        (Tool::Brush, _) => paint(desk, stroke),
        (Tool::Eraser, _) => {
            // With the lock on and nothing selected, every region is another one.
            let only = desk.tools.locked.then(|| desk.region().unwrap_or(0));
            desk.edit(RegionEdit::Erase(stroke, only));
        }
        (Tool::Prior, _) => paint_prior(desk, &stroke),
        (Tool::Example, _) => paint_example(desk, stroke),
        (Tool::Lasso | Tool::Split, _) => desk.tools.corners.push(position),
        (Tool::KeepOut, _) => desk.edit(RouteEdit::KeepOut(stroke, true)),
        (Tool::Allow, _) => desk.edit(RouteEdit::KeepOut(stroke, false)),
        (Tool::StudyArea, _) if has_moved => {
            let [first, second] = [drag.began, position]
                .map(|corner| desk.bench.mission().grid.bounds().nearest(corner));
            desk.edit(Edit::StudyArea(PixelRect::between(first, second)));
        }
        _ => {}
    }
}

fn click(desk: &mut Desk, canvas: &Canvas, pointer: Pos2) {
    let pixel = canvas.pixel(pointer);
    match (desk.tools.active, pixel) {
        (Tool::Select, _) => {
            desk.select_region(pixel.map(|pixel| desk.bench.mission().regions.map.get(pixel)));
            desk.probe = pixel.or(desk.probe);
            desk.select_target(desk.tools.pointed_target);
        }
        (Tool::Polygon, _) => {
            // A double click lands on the last corner, and a click on the first goes full circle.
            let corners = &mut desk.tools.corners;
            let is_under = |&corner: &[f64; 2]| canvas.point(corner).distance(pointer) < theme::GAP;
            if corners.len() >= 3 && corners.first().into_iter().chain(corners.last()).any(is_under)
            {
                close_polygon(desk);
            } else {
                corners.push(canvas.position(pointer));
            }
        }
        (Tool::Wand, Some(seed)) => wand(desk, seed),
        (Tool::Fill, Some(seed)) => fill(desk, seed),
        _ => {}
    }
}

/// A start or a goal is placed once, so its tool hands over to the next that is needed.
fn release(desk: &mut Desk) {
    if let (Some(drag), Tool::Align) = (desk.tools.drag.take(), desk.tools.active) {
        return aligning::tie(desk, drag.began, drag.last);
    }
    if let tool @ (Tool::Lasso | Tool::Split) = desk.tools.active {
        let line = std::mem::take(&mut desk.tools.corners);
        return if tool == Tool::Split { split(desk, line) } else { lasso(desk, line) };
    }
    let route = &desk.bench.mission().route;
    let next = match desk.tools.active {
        Tool::Start if route.goal == Goal::Unset => Tool::Goal,
        Tool::Goal if route.start.is_none() => Tool::Start,
        Tool::Start | Tool::Goal => Tool::Select,
        _ => return,
    };
    desk.commands.push(Command::Tool(next));
}

fn close_polygon(desk: &mut Desk) {
    if desk.tools.corners.len() >= 3 {
        let corners = std::mem::take(&mut desk.tools.corners);
        paint(desk, Shape::Polygon(corners));
    }
}

/// In pixels of the scene. The least always covers the pixel under the pointer.
fn brush_radius(desk: &Desk, canvas: &Canvas) -> f64 {
    (desk.tools.brush_diameter / 2.0 / f64::from(canvas.scale().max_elem())).max(0.71)
}

fn pin_at(pins: &[(Pin, Pos2)], pointer: Pos2) -> Option<Pin> {
    pins.iter()
        .rev()
        .find(|(_, at)| at.distance(pointer) <= theme::PIN_RADIUS + 2.0)
        .map(|&(pin, _)| pin)
}
