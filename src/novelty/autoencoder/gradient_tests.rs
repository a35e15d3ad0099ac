//! The gradient of every layer and loss against finite differences.

use candle_core::{DType, Module, Result, Tensor, Var};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::critic::Critic;
use super::network::{Network, Norm, SLOPE, initial, linear};
use super::objective::{Pass, divergence, normal, off_sphere};
use super::ops::{Block, Resample, squared_error};
use super::{Kind, LATENT, TILE_SIDE};

fn seeded(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

fn variable(shape: &[usize], random: &mut Pcg64Mcg) -> Result<Tensor> {
    Ok(Var::from_tensor(&normal(&shape.into(), random)?)?.into_inner())
}

/// How `loss` rises up to the variable `input` along `step`, and on from it.
fn rises(input: &Tensor, step: &Tensor, loss: &impl Fn() -> Result<Tensor>) -> Result<[f64; 2]> {
    let (variable, start) = (Var::from_tensor(input)?, input.detach().copy()?);
    let at = |value: &Tensor| {
        variable.set(value).and_then(|()| loss()?.to_dtype(DType::F64)?.to_scalar::<f64>())
    };
    let (before, after, here) = (at(&(&start - step)?)?, at(&(&start + step)?)?, at(&start)?);
    Ok([here - before, after - here])
}

/// Compares some entries of each input's gradient, to a hundredth of their joint length. Where the
/// two sides disagree, the step has crossed a kink of a ReLU or a maximum and says nothing.
#[track_caller]
fn check(inputs: &[&Tensor], loss: impl Fn() -> Result<Tensor>) -> Result<()> {
    const ENTRIES: usize = 16;
    let (gradients, mut random) = (loss()?.backward()?, seeded(0));
    for input in inputs {
        let length = if input.dtype() == DType::F64 { 1e-6 } else { 2e-3 };
        let gradient =
            gradients.get(input).unwrap().to_dtype(DType::F64)?.flatten_all()?.to_vec1::<f64>()?;
        let (mut error, mut size, mut smooth) = (0.0, 0.0, 0);
        for _ in 0..ENTRIES {
            let at = random.random_range(0..gradient.len());
            let mut step = vec![0.0; gradient.len()];
            step[at] = length;
            let step =
                Tensor::from_vec(step, input.shape(), input.device())?.to_dtype(input.dtype())?;
            let [left, right] = rises(input, &step, &loss)?;
            if (left - right).abs() <= 0.02 * (left + right).abs() {
                let found = (left + right) / (2.0 * length);
                (error, size) = ((found - gradient[at]).hypot(error), found.hypot(size));
                smooth += 1;
            }
        }
        assert!(smooth >= ENTRIES / 2, "only {smooth} smooth entries, shape {:?}", input.shape());
        assert!(error < 0.01 * size, "off by {error} in {size}, shape {:?}", input.shape());
    }
    Ok(())
}

#[test]
fn blocks() -> Result<()> {
    let random = &mut seeded(1);
    let cases =
        [(Resample::Halve, 4, SLOPE), (Resample::Double, 2, SLOPE), (Resample::Double, 4, 1.)];
    for (resample, side, slope) in cases {
        let images = variable(&[2, side, side, 3], random)?;
        let (kernel, bias) = (variable(&[3, 3, 3, 2], random)?, variable(&[2], random)?);
        let block = Block { resample, slope, kernel, bias };
        let weights = normal(block.train(&images)?.0.shape(), random)?;
        let loss = || (block.train(&images)?.0 * &weights)?.sum_all();
        check(&[&images, &block.kernel, &block.bias], loss)?;
    }
    Ok(())
}

#[test]
fn linear_layer() -> Result<()> {
    let random = &mut seeded(2);
    let layer = linear("layer", 5, 3, &mut |_, shape, _| variable(shape, random))?;
    let rows = variable(&[4, 5], random)?;
    check(&[&rows, layer.weight(), layer.bias().unwrap()], || {
        layer.forward(&rows)?.sqr()?.sum_all()
    })
}

#[test]
fn losses() -> Result<()> {
    let random = &mut seeded(3);
    let (a, b) = (variable(&[3, 4], random)?, variable(&[3, 4], random)?);
    check(&[&a], || squared_error(&a, &b)? * 0.3)?;
    check(&[&a, &b], || divergence(&a, &b))?;
    check(&[&a], || off_sphere(&a))?;
    check(&[&a], || off_sphere(&(&a * 0.1)?))
}

#[test]
fn critic() -> Result<()> {
    let random = &mut seeded(4);
    // In single precision, rounding would swamp the effect of one weight among thousands.
    let critic = Critic::new(DType::F64, random)?;
    let points = normal(&(4, LATENT).into(), random)?.to_dtype(DType::F64)?;
    let points = Var::from_tensor(&points)?.into_inner();
    check(&[&points], || critic.score(&points))?;

    let automatic = (critic.score(&points)? * 4.0)?.backward()?;
    let error = (critic.gradient(&points)? - automatic.get(&points).unwrap())?;
    assert!(error.abs()?.max_all()?.to_scalar::<f64>()? < 1e-12);

    // Steep enough for the penalty to count.
    Var::from_tensor(&critic.last)?.set(&(&critic.last * 20.0)?)?;
    let slopes = critic.gradient(&points)?.sqr()?.sum(1)?;
    assert!(slopes.min_all()?.to_scalar::<f64>()? > 1.5);
    let [first, second] = &critic.hidden;
    check(&[first.weight(), second.weight(), &critic.last], || critic.loss(&points, &mut seeded(5)))
}

/// Single entries would drown in the rounding of the whole loss, so each tensor moves along its
/// gradient, which must change the loss by as much as the gradient says.
#[test]
fn whole_networks() -> Result<()> {
    let random = &mut seeded(6);
    let tiles = normal(&(4, TILE_SIDE, TILE_SIDE, 1).into(), random)?.affine(0.1, 0.5)?;
    for kind in Kind::ALL {
        let source = &mut |_, shape: &[usize], inputs| initial(shape, inputs, random);
        let network = Network::new(kind, 1, source)?.thawed()?;
        let loss = || {
            let norm = &mut Norm::Batch(&mut Vec::new());
            Ok(Pass::new(&network, &tiles, norm, &mut seeded(7))?.loss)
        };
        let gradients = loss()?.backward()?;
        for (name, weights) in network.weights.iter().filter(|(name, _)| !name.ends_with("bias")) {
            let gradient = gradients.get(weights).unwrap();
            // Rounding moves the loss by up to 0.003, differently on each kind of processor.
            let promised = 0.5;
            let square = f64::from(gradient.sqr()?.sum_all()?.to_scalar::<f32>()?);
            let [left, right] = rises(weights, &(gradient * (promised / square))?, &loss)?;
            let found = (left + right) / 2.0;
            assert!((found / promised - 1.0).abs() < 0.02, "{kind:?} {name}: {found}");
        }
    }
    Ok(())
}
