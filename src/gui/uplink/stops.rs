//! Today's stops on the map, and the ways to change them.

use egui::{CursorIcon, Key, Pos2, Response, Stroke, Vec2};
use itertools::Itertools;

use super::Shown;
use crate::analysis::Requirements;
use crate::geo::Pixel;
use crate::gui::desk::Desk;
use crate::gui::map::Canvas;
use crate::gui::tools::{Pin, Tool};
use crate::gui::{icons, theme};
use crate::mission::{Edit, RouteEdit};
use crate::traverse::{Lattice, Waypoint};
use crate::workbench::Workbench;

/// Adds and moves stops with the pointer.
#[derive(Default)]
pub struct Editor {
    held: Option<Held>,
}

/// A stop that is being dragged.
struct Held {
    from: Pixel,
    to: Pixel,
    /// The sites of the plan that it was picked up from.
    route: Vec<Pixel>,
}

impl Editor {
    /// The mission's requirements with the route bent to a stop in hand. Replanning can wait for the drop.
    pub fn preview(&self, desk: &Desk) -> Option<Requirements> {
        let held = self.held.as_ref().filter(|held| held.to != held.from)?;
        let (lattice, mut mission) = (desk.bench.lattice().ok()?, desk.mission());
        let via = RouteEdit::Drawn(held.via(&lattice));
        mission
            .apply(Edit::All(vec![restop(desk, Some(held.from), Some(held.to))?, via.into()]))
            .ok()?;
        Requirements::new(&mission, &desk.bench.ruler().ok()?).ok()
    }

    pub fn act(&mut self, desk: &mut Desk, response: &Response, canvas: &Canvas, shown: &Shown) {
        let is_active = desk.tools.active() == Tool::EditStops;
        let (pressed, is_down, escape, pointer, origin) = response.ctx.input(|input| {
            let pointer = &input.pointer;
            (
                pointer.primary_pressed(),
                pointer.primary_down(),
                input.key_pressed(Key::Escape),
                pointer.latest_pos(),
                pointer.press_origin(),
            )
        });
        self.held.take_if(|_| escape || !is_active);
        desk.tools.is_held = self.held.is_some() || (desk.tools.is_held && is_down);
        let (Ok(lattice), Some(pointer), true) = (desk.bench.lattice(), pointer, is_active) else {
            return;
        };
        let route = shown
            .value
            .iter()
            .flat_map(|(plan, _)| &plan.traverse.waypoints)
            .copied()
            .collect_vec();
        let mission = desk.bench.mission();
        let site = mission.site_for(&lattice, mission.study_area.nearest(canvas.position(pointer)));

        let under = stop_at(desk, canvas, &route, origin.unwrap_or(pointer));
        if pressed && (response.is_pointer_button_down_on() || response.clicked()) {
            desk.stop = under;
            let is_end = |site: &Pixel| {
                Pin::all(desk).iter().any(|(pin, at)| at == site && !matches!(pin, Pin::Stop(_)))
            };
            let route = route.iter().map(|stop| stop.pixel).collect();
            self.held =
                under.filter(|site| !is_end(site)).map(|from| Held { from, to: from, route });
            desk.tools.is_held = self.held.is_some();
        }
        if let Some(held) = self.held.as_mut().filter(|_| response.dragged()) {
            held.to = site;
            canvas.pin(canvas.centre(site), icons::PUSH_PIN);
        } else if response.hovered() && under.is_some() {
            response.ctx.set_cursor_icon(CursorIcon::Grab);
        }

        if let Some(held) = self.held.take_if(|_| !is_down).filter(|held| held.to != held.from) {
            let drawn = (!desk.bench.mission().route.drawn.is_empty())
                .then(|| RouteEdit::Drawn(held.via(&lattice)));
            desk.edit_if(restop(desk, Some(held.from), Some(held.to)));
            desk.edit_if(drawn);
            desk.stop = Some(held.to);
        } else if response.clicked() && under.is_none() && canvas.pixel(pointer).is_some() {
            desk.edit_if(restop(desk, None, Some(site)));
            desk.stop = Some(site);
        }
    }
}

