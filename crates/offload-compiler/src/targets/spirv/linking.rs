//! Giving the variables of all [parts](crate::portable::parts) their places in one allocation.

use std::collections::HashMap;

use offload_core::abi::spirv::{Contents, Kernel, Variable};
use serde::{Deserialize, Serialize};

use super::emit::{Emitted, Refusal};
use crate::error::{Error, Result};
use crate::ir::constant;
use crate::llvm::{Global, Module};
use crate::portable::{self, data};
use crate::targets::Code;

/// What a part's [`Contents`] lack to be linked. Until then each variable has a place of its own, from 0.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Links {
    /// For each variable, its alignment and the variable that each of its addresses is in.
    variables: Vec<(usize, Vec<usize>)>,
    /// For each module of each kernel, where it needs the offset of which variable.
    modules: Vec<Vec<(usize, usize)>>,
}

/// A part as it is written.
#[derive(Default)]
pub(super) struct Part {
    contents: Contents<'static>,
    links: Links,
    numbers: HashMap<String, usize>,
}

impl Part {
    /// Starts with a module's variables. It names them, so that they are known in a copy of the module.
    pub(super) fn of_variables(module: &Module) -> Result<Self> {
        let mut part = Self::default();
        let mut variables = module.variables();
        variables.retain(|variable| !portable::is_shared_memory(variable.0));
        for (number, variable) in variables.iter().enumerate() {
            if variable.is_internal() {
                variable.0.set_name("constant");
            }
            part.numbers.insert(variable.0.name(), number);
        }
        variables.into_iter().try_for_each(|variable| part.add_variable(module, variable))?;
        Ok(part)
    }

    fn add_variable(&mut self, module: &Module, global: Global) -> Result<()> {
        let name = global.0.name();
        let unknown = || {
            Error::Unsupported(format!(
                "the variable `{name}` starts with a value that SPIR-V cannot hold"
            ))
        };
        let (mut bytes, addresses) =
            data::contents_and_addresses(module, global).ok_or_else(unknown)?;
        let (mut variable, mut targets) = (Variable::default(), Vec::new());
        for (at, address) in addresses {
            let (target, offset) = constant::place_of(module, address).ok_or_else(unknown)?;
            bytes.resize(bytes.len().max(at + 8), 0);
            bytes[at..][..8].copy_from_slice(&offset.to_le_bytes());
            if let Some(target) = target {
                variable.addresses.push(at);
                targets.push(*self.numbers.get(&target.0.name()).ok_or_else(unknown)?);
            }
        }
        variable.symbol = (!global.is_internal()).then(|| name.clone());
        variable.place = 0..module.size_of(global.value_type()) as usize;
        variable.start = self.contents.add_bytes(&bytes);
        self.contents.data.bytes = self.contents.data.bytes.max(variable.place.end);
        self.contents.data.variables.push(variable);
        let align = global.0.align().max(module.align_of(global.value_type()));
        self.links.variables.push((align as usize, targets));
        Ok(())
    }

    /// `forms` are its modules, or why it has none.
    pub(super) fn add_kernel(&mut self, symbol: &str, forms: Result<Vec<Emitted>, Refusal>) {
        let mut kernel = Kernel::default();
        kernel.symbol = symbol.into();
        kernel.refusal = forms.as_ref().err().map(|Refusal(why)| why.clone());
        for Emitted { words, mut description, variables } in forms.unwrap_or_default() {
            description.code = self
                .contents
                .add_bytes(&Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)));
            kernel.modules.push(description);
            let number =
                |(variable, word): (Global, usize)| (4 * word, self.numbers[&variable.0.name()]);
            self.links.modules.push(variables.into_iter().map(number).collect());
        }
        self.contents.kernels.push(kernel);
    }

    pub(super) fn into_code(self) -> Code {
        Code { links: self.links, ..Code::new(self.contents.to_bytes()) }
    }
}

pub(super) fn link(parts: &[&Code]) -> Result<Vec<u8>> {
    let (mut whole, mut exported) = (Contents::default(), HashMap::new());
    for Code { bytes, links, .. } in parts {
        let part = Contents::parse(bytes).map_err(|error| Error::Internal(error.to_string()))?;
        // The first definition of a symbol counts.
        let (mut offsets, mut new) = (Vec::new(), Vec::new());
        for (variable, (align, targets)) in part.data.variables.iter().zip(&links.variables) {
            let known = variable.symbol.as_ref().and_then(|symbol| exported.get(symbol).copied());
            let offset = known.unwrap_or(whole.data.bytes.next_multiple_of(*align));
            if known.is_none() {
                whole.data.bytes = offset + variable.place.len().max(1);
                exported.extend(variable.symbol.clone().map(|symbol| (symbol, offset)));
                new.push((variable.clone(), offset, targets));
            }
            offsets.push(offset as u64);
        }

        for (mut variable, offset, targets) in new {
            let mut start = part.bytes(&variable.start).to_vec();
            for (&at, &target) in variable.addresses.iter().zip(targets) {
                change_word(&mut start[at..], |within| within.wrapping_add(offsets[target]));
            }
            variable.place = offset..offset + variable.place.len();
            variable.start = whole.add_bytes(&start);
            whole.data.variables.push(variable);
        }
        let mut kernels = part.kernels.clone();
        for (module, uses) in
            kernels.iter_mut().flat_map(|kernel| &mut kernel.modules).zip(&links.modules)
        {
            let mut code = part.bytes(&module.code).to_vec();
            uses.iter()
                .for_each(|&(at, variable)| change_word(&mut code[at..], |_| offsets[variable]));
            module.code = whole.add_bytes(&code);
        }
        whole.kernels.extend(kernels);
    }
    Ok(whole.to_bytes())
}

fn change_word(bytes: &mut [u8], change: impl FnOnce(u64) -> u64) {
    let word = bytes.first_chunk_mut().expect("a link is within its code");
    *word = change(u64::from_le_bytes(*word)).to_le_bytes();
}
