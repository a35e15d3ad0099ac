use std::collections::{BTreeMap, HashSet};

use itertools::{Itertools, izip};
use rayon::prelude::*;

use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};

/// The pixels that the model learns from and is tried on. No site is among them, and at least half
/// of every region is left alone.
///
/// The seed gives every pixel a random rank, and each draw takes the lowest ranks that it may. So
/// the draws overlap rather than compete, and repainting a region changes few of their pixels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// Training pixels, then validation pixels.
    by_mineral: BTreeMap<Label, Vec<Pixel>>,
    survey: Vec<Pixel>,
    taken: HashSet<Pixel>,
}

/// For training, and as many again for validation.
const MINERAL_PIXELS: usize = 1_000;
const REGION_PIXELS: usize = 2_000;
/// Ground outside every region may hold all the units, so its survey is larger.
const UNPAINTED_PIXELS: usize = 20_000;
/// This many pixels of each mineral go before all others, so that chance cannot drop a rare one.
const ASSURED_PIXELS: usize = 4;

impl Split {
    /// Draws from the pixels of `area` that have a mineral. Ground outside every region counts as
    /// one more region.
    pub fn draw(
        minerals: &Labels,
        regions: &Labels,
        area: PixelRect,
        is_site: impl Fn(Pixel) -> bool + Sync,
        seed: u64,
    ) -> Self {
        let mut sizes = regions.counts(area);
        sizes.insert(0, area.area() - sizes.values().sum::<u64>());
        let (by_mineral, by_region) = shortlists(minerals, regions, area, is_site, seed);

        let assured = (0..ASSURED_PIXELS)
            .flat_map(|place| by_mineral.values().filter_map(move |list| list.get(place)));
        let by_rank = by_mineral.values().chain(by_region.values()).flatten();
        let by_rank = by_rank.sorted_by_key(|candidate| candidate.rank);
        let mut room: BTreeMap<_, _> = sizes.into_iter().map(|(id, size)| (id, size / 2)).collect();
        let mut taken = HashSet::new();
        for candidate in assured.chain(by_rank) {
            let room = room.entry(candidate.region).or_default();
            if *room > 0 && taken.insert(candidate.pixel) {
                *room -= 1;
            }
        }

        let pixels = |list: Vec<Candidate>| list.into_iter().map(|candidate| candidate.pixel);
        let is_taken = |pixel: &Pixel| taken.contains(pixel);
        let by_mineral = by_mineral
            .into_iter()
            .map(|(mineral, list)| (mineral, pixels(list).filter(is_taken).collect()))
            .collect();
        // Only an unbroken run of ranks is a fair sample: beyond it lie the assured pixels.
        let survey = by_region.into_values().flat_map(|list| pixels(list).take_while(is_taken));
        Self { by_mineral, survey: survey.collect(), taken }
    }

    /// Whether any of the draws has this pixel.
    pub fn contains(&self, pixel: Pixel) -> bool {
        self.taken.contains(&pixel)
    }

    /// Up to 1,000 pixels of a mineral to train on.
    pub fn training(&self, mineral: Label) -> &[Pixel] {
        self.halves(mineral).0
    }

    /// As many other pixels of it, or one fewer.
    pub fn validation(&self, mineral: Label) -> &[Pixel] {
        self.halves(mineral).1
    }

    /// Up to 2,000 pixels of each region, drawn without regard to their minerals.
    pub fn survey(&self) -> &[Pixel] {
        &self.survey
    }

