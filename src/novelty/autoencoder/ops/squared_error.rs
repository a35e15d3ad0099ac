//! The reconstruction error, without the image-sized temporaries of stock operations.

use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Tensor};
use rayon::prelude::*;

use super::{floats, with_floats};

/// Floats to a task. Tasks do not depend on the threads, so neither does their sum.
const TASK: usize = 1 << 12;

/// The sum of squared differences. The `target` is taken as a constant.
pub fn squared_error(found: &Tensor, target: &Tensor) -> Result<Tensor> {
    assert_eq!(found.shape(), target.shape());
    found.contiguous()?.apply_op2(&target.detach().contiguous()?, SquaredError)
}

struct SquaredError;

impl CustomOp2 for SquaredError {
    fn name(&self) -> &'static str {
        "squared-error"
    }

    fn cpu_fwd(
        &self,
        found: &CpuStorage,
        found_layout: &Layout,
        target: &CpuStorage,
        target_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (found, target) = (floats(found, found_layout)?, floats(target, target_layout)?);
        let sums = found.par_chunks(TASK).zip(target.par_chunks(TASK)).map(|(found, target)| {
            let errors = found.iter().zip(target).map(|(found, target)| f64::from(found - target));
            errors.map(|error| error * error).sum::<f64>()
        });
        let sum = sums.collect::<Vec<_>>().into_iter().sum::<f64>();
        Ok((CpuStorage::F32(vec![sum as f32]), Shape::from(())))
    }

    fn bwd(
        &self,
        found: &Tensor,
        target: &Tensor,
        _: &Tensor,
        above: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let factor = 2.0 * above.to_scalar::<f32>()?;
        let gradient: Vec<_> = with_floats([found, target], |[found, target]| {
            found.iter().zip(target).map(|(found, target)| factor * (found - target)).collect()
        })?;
        Ok((Some(Tensor::from_vec(gradient, found.shape(), found.device())?), None))
    }
}
