//! Which output is worked on, finished or emitted next. Nothing here waits or locks.

use std::collections::{BTreeMap, BTreeSet};

use super::job::{Job, Order, Start, Worked};

/// The bytes that all outputs but the oldest may hold together.
pub(super) const BUDGET: usize = 64 << 20;
/// Above this, only tasks that go on with the oldest work may start.
const LATER_BUDGET: usize = BUDGET / 4 * 3;
/// The most of the budget that is set aside for what the threads keep.
const MOST_SET_ASIDE: usize = BUDGET / 8 * 5;
/// An output that has grown past this is not kept for reuse.
const HEAVIEST_SPARE: usize = BUDGET / 6;
/// Above this, no further input or section is opened early.
const MOST_IDLE_TASKS: usize = 32;
/// The tasks that each thread may start while one output is being emitted.
const STARTS_PER_EMIT: usize = 3;

/// The place of a task, and of its output, in the order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub input: usize,
    pub section: usize,
    /// Grows each time that the section, or some of its work, is passed on.
    pub pass: u64,
    pub overflow: u64,
}

impl Key {
    fn opens_section(self) -> bool {
        (self.pass, self.overflow) == (0, 0)
    }

    /// Whether it is in the same section, and in the same pass if that has overflowed.
    fn goes_on_with(self, oldest: Self) -> bool {
        (self.input, self.section) == (oldest.input, oldest.section)
            && (self.pass == oldest.pass || oldest.overflow == 0)
    }
}

pub(super) enum Step<J: Job> {
    Work(J::Task),
    Finish(J::Output, J::Total),
    Emit(J::Output),
}

/// What one thread keeps for itself.
pub(super) struct OwnTask<J: Job> {
    /// Its slot is in the queue.
    task: Option<(Key, J::Task)>,
    /// The thread has such a task, or is running one.
    is_owner: bool,
}

impl<J: Job> OwnTask<J> {
    pub fn nothing() -> Self {
        Self { task: None, is_owner: false }
    }
}

struct Slot<J: Job> {
    weight: usize,
    share: Option<J::Total>,
    /// An output that waits for its total.
    parked: Option<J::Output>,
    finished: Option<J::Output>,
}

/// Outputs that keep their order among themselves.
struct Lane<J: Job> {
    /// The shares of all its outputs before `uncounted`.
    total: J::Total,
    uncounted: Key,
}

pub(super) struct Queue<'a, J: Job> {
    inputs: Box<dyn Iterator<Item = (J::Task, Start)> + Send + 'a>,
    /// Every output that is known of and not yet out.
    slots: BTreeMap<Key, Slot<J>>,
    idle_tasks: BTreeMap<Key, (J::Task, Start)>,
    to_finish: BTreeMap<Key, (J::Output, J::Total)>,
    /// The finished outputs that are the first of their lanes.
    due: BTreeSet<Key>,
    order: Order,
    /// Each under its first key.
    lanes: BTreeMap<Key, Lane<J>>,
    /// What a lane's total starts from.
    first_total: J::Total,
    held: usize,
    /// Outputs that are kept for reuse, and their weight. They take what the budget has left.
    spares: Vec<J::Output>,
    spare_weight: usize,
    /// What a task counts for until its output is made: about what the last one came to.
    usual_weight: usize,
    /// While the oldest output is being emitted, how many more may start.
    starts_left: Option<usize>,
    threads: usize,
    /// The threads that have tasks of their own.
    owners: usize,
    pub waiting_for_room: usize,
    pub is_stopped: bool,
}

impl<'a, J: Job> Queue<'a, J> {
    pub fn new(
        inputs: impl Iterator<Item = (J::Task, Start)> + Send + 'a,
        total: J::Total,
        order: Order,
        threads: usize,
    ) -> Self {
        let mut queue = Self {
            inputs: Box::new(inputs.fuse()),
            slots: BTreeMap::new(),
            idle_tasks: BTreeMap::new(),
            to_finish: BTreeMap::new(),
            due: BTreeSet::new(),
            order,
            lanes: BTreeMap::new(),
            first_total: total,
            held: 0,
            spares: Vec::new(),
            spare_weight: 0,
            usual_weight: 0,
            starts_left: None,
            threads,
            owners: 0,
            waiting_for_room: 0,
            is_stopped: false,
        };
        queue.add_input(0);
        queue
    }

    /// Leaves room in the budget for the `bytes` that each thread keeps.
    pub fn set_aside(&mut self, bytes: usize) {
        self.held += (bytes * self.threads).min(MOST_SET_ASIDE);
    }

    pub fn is_over(&self) -> bool {
        self.is_stopped || self.slots.is_empty()
    }

    pub fn add_task(&mut self, key: Key, task: J::Task, start: Start) {
        self.add_slot(key);
        self.idle_tasks.insert(key, (task, start));
    }

