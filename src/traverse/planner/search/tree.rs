use crate::traverse::Site;
use crate::traverse::gains::Tally;

/// Walks that share their beginnings, and the tally of one of them. Node 0 is the empty walk.
pub struct Tree<'a> {
    /// Holds the measurements of the current node's walk.
    pub tally: Tally<'a>,
    nodes: Vec<Node>,
    current: u32,
    /// Room for [`Self::go_to`], which must take measurements back before it makes any.
    due: Vec<Site>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    site: u32,
    stage: u8,
    measured: bool,
}

impl<'a> Tree<'a> {
    pub fn new(start: Site, tally: Tally<'a>) -> Self {
        let root = Node { parent: 0, site: start as u32, stage: 0, measured: false };
        Self { tally, nodes: vec![root], current: 0, due: Vec::new() }
    }

    /// Extends the current walk by a site, and returns the new node.
    #[inline]
    pub fn push(&mut self, site: Site, stage: usize, measure: bool) -> u32 {
        let measured = measure && self.tally.add(site).is_some();
        self.nodes.push(Node {
            parent: self.current,
            site: site as u32,
            stage: stage as u8,
            measured,
        });
        self.current = self.nodes.len() as u32 - 1;
        self.current
    }

    /// Makes `node` current, changing the tally only where the two walks differ, and returns its
    /// site and stage.
    pub fn go_to(&mut self, node: u32) -> (Site, usize) {
        let (mut old, mut new) = (self.current, node);
        // A parent comes before its children, so the later of the two is not their common ancestor.
        while old != new {
            let Node { parent, site, measured, .. } = self.nodes[old.max(new) as usize];
            if old > new {
                if measured {
                    self.tally.remove(site as Site);
                }
                old = parent;
            } else {
                self.due.extend(measured.then_some(site as Site));
                new = parent;
            }
        }
        self.tally.add_all(self.due.drain(..));
        self.current = node;
        let Node { site, stage, .. } = self.nodes[node as usize];
        (site as Site, stage.into())
    }

    pub fn walk(&self, mut node: u32) -> Vec<Site> {
        let mut walk = Vec::new();
        while node != 0 {
            walk.push(self.nodes[node as usize].site as Site);
            node = self.nodes[node as usize].parent;
        }
        walk.reverse();
        walk
    }
}
