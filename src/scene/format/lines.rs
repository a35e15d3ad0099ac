use bytemuck::{Pod, pod_read_unaligned};
use itertools::{Itertools, izip};
use wide::{f32x4, i16x8};

use super::Fault;
use super::number::{Conversion, Number};
use crate::raster::vectorised;
use crate::scene::{LANES, Lanes, Pairs};

/// Some bands of some rows, in the numbers and the order of their file. A line is one band of one
/// row. Its memory is meant to be filled again and again.
#[derive(Default)]
pub(in crate::scene) struct Lines {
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
    /// `bytes`, and enough beyond for a batch of pixels `spacing` apart to reach past the last.
    pub fn room_for(&mut self, bytes: usize, spacing: usize) -> &mut [u8] {
        let bytes = bytes + LANES * spacing + SIDE * size_of::<f64>();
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
        read(bytemuck::cast_slice_mut(&mut self.bytes.room_for(length, self.spacing)[..length]))
    }

    /// One whole pixel after another.
    pub(super) fn row(&self, row: usize, out: &mut [f32]) {
        self.number.convert(ByPixel(self.at(row, 0), out));
    }

    /// The first band of a row, in all its digits.
    pub(super) fn row_precisely(&self, row: usize, out: &mut [f64]) {
        let Cursor { bytes, starts, spacing, number } = self.at(row, 0);
        for (out, stored) in izip!(out, bytes[starts[0]..].chunks(spacing)) {
            *out = number.precisely(stored);
        }
    }

    /// The pixel at each row and column, to the start of a slice of its own.
    pub(super) fn pick<'a>(
        &self,
        places: &[(usize, usize)],
        out: impl Iterator<Item = &'a mut [f32]>,
    ) {
        self.number.convert(Picks(places.iter().map(|&(row, col)| self.at(row, col)).zip(out)));
    }

    pub fn at(&self, row: usize, col: usize) -> Cursor<'_> {
        Cursor {
            bytes: &bytemuck::cast_slice(&self.bytes.0)[col * self.spacing..],
            starts: &self.starts[row * self.bands..][..self.bands],
            spacing: self.spacing,
            number: self.number,
        }
    }
}

/// The lines of one row, from some column on.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Cursor<'a> {
    bytes: &'a [u8],
    starts: &'a [usize],
    spacing: usize,
    number: Number,
}

impl Cursor<'_> {
    /// Each band of a batch.
    pub fn by_band(self, out: &mut [Lanes]) {
        vectorised(
            #[inline(always)]
            || self.number.convert(ByBand(self, out)),
        );
    }

    /// The first `bands` of a batch of 16-bit numbers, two by two; an odd one pairs with itself.
    /// Returns the least and the greatest number.
    pub fn by_pair(self, bands: usize, out: &mut [Pairs]) -> [i16; 2] {
        let cursor = Self { starts: &self.starts[..bands], ..self };
        vectorised(
            #[inline(always)]
            || {
                cursor.pair_up(out);
                let numbers: &mut [i16] = bytemuck::cast_slice_mut(out);
                if self.number.big_endian != cfg!(target_endian = "big") {
                    numbers.iter_mut().for_each(|number| *number = number.swap_bytes());
                }
                let (mut least, mut most) = (i16::MAX, i16::MIN);
                for &number in &*numbers {
                    (least, most) = (least.min(number), most.max(number));
                }
                [least, most]
            },
        )
    }

    #[inline(always)]
    fn pair_up(self, out: &mut [Pairs]) {
        let Self { starts, spacing, .. } = self;
        let both = |pair: usize| [starts[2 * pair], starts[(2 * pair + 1).min(starts.len() - 1)]];
        if spacing == 2 {
            for (pair, out) in out.iter_mut().enumerate() {
                let line = |start| recast::<_, [i16x8; LANES / 8]>(*self.run::<2, LANES>(start));
                let [first, second] = both(pair);
                let out: &mut [[i16x8; 2]] = bytemuck::cast_slice_mut(&mut out.0);
                for (out, first, second) in izip!(out, line(first), line(second)) {
                    *out = [first.interleave_low(second), first.interleave_high(second)];
                }
            }
            return;
        }
        let mut pair = 0;
        while pair < out.len() {
            let count = self.neighbours::<2>(2 * pair, usize::MAX) / 2;
            if count == 0 {
                let both = both(pair);
                for (lane, out) in out[pair].0.iter_mut().enumerate() {
                    *out = both.map(|start| i16::from_ne_bytes(self.one(start + lane * spacing)));
                }
            } else {
                // A pair is turned as if it were one float, four pixels at a time.
                let out: &mut [[f32x4; LANES / 4]] = bytemuck::cast_slice_mut(&mut out[pair..]);
                let pixels = &self.bytes[starts[2 * pair]..];
                for (at, out) in out.chunks_mut(4).take(count.div_ceil(4)).enumerate() {
                    for quarter in 0..LANES / 4 {
                        let four = &pixels[4 * quarter * spacing + 16 * at..][..3 * spacing + 16];
                        let load = |lane: usize| pod_read_unaligned(&four[lane * spacing..][..16]);
                        let lines = f32x4::transpose([load(0), load(1), load(2), load(3)]);
                        izip!(&mut *out, &lines).for_each(|(out, line)| out[quarter] = *line);
                    }
                }
            }
            pair += count.max(1);
        }
    }

    /// How many bands from `band` on follow each other in the file, up to `most`.
    #[inline(always)]
    fn neighbours<const N: usize>(&self, band: usize, most: usize) -> usize {
        let starts = &self.starts[band..];
        (1..most.min(starts.len())).take_while(|&at| starts[at] == starts[0] + at * N).count() + 1
    }

    /// As lines, the numbers from `start` on of the pixels from `lane` on. Those beyond a band's
    /// neighbours mean nothing.
    #[inline(always)]
    fn turned<const N: usize>(&self, start: usize, lane: usize) -> Square<N> {
        let mut square = [[[0; N]; SIDE]; SIDE];
        for (pixel, lane) in izip!(&mut square, lane..) {
            *pixel = *self.run(start + lane * self.spacing);
        }
        transposed(square)
    }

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
            let count = cursor.neighbours::<N>(band, SIDE);
            if count == 1 {
                for (lane, out) in out[band].iter_mut().enumerate() {
                    *out = value(cursor.one(starts[band] + lane * spacing));
                }
                band += 1;
                continue;
            }
            for lane in (0..LANES).step_by(SIDE) {
                for (out, numbers) in izip!(&mut out[band..], &cursor.turned(starts[band], lane)) {
                    let out = &mut out[lane..lane + SIDE];
                    izip!(out, numbers).for_each(|(out, &number)| *out = value(number));
                }
            }
            band += count;
        }
    }
}

