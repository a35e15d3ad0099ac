//! The scene's classifier, put to spectra that were taken on the ground.
//!
//! Their brightness is that of the light, the slope and the reference panel as much as the rock's,
//! so it is integrated out. So are the bands that they lack.

use ndarray::{Array1, Array2, Axis, s};

use super::eigen::eigen;
use crate::Result;

/// Gaussians in the principal components of a scene.
#[derive(Clone)]
pub(super) struct FieldClassifier {
    /// The scene's mean spectrum.
    pub mean: Array1<f64>,
    /// Components × bands, orthonormal.
    pub components: Array2<f64>,
    pub classes: Vec<FieldClass>,
}

/// One mineral's Gaussian.
#[derive(Clone)]
pub(super) struct FieldClass {
    pub reading: usize,
    /// Its component scores.
    pub mean: Array1<f64>,
    /// Takes scores from the mean to axes in which the covariance is the identity.
    pub whitening: Array2<f64>,
    /// -2 log(prior × density) at the mean, less a constant.
    pub least_loss: f64,
}

/// A spectrum that is further than this from all that a mineral could look like is not that mineral.
/// It is twice the usual limit of spectral angle mapping, as ground and orbit never quite agree.
const WIDEST_ANGLE_RAD: f64 = 0.2;
/// How many times its usual distance from its mean a mineral's spectrum could lie.
const WIDEST_SPREAD: f64 = 3.0;

impl FieldClassifier {
    /// The marginal of each Gaussian over the bands at these places.
    pub fn on(&self, present: &[usize]) -> Result<Self> {
        /// A direction with less of itself than this in those bands is rounding error.
        const LEAST_SHARE: f64 = 1e-3;
        if present.len() == self.mean.len() {
            return Ok(self.clone());
        }
        let cut = self.components.select(Axis(1), present);
        let (shares, axes) = eigen(cut.dot(&cut.t()).view())?;
        let kept = shares.iter().take_while(|&&share| share > LEAST_SHARE).count().max(1);
        let (shares, axes) = (shares.slice(s![..kept]), axes.slice(s![..kept, ..]));
        let components = axes.dot(&cut) / shares.sqrt().insert_axis(Axis(1));
        let new_from_old = components.dot(&cut.t());

        let spreads = self.classes.iter().map(FieldClass::spread).collect::<Result<Vec<_>>>()?;
        // What lies outside the components now leaks into them. The weakest is all but such noise.
        let variances = spreads.iter().map(|(covariance, _)| covariance.diag());
        let sums = variances.fold(Array1::zeros(cut.nrows()), |sums: Array1<f64>, own| sums + own);
        let noise = sums.into_iter().fold(f64::INFINITY, f64::min) / spreads.len() as f64;
        let leak = Array2::from_diag(&shares.mapv(|share| noise * (1.0 - share).max(0.0)));
        let marginal =
            |(class, (covariance, log_determinant)): (&FieldClass, (Array2<f64>, f64))| {
                let covariance = new_from_old.dot(&covariance).dot(&new_from_old.t()) + &leak;
                let (variances, axes) = eigen(covariance.view())?;
                Ok(FieldClass {
                    reading: class.reading,
                    mean: new_from_old.dot(&class.mean),
                    least_loss: class.least_loss - log_determinant + variances.ln().sum(),
                    whitening: axes / variances.sqrt().insert_axis(Axis(1)),
                })
            };
        let classes = self.classes.iter().zip(spreads).map(marginal).collect::<Result<_>>()?;
        Ok(Self { mean: self.mean.select(Axis(0), present), components, classes })
    }

    /// The reading of a value in each band, unless they resemble no mineral.
    pub fn classify(&self, values: &Array1<f64>) -> Option<usize> {
        let (scores, origin) = (self.components.dot(values), self.components.dot(&self.mean));
        let dimensions = scores.len() as f64;
        let fits = self.classes.iter().map(|class| {
            // The density is integrated over the logarithm of the gain, by Laplace's method.
            let [whitened, centre] =
                [&scores, &(&origin + &class.mean)].map(|scores| class.whitening.dot(scores));
            let (own, shared) = (whitened.dot(&whitened), whitened.dot(&centre));
            let gain = (shared + (shared * shared + 4.0 * dimensions * own).sqrt()) / (2.0 * own);
            let distance = (whitened * gain - centre).pow2().sum();
            let width = (gain * gain * own + dimensions).ln();
            let loss = class.least_loss + distance - 2.0 * dimensions * gain.ln() + width;
            (loss, class, gain, distance)
        });
        let fits = fits.filter(|(loss, ..)| loss.is_finite());
        let (_, class, gain, distance) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let offset = scores * gain - origin - &class.mean;
        let credible = (WIDEST_SPREAD * (dimensions / distance).sqrt()).min(1.0);
        let nearest = &self.mean + &self.components.t().dot(&(offset * credible + &class.mean));
        let cosine = values.dot(&nearest) / (values.dot(values) * nearest.dot(&nearest)).sqrt();
        (cosine >= WIDEST_ANGLE_RAD.cos()).then_some(class.reading)
    }
}

impl FieldClass {
    /// Its covariance, and the logarithm of that's determinant.
    fn spread(&self) -> Result<(Array2<f64>, f64)> {
        let (precisions, axes) = eigen(self.whitening.t().dot(&self.whitening).view())?;
        Ok(((&axes.t() / &precisions).dot(&axes), -precisions.ln().sum()))
    }
}
