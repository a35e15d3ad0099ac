//! The custom operations against candle's stock ones in double precision, values and gradients.

use candle_core::{DType, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use pulp::{Scalar, Scalar512b, Simd};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::novelty::autoencoder::objective::normal;

/// Tiles, side, channels in and channels out: odd and thin widths, part strips and several tasks.
const SHAPES: [[usize; 4]; 5] =
    [[5, 32, 3, 16], [9, 8, 16, 3], [35, 4, 5, 40], [1, 4, 1, 1], [2, 16, 18, 7]];

/// Pools by `reshape` and `max` and upsamples by broadcasting, as candle 0.11 gets the gradients
/// of `max_pool2d` and `upsample_nearest2d` wrong.
fn stock(block: &Block, images: &Tensor) -> Result<Tensor> {
    let wide = |tensor: &Tensor| tensor.to_dtype(DType::F64);
    let images = wide(images)?.permute((0, 3, 1, 2))?;
    let centred = images.broadcast_sub(&images.mean_keepdim((0, 2, 3))?)?;
    let deviation = (centred.sqr()?.mean_keepdim((0, 2, 3))? + 1e-5)?.sqrt()?;
    let mut images = centred.broadcast_div(&deviation)?;
    let (tiles, inputs, side, _) = images.dims4()?;
    if let Resample::Double = block.resample {
        let spread = images.reshape((tiles, inputs, side, 1, side, 1))?;
        let doubled = spread.broadcast_as((tiles, inputs, side, 2, side, 2))?;
        images = doubled.reshape((tiles, inputs, 2 * side, 2 * side))?;
    }
    let kernel = wide(&block.kernel)?.permute((3, 2, 0, 1))?.contiguous()?;
    let sums = images.contiguous()?.conv2d(&kernel, 1, 1, 1, 1)?;
    let sums = sums.broadcast_add(&wide(&block.bias)?.reshape((1, (), 1, 1))?)?;
    let mut images = candle_nn::ops::leaky_relu(&sums, block.slope.into())?;
    if let Resample::Halve = block.resample {
        let squares = images.reshape((tiles, kernel.dim(0)?, side / 2, 2, side / 2, 2))?;
        images = squares.max(5)?.max(3)?;
    }
    images.permute((0, 2, 3, 1))?.to_dtype(DType::F32)
}

fn in_vectors_of(simd: impl Simd, block: &Block, images: &Tensor) -> Result<Tensor> {
    let moments = block.train(images)?.1;
    images.apply_op3_arc(
        &block.kernel,
        &block.bias,
        block.operation_in(simd, moments, true)?.into(),
    )
}

#[track_caller]
fn assert_close(found: &Tensor, expected: &Tensor) {
    let largest = |values: Tensor| values.abs()?.max_all()?.to_scalar::<f32>();
    let error = largest((found - expected).unwrap()).unwrap();
    let size = largest(expected.clone()).unwrap();
    assert!(error <= 1e-4 * size, "off by {error} in {size}, shape {:?}", found.shape());
}

#[test]
fn blocks_match_stock_operations_at_every_vector_width() -> Result<()> {
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    for resample in [Resample::Halve, Resample::Double] {
        for [tiles, side, inputs, outputs] in SHAPES {
            let side = if let Resample::Double = resample { side / 2 } else { side };
            let mut variable = |shape: &[usize]| {
                Var::from_tensor(&normal(&shape.into(), random)?.affine(0.5, 0.1)?)
                    .map(Var::into_inner)
            };
            let images = variable(&[tiles, side, side, inputs])?;
            let (kernel, bias) = (variable(&[3, 3, inputs, outputs])?, variable(&[outputs])?);
            let block = Block { resample, slope: 0.2, kernel, bias };
            let expected = stock(&block, &images)?;
            let weights = normal(expected.shape(), random)?;
            let expected_gradients = (&expected * &weights)?.sum_all()?.backward()?;

            let (native, moments) = block.train(&images)?;
            assert_close(&block.freeze(&moments)?.apply(&images)?, &expected);
            let scalar = in_vectors_of(Scalar, &block, &images)?;
            for found in [native, scalar, in_vectors_of(Scalar512b, &block, &images)?] {
                assert_close(&found, &expected);
                let gradients = (&found * &weights)?.sum_all()?.backward()?;
                for input in [&images, &block.kernel, &block.bias] {
                    let expected = expected_gradients.get(input).unwrap();
                    assert_close(gradients.get(input).unwrap(), expected);
                }
            }
        }
    }
    Ok(())
}

#[test]
fn squared_error_matches_stock_operations() -> Result<()> {
    let random = &mut Pcg64Mcg::seed_from_u64(2);
    let [a, b] = [(); 2].map(|()| normal(&(3, 5001).into(), random).unwrap());
    assert_close(&squared_error(&a, &b)?, &(a - b)?.sqr()?.sum_all()?);
    Ok(())
}

#[test]
fn adam_matches_the_stock_optimiser() -> Result<()> {
    let random = &mut Pcg64Mcg::seed_from_u64(3);
    let start = normal(&(3, 7001).into(), random)?;
    let (found, expected) = (Var::from_tensor(&start)?, Var::from_tensor(&start)?);
    let settings = ParamsAdamW { lr: 0.1, ..ParamsAdamW::default() };
    let mut fused = Adam::new(vec![found.clone()], settings.clone())?;
    let mut stock = AdamW::new(vec![expected.clone()], settings)?;
    for _ in 0..5 {
        let weights = normal(start.shape(), random)?;
        fused.backward_step(&found.mul(&weights)?.sum_all()?)?;
        stock.backward_step(&expected.mul(&weights)?.sum_all()?)?;
    }
    assert_close(&found, &expected);
    Ok(())
}

#[test]
fn a_small_variance_survives_a_large_mean() {
    let values: Vec<f32> = (0..50_000).map(|at| 1000.0 + (at % 2) as f32).collect();
    let moments = Moments::of(&values, 1);
    assert_eq!(moments.mean, [1000.5]);
    assert!((moments.scale[0] - 2.0).abs() < 1e-3);
}
