//! What is drivable, straight from its definition.

use std::path::Path;

use itertools::{Itertools, iproduct};
use ndarray::Array2;
use serde_json::Value;

/// A row and a column.
pub type At = [usize; 2];

pub struct Judge {
    pub heights_m: Array2<f32>,
    pub size_m: f64,
    pub limit_deg: f64,
}

impl Judge {
    /// Takes the file's metres at their word.
    pub fn of_file(path: impl AsRef<Path>, limit_deg: f64) -> Self {
        let dataset = gdal::Dataset::open(path).unwrap();
        let band = dataset.rasterband(1).unwrap();
        let stored = band.read_band_as::<f32>().unwrap().to_array().unwrap();
        let is_void = |height: f32| band.no_data_value() == Some(height.into());
        let heights_m = stored.mapv(|height| if is_void(height) { f32::NAN } else { height });
        Self { heights_m, size_m: dataset.geo_transform().unwrap()[1], limit_deg }
    }

    /// Under a vehicle of 2 m.
    pub fn tilt_deg(&self, [row, col]: At) -> f64 {
        let (radius, (rows, cols)) = (((1.0 / self.size_m) as usize).max(1), self.heights_m.dim());
        let (row, col) =
            (row.clamp(radius, rows - 1 - radius), col.clamp(radius, cols - 1 - radius));
        let (mut east, mut south, mut inertia) = (0.0, 0.0, 0.0);
        for (down, across) in iproduct!(0..=2 * radius, 0..=2 * radius) {
            let height = f64::from(self.heights_m[[row + down - radius, col + across - radius]]);
            let [x, y] = [across, down].map(|offset| (offset as f64 - radius as f64) * self.size_m);
            (east, south, inertia) = (east + x * height, south + y * height, inertia + x * x);
        }
        (f64::hypot(east, south) / inertia).atan().to_degrees()
    }

    pub fn is_drivable(&self, at: At) -> bool {
        self.tilt_deg(at) <= self.limit_deg
    }

    fn run_m(&self, a: At, b: At) -> f64 {
        self.size_m * (a[0].abs_diff(b[0]) as f64).hypot(a[1].abs_diff(b[1]) as f64)
    }

    fn is_gentle(&self, a: At, b: At) -> bool {
        let rise_m = f64::from(self.heights_m[a]) - f64::from(self.heights_m[b]);
        (rise_m.abs() / self.run_m(a, b)).atan().to_degrees() <= self.limit_deg
    }

    /// The pixels under a line of positions, sampled a hundred times to a pixel.
    pub fn under(line: &[[f64; 2]]) -> Vec<At> {
        let samples = line.iter().tuple_windows().flat_map(|(a, b)| {
            let count = (100.0 * (a[0] - b[0]).hypot(a[1] - b[1])) as usize + 1;
            // Off the even shares, so that no sample falls on a pixel's very corner.
            let shares = (0..count).map(move |index| (index as f64 + 0.37) / count as f64);
            shares.map(|share| [1, 0].map(|axis| (a[axis] + share * (b[axis] - a[axis])) as usize))
        });
        samples.dedup().collect()
    }

    pub fn allows(&self, line: &[[f64; 2]]) -> bool {
        let under = Self::under(line);
        under.iter().all(|&at| self.is_drivable(at))
            && under.iter().tuple_windows().all(|(&a, &b)| self.is_gentle(a, b))
    }

    pub fn length_m(&self, line: &[[f64; 2]]) -> f64 {
        line.iter()
            .tuple_windows()
            .map(|(a, b)| self.size_m * (a[0] - b[0]).hypot(a[1] - b[1]))
            .sum()
    }

    /// The length of the shortest way by eight neighbours to every pixel, by relaxing until nothing changes.
    pub fn lengths_from(&self, start: At) -> Array2<f64> {
        let (rows, cols) = self.heights_m.dim();
        let open = Array2::from_shape_fn((rows, cols), |(row, col)| self.is_drivable([row, col]));
        let mut lengths = Array2::from_elem((rows, cols), f64::INFINITY);
        lengths[start] = 0.0;
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(at @ [row, col]) = queue.pop_front() {
            let around = iproduct!(
                row.saturating_sub(1)..rows.min(row + 2),
                col.saturating_sub(1)..cols.min(col + 2)
            );
            for next in around.map(At::from).filter(|&next| next != at) {
                let length = lengths[at] + self.run_m(at, next);
                let corners = [at, next, [row, next[1]], [next[0], col]];
                if length < lengths[next] - 1e-9
                    && corners.iter().all(|&at| open[at])
                    && self.is_gentle(at, next)
                    && corners[2..].iter().any(|&corner| {
                        [at, next]
                            .into_iter()
                            .all(|end| end == corner || self.is_gentle(end, corner))
                    })
                {
                    lengths[next] = length;
                    queue.push_back(next);
                }
            }
        }
        lengths
    }
}

/// The `path` of a plan's JSON, as positions.
pub fn path_of(plan: &Value) -> Vec<[f64; 2]> {
    let path: Vec<[f64; 2]> = serde_json::from_value(plan["path"].clone()).unwrap();
    path.into_iter().map(|at| at.map(|at| at + 0.5)).collect()
}
