//! Finding the instances of generic kernels that a crate uses.
//!
//! A program looks an instance up by a `TypeId`, which no other instance can have. The device build's own
//! differ from the program's. So rustc also gives the IR of the crate as the program has it, and each
//! instance there is [paired](pairing) with one of the device build.

mod captures;
mod pairing;

use std::collections::{HashSet, VecDeque};

use captures::Contents;

use crate::error::{Error, Frame, Result};
use crate::ir::{self, constant};
use crate::llvm::{Function, Module, Op, Value};
use crate::symbols::path_of;

/// Each instance has an instance of these, in both builds. See `instance.rs` in `offload-kernel`.
const IDENTITY: &str = "offload_kernel::instance::identity::<";
const IDENTITY_IN_SYMBOL: &str = "14offload_kernel8instance8identity";
const AROUND_KEY: [&str; 2] = [
    "<offload_kernel::instance::Key<",
    "::{closure#0}> as offload_kernel::instance::Identify>::id",
];

/// `void (ptr describer, i32 unproven)`: called beside that in the device build. A bit of `unproven` is set for
/// each parameter that only [its contents](captures) can show to be fit for a device.
const MARKER: &str = "__offload_instance";

/// What one build of a crate has for devices.
#[derive(Debug, Default)]
pub struct Survey {
    items: Vec<String>,
    instances: Vec<Found>,
}

/// A file's name with no directory, a line and a column.
type Site = (String, u32, u32);

/// An instance in one build.
#[derive(Debug)]
struct Found {
    /// Closures have their numbers in it, but namesakes of another kind are not told apart.
    name: String,
    is_unsafe: bool,
    id: [u64; 2],
    /// The places in the source through which the crate comes to use it.
    sites: HashSet<Site>,
    /// Those of them at which its types are chosen, and the first that was found.
    outermost: HashSet<Site>,
    chosen_at: Option<Frame>,
    /// For each parameter, if the build has full debug information.
    contents: Vec<Contents>,
    /// Only the device build has these.
    describer: String,
    unproven: u32,
}

/// An instance that both builds have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The bytes of the `TypeId` by which the program asks for it.
    pub id: [u64; 2],
    /// Its name in the image.
    pub name: String,
    pub(super) describer: String,
}

impl Survey {
    pub(crate) fn of(bitcode: &[u8], prefix: &str) -> Result<Self> {
        let symbols = Module::symbols_in(bitcode)?;
        let items =
            symbols.iter().filter_map(|it| it.strip_prefix(prefix)).map(String::from).collect();
        let identities =
            Vec::from_iter(symbols.iter().filter(|it| it.contains(IDENTITY_IN_SYMBOL)));
        if identities.is_empty() {
            return Ok(Self { items, instances: Vec::new() });
        }
        let module = Module::parse(bitcode)?;
        let identities = identities.into_iter().filter_map(|symbol| module.function(symbol));
        let found = identities.filter(|&it| path_of(it).starts_with(IDENTITY)).map(|identity| {
            let why =
                || format!("`{}` is not an instance that this version knows", path_of(identity));
            Found::at(&module, identity).ok_or_else(|| Error::Input(why()))
        });
        let mut instances = found.collect::<Result<Vec<_>>>()?;
        instances.sort_by_cached_key(|it| (it.name.clone(), it.sites.iter().min().cloned()));
        Ok(Self { items, instances })
    }

    /// Whether the crate uses any instance.
    pub fn has_instances(&self) -> bool {
        !self.instances.is_empty()
    }

    /// Whether pairing this device build needs full debug information in both.
    pub fn needs_types(&self) -> bool {
        self.instances.iter().any(|instance| instance.unproven != 0)
    }

