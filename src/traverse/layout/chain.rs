use itertools::Itertools;

use crate::geo::{Pixel, lerp};
use crate::terrain::{DriveGrid, Position, distance_to_line, parts_by_pixel};
use crate::traverse::{Site, Sites};

/// A path that is cut into legs at sites along it.
pub struct Chain {
    /// The ends of each leg, and its line with both ends.
    pub pieces: Vec<([Site; 2], Vec<Position>)>,
}

/// Sites on a path are at least this many steps of the lattice apart.
const LEAST_STEPS: f64 = 0.9;
/// A site is a pixel's centre, so the path bends to it, by at most this many radians. That adds
/// about a thousandth to its length.
const MOST_BEND: f64 = 0.04;

impl Chain {
    /// A path between two sites, as one leg.
    pub fn whole(path: &[Position], sites: &mut Sites) -> Self {
        let ends = [path[0], path[path.len() - 1]].map(|end| sites.add(Pixel::containing(end)));
        Self { pieces: vec![(ends, path.to_vec())] }
    }

    /// A path between two sites, with more added along it about a step of the lattice apart.
    pub fn along(path: &[Position], sites: &mut Sites, grid: &DriveGrid) -> Self {
        let step = sites.lattice().step().map(f64::from);
        let steps =
            |a: Position, b: Position| ((a[0] - b[0]) / step[0]).hypot((a[1] - b[1]) / step[1]);
        let pixels = |a: Position, b: Position| (a[0] - b[0]).hypot(a[1] - b[1]);
        let end = path[path.len() - 1];
        let (mut line, mut pieces) = (vec![path[0]], Vec::new());
        for (&from, &to) in path.iter().tuple_windows() {
            for (enters, leaves) in parts_by_pixel(from, to) {
                let centre = Pixel::containing(lerp(from, to, enters.midpoint(leaves))).centre();
                let before = line[line.len() - 1];
                let room = pixels(line[0], centre).min(pixels(centre, end));
                if steps(line[0], centre) >= LEAST_STEPS
                    && steps(centre, end) >= LEAST_STEPS / 2.0
                    && distance_to_line(centre, from, to) <= MOST_BEND * room
                    && grid.is_clear(before, centre)
                    && grid.is_clear(centre, to)
                {
                    line.push(centre);
                    line.dedup();
                    pieces.extend(Self::whole(&line, sites).pieces);
                    line = vec![centre];
                }
            }
            line.push(to);
        }
        line.dedup();
        pieces.extend(Self::whole(&line, sites).pieces);
        Self { pieces }
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.pieces.iter().flat_map(|(ends, _)| *ends).dedup()
    }
}