struct ByPixel<'a>(Cursor<'a>, &'a mut [f32]);

impl Conversion for ByPixel<'_> {
    fn run<const N: usize>(self, value: impl Fn([u8; N]) -> f32) {
        let Self(cursor @ Cursor { bytes, starts, spacing, .. }, out) = self;
        let (bands, cols) = (starts.len(), out.len() / starts.len());
        let convert = |start: usize, out: &mut [f32]| {
            let stored = bytes[start..start + out.len() * N].as_chunks::<N>().0;
            izip!(out, stored).for_each(|(out, stored)| *out = value(*stored));
        };
        if bands == 1 && spacing == N {
            return convert(starts[0], out);
        }
        if bands < SIDE {
            for (band, &start) in starts.iter().enumerate() {
                for (out, stored) in
                    izip!(out.chunks_exact_mut(bands), bytes[start..].chunks(spacing))
                {
                    out[band] =
                        value(*stored.first_chunk().expect("there is room beyond the line"));
                }
            }
            return;
        }
        let mut whole_cols = 0;
        if spacing == N {
            // Lines are packed, so squares of them turn into pixels within registers.
            whole_cols = cols / SIDE * SIDE;
            for col in (0..whole_cols).step_by(SIDE) {
                for band in (0..bands).step_by(SIDE).map(|band| band.min(bands - SIDE)) {
                    let square = std::array::from_fn(|at| *cursor.run(starts[band + at] + col * N));
                    for (pixel, col) in izip!(&transposed(square), col..) {
                        out[col * bands + band..][..SIDE].copy_from_slice(&pixel.map(&value));
                    }
                }
            }
        }
        // Bands that are neighbours in the file convert together.
        let groups = starts.chunk_by(|a, b| a + N == *b).collect_vec();
        for (col, mut pixel) in out.chunks_exact_mut(bands).enumerate().skip(whole_cols) {
            if groups.len() == bands {
                izip!(pixel, starts)
                    .for_each(|(out, at)| *out = value(cursor.one(at + col * spacing)));
                continue;
            }
            for group in &groups {
                let out = pixel.split_off_mut(..group.len()).expect("a value a band");
                convert(group[0] + col * spacing, out);
            }
        }
    }
}

type Square<const N: usize> = [[[u8; N]; SIDE]; SIDE];

#[inline(always)]
fn transposed<const N: usize>(square: Square<N>) -> Square<N> {
    match N {
        2 => recast(i16x8::transpose(recast(square))),
        4 => {
            // By quarters, since `wide` turns eight floats one by one unless built for AVX.
            let (from, mut to) =
                (recast::<_, [[f32x4; 2]; SIDE]>(square), [[f32x4::ZERO; 2]; SIDE]);
            for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let rows = &from[4 * down..];
                let quarter = [rows[0][across], rows[1][across], rows[2][across], rows[3][across]];
                for (to, line) in izip!(&mut to[4 * across..], f32x4::transpose(quarter)) {
                    to[down] = line;
                }
            }
            recast(to)
        }
        _ => std::array::from_fn(|row| square.map(|line| line[row])),
    }
}

#[inline(always)]
fn recast<A: Pod, B: Pod>(from: A) -> B {
    pod_read_unaligned(bytemuck::bytes_of(&from))
}
