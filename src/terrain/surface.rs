use std::ops::Range;

use itertools::Itertools;
use ndarray::ArrayView2;

use super::line::parts_by_pixel;
use super::{HeightGrid, LegSlope, LegSlopes, Position, Resource, Rover, Usage};
use crate::Shared;
use crate::geo::{Pixel, PixelRect, Ruler, lerp};
use crate::raster::{Label, Labels};

/// A vehicle and all that is known of the ground under it, as the mission gives them.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// The part of the scene that the vehicle stays in.
    pub area: PixelRect,
    /// Ground distance.
    pub ruler: Ruler,
    /// The heights.
    pub elevation: Elevation,
    /// Labelled on keep-out zones and forbidden ground types.
    pub keep_out: Labels,
    /// Labelled where the scene has no data.
    pub no_data: Labels,
    /// The ground type of each pixel, from 1.
    pub ground_types: Labels,
    /// The speed on each type, where it is not the vehicle's own.
    pub speeds_m_s: Vec<Option<f64>>,
    /// The vehicle.
    pub rover: Rover,
}

/// What is known of the heights.
#[derive(Clone, Debug, PartialEq)]
pub enum Elevation {
    /// Nothing, so the ground is taken as flat.
    Unknown,
    /// A terrain model.
    Model(Shared<HeightGrid>),
    /// Only the slopes along the legs of a lattice.
    AlongLegs(Shared<LegSlopes>),
}

/// A place on a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProfilePoint {
    /// The distance driven.
    pub distance_m: f64,
    /// The height of the ground.
    pub height_m: f64,
    /// The tilt of the vehicle.
    pub tilt_deg: f64,
}

impl Surface {
    /// Open ground without a terrain model.
    pub fn flat(area: PixelRect, ruler: Ruler, rover: Rover) -> Self {
        let blank = Labels::new(area.cols().end, area.rows().end);
        Self {
            area,
            ruler,
            elevation: Elevation::Unknown,
            keep_out: blank.clone(),
            no_data: blank.clone(),
            ground_types: blank,
            speeds_m_s: Vec::new(),
            rover,
        }
    }

    /// The terrain model, if there is one.
    pub fn heights(&self) -> Option<&HeightGrid> {
        if let Elevation::Model(heights) = &self.elevation { Some(heights) } else { None }
    }

    /// What a straight drive takes, there and back.
    pub fn usage_both_ways(&self, from: Position, to: Position) -> [Usage; 2] {
        let mut usages = [Usage::default(); 2];
        self.for_each_stretch(from, to, |_, [there, back]| {
            usages[0] += there;
            usages[1] += back;
        });
        usages
    }

    /// Cuts a straight drive where the ground's speed changes, and gives each part's end and what
    /// it takes there and back.
    pub fn for_each_stretch(
        &self,
        from: Position,
        to: Position,
        mut each: impl FnMut(Position, [Usage; 2]),
    ) {
        let mut drive = |from, to, speed_m_s| {
            let length_m = self.ruler.distance_m(from, to);
            let [climb_m, descent_m] = self.climb_and_descent_m(from, to);
            let way = |up_m, down_m| self.rover.drive(length_m, up_m, down_m, speed_m_s);
            each(to, [way(climb_m, descent_m), way(descent_m, climb_m)]);
        };
        if !self.has_speeds() {
            return drive(from, to, self.rover.speed_m_s);
        }
        // A line through a pixel's corner is in that pixel for no length at all.
        let parts = parts_by_pixel(from, to).filter(|(begin, end)| end - begin > 1e-9).map(
            |(begin, end)| {
                let pixel = Pixel::containing(lerp(from, to, begin.midpoint(end)));
                (begin, self.speed_on(self.ground_types.get(pixel)))
            },
        );
        let mut changes = parts.dedup_by(|a, b| a.1 == b.1).peekable();
        let mut at = from;
        while let Some((_, speed_m_s)) = changes.next() {
            let end = changes.peek().map_or(to, |&(begin, _)| lerp(from, to, begin));
            drive(std::mem::replace(&mut at, end), end, speed_m_s);
        }
    }

    /// What a drive along a line takes.
    pub fn usage(&self, line: &[Position]) -> Usage {
        line.iter().tuple_windows().map(|(&from, &to)| self.usage_both_ways(from, to)[0]).sum()
    }

    /// The tilt of a vehicle that stands at a position, by the plane through the heights under it.
    /// It is 0 on ground that is taken as flat, and NaN where a height is missing.
    pub fn tilt_deg(&self, at: Position) -> f64 {
        match &self.elevation {
            Elevation::Unknown => 0.0,
            Elevation::AlongLegs(slopes) => {
                slopes.slope_deg(Pixel::containing(at)).unwrap_or(f64::NAN)
            }
            Elevation::Model(heights) => {
                // A position on an edge stands on the pixels to both sides.
                let [x, y] = heights.warp().forward(at);
                let corners = [-1e-6, 1e-6].into_iter().cartesian_product([-1e-6, 1e-6]);
                let pixels = corners.map(|(dx, dy)| heights.index_at([x + dx, y + dy])).dedup();
                let tilts =
                    pixels.map(|at| at.map_or(f64::NAN, |at| self.pixel_tilt_deg(heights, at)));
                tilts.fold(0.0, |most, tilt| if tilt.is_nan() || tilt > most { tilt } else { most })
            }
        }
    }

