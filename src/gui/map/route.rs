//! Traverses, rovers and their marks on the map.

use egui::{Align2, Color32, Mesh, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};
use itertools::Itertools;

use super::Canvas;
use crate::analysis::Plan;
use crate::gui::theme;
use crate::mission::Measurement;
use crate::terrain::Position;

const MOST_MARKS: usize = 4000;

impl Canvas {
    /// A line of the scene on the screen.
    pub fn line(&self, line: &[Position]) -> Vec<Pos2> {
        line.iter().map(|&at| self.point(at)).dedup().collect()
    }

    /// A plan's path, with a dot where it measures.
    pub fn plan(&self, plan: &Plan, colour: Color32) {
        let stops = plan.traverse.waypoints.iter().positions(|waypoint| waypoint.measure);
        self.route(&plan.path.corners(), stops.map(|stop| plan.path.position(stop)), colour);
    }

    /// A line, with a dot at each of its `stops` that there is room for.
    pub fn route(&self, line: &[Position], stops: impl Iterator<Item = Position>, colour: Color32) {
        let points = self.line(line);
        let casing = theme::CASING.gamma_multiply(f32::from(colour.a()) / 255.0);
        for stroke in
            [Stroke::new(theme::ROUTE_WIDTH + 2.5, casing), Stroke::new(theme::ROUTE_WIDTH, colour)]
        {
            // Leg by leg, as a route that turns back on itself would spike a joined line.
            self.painter.extend(
                points
                    .iter()
                    .tuple_windows()
                    .map(|(&from, &to)| Shape::line_segment([from, to], stroke)),
            );
            self.painter.extend(
                points.iter().map(|&at| Shape::circle_filled(at, stroke.width / 2.0, stroke.color)),
            );
        }
        let has_room = |last: &Pos2, at: &Pos2| last.distance(*at) > 3.0 * theme::ROUTE_WIDTH;
        for at in stops.map(|at| self.point(at)).dedup_by(|last, at| !has_room(last, at)) {
            self.painter.circle(at, theme::ROUTE_WIDTH + 1.0, colour, Stroke::new(1.0, casing));
        }
    }

    /// The part of a traverse that is only planned.
    pub fn route_ahead(&self, points: &[Pos2], colour: Color32) {
        self.painter
            .add(Shape::line(points.to_vec(), Stroke::new(theme::ROUTE_WIDTH + 1.0, theme::SHADE)));
        self.painter.extend(Shape::dashed_line(
            points,
            Stroke::new(theme::ROUTE_WIDTH - 0.75, colour),
            4.0,
            3.0,
        ));
    }

    pub fn rover(&self, at: Pos2, colour: Color32) {
        self.dot(at, theme::PIN_RADIUS - 3.0, theme::MARK);
        self.painter.circle_filled(at, theme::PIN_RADIUS - 5.5, colour);
    }

    /// Where the real rover has measured.
    pub fn measured(&self, measurements: &[Measurement]) {
        let mut mesh = Mesh::default();
        for at in Self::thinned(measurements).map(|made| self.centre(made.pixel).round()) {
            mesh.add_colored_rect(Rect::from_center_size(at, Vec2::splat(8.0)), theme::CASING);
            mesh.add_colored_rect(Rect::from_center_size(at, Vec2::splat(4.0)), theme::MARK);
        }
        self.painter.add(mesh);
    }

    /// An even spread of as many marks as can be told apart, and drawn within a frame.
    pub fn thinned<T>(marks: &[T]) -> impl Iterator<Item = &T> {
        marks.iter().step_by(marks.len().div_ceil(MOST_MARKS).max(1))
    }

    /// A circle around something, which shows on any ground.
    pub fn ring(&self, at: Pos2, radius: f32, colour: Color32) {
        self.painter.circle_stroke(at, radius, Stroke::new(4.0, theme::CASING));
        self.painter.circle_stroke(at, radius, Stroke::new(2.0, colour));
    }

    /// A number on a dark disc.
    pub fn badge(&self, at: Pos2, text: &str) {
        let text = self.painter.layout_no_wrap(text.to_owned(), theme::small(), theme::MARK);
        let disc =
            Rect::from_center_size(at, (text.size() + Vec2::new(8.0, 4.0)).max(Vec2::splat(18.0)));
        self.painter.rect(
            disc,
            9,
            theme::PLATE,
            Stroke::new(1.25, theme::MARK),
            StrokeKind::Inside,
        );
        self.painter.galley(at - text.size() / 2.0, text, theme::MARK);
    }

    /// A diamond, which is filled if the plan measures there, and ringed if it must.
    pub fn target(&self, at: Pos2, is_visited: bool, is_required: bool, opacity: f32) {
        let [ink, casing] = [theme::TARGET, theme::CASING].map(|own| own.gamma_multiply(opacity));
        let diamond = |radius: f32| {
            [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|to| at + radius * to).to_vec()
        };
        if is_required {
            self.painter.circle(at, theme::TARGET_RADIUS + 1.5, casing, Stroke::new(1.25, ink));
        }
        let inside = if is_visited { ink } else { casing };
        self.painter.extend([
            Shape::convex_polygon(diamond(theme::TARGET_RADIUS + 1.0), casing, Stroke::NONE),
            Shape::convex_polygon(
                diamond(theme::TARGET_RADIUS - 1.25),
                inside,
                Stroke::new(1.25, ink),
            ),
        ]);
    }

    pub fn pin(&self, at: Pos2, icon: &str) {
        self.dot(at, theme::PIN_RADIUS, theme::MARK);
        self.painter.text(at, Align2::CENTER_CENTER, icon, theme::icon(), theme::NIGHT);
    }
}
