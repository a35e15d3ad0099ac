use itertools::{Itertools, iproduct};

use super::line::floor;
use super::{HALF_TURN, HEADINGS, Position};
use crate::geo::{PixelRect, Ruler, lerp};

/// Maps positions in an area of the scene to those in another grid, and back.
///
/// It interpolates between the nodes of a mesh, as projecting each position would be too slow. Two
/// grids of one projection need only the four corners.
#[derive(Clone, Debug, PartialEq)]
pub struct Warp {
    area: PixelRect,
    /// The parts of each side of the area.
    parts: usize,
    nodes: Vec<Position>,
}

/// The meshes that are tried, each with the error that it may have, in the other grid's pixels.
const MESHES: [(usize, f64); 4] = [(1, 1e-3), (16, 1e-3), (64, 2e-3), (256, 2e-2)];

impl Warp {
    /// Follows `exact`, unless that jumps or bends too sharply within the area.
    pub fn following(area: PixelRect, exact: impl Fn(Position) -> Position) -> Option<Self> {
        MESHES.into_iter().find_map(|(parts, tolerance)| {
            let warp = Self::from_nodes(area, mesh(area, parts).map(&exact).collect())?;
            let is_near = |at| {
                let ([x0, y0], [x1, y1]) = (warp.forward(at), exact(at));
                (x0 - x1).hypot(y0 - y1) <= tolerance
            };
            mesh(area, (2 * parts).max(8)).all(is_near).then_some(warp)
        })
    }

    /// The warp that has these [`nodes`](Self::nodes), if they make a mesh that is not flat.
    pub fn from_nodes(area: PixelRect, nodes: Vec<Position>) -> Option<Self> {
        let parts = nodes.len().isqrt().checked_sub(1).filter(|&parts| parts > 0)?;
        let warp = Self { area, parts, nodes };
        let is_whole = warp.nodes.len() == (parts + 1).pow(2)
            && warp.nodes.as_flattened().iter().all(|at| at.is_finite())
            && warp.backward([0.0; 2]).iter().all(|at| at.is_finite());
        is_whole.then_some(warp)
    }

    /// The area of the scene that its mesh covers.
    pub fn area(&self) -> PixelRect {
        self.area
    }

    /// Where the nodes of its square mesh lie in the other grid, row by row.
    pub fn nodes(&self) -> &[Position] {
        &self.nodes
    }

    /// The other grid's position for one of the scene.
    pub fn forward(&self, at: Position) -> Position {
        self.with_slopes(at).0
    }

    /// The scene's position for one of the other grid, by Newton's method.
    pub fn backward(&self, target: Position) -> Position {
        let mut at = self.area.middle();
        for _ in 0..if self.parts == 1 { 2 } else { 6 } {
            let ([x, y], [[ax, ay], [bx, by]]) = self.with_slopes(at);
            let (dx, dy, determinant) = (target[0] - x, target[1] - y, ax * by - ay * bx);
            at[0] += (dx * by - dy * bx) / determinant;
            at[1] += (ax * dy - ay * dx) / determinant;
        }
        at
    }

    /// The warp to a grid that is shifted or scaled from this one's.
    pub(super) fn then(&self, change: impl Fn(Position) -> Position) -> Self {
        Self { nodes: self.nodes.iter().copied().map(change).collect(), ..*self }
    }

    /// A straight line of the scene as the other grid has it, in pieces that are straight there.
    pub(super) fn pieces(
        &self,
        a: Position,
        b: Position,
    ) -> impl Iterator<Item = (Position, Position)> {
        let [across, down] = self.part_size();
        let parts = ((a[0] - b[0]) / across).abs().max(((a[1] - b[1]) / down).abs());
        let count = if self.parts == 1 { 1 } else { (2.0 * parts) as usize + 1 };
        let point = move |index| self.forward(lerp(a, b, index as f64 / count as f64));
        (0..=count).map(point).tuple_windows()
    }

    /// The metres from a position of the other grid to its neighbours on the first four headings.
    pub(super) fn step_lengths_m(&self, ruler: &Ruler, at: Position) -> [f64; HALF_TURN] {
        let here = self.backward(at);
        let (_, [[ax, ay], [bx, by]]) = self.with_slopes(here);
        let half = 0.5 / (ax * by - ay * bx);
        std::array::from_fn(|heading| {
            let [dx, dy] = HEADINGS[heading].map(|offset| offset as f64);
            let [x, y] = [half * (dx * by - dy * bx), half * (ax * dy - ay * dx)];
            ruler.distance_m([here[0] - x, here[1] - y], [here[0] + x, here[1] + y])
        })
    }

    /// How far the pixel of the scene at a position reaches from its centre in the other grid.
    pub(super) fn half_pixel(&self, at: Position) -> [f64; 2] {
        let (_, [across, down]) = self.with_slopes(at);
        [0, 1].map(|axis| (across[axis].abs() + down[axis].abs()) / 2.0)
    }

    /// A position in the other grid, and what a pixel across and a pixel down add to it.
    fn with_slopes(&self, at: Position) -> (Position, [[f64; 2]; 2]) {
        let (origin, size) = ([self.area.col, self.area.row], self.part_size());
        let [(col, right), (row, down)] = [0, 1].map(|axis| {
            let along = (at[axis] - f64::from(origin[axis])) / size[axis];
            let part = floor(along).clamp(0, self.parts as isize - 1);
            (part as usize, along - part as f64)
        });
        let node = |right, down| self.nodes[(row + down) * (self.parts + 1) + col + right];
        let [top, bottom] = [0, 1].map(|side| lerp(node(0, side), node(1, side), right));
        let [left, far] = [0, 1].map(|side| lerp(node(side, 0), node(side, 1), down));
        let slope = |a: Position, b: Position, run: f64| [(b[0] - a[0]) / run, (b[1] - a[1]) / run];
        (lerp(top, bottom, down), [slope(left, far, size[0]), slope(top, bottom, size[1])])
    }

    fn part_size(&self) -> [f64; 2] {
        [self.area.width, self.area.height].map(|side| f64::from(side) / self.parts as f64)
    }
}

fn mesh(area: PixelRect, parts: usize) -> impl Iterator<Item = Position> {
    let along = move |first: u32, side: u32, node: usize| {
        f64::from(first) + f64::from(side) * node as f64 / parts as f64
    };
    iproduct!(0..=parts, 0..=parts).map(move |(row, col)| {
        [along(area.col, area.width, col), along(area.row, area.height, row)]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bent_map_is_followed_both_ways_and_a_torn_one_is_refused() {
        let area = PixelRect { col: 10, row: 20, width: 500, height: 300 };
        let bent = |[x, y]: Position| [2.0 * x + 1e-5 * y * y, 0.3 * x - y];
        let warp = Warp::following(area, bent).unwrap();
        let [x, y] = warp.backward(bent([123.4, 234.5]));
        assert!((x - 123.4).hypot(y - 234.5) < 2e-3);
        assert_eq!(Warp::following(area, |[x, y]| [x % 360.0, y]), None);
    }
}
