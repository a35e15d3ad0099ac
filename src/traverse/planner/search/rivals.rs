use crate::traverse::Sites;
use crate::traverse::course::Course;

/// Keeps the best few of a layer's labels in each block of the lattice, at each stage.
pub struct Rivals {
    width: usize,
    blocks: usize,
    block_of: Vec<u32>,
    /// For each stage and block, the index of its contest in this layer, plus 1.
    contest_of: Vec<u32>,
    /// Each holds its labels in falling rank.
    contests: Vec<(usize, Vec<Label>)>,
}

/// A partial walk: one move on from a node of the search's tree.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub parent: u32,
    pub site: u32,
    pub stage: u8,
    pub heading: u8,
    pub measures: bool,
    pub spent: f64,
    pub gain: f64,
    /// Its standing among its rivals.
    pub rank: f64,
}

impl Rivals {
    pub fn new(sites: &Sites, course: &Course, stride: usize, width: usize) -> Self {
        let (lattice, cols) = (sites.lattice(), sites.lattice().shape().1);
        let block = |pixel| {
            let point = lattice.nearest_site(pixel);
            (point / cols / stride * cols + point % cols / stride) as u32
        };
        let (blocks, block_of) = match stride {
            1 => (sites.count(), (0..sites.count() as u32).collect()),
            _ => (lattice.sites(), sites.pixels().map(block).collect()),
        };
        let contest_of = vec![0; blocks * course.targets().len()];
        Self { width, blocks, block_of, contest_of, contests: Vec::new() }
    }

    pub fn survivors(&mut self, labels: Vec<Label>) -> impl Iterator<Item = &Label> {
        let mut used = 0;
        for label in labels {
            let key = self.key(&label);
            if self.contest_of[key] == 0 {
                if used == self.contests.len() {
                    self.contests.push(Default::default());
                }
                self.contests[used].0 = key;
                self.contests[used].1.clear();
                used += 1;
                self.contest_of[key] = used as u32;
            }
            enter(&mut self.contests[self.contest_of[key] as usize - 1].1, label, self.width);
        }
        for (key, _) in &self.contests[..used] {
            self.contest_of[*key] = 0;
        }
        self.contests[..used].iter().flat_map(|(_, labels)| labels)
    }

    fn key(&self, label: &Label) -> usize {
        usize::from(label.stage) * self.blocks + self.block_of[label.site as usize] as usize
    }
}

/// Walks of equal gain have almost surely measured alike, so only the better stays.
fn enter(contest: &mut Vec<Label>, label: Label, width: usize) {
    if contest.len() == width && contest[width - 1].rank >= label.rank {
        return;
    }
    match contest.iter().position(|other| (other.gain - label.gain).abs() < 1e-9) {
        Some(twin) if contest[twin].rank >= label.rank => return,
        Some(twin) => drop(contest.remove(twin)),
        None => contest.truncate(width - 1),
    }
    contest.insert(contest.partition_point(|other| other.rank >= label.rank), label);
}