    /// The ground along a line, at each pixel of the terrain model that it crosses.
    pub fn profile(&self, line: &[Position]) -> Option<Vec<ProfilePoint>> {
        let heights = self.heights()?;
        let (mut points, mut distance_m) = (Vec::new(), 0.0);
        let mut add = |at: Position, distance_m| {
            let tilt = heights.index_at(at).map(|index| self.pixel_tilt_deg(heights, index));
            let (height_m, tilt_deg) = (heights.height_at(at), tilt.unwrap_or(f64::NAN));
            points.push(ProfilePoint { distance_m, height_m, tilt_deg });
        };
        add(heights.warp().forward(*line.first()?), 0.0);
        for (&from, &to) in line.iter().tuple_windows() {
            let pieces = heights.warp().pieces(from, to).collect_vec();
            let piece_m = self.ruler.distance_m(from, to) / pieces.len() as f64;
            for (a, b) in pieces {
                for share in parts_by_pixel(a, b).map(|(begin, end)| begin.midpoint(end)) {
                    add(lerp(a, b, share), distance_m + share * piece_m);
                }
                distance_m += piece_m;
            }
        }
        add(heights.warp().forward(*line.last()?), distance_m);
        Some(points)
    }

    /// The tilt on one pixel of the terrain model, straight from its definition.
    pub(super) fn pixel_tilt_deg(&self, heights: &HeightGrid, index: [usize; 2]) -> f64 {
        let radii = heights.radii(&self.ruler, self.rover.footprint_m);
        let Some([across, down]) = heights.under(index, radii).map(fitted_rises) else {
            return f64::NAN;
        };
        let squared_gradient = heights.shape(&self.ruler, index).squared_gradient();
        squared_gradient(across, down).sqrt().atan().to_degrees()
    }

    /// Whether a position is in the area. A path along its edge may follow cells that reach over it.
    pub(super) fn covers(&self, at: Position) -> bool {
        let [across_m, down_m] = self.ruler.pixel_size_m(self.area.middle());
        let slack = match self.heights() {
            Some(heights) => heights.pixel_size_m(&self.ruler) / across_m.min(down_m) + 1.0,
            None => super::grid::scene_block(self) - 1.0,
        };
        let within = |at: f64, range: Range<u32>| {
            (f64::from(range.start) - slack..=f64::from(range.end) + slack).contains(&at)
        };
        self.area.pixel_at(at).is_some()
            || (within(at[0], self.area.cols()) && within(at[1], self.area.rows()))
    }

    /// One resource's share of a straight drive, without the work that the others take.
    pub(super) fn cost(&self, from: Position, to: Position, resource: Resource) -> f64 {
        match resource {
            Resource::Distance => self.ruler.distance_m(from, to),
            _ => self.usage_both_ways(from, to)[0].of(resource),
        }
    }

    pub(super) fn has_speeds(&self) -> bool {
        !self.ground_types.is_empty() && self.speeds_m_s.iter().any(Option::is_some)
    }

    pub(super) fn fastest_m_s(&self) -> f64 {
        let speeds = self.speeds_m_s.iter().flatten().filter(|_| self.has_speeds());
        speeds.copied().fold(self.rover.speed_m_s, f64::max)
    }

    pub(super) fn speed_on(&self, ground_type: Label) -> f64 {
        let own =
            usize::from(ground_type).checked_sub(1).and_then(|at| *self.speeds_m_s.get(at)?);
        own.unwrap_or(self.rover.speed_m_s)
    }

    /// The stored leg between two positions, where only those are known.
    pub(super) fn stored_leg(&self, from: Position, to: Position) -> Option<LegSlope> {
        let Elevation::AlongLegs(slopes) = &self.elevation else { return None };
        slopes.leg(Pixel::containing(from), Pixel::containing(to))
    }

    fn climb_and_descent_m(&self, from: Position, to: Position) -> [f64; 2] {
        if let Some(heights) = self.heights() {
            return heights.climb_and_descent_m(from, to);
        }
        let leg = self.stored_leg(from, to).unwrap_or_default();
        [leg.climb_mm, leg.descent_mm].map(|mm| f64::from(mm) / 1e3)
    }
}

/// The rise over one column and over one row of the least-squares plane through some heights.
fn fitted_rises(heights_m: ArrayView2<'_, f32>) -> [f64; 2] {
    let middle = [heights_m.ncols(), heights_m.nrows()].map(|count| (count - 1) as f64 / 2.0);
    let (mut moments, mut inertias) = ([0.0; 2], [0.0; 2]);
    for ((row, col), &height_m) in heights_m.indexed_iter() {
        for (axis, at) in [col, row].into_iter().enumerate() {
            let arm = at as f64 - middle[axis];
            moments[axis] += arm * f64::from(height_m);
            inertias[axis] += arm * arm;
        }
    }
    [moments[0] / inertias[0], moments[1] / inertias[1]]
}
