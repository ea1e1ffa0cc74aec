//! Putting a bug into words.

mod naming;
mod snippet;
mod terms;

use offload_core::abi::HostShape;
use offload_core::abi::checked::{Action, Site, Thread};
use offload_core::abi::openmp::Form;
use offload_core::{Finding, FindingKind, ThreadAt};

use crate::detect::bug::{Absence, At, Bug, Cause, Target};
use crate::program::LoadedKernel;
use crate::report::naming::Named;
use crate::report::snippet::Diagnostic;
use crate::report::terms::Terms;
use crate::run::code::index_of;

pub(crate) struct Reporter<'a> {
    pub(crate) kernel: &'a LoadedKernel,
    pub(crate) shape: HostShape,
    /// The names and the values of an OpenMP region's pointers.
    pub(crate) pointers: Vec<(&'a str, u64)>,
}

/// The parts of a report that depend on its cause.
struct Wording {
    kind: FindingKind,
    /// Follows "kernel `name`".
    headline: String,
    /// What the thread does.
    does: String,
    /// The other thread, and what that does.
    other: Option<(At, String)>,
    help: String,
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Load => "atomically reads",
        Action::Store => "atomically writes",
        Action::Update => "atomically updates",
        Action::Barrier => "waits at this barrier",
        _ => "waits at this lane operation",
    }
}