    /// Whether the crate has no instance, and no kernel or variable that `other` lacks.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.has_instances() && self.items.iter().all(|item| other.items.contains(item))
    }

    /// The instances of this device build that the `host`'s has too. It fails if one has a parameter that a
    /// device cannot be given.
    pub fn pair(&self, host: &Self) -> Result<Vec<Instance>> {
        let (mut paired, mut refusals) = (Vec::<Instance>::new(), Vec::new());
        for (ours, theirs) in pairing::pairs(&self.instances, &host.instances) {
            refusals.extend(captures::refusal(ours, theirs));
            let plain = without_our_paths(&ours.name);
            let names =
                (1..).map(|n| if n == 1 { plain.clone() } else { format!("{plain} ({n})") });
            let name = names.into_iter().find(|name| paired.iter().all(|it| it.name != *name));
            let (id, describer) = (theirs.id, ours.describer.clone());
            paired.push(Instance { id, name: name.unwrap_or_default(), describer });
        }
        if refusals.is_empty() {
            Ok(paired)
        } else {
            Err(Error::Unsupported(refusals.join("\n\n")))
        }
    }
}

impl Found {
    fn at(module: &Module, identity: Function) -> Option<Self> {
        let (name, id) = ir::reach(&[identity]).1.into_iter().find_map(|function| {
            let path = path_of(function);
            let name = path.strip_prefix(AROUND_KEY[0])?.strip_suffix(AROUND_KEY[1])?;
            Some((name.into(), type_id(module, function)?))
        })?;
        let mut this = Self {
            name,
            is_unsafe: path_of(identity).ends_with(", true>"),
            id,
            sites: HashSet::new(),
            outermost: HashSet::new(),
            chosen_at: None,
            contents: identity
                .type_arguments()
                .get(1)
                .map(|&it| Contents::of_each(it))
                .unwrap_or_default(),
            describer: String::new(),
            unproven: 0,
        };
        let users = identity.0.users().into_iter().filter(|user| user.is_instruction());
        let mut beside = users.flat_map(|user| user.block().function().instructions());
        if let Some(marker) = beside.find(|call| call.is_call_to(MARKER)) {
            this.describer = marker.operand(0).as_function()?.name();
            this.unproven = marker.operand(1).as_unsigned()? as u32;
        }
        this.add_sites(identity.0);
        Some(this)
    }

    /// Follows the uses of a function upwards, as far as they are in generic code.
    fn add_sites(&mut self, function: Value) {
        let (mut waiting, mut seen) = (VecDeque::from([function]), HashSet::new());
        while let Some(used) = waiting.pop_front() {
            for user in used.users() {
                if !seen.insert(user) {
                    continue;
                } else if !user.is_instruction() {
                    waiting.push_back(user);
                    continue;
                }
                // The host's build may have inlined other crates' code, so only the last frame counts.
                let (around, frame) = (user.block().function(), user.frames().pop());
                let site = frame.as_ref().map(|it| {
                    (it.file.rsplit('/').next().unwrap_or_default().into(), it.line, it.column)
                });
                self.sites.extend(site.clone());
                if !path_of(around).contains('<') || around.0.users().is_empty() {
                    self.outermost.extend(site);
                    self.chosen_at = self.chosen_at.take().or(frame);
                } else if seen.insert(around.0) {
                    waiting.push_back(around.0);
                }
            }
        }
    }
}

/// The constant that a function gives, which is two words of a digest that are typed as addresses.
fn type_id(module: &Module, function: Function) -> Option<[u64; 2]> {
    let variables =
        ir::reach(&[function]).0.into_iter().filter_map(|global| global.0.as_variable());
    let id = variables.into_iter().find(|it| module.size_of(it.value_type()) == 16)?.0;
    let word = |index: usize| match id.as_variable()?.initialiser()?.member(index) {
        Some(address) if address.op() == Op::IntToPtr => address.operand(0).as_unsigned(),
        _ => constant::Constant::at(module, id)?.skip(8 * index as u64).number(8),
    };
    Some([word(0)?, word(1)?])
}

/// `Map<In<f32>, app::Law>` for the whole paths of Offload's own types, among which a user's would be lost.
fn without_our_paths(name: &str) -> String {
    let words = name.split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    String::from_iter(words.map(|word| {
        let is_ours =
            ["offload_algorithms::", "offload_kernel::"].iter().any(|it| word.starts_with(it));
        let last =
            word.rsplit("::").next().filter(|last| is_ours && last.starts_with(char::is_uppercase));
        last.unwrap_or(word)
    }))
}
