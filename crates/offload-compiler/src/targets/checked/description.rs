//! What the checked device is told of each part, and of the whole.

use offload_core::abi::checked::{self, Object, Place, Table};
use serde::{Deserialize, Serialize};

use super::export;
use crate::llvm::Module;
use crate::portable::parts::Sites;

/// Of one module. Its indices are into its own lists.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Description {
    /// Its name, if it is one of several.
    pub(super) part: Option<String>,
    pub(crate) table: Table,
    /// The symbol of each of the table's variables.
    pub(super) variables: Vec<String>,
    /// See [`COLLECTIVES`](checked::COLLECTIVES).
    pub(super) collectives: Vec<u32>,
    /// See [`PADDED`](checked::PADDED).
    pub(super) padded: Vec<u32>,
}

/// Defines in an empty `module` all that describes the whole.
pub(super) fn export_all<'a>(module: &Module, parts: impl Iterator<Item = &'a Description>) {
    let (mut table, mut addresses, mut lists) =
        (Table::default(), Vec::new(), [Vec::new(), Vec::new()]);
    for Description { part, table: own, variables, collectives, padded } in parts {
        let first = table.sites.len();
        part.as_ref().inspect(|part| _ = Sites::Checked.start_at(module, part, first));
        for (list, sites) in lists.iter_mut().zip([collectives, padded]) {
            list.extend(sites.iter().flat_map(|site| (site + first as u32).to_le_bytes()));
        }
        append(&mut table, own.clone());
        addresses.extend(variables);
    }
    let declare = |symbol: &String| {
        module
            .variable(symbol)
            .unwrap_or_else(|| module.declare_variable(symbol, module.cx.bytes(0)))
            .0
    };
    let mut addresses = Vec::from_iter(addresses.into_iter().map(declare));
    // A symbol of no size could not be told from its neighbour.
    addresses.push(module.cx.ptr().zero());
    export(module, checked::VARIABLES, module.cx.const_struct(&addresses));
    export(module, checked::TABLE, module.cx.const_bytes(&table.to_bytes()));
    for (symbol, list) in [checked::COLLECTIVES, checked::PADDED]
        .into_iter()
        .zip(lists)
        .filter(|(_, list)| !list.is_empty())
    {
        export(module, symbol, module.cx.const_bytes(&list));
    }
}

fn append(whole: &mut Table, mut part: Table) {
    let [lines, places, variables] =
        [whole.lines.len(), whole.places.len(), whole.variables.len()].map(|len| len as u32);
    for Place { line, caller, .. } in &mut part.places {
        (*line, *caller) = (*line + lines, caller.map(|place| place + places));
    }
    for site in &mut part.sites {
        site.place += places;
        for object in &mut site.objects {
            if let Object::Variable(index) = object {
                *index += variables;
            }
        }
    }
    for shared in part.kernels.iter_mut().flat_map(|kernel| &mut kernel.shared) {
        shared.place += places;
    }
    whole.kernels.extend(part.kernels);
    whole.variables.extend(part.variables);
    whole.sites.extend(part.sites);
    whole.places.extend(part.places);
    whole.lines.extend(part.lines);
}