impl Reporter<'_> {
    fn site(&self, at: At) -> &Site {
        &self.kernel.program.table.sites[at.site as usize]
    }

    /// The number of a thread's block, and its own in that.
    fn numbers(&self, at: At) -> (u64, u64) {
        let threads = u64::from(self.shape.block.iter().product::<u32>());
        ((at.thread - 1) / threads, (at.thread - 1) % threads)
    }

    /// The same as indices.
    fn indices(&self, at: At) -> ([usize; 3], [usize; 3]) {
        let (block, rank) = self.numbers(at);
        let index = |number, shape| index_of(number, shape).map(|index| index as usize);
        (index(block, self.shape.grid), index(rank, self.shape.block))
    }

    fn thread(&self, at: At) -> ThreadAt {
        let table = &self.kernel.program.table;
        let place = table.places[self.site(at).place as usize];
        let (line, mut thread) = (&table.lines[place.line as usize], ThreadAt::default());
        (thread.file, thread.line, thread.column) = (line.file.clone(), line.number, place.column);
        (thread.block, thread.index) = self.indices(at);
        thread
    }

    /// Such as `thread 3 of block (1, 2)`, with only the axes that the launch has.
    fn who(&self, at: At) -> String {
        let short = |[x, y, z]: [usize; 3], shape: [u32; 3]| match shape {
            [_, 1, 1] => x.to_string(),
            [_, _, 1] => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        };
        let (block, index) = self.indices(at);
        let (index, block) = (short(index, self.shape.block), short(block, self.shape.grid));
        match self.kernel.info.region.as_ref().map(|region| region.form) {
            None => format!("thread {index} of block {block}"),
            Some(Form::Packed) => format!("team {}", at.thread - 1),
            Some(_) => format!("thread {index} of team {block}"),
        }
    }

    pub(crate) fn finding(&self, bug: &Bug) -> Finding {
        let named = target_of(&bug.cause).map(|target| {
            naming::by_pointer(&self.pointers, target)
                .unwrap_or_else(|| naming::name(self.kernel, target))
        });
        let Wording { kind, headline, does, other, help } =
            self.wording(bug, named.as_ref().map_or("", |named| &named.part));
        let name = &self.kernel.info.name;
        let mut finding = Finding::new(kind, name, self.thread(bug.at));
        let mut text =
            Diagnostic::new(&self.kernel.program.table, format!("kernel `{name}` {headline}"));
        text.label(self.site(bug.at).place, format!("{} {does}", self.who(bug.at)));
        if let Some((other, does)) = other {
            text.label(self.site(other).place, format!("{} {does}", self.who(other)));
            finding.other = Some(self.thread(other));
        }
        if let Some(Named { about: (about, place), variable, element, .. }) = named {
            let from = place.map(|place| format!(", from {}", text.position(place)));
            text.note(&(about + &from.unwrap_or_default()));
            (finding.variable, finding.element) = (variable, element);
        }
        if matches!(bug.cause, Cause::Lanes(_) | Cause::Absent { .. }) {
            text.note(&format!("lane groups have {} threads here", self.kernel.program.lanes));
        }
        text.help(&help);
        finding.report = text.render();
        finding
    }

    fn wording(&self, bug: &Bug, part: &str) -> Wording {
        let (site, verb_at) = (self.site(bug.at), |at| verb(self.site(at).action));
        let (verb, terms) = (verb_at(bug.at), Terms::of(&self.thread(bug.at).file));
        let say = |kind, headline: &str, does: &str, help: &str| Wording {
            kind,
            headline: headline.into(),
            does: does.into(),
            other: None,
            help: help.into(),
        };
        let with =
            |other, does: &str, wording| Wording { other: Some((other, does.into())), ..wording };
        let (accesses, is_region) = (format!("{verb} it"), self.kernel.info.region.is_some());
        match bug.cause {
            Cause::OutOfBounds(Target { region: None, .. }) if is_region => say(
                FindingKind::OutOfBounds,
                &format!("uses memory that is not mapped, at {part}"),
                &accesses,
                "a host pointer means nothing on a device; map what it points to, as with `map(p[:n])`",
            ),
            Cause::OutOfBounds(_) if is_region => say(
                FindingKind::OutOfBounds,
                &format!("goes out of bounds, at {part}"),
                &accesses,
                "check the index, and that the mapped section holds it",
            ),
            Cause::Unwritten(_) if is_region => say(
                FindingKind::UnwrittenRead,
                &format!("reads {part}, which no thread of the team has written"),
                &accesses,
                "give it a value first, or make it `firstprivate`",
            ),
            Cause::Race { other, is_contended, .. } => {
                let headline = format!("has a data race on {part}");
                let race = say(
                    FindingKind::DataRace,
                    &headline,
                    &accesses,
                    &self.remedy(terms, bug.at, other, is_contended),
                );
                with(other, &format!("{} it, and nothing orders the two", verb_at(other)), race)
            }
            Cause::Unwritten(_) => say(
                FindingKind::UnwrittenRead,
                &format!("reads {part}, which no thread of the block has written"),
                &accesses,
                &format!(
                    "shared memory starts unspecified in each block; write it, then pass {}",
                    terms.barrier
                ),
            ),
            Cause::OutOfBounds(_) => say(
                FindingKind::OutOfBounds,
                &format!("goes out of bounds, at {part}"),
                &accesses,
                "a pointer may reach only the memory that it came from, while that is allocated",
            ),
            Cause::Misaligned(Target { address, .. }) => say(
                FindingKind::Misaligned,
                &format!("makes a misaligned access, at {part}"),
                &format!("{verb} at {address:#x}, which is not a multiple of {}", site.align),
                terms.for_misaligned,
            ),
            Cause::ReadOnly(_) => say(
                FindingKind::ReadOnlyWrite,
                &format!("writes {part}, which is read-only"),
                &accesses,
                terms.for_read_only,
            ),
            Cause::Barriers(other) => {
                let headline = "has threads of one block at different barriers";
                let help = &format!(
                    "move {} out of the branch, so that all make the same call",
                    terms.the_barrier
                );
                let wording = say(FindingKind::DivergentBarrier, headline, verb, help);
                with(other, "waits at this one", wording)
            }
            Cause::Collective(other) => {
                let headline = "has a block-wide operation that only some threads call";
                let help = "all of a block must call `block::reduce` or a block's scan, outside any \
                            branch; let a thread with no value pass a neutral one, and not return";
                let calls = |does: &str| say(FindingKind::DivergentBarrier, headline, does, help);
                match other.site {
                    Thread::RETURNED => {
                        calls(&format!("calls it, and {} has returned", self.who(other)))
                    }
                    _ => with(other, "waits here instead", calls("calls it")),
                }
            }
            Cause::Lanes(other) => {
                let headline = "has a lane operation that one of its lanes never joins";
                let help = terms.for_divergent_lanes;
                let does = match other.site == bug.at.site {
                    true => format!("is one of its lanes, and is here with {}", terms.other_lanes),
                    false => format!("is one of its lanes, and {}", verb_at(other)),
                };
                with(other, &does, say(FindingKind::DivergentLanes, headline, verb, help))
            }
            Cause::Absent { lane, why } => {
                let why = match why {
                    Absence::Missing(count) => format!("and its group has {count} lanes"),
                    Absence::Returned => "which has returned".into(),
                    Absence::Excluded(mask) => format!("which is not in the mask {mask:#x}"),
                };
                say(
                    FindingKind::AbsentLane,
                    "reads a lane that is not taking part",
                    &format!("reads lane {lane}, {why}"),
                    terms.for_absent_lane,
                )
            }
            Cause::Livelock => say(
                FindingKind::Livelock,
                "never finishes",
                "keeps coming back here, and nothing in its block changes",
                "a thread may wait for an earlier block, and never for one that may not have started",
            ),
            Cause::Unreachable => say(
                FindingKind::Unreachable,
                "reaches code that it promised not to",
                "gets here",
                "look for a broken promise in `unsafe` code, such as a value that its type forbids",
            ),
        }
    }

    /// What would likely cure a race.
    fn remedy(&self, terms: &Terms, a: At, b: At, is_contended: bool) -> String {
        let Terms { barrier, atomic_add, fence, .. } = terms;
        let is_atomic = |at| !matches!(self.site(at).action, Action::Read | Action::Write);
        let is_same_block = self.numbers(a).0 == self.numbers(b).0;
        if let Some(region) = &self.kernel.info.region {
            match (is_contended, is_same_block && region.form != Form::Packed) {
                (true, _) => "several threads write it; name it in a `reduction` or `private` clause, or use `atomic`",
                (_, true) => "if each thread needs its own, name it in a `private` clause; \
                              or else put a `barrier` between the two, or use `atomic`",
                (_, false) => "the two are in different teams; if each needs its own, name it in a `private` clause; \
                               or else use `atomic` for both, or a second region",
            }
            .into()
        } else if is_contended {
            format!(
                "several threads write it; use an atomic operation such as {atomic_add}, or \
                 give each thread an element of its own"
            )
        } else if !is_same_block {
            format!(
                "the two are in different blocks; make both accesses atomic, or use a second launch. \
                 If an atomic passes the data on, put {fence} before it is written and after it is read"
            )
        } else if is_atomic(a) || is_atomic(b) {
            format!("put {barrier} between the two, or make both accesses atomic")
        } else {
            format!("put {barrier} between the two, or use atomic operations")
        }
    }
}

fn target_of(cause: &Cause) -> Option<&Target> {
    match cause {
        Cause::Race { target, .. }
        | Cause::Unwritten(target)
        | Cause::OutOfBounds(target)
        | Cause::Misaligned(target)
        | Cause::ReadOnly(target) => Some(target),
        _ => None,
    }
}
