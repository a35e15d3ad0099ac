use std::ops::Range;

use super::Label;

/// Pixels along a tile's edge. A pixel's index within its tile just fits 16 bits.
pub(super) const SIDE: u32 = 256;
const PIXELS: u32 = SIDE * SIDE;

/// A square of labels, run-length encoded in raster order. Neighbouring runs always differ, so
/// equal pictures are equal tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tile(Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    last: u16,
    label: Label,
}

impl Tile {
    pub fn blank() -> Self {
        Self(vec![Run { last: u16::MAX, label: 0 }])
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.0[..], [Run { label: 0, .. }])
    }

    /// The runs that cover `indices`, cut to them.
    pub fn runs(&self, indices: Range<u32>) -> impl Iterator<Item = (Range<u32>, Label)> {
        let first = self.0.partition_point(|run| u32::from(run.last) < indices.start);
        self.0[first..].iter().scan(indices.start, move |start, run| {
            let end = indices.end.min(u32::from(run.last) + 1);
            (*start < end).then(|| (std::mem::replace(start, end)..end, run.label))
        })
    }

    /// A copy with each of the ascending, disjoint ranges recoloured by `change(paint, old)`.
    pub fn painted(
        &self,
        ranges: &[(Range<u32>, Label)],
        change: impl Fn(Label, Label) -> Label,
    ) -> Self {
        let mut painted = Self(Vec::with_capacity(self.0.len() + ranges.len()));
        let mut done = 0;
        for (range, paint) in ranges {
            painted.extend(self.runs(done..range.start));
            painted.extend(self.runs(range.clone()).map(|(run, old)| (run, change(*paint, old))));
            done = range.end;
        }
        painted.extend(self.runs(done..PIXELS));
        painted.0.shrink_to_fit();
        painted
    }

    /// A copy in which the labels from each index on are those given. The lines must ascend.
    pub fn overwritten<'a>(&self, lines: impl Iterator<Item = (u32, &'a [Label])>) -> Self {
        let mut written = Self(Vec::new());
        let mut done = 0;
        for (start, line) in lines {
            if done < start {
                written.extend(self.runs(done..start));
            }
            done = start + line.len() as u32;
            if line.iter().fold(true, |all, &label| all & (label == line[0])) {
                written.extend(std::iter::once((start..done, line[0])));
                continue;
            }
            // Without a branch, since runs in a classified map end where nobody can predict.
            let (mut runs, mut count) = ([Run { last: 0, label: 0 }; SIDE as usize], 0);
            for (pair, index) in line.windows(2).zip(start..) {
                runs[count] = Run { last: index as u16, label: pair[0] };
                count += usize::from(pair[0] != pair[1]);
            }
            runs[count] = Run { last: (done - 1) as u16, label: line[line.len() - 1] };
            written.0.pop_if(|run| run.label == runs[0].label);
            written.0.extend_from_slice(&runs[..=count]);
        }
        written.extend(self.runs(done..PIXELS));
        written.0.shrink_to_fit();
        written
    }

    /// Every run's length and label.
    pub fn lengths(&self) -> impl Iterator<Item = (u32, Label)> {
        self.runs(0..PIXELS).map(|(run, label)| (run.len() as u32, label))
    }

    /// A copy with every label replaced.
    pub fn relabelled(&self, new: impl Fn(Label) -> Label) -> Self {
        self.painted(&[(0..PIXELS, 0)], |_, old| new(old))
    }

    fn extend(&mut self, runs: impl Iterator<Item = (Range<u32>, Label)>) {
        for (range, label) in runs {
            let last = (range.end - 1) as u16;
            match self.0.last_mut() {
                Some(run) if run.label == label => run.last = last,
                _ => self.0.push(Run { last, label }),
            }
        }
    }
}
