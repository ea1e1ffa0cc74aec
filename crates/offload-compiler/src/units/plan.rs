//! Dividing a crate's kernels into units, and giving each its key.

use std::collections::{HashMap, HashSet};

use offload_core::image::KernelTable;

use super::outline::Outline;
use super::places::{Places, Sources};
use crate::digest::Digest;
use crate::front_ends::rust::Program;

/// What is compiled together. That is one kernel, unless several change one plain `static`.
pub(super) struct Unit<'a> {
    /// Its name as a [part](crate::portable::parts).
    pub(super) name: String,
    /// The symbols of its functions, and of the variables that it shares with other units.
    pub(super) roots: Vec<String>,
    /// Its kernels, and the variables that they may use.
    pub(super) table: KernelTable,
    pub(super) places: Places<'a>,
    /// Stands for all that its code is made from, but for the compiler's own settings.
    pub(super) key: Digest,
}

/// The last has no kernel, and all the variables that units share.
pub(super) fn units<'a>(
    program: &mut Program,
    sources: &'a Sources,
    has_lines: bool,
) -> Vec<Unit<'a>> {
    let is_location =
        |symbol: &str| sources.definitions.get(symbol).is_some_and(|it| it.is_location);
    let outline = Outline::of(&mut program.module, is_location);
    let located = sources
        .definitions
        .iter()
        .filter_map(|(symbol, it)| Some((*outline.globals.get(symbol)?, it)));
    let located = HashMap::<_, _>::from_iter(located);
    let (table, variables) = (&program.table, program.module.variables());
    let shared = Vec::from_iter(
        variables
            .iter()
            .filter(|it| it.is_exported() && !it.is_declaration())
            .map(|it| it.0.name()),
    );

    let unit = |kernels: &[usize]| {
        let mut own = KernelTable::default();
        own.kernels = kernels.iter().map(|&index| table.kernels[index].clone()).collect();
        let mut roots =
            Vec::from_iter(own.kernels.iter().flat_map(|it| program.roots_of(&it.symbol)));
        let (reached, code) = outline.reach(if kernels.is_empty() { &shared } else { &roots });
        roots.extend(
            shared.iter().filter(|&symbol| reached.contains(&outline.globals[symbol])).cloned(),
        );
        own.globals =
            table.globals.iter().filter(|it| roots.contains(&it.symbol)).cloned().collect();

        let places = sources.places(reached.iter().filter_map(|node| located.get(node).copied()));
        let rest = Vec::from_iter(own.kernels.iter().map(|it| program.digest_of_rest(&it.symbol)));
        let row = serde_json::to_string(&own).expect("the table is plain data");
        let name = own.kernels.first().map_or("variables".into(), |kernel| kernel.symbol.clone());
        // Lines in the code itself cannot be moved.
        let lines = has_lines.then(|| places.positions());
        Unit {
            name,
            roots,
            table: own,
            key: Digest::of((code, places.pattern, rest, row, lines)),
            places,
        }
    };
    groups(program, &outline).iter().map(|kernels| unit(kernels)).chain([unit(&[])]).collect()
}

/// The indices of each unit's kernels. A `static` that is no `#[global]` may hold addresses, of functions too, and
/// those mean something only within a module.
fn groups(program: &Program, outline: &Outline) -> Vec<Vec<usize>> {
    let variables = program.module.variables().into_iter();
    let private =
        variables.filter(|it| !it.is_read_only() && !it.is_exported() && !it.is_declaration());
    let private = HashSet::<_>::from_iter(
        private.filter_map(|it| outline.globals.get(&it.0.name()).copied()),
    );
    let mut groups = Vec::<(Vec<usize>, HashSet<usize>)>::new();
    for (index, kernel) in program.table.kernels.iter().enumerate() {
        let reached =
            (!private.is_empty()).then(|| outline.reach(std::slice::from_ref(&kernel.symbol)).0);
        let own =
            HashSet::from_iter(reached.into_iter().flatten().filter(|node| private.contains(node)));
        let (mut kernels, mut statics) = (vec![index], own.clone());
        for (others, theirs) in groups.extract_if(.., |(_, theirs)| !theirs.is_disjoint(&own)) {
            kernels.extend(others);
            statics.extend(theirs);
        }
        kernels.sort_unstable();
        groups.push((kernels, statics));
    }
    groups.into_iter().map(|(kernels, _)| kernels).collect()
}
