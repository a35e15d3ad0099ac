//! The sites that no one has asked for by name.

use std::collections::{BTreeMap, HashSet};

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::geo::Pixel;
use crate::raster::{Label, Labels};
use crate::terrain::Position;
use crate::traverse::Sites;

/// A site that cannot be at its point of the lattice tries so many places to each side of it.
const TRIES_EACH_WAY: u32 = 4;

/// Adds a site at each point of the lattice, or as near to it as the ground allows. Points beside
/// the sites `on_route` get none, so that sites are no denser there.
pub fn over_lattice(
    sites: &mut Sites,
    on_route: &[Pixel],
    can_host: &(dyn Fn(Position) -> bool + Sync),
) {
    let lattice = sites.lattice().clone();
    let shifts = lattice.step().map(|step| {
        let (reach, stride) = ((step - 1) / 2, (step / 2).div_ceil(TRIES_EACH_WAY).max(1));
        let outwards = (0..=reach as i32).step_by(stride as usize);
        outwards.flat_map(|shift| [shift, -shift]).dedup().collect_vec()
    });
    let shifts =
        iproduct!(&shifts[0], &shifts[1]).sorted_by_key(|&(x, y)| x * x + y * y).collect_vec();
    let taken: HashSet<_> = on_route.iter().map(|&pixel| lattice.nearest(pixel)).collect();
    let place = |point: Pixel| {
        let mut near = shifts.iter().filter_map(|&(&across, &down)| {
            Some(Pixel::new(
                point.col.checked_add_signed(across)?,
                point.row.checked_add_signed(down)?,
            ))
        });
        near.find(|&pixel| lattice.area().contains(pixel) && can_host(pixel.centre()))
    };
    let points = lattice.pixels().filter(|point| !taken.contains(point)).collect_vec();
    for pixel in points.into_par_iter().filter_map(place).collect::<Vec<_>>() {
        sites.add(pixel);
    }
}

/// Gives each region that has no site one, as near to its middle as the ground allows.
pub fn into_regions(sites: &mut Sites, regions: &Labels, can_host: &dyn Fn(Position) -> bool) {
    let area = sites.lattice().area();
    let served: HashSet<Label> = sites.pixels().map(|pixel| regions.get(pixel)).collect();
    let spans = regions.spans(area).filter(|(_, region)| !served.contains(region));
    let mut lacking = BTreeMap::<Label, Vec<_>>::new();
    for (span, region) in spans {
        lacking.entry(region).or_default().push(span);
    }
    for spans in lacking.values() {
        let pixels =
            || spans.iter().flat_map(|span| span.cols.clone().map(|col| Pixel::new(col, span.row)));
        let [sum_x, sum_y, count] = pixels()
            .map(Pixel::centre)
            .fold([0.0; 3], |[sum_x, sum_y, count], [x, y]| [sum_x + x, sum_y + y, count + 1.0]);
        let (mut nearest, mut least) = (None, f64::INFINITY);
        for at @ [x, y] in pixels().map(Pixel::centre) {
            let gap = (x - sum_x / count).powi(2) + (y - sum_y / count).powi(2);
            if gap < least && can_host(at) {
                (nearest, least) = (Some(at), gap);
            }
        }
        if let Some(at) = nearest {
            sites.add(Pixel::containing(at));
        }
    }
}
