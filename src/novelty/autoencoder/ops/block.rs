//! Batch norm, a 3 × 3 convolution, leaky ReLU and resampling as one candle operation.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp3, Layout as Strides, Result, Shape, Tensor};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::backward::Backward;
use super::filters::Filters;
use super::forward::Forward;
use super::gates::Gates;
use super::layout::Layout;
use super::winograd::{Doubling, Halving, Scheme};
use super::{Moments, floats, with_floats};

/// How a block changes the size of its images.
#[derive(Clone, Copy, Debug)]
pub enum Resample {
    /// Max pooling after the convolution.
    Halve,
    /// Nearest-neighbour upsampling before it.
    Double,
}

/// A block of the encoder or the decoder, on images indexed by tile, row, column and channel.
#[derive(Clone)]
pub struct Block {
    pub resample: Resample,
    /// Of the activation below zero; 1 makes the block linear.
    pub slope: f32,
    /// Indexed by row, column, input channel and output channel.
    pub kernel: Tensor,
    pub bias: Tensor,
}

impl Block {
    /// Normalises by the batch's own moments, which it also returns, and records the gradient.
    pub fn train(&self, images: &Tensor) -> Result<(Tensor, Moments)> {
        let (images, channels) = (images.contiguous()?, self.kernel.dim(2)?);
        let moments = with_floats([&images], |[values]| Moments::of(values, channels))?;
        let operation = self.operation(moments.clone(), true)?;
        let output = images.apply_op3_arc(&self.kernel, &self.bias, operation.into())?;
        Ok((output, moments))
    }

    /// Fixes the moments and transforms the kernel once, for any number of batches.
    pub fn freeze(&self, moments: &Moments) -> Result<Frozen> {
        Ok(Frozen {
            operation: self.operation(moments.clone(), false)?.into(),
            kernel: self.kernel.detach(),
            bias: self.bias.detach(),
        })
    }

    /// The operation in the widest vectors that this processor has.
    fn operation(&self, moments: Moments, learns: bool) -> Result<Operation> {
        struct Choice<'a>(&'a Block, Moments, bool);
        impl WithSimd for Choice<'_> {
            type Output = Result<Operation>;

            fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
                self.0.operation_in(simd, self.1, self.2)
            }
        }
        Arch::new().dispatch(Choice(self, moments, learns))
    }

    pub(super) fn operation_in<S: Simd>(
        &self,
        simd: S,
        moments: Moments,
        learns: bool,
    ) -> Result<Operation> {
        Ok(match self.resample {
            Resample::Halve => Box::new(Fused::<S, Halving>::new(simd, self, moments, learns)?),
            Resample::Double => Box::new(Fused::<S, Doubling>::new(simd, self, moments, learns)?),
        })
    }
}

type Operation = Box<dyn CustomOp3 + Send + Sync>;

/// A block that no longer learns.
pub struct Frozen {
    operation: Arc<Operation>,
    kernel: Tensor,
    bias: Tensor,
}

impl Frozen {
    pub fn apply(&self, images: &Tensor) -> Result<Tensor> {
        let images = images.detach().contiguous()?;
        images.apply_op3_arc(&self.kernel, &self.bias, self.operation.clone())
    }
}

struct Fused<S: Simd, W> {
    simd: S,
    scheme: PhantomData<fn() -> W>,
    slope: f32,
    moments: Moments,
    kept: Kept<S>,
}

/// What outlasts a forward pass.
enum Kept<S: Simd> {
    /// For the backward pass of a block that learns.
    Gates(OnceLock<Vec<Gates<S>>>),
    /// For the next batch of a frozen one.
    Filters(Filters),
}

