use std::collections::HashMap;

use itertools::{Itertools, iproduct};

use super::Lattice;
use crate::geo::Pixel;
use crate::terrain::Position;

/// A site's number among its [`Sites`], from 0.
pub type Site = usize;

/// The places where a planner may stop: the centres of some pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Sites {
    /// The even spread that most of them keep to.
    lattice: Lattice,
    positions: Vec<Position>,
    by_pixel: HashMap<Pixel, Site>,
}

impl Sites {
    /// The centres of some pixels.
    pub fn at(lattice: &Lattice, pixels: impl IntoIterator<Item = Pixel>) -> Self {
        let mut sites =
            Self { lattice: lattice.clone(), positions: Vec::new(), by_pixel: HashMap::new() };
        for pixel in pixels {
            sites.add(pixel);
        }
        sites
    }

    /// All the points of a lattice, in its order.
    pub fn of_lattice(lattice: &Lattice) -> Self {
        Self::at(lattice, lattice.pixels())
    }

    /// The even spread that most of them keep to.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// Where the vehicle stands at each.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The pixel of a site.
    pub fn pixel(&self, site: Site) -> Pixel {
        Pixel::containing(self.positions[site])
    }

    /// The pixels of all sites, in order.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        self.positions.iter().copied().map(Pixel::containing)
    }

    /// The site in a pixel, if there is one.
    pub fn site(&self, pixel: Pixel) -> Option<Site> {
        self.by_pixel.get(&pixel).copied()
    }

    /// The pixels of the sites that lie within `reach` columns and rows of any of some pixels.
    pub fn near(&self, pixels: impl IntoIterator<Item = Pixel>, reach: [u32; 2]) -> Vec<Pixel> {
        let mut pixels = pixels.into_iter().peekable();
        if pixels.peek().is_none() {
            return Vec::new();
        }
        let [across, down] = self.lattice.step();
        let blocks = self.pixels().into_group_map_by(|site| [site.col / across, site.row / down]);
        let mut near = Vec::new();
        for Pixel { col, row } in pixels {
            let cols = col.saturating_sub(reach[0])..=col + reach[0];
            let rows = row.saturating_sub(reach[1])..=row + reach[1];
            let around = iproduct!(
                cols.start() / across..=cols.end() / across,
                rows.start() / down..=rows.end() / down
            );
            let sites = around.filter_map(|block| blocks.get(&<[u32; 2]>::from(block))).flatten();
            near.extend(sites.filter(|site| cols.contains(&site.col) && rows.contains(&site.row)));
        }
        near
    }

    /// Adds a site unless its pixel has one, and gives the site of that pixel.
    pub(super) fn add(&mut self, pixel: Pixel) -> Site {
        *self.by_pixel.entry(pixel).or_insert_with(|| {
            self.positions.push(pixel.centre());
            self.positions.len() - 1
        })
    }

    /// The way from one site to another, in steps of the lattice across and down.
    pub(super) fn offset(&self, from: Site, to: Site) -> [f64; 2] {
        let step = self.lattice.step();
        [0, 1].map(|axis| {
            (self.positions[to][axis] - self.positions[from][axis]) / f64::from(step[axis])
        })
    }
}
