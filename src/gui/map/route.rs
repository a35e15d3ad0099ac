//! Sites, traverses and rovers on the map.

use egui::{Align2, Color32, Mesh, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};
use itertools::Itertools;

use super::Canvas;
use crate::gui::desk::Desk;
use crate::gui::theme;
use crate::mission::Measurement;
use crate::traverse::{Lattice, Waypoint};
use crate::workbench::Workbench;

/// Sites that are closer on the screen than this would only hide the ground.
const LEAST_SITE_SPACING: f32 = 9.0;
const MOST_MARKS: usize = 4000;

impl Canvas {
    /// A traverse, with a dot where it measures.
    pub fn route(&self, waypoints: &[Waypoint], colour: Color32) {
        let points = waypoints.iter().map(|waypoint| self.centre(waypoint.pixel)).collect_vec();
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
        let has_room = points
            .iter()
            .tuple_windows()
            .all(|(from, to)| from.distance(*to) > 3.0 * theme::ROUTE_WIDTH);
        for (&at, _) in
            points.iter().zip(waypoints).filter(|(_, waypoint)| has_room && waypoint.measure)
        {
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

    /// The lattice, with the ground that the budget cannot reach in shade.
    pub fn sites(&self, desk: &Desk) {
        let Ok(lattice) = desk.bench.lattice() else { return };
        let [across, down] = lattice.step();
        let cell = self.scale() * Vec2::new(across as f32, down as f32);
        let mut mesh = Mesh::default();
        if cell.min_elem() >= LEAST_SITE_SPACING {
            let in_view = |at: &Pos2| self.rect.contains(*at);
            for at in lattice.pixels().map(|pixel| self.centre(pixel)).filter(in_view) {
                mesh.add_colored_rect(
                    Rect::from_center_size(at.round(), Vec2::splat(2.0)),
                    theme::SITE,
                );
            }
        }
        if let Some(reach) =
            desk.bench.latest(Workbench::reach).value.filter(|reach| reach.lattice == lattice)
        {
            let area = self.area(desk.bench.mission().study_area);
            let mut first = 0;
            for (count, &in_reach) in
                reach.sites.rows().into_iter().flat_map(|row| row.into_iter().dedup_with_count())
            {
                if !in_reach {
                    let cells = [first, first + count - 1]
                        .map(|site| self.cell(&lattice, site, cell, area));
                    mesh.add_colored_rect(cells[0].union(cells[1]), theme::SHADE);
                }
                first += count;
            }
        }
        self.painter.add(mesh);
    }

    /// The part of `area` that is nearer to this site than to any other.
    fn cell(&self, lattice: &Lattice, site: usize, size: Vec2, area: Rect) -> Rect {
        let cell = Rect::from_center_size(self.centre(lattice.pixel(site)), size);
        let (rows, cols) = lattice.shape();
        let outwards = |at: usize, edge: usize, length: f32| if at == edge { length } else { 0.0 };
        let (col, row) = (site % cols, site / cols);
        let min = cell.min - Vec2::new(outwards(col, 0, size.x), outwards(row, 0, size.y));
        let max =
            cell.max + Vec2::new(outwards(col, cols - 1, size.x), outwards(row, rows - 1, size.y));
        Rect::from_min_max(min, max).intersect(area)
    }
}