impl<S: Simd, W: Scheme> Fused<S, W> {
    fn new(simd: S, block: &Block, moments: Moments, learns: bool) -> Result<Self> {
        let inputs = block.kernel.dim(2)?;
        let transform = |[kernel]: [&[f32]; 1]| Filters::new::<S, W>(simd, kernel, inputs);
        let kept = if learns {
            Kept::Gates(OnceLock::new())
        } else {
            Kept::Filters(with_floats([&block.kernel], transform)?)
        };
        Ok(Self { simd, scheme: PhantomData, slope: block.slope, moments, kept })
    }

    fn layout(&self, images: &Shape, kernel: &Shape) -> Result<Layout<S, W>> {
        let ((_, rows, columns, channels), (.., inputs, outputs)) =
            (images.dims4()?, kernel.dims4()?);
        assert_eq!((rows, channels), (columns, inputs));
        Ok(Layout::new(self.simd, rows, inputs, outputs))
    }
}

impl<S: Simd, W: Scheme> CustomOp3 for Fused<S, W> {
    fn name(&self) -> &'static str {
        "block"
    }

    fn cpu_fwd(
        &self,
        images: &CpuStorage,
        image_strides: &Strides,
        kernel: &CpuStorage,
        kernel_strides: &Strides,
        bias: &CpuStorage,
        bias_strides: &Strides,
    ) -> Result<(CpuStorage, Shape)> {
        let layout = self.layout(image_strides.shape(), kernel_strides.shape())?;
        let side = layout.output_side();
        let shape = Shape::from((image_strides.dim(0)?, side, side, layout.outputs));
        let (images, kernel) = (floats(images, image_strides)?, floats(kernel, kernel_strides)?);
        let (bias, inputs) = (floats(bias, bias_strides)?, layout.inputs);
        let forward = Forward { layout, moments: &self.moments, bias, slope: self.slope };
        let output = match &self.kept {
            Kept::Filters(filters) => forward.run(filters, images, false).0,
            Kept::Gates(kept) => {
                let filters = Filters::new::<S, W>(self.simd, kernel, inputs);
                let (output, gates) = forward.run(&filters, images, true);
                kept.get_or_init(|| gates);
                output
            }
        };
        Ok((CpuStorage::F32(output), shape))
    }

    fn bwd(
        &self,
        images: &Tensor,
        kernel: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        above: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let Kept::Gates(gates) = &self.kept else {
            return Err(candle_core::Error::BackwardNotSupported { op: self.name() });
        };
        let layout = self.layout(images.shape(), kernel.shape())?;
        let tensors = [images, kernel, &above.contiguous()?];
        let gradients = with_floats(tensors, |[input, kernel, output_gradient]| {
            let transposed = images.track_op().then(|| {
                let kernel = exchange_channels(kernel, layout.inputs, layout.outputs);
                Filters::new::<S, W>(self.simd, &kernel, layout.outputs)
            });
            let backward = Backward {
                layout,
                moments: &self.moments,
                transposed: transposed.as_ref(),
                slope: self.slope,
                input,
                gates: gates.get().expect("the forward pass has run"),
                output_gradient,
            };
            let mut gradients = backward.run();
            if let Some(gradient) = &mut gradients.normalised {
                self.moments.backward(input, gradient);
            }
            gradients
        })?;
        let like =
            |values, tensor: &Tensor| Tensor::from_vec(values, tensor.shape(), tensor.device());
        Ok((
            gradients.normalised.map(|values| like(values, images)).transpose()?,
            Some(like(gradients.kernel, kernel)?),
            Some(like(gradients.bias, bias)?),
        ))
    }
}

fn exchange_channels(kernel: &[f32], inputs: usize, outputs: usize) -> Vec<f32> {
    let mut exchanged = vec![0.0; kernel.len()];
    let taps = exchanged.par_chunks_mut(inputs * outputs).zip(kernel.par_chunks(inputs * outputs));
    taps.for_each(|(to, from)| {
        let mut to = faer::MatMut::from_column_major_slice_mut(to, inputs, outputs);
        to.copy_from(faer::MatRef::from_row_major_slice(from, inputs, outputs));
    });
    exchanged
}
