//! Which output is worked on, finished or emitted next. Nothing here waits or locks.

use std::collections::BTreeMap;

use super::job::{Job, Start, Worked};

/// The bytes that all outputs but the oldest may hold together. The oldest never waits for room, so
/// nothing can deadlock.
pub(super) const BUDGET: usize = 64 << 20;
/// Each task may hold a file open.
const MOST_IDLE_LANES: usize = 32;
/// Pieces that each thread may start while the output is busy with one.
const STARTS_PER_EMIT: usize = 3;

/// A output's place in the order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub input: usize,
    /// Counts the tasks that were started beside the input's first.
    pub task: usize,
    pub output: u64,
}

pub(super) enum Step<J: Job> {
    Work(J::Task),
    Finish(J::Output, J::Total),
    Emit(J::Output),
}

struct Slot<J: Job> {
    weight: usize,
    share: Option<J::Total>,
    /// A output that waits for its total.
    parked: Option<J::Output>,
    finished: Option<J::Output>,
}

pub(super) struct Queue<'a, J: Job> {
    inputs: Box<dyn Iterator<Item = (J::Task, Start)> + Send + 'a>,
    /// Every output that is known of and not yet out.
    slots: BTreeMap<Key, Slot<J>>,
    idle_tasks: BTreeMap<Key, (J::Task, Start)>,
    to_finish: BTreeMap<Key, (J::Output, J::Total)>,
    /// The shares of all outputs before `uncounted`.
    total: J::Total,
    uncounted: Key,
    held: usize,
    /// While a output is being emitted, how many more may start.
    starts_left: Option<usize>,
    threads: usize,
    pub waiting_for_room: usize,
    pub is_stopped: bool,
}

impl<'a, J: Job> Queue<'a, J> {
    pub fn new(
        inputs: impl Iterator<Item = (J::Task, Start)> + Send + 'a,
        total: J::Total,
        threads: usize,
    ) -> Self {
        let mut queue = Self {
            inputs: Box::new(inputs.fuse()),
            slots: BTreeMap::new(),
            idle_tasks: BTreeMap::new(),
            to_finish: BTreeMap::new(),
            total,
            uncounted: Key::default(),
            held: 0,
            starts_left: None,
            threads,
            waiting_for_room: 0,
            is_stopped: false,
        };
        queue.add_input(0);
        queue
    }

    pub fn is_over(&self) -> bool {
        self.is_stopped || self.slots.is_empty()
    }

    pub fn add_task(&mut self, key: Key, task: J::Task, start: Start) {
        self.slots.insert(key, Slot { weight: 0, share: None, parked: None, finished: None });
        self.idle_tasks.insert(key, (task, start));
    }

    fn add_input(&mut self, input: usize) {
        if let Some((task, start)) = self.inputs.next() {
            self.add_task(Key { input, ..Key::default() }, task, start);
        }
    }

    /// The most urgent thing to do, if anything can be done now.
    pub fn next_step(&mut self) -> Option<(Key, Step<J>)> {
        let mut oldest = self.slots.first_entry()?;
        if let Some(output) = oldest.get_mut().finished.take() {
            self.starts_left = Some(STARTS_PER_EMIT * self.threads);
            return Some((*oldest.key(), Step::Emit(output)));
        }
        if let Some((key, (output, before))) = self.to_finish.pop_first() {
            return Some((key, Step::Finish(output, before)));
        }
        self.may_start().then_some(())?;
        let (key, (task, _)) = self.idle_tasks.pop_first()?;
        self.starts_left = self.starts_left.map(|left| left - 1);
        if (key.task, key.output) == (0, 0) {
            self.add_input(key.input + 1);
        }
        Some((key, Step::Work(task)))
    }

    pub fn has_step(&self) -> bool {
        let is_due = self.slots.values().next().is_some_and(|slot| slot.finished.is_some());
        is_due || !self.to_finish.is_empty() || self.may_start()
    }

    fn may_start(&self) -> bool {
        let Some((&key, (_, start))) = self.idle_tasks.first_key_value() else { return false };
        let is_crowded = key.output == 0 && self.idle_tasks.len() > MOST_IDLE_LANES;
        // Later tasks leave some room, so that the oldest can still be shared among threads.
        let is_oldest_lane = self
            .slots
            .keys()
            .next()
            .is_some_and(|oldest| (oldest.input, oldest.task) == (key.input, key.task));
        let budget = if is_oldest_lane { BUDGET } else { BUDGET / 4 * 3 };
        let has_room = self.held < budget && self.starts_left != Some(0) && !is_crowded;
        self.is_oldest(key) || *start == Start::Early && has_room
    }

    fn is_oldest(&self, key: Key) -> bool {
        self.slots.keys().next() == Some(&key)
    }

    /// Whether the output at `key` may grow to `weight`.
    pub fn has_room(&self, key: Key, weight: usize) -> bool {
        let now = self.slots[&key].weight;
        weight <= now || self.held - now + weight <= BUDGET || self.is_oldest(key)
    }

    /// Whether the oldest output is ready for a step, and all other threads wait for room.
    pub fn needs_this_thread(&self) -> bool {
        let is_ready = |(key, slot): (&Key, &Slot<J>)| {
            slot.finished.is_some()
                || self.idle_tasks.contains_key(key)
                || self.to_finish.contains_key(key)
        };
        self.waiting_for_room + 1 == self.threads
            && self.slots.first_key_value().is_some_and(is_ready)
    }

    pub fn weigh(&mut self, key: Key, weight: usize) {
        let before = std::mem::replace(&mut self.slot(key).weight, weight);
        self.held = self.held - before + weight;
    }

    /// Counts a output, and gives it back if it can be finished at once.
    pub fn worked(
        &mut self,
        key: Key,
        output: J::Output,
        worked: Worked<J::Total>,
    ) -> Option<(J::Output, J::Total)> {
        self.weigh(key, J::weight(&output));
        let slot = self.slot(key);
        slot.share = Some(worked.share);
        let mut free = Some(output);
        slot.parked = free.take_if(|_| worked.needs_total);
        for (&counted, slot) in self.slots.range_mut(self.uncounted..) {
            let Some(share) = slot.share.take() else { break };
            self.to_finish
                .extend(slot.parked.take().map(|output| (counted, (output, self.total.clone()))));
            J::add(&mut self.total, share);
            self.uncounted = Key { output: counted.output + 1, ..counted };
        }
        free.map(|output| (output, J::Total::default())).or_else(|| self.to_finish.remove(&key))
    }

    pub fn finished(&mut self, key: Key, output: J::Output) {
        self.weigh(key, J::weight(&output));
        self.slot(key).finished = Some(output);
    }

    /// The slot stays until now, so that no other thread finds anything due in the meantime.
    pub fn emitted(&mut self, key: Key) {
        self.weigh(key, 0);
        self.slots.remove(&key);
        self.starts_left = None;
    }

    fn slot(&mut self, key: Key) -> &mut Slot<J> {
        self.slots.get_mut(&key).expect("a slot lasts until its output is out")
    }
}