    fn halves(&self, mineral: Label) -> (&[Pixel], &[Pixel]) {
        let pixels = self.by_mineral.get(&mineral).map_or(&[][..], Vec::as_slice);
        pixels.split_at(pixels.len().div_ceil(2))
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    /// No two pixels have the same.
    rank: u64,
    pixel: Pixel,
    region: Label,
}

type Shortlists = BTreeMap<Label, Vec<Candidate>>;

/// The lowest-ranking pixels of each mineral and of each region, in order of rank.
fn shortlists(
    minerals: &Labels,
    regions: &Labels,
    area: PixelRect,
    is_site: impl Fn(Pixel) -> bool + Sync,
    seed: u64,
) -> (Shortlists, Shortlists) {
    let key = scramble(seed);
    let add_row = |[mut by_mineral, mut by_region]: [Vec<Shortlist>; 2], row: u32| {
        let line = PixelRect { row, height: 1, ..area };
        if minerals.spans(line).next().is_none() {
            return [by_mineral, by_region];
        }
        let [minerals, regions] = [minerals, regions].map(|labels| labels.read(line, 1));
        for (lists, labels) in [(&mut by_mineral, &minerals), (&mut by_region, &regions)] {
            let count = usize::from(labels.fold(0, |most, &label| label.max(most))) + 1;
            lists.resize_with(count.max(lists.len()), Shortlist::default);
        }
        for (col, &mineral, &region) in izip!(area.cols(), &minerals, &regions) {
            let rank = scramble(key ^ ((u64::from(row) << 32) | u64::from(col)));
            let of_mineral = &mut by_mineral[usize::from(mineral)];
            let of_region = &mut by_region[usize::from(region)];
            let pixel = Pixel::new(col, row);
            if mineral != 0 && (of_mineral.wants(rank) || of_region.wants(rank)) && !is_site(pixel)
            {
                let candidate = Candidate { rank, pixel, region };
                of_mineral.offer(candidate, 2 * MINERAL_PIXELS);
                of_region.offer(candidate, survey_pixels(region));
            }
        }
        [by_mineral, by_region]
    };
    let rows = area.rows().into_par_iter();
    let rows = rows.with_min_len(area.rows().len() / rayon::current_num_threads());
    let (by_mineral, by_region) = rows.fold(Default::default, add_row).map(<(_, _)>::from).unzip();
    rayon::join(|| merged(by_mineral, |_| 2 * MINERAL_PIXELS), || merged(by_region, survey_pixels))
}

/// Each part has a list for every label up to the highest that it met.
fn merged(parts: Vec<Vec<Shortlist>>, length: fn(Label) -> usize) -> Shortlists {
    let mut lists = BTreeMap::<_, Shortlist>::new();
    for (label, part) in parts.into_iter().flat_map(|part| (0..=Label::MAX).zip(part)) {
        if !part.candidates.is_empty() {
            lists.entry(label).or_default().candidates.extend(part.candidates);
        }
    }
    lists.into_iter().map(|(label, list)| (label, list.sorted(length(label)))).collect()
}

fn survey_pixels(region: Label) -> usize {
    if region == 0 { UNPAINTED_PIXELS } else { REGION_PIXELS }
}

/// Keeps the lowest ranks. It lets the list grow and then halves it, which is quicker than a heap.
#[derive(Default)]
struct Shortlist {
    candidates: Vec<Candidate>,
    /// A rank that has been dropped.
    too_high: Option<u64>,
}

impl Shortlist {
    fn wants(&self, rank: u64) -> bool {
        self.too_high.is_none_or(|too_high| rank < too_high)
    }

    fn offer(&mut self, candidate: Candidate, length: usize) {
        if self.wants(candidate.rank) {
            self.candidates.push(candidate);
            if self.candidates.len() == 2 * length {
                self.shorten(length);
            }
        }
    }

    fn shorten(&mut self, length: usize) {
        if self.candidates.len() > length {
            self.too_high =
                Some(self.candidates.select_nth_unstable_by_key(length, |c| c.rank).1.rank);
            self.candidates.truncate(length);
        }
    }

    fn sorted(mut self, length: usize) -> Vec<Candidate> {
        self.shorten(length);
        self.candidates.sort_unstable_by_key(|candidate| candidate.rank);
        self.candidates
    }
}

/// One step of SplitMix64. Unlike the standard library's hashers it is the same in every release.
fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