    /// Makes a task the `own` one of its thread, which gives up any that it had.
    pub fn add_own_task(&mut self, key: Key, task: J::Task, own: &mut OwnTask<J>) {
        self.add_slot(key);
        self.give_up(own);
        *own = OwnTask { task: Some((key, task)), is_owner: true };
        self.owners += 1;
    }

    fn add_slot(&mut self, key: Key) {
        self.slots.insert(key, Slot { weight: 0, share: None, parked: None, finished: None });
    }

    fn give_up(&mut self, own: &mut OwnTask<J>) {
        let OwnTask { task, is_owner } = std::mem::replace(own, OwnTask::nothing());
        self.idle_tasks.extend(task.map(|(key, task)| (key, (task, Start::Early))));
        self.owners -= usize::from(is_owner);
    }

    fn add_input(&mut self, input: usize) {
        if let Some((task, start)) = self.inputs.next() {
            self.add_task(Key { input, ..Key::default() }, task, start);
        }
    }

    /// The most urgent thing for a thread to do, if anything can be done now.
    pub fn next_step(&mut self, own: &mut OwnTask<J>) -> Option<(Key, Step<J>)> {
        if let Some(key) = self.due.pop_first() {
            if self.is_oldest(key) {
                self.starts_left = Some(STARTS_PER_EMIT * self.threads);
            }
            return self.slot(key).finished.take().map(|output| (key, Step::Emit(output)));
        }
        if let Some((key, (output, before))) = self.to_finish.pop_first() {
            return Some((key, Step::Finish(output, before)));
        }
        let (key, task) = self.next_task(own)?;
        self.starts_left = self.starts_left.map(|left| left - 1);
        self.weigh(key, self.usual_weight);
        if key.section == 0 && key.opens_section() {
            self.add_input(key.input + 1);
        }
        Some((key, Step::Work(task)))
    }

    /// The oldest task, unless the thread's `own` one must make more for the others.
    fn next_task(&mut self, own: &mut OwnTask<J>) -> Option<(Key, J::Task)> {
        let goes_first = |&mut (key, _): &mut (Key, J::Task)| {
            let is_older = self.idle_tasks.keys().next().is_none_or(|&first| key < first);
            self.may_start(key, Start::Early) && (is_older || self.is_short_of_tasks())
        };
        if let Some(task) = own.task.take_if(goes_first) {
            return Some(task);
        }
        let must_wait = self.ready_tasks().next().is_none();
        if must_wait || own.task.is_none() {
            self.give_up(own);
        }
        if must_wait {
            return None;
        }
        self.idle_tasks.pop_first().map(|(key, (task, _))| (key, task))
    }

    pub fn has_step(&self) -> bool {
        !self.due.is_empty() || !self.to_finish.is_empty() || self.ready_tasks().next().is_some()
    }

    /// Whether too little is ready for the threads that own no task. A new section is plenty.
    pub fn is_short_of_tasks(&self) -> bool {
        let others = self.threads - self.owners;
        let is_plenty = |(key, count): (Key, usize)| key.opens_section() || count > others;
        others > 0 && !self.ready_tasks().zip(1..).any(is_plenty)
    }

    /// The idle tasks that may start now. None may start before an older one.
    fn ready_tasks(&self) -> impl Iterator<Item = Key> {
        let ready =
            self.idle_tasks.iter().take_while(|&(&key, &(_, start))| self.may_start(key, start));
        ready.map(|(&key, _)| key)
    }