impl Held {
    /// The route with as much of it given up on either side as the stop has been moved.
    fn via(&self, lattice: &Lattice) -> Vec<Pixel> {
        let Some(index) = self.route.iter().position(|&site| site == self.from) else {
            return vec![self.to];
        };
        let reach = lattice.steps_between(self.from, self.to).max(1);
        let is_near = |&&site: &&Pixel| lattice.steps_between(self.from, site) < reach;
        let before =
            &self.route[..index - self.route[..index].iter().rev().take_while(is_near).count()];
        let after = self.route[index..].iter().skip_while(is_near);
        before.iter().chain([&self.to]).chain(after).copied().collect()
    }
}

pub fn remove(desk: &mut Desk) {
    let stop = desk.stop.take();
    desk.edit_if(restop(desk, stop, None));
}

pub fn toggle_pin(desk: &mut Desk) {
    let (Some(site), Ok(lattice)) = (desk.stop, desk.bench.lattice()) else { return };
    let stops = desk.mission().route.stops;
    let others = stops
        .iter()
        .copied()
        .filter(|&stop| desk.bench.mission().site_for(&lattice, stop) != site)
        .collect_vec();
    match others.len() < stops.len() {
        true => desk.edit(RouteEdit::Stops(others)),
        false => desk.edit_if(restop(desk, None, Some(site))),
    }
}

/// Takes the measurement away from one site, and pins one at another.
fn restop(desk: &Desk, from: Option<Pixel>, to: Option<Pixel>) -> Option<Edit> {
    let (lattice, route) = (desk.bench.lattice().ok()?, &desk.bench.mission().route);
    // The default budget grows with the pins, and the plan could no longer be compared.
    let budget = route.budget.or_else(|| Some(desk.bench.latest(Workbench::reach).value?.budget));
    Some(Edit::All(vec![
        desk.bench.mission().restop(&lattice, from.as_slice(), to.as_slice()),
        RouteEdit::Budget(budget).into(),
    ]))
}

/// The nearest of the plan's measurements and the pins, if the pointer is on it.
fn stop_at(desk: &Desk, canvas: &Canvas, route: &[Waypoint], pointer: Pos2) -> Option<Pixel> {
    let measured = route.iter().filter(|stop| stop.measure).map(|stop| (stop.pixel, theme::GAP));
    let pins = Pin::all(desk).into_iter().map(|(_, site)| (site, theme::PIN_RADIUS + 2.0));
    let gap = |site: Pixel| canvas.centre(site).distance(pointer);
    let near =
        measured.chain(pins).filter(|&(site, reach)| gap(site) <= reach).map(|(site, _)| site);
    near.min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
}

/// Today's drive in full, the days after it fainter, and what has been done before.
pub fn draw(canvas: &Canvas, desk: &Desk, shown: &Shown) {
    let mission = desk.bench.mission();
    canvas.measured(&mission.measurements);
    for &site in &mission.route.skipped {
        let at = canvas.centre(site);
        for stroke in [Stroke::new(4.0, theme::CASING), Stroke::new(1.5, theme::MARK)] {
            for arm in [Vec2::new(4.0, 4.0), Vec2::new(4.0, -4.0)] {
                canvas.painter.line_segment([at - arm, at + arm], stroke);
            }
        }
    }
    if let Some((plan, commands)) = &shown.value {
        let colour = if commands.fault.is_some() {
            theme::KEEP_OUT
        } else {
            theme::planner_colour(plan.planner)
        };
        let colour = if shown.state.is_ok() { colour } else { colour.gamma_multiply(0.75) };
        for day in commands.each_day().collect_vec().iter().rev() {
            let line = day.stops.iter().map(|stop| stop.scene_position).collect_vec();
            let stops =
                day.stops.iter().filter(|stop| stop.measure).map(|stop| stop.scene_position);
            let is_today = day.stops[0].day == commands.stops[0].day;
            canvas.route(
                &line,
                stops,
                if is_today { colour } else { colour.lerp_to_gamma(theme::MARK, 0.7) },
            );
        }
        for night in commands.stops.iter().filter(|stop| stop.is_overnight) {
            canvas.badge(canvas.centre(night.pixel), &commands.clock.number(night.day).to_string());
        }
    }
    desk.stop
        .into_iter()
        .for_each(|site| canvas.ring(canvas.centre(site), theme::PIN_RADIUS + 3.0, theme::MARK));
}
