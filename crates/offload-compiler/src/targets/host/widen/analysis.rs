//! The [`Divergence`] of each region, and the shapes of the values that pass from one to the next.
//!
//! A slot has the shape of all that is saved in it.

use std::mem;

use crate::portable::divergence::{Divergence, Shape};
use crate::targets::host::layout::Layout;
use crate::targets::host::regions::Regions;
use crate::targets::host::scratch::Tail;

pub(super) struct Analysis {
    pub(super) regions: Vec<Divergence>,
    slots: Vec<Option<Shape>>,
    /// For each region, whether lanes may have dropped out before it.
    pub(super) is_partial: Vec<bool>,
}

impl Analysis {
    pub(super) fn new(regions: &Regions, layout: Layout) -> Self {
        let each = regions.regions.iter().map(|it| Divergence::new(it.function, layout.columns));
        let mut this = Self {
            regions: each.collect(),
            slots: vec![None; regions.slots.len()],
            is_partial: vec![false; regions.regions.len()],
        };
        if layout != Layout::SCALAR {
            this.settle(regions, layout);
            // A region that nothing enters is built all the same.
            this.slots.iter_mut().for_each(|slot| *slot = slot.or(Some(Shape::UNIFORM)));
            this.settle(regions, layout);
        }
        this
    }

    pub(super) fn slot(&self, slot: usize) -> Shape {
        self.slots[slot].unwrap_or(Shape::UNIFORM)
    }

    fn settle(&mut self, regions: &Regions, layout: Layout) {
        let mut changed = true;
        while mem::take(&mut changed) {
            for (index, region) in regions.regions.iter().enumerate() {
                // A region waits until something is known to enter it.
                if region.restored.iter().all(|&slot| self.slots[slot].is_some()) {
                    self.enter(regions, index, layout);
                    changed |= self.regions[index].update(|it| regions.entered_by(it).is_some());
                    changed |= self.leave(regions, index);
                }
            }
        }
    }

    /// Gives a region's parameters their shapes.
    fn enter(&mut self, regions: &Regions, index: usize, layout: Layout) {
        let (region, divergence) = (&regions.regions[index], &mut self.regions[index]);
        let params = region.function.params();
        let (own, restored) = params.split_at(params.len() - region.restored.len());
        let linear = |by_column: bool, by_row: bool| Shape::Linear {
            stride: (by_column && layout.columns > 1).into(),
            by_row: by_row && layout.rows > 1,
            guessed: false,
        };
        let tail = Tail::of(own);
        let thread_id = match layout.is_run {
            true => [Shape::Varying; 3],
            false => [linear(true, false), linear(false, true), Shape::UNIFORM],
        };
        for (param, shape) in tail.answers.thread_id.into_iter().zip(thread_id) {
            divergence.assume(param, shape);
        }
        divergence.assume(tail.lane, linear(true, true));
        for (&param, &slot) in restored.iter().zip(&region.restored) {
            divergence.assume(param, self.slots[slot].unwrap_or(Shape::UNIFORM));
        }
    }

    /// Passes on what a region has at each of its barriers, and says whether any of it is new.
    fn leave(&mut self, regions: &Regions, index: usize) -> bool {
        let (divergence, mut changed) = (&self.regions[index], false);
        for (node, block) in divergence.flow.graph.nodes.iter().enumerate() {
            for barrier in block.instructions() {
                let Some(next) = regions.entered_by(barrier) else { continue };
                let slots = &regions.regions[next].restored;
                for (value, &slot) in barrier.arguments().into_iter().zip(slots) {
                    let shape = divergence.shape(value);
                    let joined = Some(self.slots[slot].unwrap_or(shape).join(shape));
                    changed |= mem::replace(&mut self.slots[slot], joined) != joined;
                }
                if self.is_partial[index] || !divergence.schedule.has_every_lane(node) {
                    changed |= !mem::replace(&mut self.is_partial[next], true);
                }
            }
        }
        changed
    }
}
