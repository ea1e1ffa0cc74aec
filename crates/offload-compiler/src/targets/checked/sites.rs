//! Building the table of sites, with the lines of source that reports quote.

use std::collections::HashMap;
use std::path::Path;

use offload_core::abi::checked::{Action, Line, Place, Site, Table};

use crate::error::{Frame, lines_of, without_directives};
use crate::ir;
use crate::llvm::Value;

/// A longer line is not quoted.
const MAX_LINE_BYTES: usize = 400;

pub(super) struct Sites<'a> {
    pub(super) table: Table,
    /// See [`COLLECTIVES`](offload_core::abi::checked::COLLECTIVES).
    pub(super) collectives: Vec<u32>,
    /// See [`PADDED`](offload_core::abi::checked::PADDED).
    pub(super) padded: Vec<u32>,
    root: Option<&'a Path>,
    files: HashMap<String, Vec<String>>,
    lines: HashMap<(String, u32), u32>,
    places: HashMap<Place, u32>,
}

/// The frames of an instruction that the user wrote, innermost first.
fn users_frames(instruction: Value) -> Vec<Frame> {
    let mut frames = without_directives(&instruction.frames());
    frames.retain(|frame| !frame.is_library() && !frame.is_entry());
    frames
}

/// Whether an instruction has a line of the user's. One that LLVM merged from two has none.
pub(super) fn is_located(instruction: Value) -> bool {
    instruction.is_instruction() && users_frames(instruction).first().is_some_and(|it| it.line != 0)
}

/// Whether an instruction is part of `block::reduce` or a block's scan, and not of a user's closure.
fn is_in_collective(instruction: Value) -> bool {
    let mut library = instruction.frames().into_iter().take_while(Frame::is_library);
    library.any(|frame| frame.function.starts_with("offload_kernel::collective::"))
}

impl<'a> Sites<'a> {
    /// Files under `root` are named from there.
    pub(super) fn new(root: Option<&'a Path>) -> Self {
        let (files, lines, places) = Default::default();
        Self {
            table: Table::default(),
            collectives: Vec::new(),
            padded: Vec::new(),
            root,
            files,
            lines,
            places,
        }
    }

    /// Adds a site that needs no alignment and has no ordering or objects, and gives its number.
    pub(super) fn add(&mut self, instruction: Value, action: Action) -> (u32, &mut Site) {
        let (place, objects) = (self.place(instruction), Vec::new());
        let (number, sites) = (self.table.sites.len(), &mut self.table.sites);
        sites.push(Site { place, action, align: 1, acquires: false, releases: false, objects });
        (number as u32, &mut sites[number])
    }

    /// Adds the site of a pause, and gives its number.
    pub(super) fn add_pause(&mut self, instruction: Value, action: Action) -> u32 {
        let number = self.add(instruction, action).0;
        if !matches!(action, Action::Turn | Action::Rest) && is_in_collective(instruction) {
            self.collectives.push(number);
        }
        number
    }

    pub(super) fn place(&mut self, instruction: Value) -> u32 {
        let mut frames = users_frames(instruction);
        if frames.first().is_none_or(|frame| frame.line == 0) {
            let neighbours = instruction.block().instructions().into_iter().rev();
            let located = ir::address_of(instruction)
                .into_iter()
                .chain(neighbours)
                .find(|&it| is_located(it));
            frames = located.map_or_else(|| instruction.frames(), users_frames);
        }
        frames.retain(|frame| frame.line != 0);
        let mut caller = None;
        for frame in frames.iter().rev() {
            let file = Path::new(&frame.directory).join(&frame.file);
            caller = Some(self.intern(&file.to_string_lossy(), frame.line, frame.column, caller));
        }
        caller.unwrap_or_else(|| self.intern("<unknown>", 0, 0, None))
    }

    /// A place's line, as what comes before its column and the rest.
    pub(super) fn text_around(&self, place: u32) -> Option<(&str, &str)> {
        let Place { line, column, .. } = self.table.places[place as usize];
        let text = self.table.lines[line as usize].text.as_ref()?;
        text.split_at_checked(column.checked_sub(1)? as usize)
    }

    fn intern(&mut self, file: &str, number: u32, column: u32, caller: Option<u32>) -> u32 {
        let line = *self.lines.entry((file.into(), number)).or_insert_with(|| {
            let read = || lines_of(file).unwrap_or_default();
            let source = self.files.entry(file.into()).or_insert_with(read);
            let text = source.get((number as usize).wrapping_sub(1));
            let text = text.filter(|text| text.len() <= MAX_LINE_BYTES).cloned();
            let short =
                self.root.and_then(|root| Path::new(file).strip_prefix(root).ok()?.to_str());
            self.table.lines.push(Line { file: short.unwrap_or(file).into(), number, text });
            self.table.lines.len() as u32 - 1
        });
        *self.places.entry(Place { line, column, caller }).or_insert_with_key(|&place| {
            self.table.places.push(place);
            self.table.places.len() as u32 - 1
        })
    }
}
