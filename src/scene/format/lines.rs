use bytemuck::{Pod, pod_read_unaligned};
use itertools::{Itertools, izip};
use wide::{f32x8, i16x8};

use super::Fault;
use super::number::{Conversion, Number};
use crate::scene::{LANES, Lanes, vectorised};

/// Some bands of some rows, in the numbers and the order of their file. A line is one band of one
/// row. Its memory is meant to be filled again and again.
#[derive(Default)]
pub(in crate::scene) struct Lines {
    /// They go on far enough for a batch to reach past the end of the last line.
    pub(super) bytes: Aligned,
    /// Where each line begins in `bytes`, by row and band.
    pub(super) starts: Vec<usize>,
    pub(super) bands: usize,
    /// The bytes from one pixel of a line to the next.
    pub(super) spacing: usize,
    pub(super) number: Number,
}

/// Bytes that begin on a cache line, and never get fewer.
#[derive(Default)]
pub(super) struct Aligned(Vec<Lanes>);

/// The side of the squares that are transposed at once.
const SIDE: usize = 8;

impl Aligned {
    pub fn at_least(&mut self, bytes: usize) -> &mut [u8] {
        self.0.resize(self.0.len().max(bytes.div_ceil(size_of::<Lanes>())), Lanes::default());
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl Lines {
    /// Has `read` write floats by row, column and band.
    pub(super) fn fill_by_pixel(
        &mut self,
        (rows, cols): (usize, usize),
        bands: usize,
        read: impl FnOnce(&mut [f32]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.number = Number::default();
        let size = self.number.bytes();
        (self.bands, self.spacing) = (bands, bands * size);
        let starts = (0..rows).cartesian_product(0..bands);
        self.starts = starts.map(|(row, band)| (row * cols * bands + band) * size).collect();
        let length = rows * cols * self.spacing;
        read(bytemuck::cast_slice_mut(
            &mut self.bytes.at_least(length + LANES * self.spacing)[..length],
        ))
    }

    /// Each band of the pixels from `col` on. Lanes past the end of the row hold anything.
    pub fn batch(&self, row: usize, col: usize, out: &mut [Lanes]) {
        vectorised(
            #[inline(always)]
            || self.number.convert(ByBand(self.at(row, col), out)),
        );
    }

    /// One whole pixel after another.
    pub(super) fn row(&self, row: usize, out: &mut [f32]) {
        self.number.convert(ByPixel(self.at(row, 0), out));
    }

    /// The pixel at each row and column, to the start of a slice of its own.
    pub(super) fn pick<'a>(
        &self,
        places: &[(usize, usize)],
        out: impl Iterator<Item = &'a mut [f32]>,
    ) {
        self.number.convert(Picks(places.iter().map(|&(row, col)| self.at(row, col)).zip(out)));
    }

    fn at(&self, row: usize, col: usize) -> Cursor<'_> {
        Cursor {
            bytes: &bytemuck::cast_slice(&self.bytes.0)[col * self.spacing..],
            starts: &self.starts[row * self.bands..][..self.bands],
            spacing: self.spacing,
        }
    }
}

/// The lines of one row, from some column on.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    starts: &'a [usize],
    spacing: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    fn run<const N: usize, const COUNT: usize>(&self, start: usize) -> &[[u8; N]; COUNT] {
        bytemuck::from_bytes(&self.bytes[start..start + N * COUNT])
    }

    #[inline(always)]
    fn one<const N: usize>(&self, start: usize) -> [u8; N] {
        self.run::<N, 1>(start)[0]
    }
}

struct Picks<I>(I);

impl<'a, 'b, I: Iterator<Item = (Cursor<'a>, &'b mut [f32])>> Conversion for Picks<I> {
    fn run<const N: usize>(self, value: impl Fn([u8; N]) -> f32) {
        for (cursor, out) in self.0 {
            izip!(out, cursor.starts).for_each(|(out, &start)| *out = value(cursor.one(start)));
        }
    }
}

struct ByBand<'a>(Cursor<'a>, &'a mut [Lanes]);

impl Conversion for ByBand<'_> {
    #[inline(always)]
    fn run<const N: usize>(self, value: impl Fn([u8; N]) -> f32) {
        let Self(cursor @ Cursor { starts, spacing, .. }, out) = self;
        if spacing == N {
            for (out, &start) in izip!(out, starts) {
                let stored = *cursor.run::<N, LANES>(start);
                izip!(&mut out.0, stored).for_each(|(out, stored)| *out = value(stored));
            }
            return;
        }
        let mut band = 0;
        while band < starts.len() {
            let start = starts[band];
            let are_neighbours = starts.get(band..band + SIDE).is_some_and(|starts| {
                izip!(starts, 0..).fold(true, |all, (&at, step)| all & (at == start + step * N))
            });
            if !are_neighbours {
                for (lane, out) in out[band].iter_mut().enumerate() {
                    *out = value(cursor.one(start + lane * spacing));
                }
                band += 1;
                continue;
            }
            for lane in (0..LANES).step_by(SIDE) {
                let mut square = [[[0; N]; SIDE]; SIDE];
                for (pixel, lane) in izip!(&mut square, lane..) {
                    *pixel = *cursor.run(start + lane * spacing);
                }
                for (out, line) in izip!(&mut out[band..band + SIDE], transposed(square)) {
                    izip!(&mut out[lane..lane + SIDE], line).for_each(|(out, v)| *out = value(v));
                }
            }
            band += SIDE;
        }
    }
}

struct ByPixel<'a>(Cursor<'a>, &'a mut [f32]);

impl Conversion for ByPixel<'_> {
    fn run<const N: usize>(self, value: impl Fn([u8; N]) -> f32) {
        let Self(cursor @ Cursor { bytes, starts, spacing }, out) = self;
        let (bands, cols) = (starts.len(), out.len() / starts.len());
        let convert = |start: usize, out: &mut [f32]| {
            let stored = bytes[start..start + out.len() * N].as_chunks::<N>().0;
            izip!(out, stored).for_each(|(out, stored)| *out = value(*stored));
        };
        if bands == 1 && spacing == N {
            return convert(starts[0], out);
        }
        let mut whole_cols = 0;
        if spacing == N && bands >= SIDE {
            // Lines are packed, so squares of them turn into pixels within registers.
            whole_cols = cols / SIDE * SIDE;
            for col in (0..whole_cols).step_by(SIDE) {
                for band in (0..bands).step_by(SIDE).map(|band| band.min(bands - SIDE)) {
                    let square = std::array::from_fn(|at| *cursor.run(starts[band + at] + col * N));
                    for (pixel, col) in izip!(transposed(square), col..) {
                        out[col * bands + band..][..SIDE].copy_from_slice(&pixel.map(&value));
                    }
                }
            }
        }
        for (col, pixel) in out.chunks_exact_mut(bands).enumerate().skip(whole_cols) {
            for (out, start) in izip!(pixel, starts) {
                *out = value(cursor.one(start + col * spacing));
            }
        }
    }
}

type Square<const N: usize> = [[[u8; N]; SIDE]; SIDE];

#[inline(always)]
fn transposed<const N: usize>(square: Square<N>) -> Square<N> {
    #[inline(always)]
    fn recast<A: Pod, B: Pod>(from: A) -> B {
        pod_read_unaligned(bytemuck::bytes_of(&from))
    }
    match N {
        2 => recast(i16x8::transpose(recast(square))),
        4 => recast(f32x8::transpose(recast(square))),
        _ => std::array::from_fn(|row| square.map(|line| line[row])),
    }
}
