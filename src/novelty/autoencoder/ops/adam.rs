//! candle's `AdamW` as one operation in place, where the stock one makes fourteen new tensors.

use std::cell::RefCell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, Layout, Result, Var, bail};
use candle_nn::{Optimizer, ParamsAdamW};
use itertools::izip;
use rayon::prelude::*;

use super::floats;

/// Floats to a task.
const TASK: usize = 1 << 14;

pub struct Adam {
    variables: Vec<(Var, Averages)>,
    settings: ParamsAdamW,
    steps: i32,
}

/// The running means of a variable's gradient and of its square.
type Averages = RefCell<[Vec<f32>; 2]>;

impl Optimizer for Adam {
    type Config = ParamsAdamW;

    fn new(variables: Vec<Var>, settings: ParamsAdamW) -> Result<Self> {
        let with_averages = |variable: Var| {
            let zeros = vec![0.0; variable.elem_count()];
            (variable, RefCell::new([zeros.clone(), zeros]))
        };
        Ok(Self {
            variables: variables.into_iter().map(with_averages).collect(),
            settings,
            steps: 0,
        })
    }

    fn step(&mut self, gradients: &GradStore) -> Result<()> {
        self.steps += 1;
        for (variable, averages) in &self.variables {
            if let Some(gradient) = gradients.get(variable) {
                let update = Update { settings: &self.settings, steps: self.steps, averages };
                variable.inplace_op2(&gradient.contiguous()?, &update)?;
            }
        }
        Ok(())
    }

    fn learning_rate(&self) -> f64 {
        self.settings.lr
    }

    fn set_learning_rate(&mut self, rate: f64) {
        self.settings.lr = rate;
    }
}

struct Update<'a> {
    settings: &'a ParamsAdamW,
    steps: i32,
    averages: &'a Averages,
}

impl InplaceOp2 for Update<'_> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn cpu_fwd(
        &self,
        values: &mut CpuStorage,
        _: &Layout,
        gradient: &CpuStorage,
        gradient_layout: &Layout,
    ) -> Result<()> {
        // A variable always has its storage to itself.
        let CpuStorage::F32(values) = values else {
            bail!("a variable is not in single precision")
        };
        let &ParamsAdamW { lr, beta1, beta2, eps, weight_decay } = self.settings;
        let stride = (lr / (1.0 - beta1.powi(self.steps))) as f32;
        let unbias = (1.0 - beta2.powi(self.steps)).recip() as f32;
        let [gain1, gain2, eps, kept] =
            [1.0 - beta1, 1.0 - beta2, eps, 1.0 - lr * weight_decay].map(|x| x as f32);

        let [means, squares] = &mut *self.averages.borrow_mut();
        let parts = (
            values.par_chunks_mut(TASK),
            floats(gradient, gradient_layout)?.par_chunks(TASK),
            means.par_chunks_mut(TASK),
            squares.par_chunks_mut(TASK),
        );
        parts.into_par_iter().for_each(move |(values, gradient, means, squares)| {
            for (value, gradient, mean, square) in izip!(values, gradient, means, squares) {
                *mean += gain1 * (gradient - *mean);
                *square += gain2 * (gradient * gradient - *square);
                *value = *value * kept - stride * *mean / ((*square * unbias).sqrt() + eps);
            }
        });
        Ok(())
    }
}
