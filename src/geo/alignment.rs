use ndarray::{Array2, Axis};

use super::grid::apply;
use crate::{Error, Result};

/// A control point: one feature, at two positions in the scene's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie {
    /// Where the layer shows it, before any alignment.
    pub shown: [f64; 2],
    /// Where it is in the scene.
    pub truly: [f64; 2],
}

/// What control points say about a layer that is off. One shifts it, two also turn and scale it,
/// and more fit an affine map by least squares, unless they lie nearly on a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    shown_from_true: [f64; 6],
}

/// Points whose spread across their line is a smaller share of that along it say too little of shear.
const LEAST_ROUNDNESS: f64 = 0.1;

impl Default for Alignment {
    fn default() -> Self {
        Self { shown_from_true: [0.0, 1.0, 0.0, 0.0, 0.0, 1.0] }
    }
}

impl Alignment {
    /// The most control points that a layer may have.
    pub const MAX_TIES: usize = 64;

    /// Fails if the points would fold the layer flat.
    pub fn new(ties: &[Tie]) -> Result<Self> {
        if ties.len() > Self::MAX_TIES {
            return Err(Error::invalid(format!(
                "a layer has at most {} control points",
                Self::MAX_TIES
            )));
        }
        let centred = |end: fn(&Tie) -> [f64; 2]| {
            let points = Array2::from(ties.iter().map(end).collect::<Vec<_>>());
            points.mean_axis(Axis(0)).map(|mean| (&points - &mean, mean))
        };
        let Some(((from, from_mean), (to, to_mean))) =
            centred(|tie| tie.truly).zip(centred(|tie| tie.shown))
        else {
            return Ok(Self::default());
        };
        let (spread, cross) = (from.t().dot(&from), to.t().dot(&from));
        let (trace, area) = (spread.diag().sum(), determinant(&spread));
        let linear = if area > (LEAST_ROUNDNESS * trace).powi(2) {
            let adjugate = ndarray::array![
                [spread[[1, 1]], -spread[[0, 1]]],
                [-spread[[1, 0]], spread[[0, 0]]]
            ];
            cross.dot(&adjugate) / area
        } else if trace > 0.0 {
            let (cos, sin) = (cross.diag().sum() / trace, (cross[[1, 0]] - cross[[0, 1]]) / trace);
            ndarray::array![[cos, -sin], [sin, cos]]
        } else {
            Array2::eye(2)
        };
        let shift = to_mean - linear.dot(&from_mean);
        if !(determinant(&linear).abs() > 1e-9 && shift.sum().is_finite()) {
            return Err(Error::invalid("these control points would fold the layer flat"));
        }
        Ok(Self {
            shown_from_true: [
                shift[0],
                linear[[0, 0]],
                linear[[0, 1]],
                shift[1],
                linear[[1, 0]],
                linear[[1, 1]],
            ],
        })
    }

    /// Where the layer, before alignment, shows what lies at a position of the scene.
    pub fn shown(&self, truly: [f64; 2]) -> [f64; 2] {
        apply(&self.shown_from_true, truly)
    }

    /// How far the alignment misses a control point, in the scene's pixels.
    pub fn miss(&self, tie: Tie) -> f64 {
        let [x, y] = self.shown(tie.truly);
        (x - tie.shown[0]).hypot(y - tie.shown[1])
    }
}

fn determinant(matrix: &Array2<f64>) -> f64 {
    matrix[[0, 0]] * matrix[[1, 1]] - matrix[[0, 1]] * matrix[[1, 0]]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(truth: impl Fn([f64; 2]) -> [f64; 2], points: &[[f64; 2]]) {
        let ties: Vec<_> = points.iter().map(|&truly| Tie { truly, shown: truth(truly) }).collect();
        let elsewhere = Tie { truly: [-70.0, 900.0], shown: truth([-70.0, 900.0]) };
        assert!(Alignment::new(&ties).unwrap().miss(elsewhere) < 1e-9);
    }

    #[test]
    fn points_fix_as_much_as_they_can() {
        let turned = |[x, y]: [f64; 2]| [0.9 * x - 0.2 * y + 5.0, 0.2 * x + 0.9 * y];
        check(|at| at, &[]);
        check(|[x, y]| [x + 3.0, y - 4.0], &[[10.0, 20.0]]);
        check(turned, &[[10.0, 20.0], [300.0, 40.0]]);
        check(turned, &[[0.0, 0.0], [100.0, 101.0], [200.0, 200.0]]);
        check(
            |[x, y]| [1.1 * x + 0.3 * y, 0.8 * y - 7.0],
            &[[0.0, 0.0], [90.0, 5.0], [40.0, 80.0]],
        );
    }

    #[test]
    fn one_feature_cannot_be_in_two_places() {
        let ties = [[0.0, 0.0], [50.0, 0.0]].map(|truly| Tie { truly, shown: [9.0, 9.0] });
        assert!(Alignment::new(&ties).is_err());
    }
}