    fn may_start(&self, key: Key, start: Start) -> bool {
        let is_crowded = key.opens_section() && self.idle_tasks.len() > MOST_IDLE_TASKS;
        let goes_on = self.slots.keys().next().is_some_and(|&oldest| key.goes_on_with(oldest));
        let budget = if goes_on { BUDGET } else { LATER_BUDGET };
        let has_room = self.held < budget && self.starts_left != Some(0) && !is_crowded;
        self.is_oldest(key) || start != Start::WhenOldest && has_room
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

    /// An output for a new task. The latest is likeliest to be in this thread's cache.
    pub fn take_spare(&mut self) -> J::Output {
        let Some(output) = self.spares.pop() else { return J::Output::default() };
        self.spare_weight -= J::weight(&output);
        output
    }

    /// Takes back an output that has been followed up, and that `counted` for so much until now.
    pub fn keep_spare(&mut self, output: J::Output, counted: usize) {
        self.held -= counted;
        let weight = J::weight(&output);
        if weight <= HEAVIEST_SPARE && self.held + self.spare_weight + weight <= BUDGET {
            self.spare_weight += weight;
            self.spares.push(output);
        }
    }

    /// Counts a running task for at least this `weight`.
    pub fn reserve(&mut self, key: Key, weight: usize) {
        self.weigh(key, weight.max(self.slots[&key].weight));
    }

    fn weigh(&mut self, key: Key, weight: usize) {
        let before = std::mem::replace(&mut self.slot(key).weight, weight);
        self.held = self.held - before + weight;
    }

    /// Stores an output, and lets those that waited for its share be finished.
    pub fn worked(&mut self, key: Key, output: J::Output, worked: Worked<J::Total>) {
        self.weigh(key, J::weight(&output));
        self.usual_weight = J::weight(&output).min(HEAVIEST_SPARE);
        let slot = self.slot(key);
        slot.share = Some(worked.share);
        if worked.needs_total {
            slot.parked = Some(output);
        } else {
            slot.finished = Some(output);
        }
        self.note_due(key);
        let keys = self.lane_keys(key);
        let lane = self
            .lanes
            .entry(keys.start)
            .or_insert_with(|| Lane { total: self.first_total.clone(), uncounted: keys.start });
        for (&counted, slot) in self.slots.range_mut(lane.uncounted..keys.end) {
            let Some(share) = slot.share.take() else { break };
            if let Some(output) = slot.parked.take() {
                self.to_finish.insert(counted, (output, lane.total.clone()));
            }
            J::add(&mut lane.total, share);
            lane.uncounted = Key { overflow: counted.overflow + 1, ..counted };
        }
    }

    pub fn finished(&mut self, key: Key, output: J::Output) {
        self.weigh(key, J::weight(&output));
        self.slot(key).finished = Some(output);
        self.note_due(key);
    }

    /// The slot stays until now, so that no other thread finds anything due in the meantime. The
    /// output's remaining `weight` counts until it is taken back.
    pub fn emitted(&mut self, key: Key, weight: usize) {
        self.weigh(key, weight);
        if self.is_oldest(key) {
            self.starts_left = None;
        }
        self.slots.remove(&key);
        self.note_due(key);
    }

    /// The keys of the lane that `key` is in.
    fn lane_keys(&self, key: Key) -> std::ops::Range<Key> {
        let first_of = |input| Key { input, ..Key::default() };
        match self.order {
            Order::Whole => first_of(0)..first_of(usize::MAX),
            Order::PerInput => first_of(key.input)..first_of(key.input + 1),
        }
    }

    /// Looks at the first output of the lane that `key` is in, and forgets a lane that has ended.
    fn note_due(&mut self, key: Key) {
        let keys = self.lane_keys(key);
        match self.slots.range(keys.clone()).next() {
            Some((&first, slot)) if slot.finished.is_some() => _ = self.due.insert(first),
            Some(_) => {}
            None => _ = self.lanes.remove(&keys.start),
        }
    }

    fn slot(&mut self, key: Key) -> &mut Slot<J> {
        self.slots.get_mut(&key).expect("a slot lasts until its output is out")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ordered::Scheduler;

    /// An output is its own weight. The tests make the outputs, so nothing is run.
    struct Weights;

    impl Job for Weights {
        type Task = ();
        type Scratch = ();
        type Output = usize;
        type Total = ();

        fn work(&self, (): (), (): &mut (), _: &mut usize, _: &dyn Scheduler<()>) -> Worked<()> {
            unreachable!()
        }

        fn weight(output: &usize) -> usize {
            *output
        }
    }

    /// The next step of a thread that has no task of its own.
    fn step(queue: &mut Queue<Weights>) -> Option<(Key, Step<Weights>)> {
        queue.next_step(&mut OwnTask::nothing())
    }

    /// Endless inputs on two threads, with the first task under way.
    fn queue() -> Queue<'static, Weights> {
        let mut queue = Queue::new(std::iter::repeat(((), Start::Early)), (), Order::Whole, 2);
        step(&mut queue);
        queue
    }

    /// Runs tasks, up to a thousand, until none may start, and counts them.
    fn run_all(queue: &mut Queue<Weights>, weight: usize, passes_on: bool) -> usize {
        let mut count = 0;
        while count < 1000
            && let Some((key, _)) = step(queue)
        {
            if passes_on {
                queue.add_task(Key { pass: key.pass + 1, ..key }, (), Start::Early);
            }
            queue.worked(key, weight, Worked { share: (), needs_total: false });
            count += 1;
        }
        count
    }

    #[test]
    fn later_inputs_leave_part_of_the_budget_to_the_oldest() {
        let mut queue = queue();
        assert_eq!(run_all(&mut queue, 1 << 20, false), 48);
        queue.add_task(Key { pass: 1, ..Key::default() }, (), Start::Early);
        assert_eq!(run_all(&mut queue, 1 << 20, true), 16);
    }

    #[test]
    fn later_passes_leave_part_of_the_budget_to_one_that_overflows() {
        let mut queue = Queue::new(std::iter::once(((), Start::Early)), (), Order::Whole, 2);
        let overflow = |overflow| Key { overflow, ..Key::default() };
        step(&mut queue);
        queue.add_task(overflow(1), (), Start::Early);
        step(&mut queue);
        queue.emitted(Key::default(), 0);
        queue.add_task(Key { pass: 1, ..Key::default() }, (), Start::Early);
        assert_eq!(run_all(&mut queue, 1 << 20, true), 48);
        queue.add_task(overflow(2), (), Start::Early);
        assert_eq!(run_all(&mut queue, 1 << 20, false), 1);
    }

    #[test]
    fn a_task_under_way_counts_for_as_much_as_the_last_output() {
        let mut queue = queue();
        let (second, _) = step(&mut queue).unwrap();
        queue.worked(second, 4 << 20, Worked { share: (), needs_total: false });
        assert_eq!(std::iter::from_fn(|| step(&mut queue)).take(1000).count(), 11);
    }

    #[test]
    fn an_emitted_output_counts_until_it_has_been_followed_up() {
        let mut queue = queue();
        let (second, _) = step(&mut queue).unwrap();
        queue.emitted(second, BUDGET);
        assert!(!queue.has_step());
        queue.keep_spare(BUDGET, BUDGET);
        assert!(queue.has_step());
    }

    #[test]
    fn what_the_threads_keep_takes_part_of_the_budget() {
        for (kept, tasks) in [(4 << 20, 40), (BUDGET, 8)] {
            let mut queue = queue();
            queue.set_aside(kept);
            assert_eq!(run_all(&mut queue, 1 << 20, false), tasks);
        }
    }

    #[test]
    fn few_tasks_start_while_the_emitter_stalls() {
        let mut queue = queue();
        queue.worked(Key::default(), 0, Worked { share: (), needs_total: false });
        assert!(matches!(step(&mut queue), Some((_, Step::Emit(_)))));
        assert_eq!(run_all(&mut queue, 0, false), 6);
    }

    #[test]
    fn an_input_in_a_lane_of_its_own_does_not_wait_for_an_earlier_one() {
        let mut queue =
            Queue::<Weights>::new(std::iter::repeat(((), Start::Early)), (), Order::PerInput, 2);
        step(&mut queue);
        let (second, _) = step(&mut queue).unwrap();
        queue.worked(second, 0, Worked { share: (), needs_total: false });
        assert!(matches!(step(&mut queue), Some((key, Step::Emit(_))) if key == second));
    }

    /// The pass of the task that a thread starts next.
    fn next_pass(queue: &mut Queue<Weights>, own: &mut OwnTask<Weights>) -> Option<u64> {
        queue.next_step(own).map(|(key, _)| key.pass)
    }

    #[test]
    fn a_thread_takes_its_own_task_until_the_others_have_enough() {
        let mut queue = Queue::new(std::iter::once(((), Start::Early)), (), Order::Whole, 2);
        let pass = |pass| Key { pass, ..Key::default() };
        let own = &mut OwnTask::nothing();
        queue.next_step(own);
        for (handed_over, next) in [(1, 2), (3, 1)] {
            queue.add_own_task(pass(handed_over + 1), (), own);
            assert!(queue.is_short_of_tasks());
            queue.add_task(pass(handed_over), (), Start::Early);
            assert_eq!(next_pass(&mut queue, own), Some(next));
        }
        assert_eq!(next_pass(&mut queue, &mut OwnTask::nothing()), Some(3));
        assert_eq!(next_pass(&mut queue, &mut OwnTask::nothing()), None);
        assert_eq!(next_pass(&mut queue, own), Some(4));

        let other = &mut OwnTask::nothing();
        queue.add_own_task(pass(5), (), other);
        assert!(!queue.is_short_of_tasks());
        assert_eq!([(); 2].map(|()| next_pass(&mut queue, other)), [Some(5), None]);
        assert!(queue.is_short_of_tasks());
    }

    #[test]
    fn a_thread_that_must_wait_gives_up_its_own_task() {
        let mut queue = queue();
        assert!(!queue.is_short_of_tasks());
        let own = &mut OwnTask::nothing();
        queue.add_own_task(Key { pass: 1, ..Key::default() }, (), own);
        queue.reserve(Key::default(), BUDGET);
        assert_eq!(next_pass(&mut queue, own), None);
        queue.emitted(Key::default(), 0);
        assert_eq!(next_pass(&mut queue, &mut OwnTask::nothing()), Some(1));
    }

    #[test]
    fn no_input_is_opened_while_many_are_idle() {
        let mut queue = queue();
        for input in 100..140 {
            queue.add_task(Key { input, pass: 1, ..Key::default() }, (), Start::Early);
        }
        assert_eq!(run_all(&mut queue, 0, false), 0);
    }
}
