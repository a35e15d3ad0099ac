//! A priority queue for whole numbers that never fall (Dial, 1969).

use super::Cell;

/// A ring of buckets, which grows to reach the farthest that is in use.
pub struct BucketQueue {
    /// The number of the lowest bucket that may hold anything.
    pub front: u32,
    /// Their count is a power of two.
    buckets: Vec<Vec<Entry>>,
    queued: usize,
}

/// A cell as it was when it was queued.
#[derive(Clone, Copy)]
pub struct Entry {
    col: u32,
    row: u32,
    /// What its cost fell short of `i32::MAX`.
    pub spare: i32,
    /// On which it was reached.
    heading: u8,
}

impl BucketQueue {
    pub fn new(front: u32) -> Self {
        Self { front, buckets: vec![Vec::new(); 4], queued: 0 }
    }

    /// An entry for a bucket that has been passed goes into the front one.
    #[inline(always)]
    pub fn push(&mut self, bucket: u32, entry: Entry) {
        let ahead = bucket.saturating_sub(self.front) as usize;
        if ahead >= self.buckets.len() {
            self.grow(ahead + 1);
        }
        let place = self.place(ahead);
        self.buckets[place].push(entry);
        self.queued += 1;
    }

    /// Replaces `batch` with the lowest bucket that holds anything, unless none does.
    pub fn pop_front(&mut self, batch: &mut Vec<Entry>) -> bool {
        if self.queued == 0 {
            return false;
        }
        while self.buckets[self.place(0)].is_empty() {
            self.front += 1;
        }
        batch.clear();
        let place = self.place(0);
        std::mem::swap(batch, &mut self.buckets[place]);
        self.queued -= batch.len();
        true
    }

    #[inline(always)]
    fn place(&self, ahead: usize) -> usize {
        (self.front as usize + ahead) & (self.buckets.len() - 1)
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let old_front = self.place(0);
        self.buckets.rotate_left(old_front);
        self.buckets.resize_with(count.next_power_of_two(), Vec::new);
        let new_front = self.place(0);
        self.buckets.rotate_right(new_front);
    }
}

impl Entry {
    #[inline(always)]
    pub fn new([col, row]: Cell, spare: i32, heading: usize) -> Self {
        Self { col: col as u32, row: row as u32, spare, heading: heading as u8 }
    }

    #[inline(always)]
    pub fn heading(self) -> usize {
        self.heading.into()
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        [self.col as usize, self.row as usize]
    }
}
