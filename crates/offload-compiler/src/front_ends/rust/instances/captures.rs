//! Refusing a by-value argument, of a type that no trait vouches for, that means nothing on a device.
//!
//! A closure is such a type. `Copy` lets it capture references, which the debug information shows.

use std::fmt::Write;
use std::path::Path;

use super::Found;
use crate::error::Frame;
use crate::llvm::{Form, SourceType};

/// Starts the name of a capture that the closure borrows.
const BORROWED: &str = "_ref__";

/// What a parameter's type is made of.
#[derive(Debug, Default)]
pub(super) struct Contents {
    /// The name and the place of each member, each variant's number, and the name of each number's type.
    layout: String,
    /// What the first member that a device cannot use is, and what to do instead.
    fault: Option<(String, &'static str)>,
}

/// The way from a parameter to one of its members.
#[derive(Clone, Default)]
struct Way {
    /// From the innermost closure's capture, if there is one.
    names: Vec<String>,
    is_captured: bool,
    /// The struct or the enum around it, which may follow a raw pointer in a safe method.
    owner: Option<String>,
}

impl Contents {
    /// Those of each field of a tuple.
    pub(super) fn of_each(tuple: SourceType) -> Vec<Self> {
        let Form::Members(mut fields) = tuple.form() else { return Vec::new() };
        fields.sort_by_key(|field| (field.name().len(), field.name()));
        let of_field = |field: SourceType| {
            let mut this = Self::default();
            if let Form::Of(ty) = field.form() {
                this.add(ty, &Way::default());
            }
            this
        };
        fields.into_iter().map(of_field).collect()
    }

    fn add(&mut self, ty: SourceType, way: &Way) {
        let (name, form) = (ty.name(), ty.form());
        let is_raw = name.starts_with('*') && !name.contains("dyn ");
        if is_raw && way.owner.is_none() {
            self.layout.push('*');
        } else if is_raw || name.starts_with(['&', '*']) || matches!(form, Form::Pointer) {
            self.fault = self.fault.take().or_else(|| Some(way.fault(&name)));
        } else if let Form::Of(element) = form {
            self.add(element, way);
        } else if let Form::Members(members) = form {
            let mut way = way.clone();
            if name.starts_with("{closure_env") {
                (way.names, way.is_captured) = (Vec::new(), true);
            } else if !["(", "Option<", "Some"].iter().any(|start| name.starts_with(start))
                && !name.is_empty()
            {
                way.owner.get_or_insert(name);
            }
            _ = write!(self.layout, "{:?}{{", ty.discriminants());
            members.into_iter().for_each(|member| self.add_member(member, way.clone()));
            self.layout.push('}');
        } else {
            self.layout += &name;
        }
    }

    /// An enum's variants are in a member that is a type itself.
    fn add_member(&mut self, member: SourceType, mut way: Way) {
        match (member.member_bit(), member.form()) {
            (Some(_), _) if member.bits() == 0 => {}
            (Some(bit), Form::Of(ty)) => {
                let name = member.name();
                _ = write!(
                    self.layout,
                    " {name}@{bit}+{}{:?}:",
                    member.bits(),
                    member.discriminants()
                );
                // A variant has the name of its type, and the source does not write it.
                way.names.extend((name != ty.name()).then_some(name));
                self.add(ty, &way);
            }
            _ => self.add(member, &way),
        }
    }
}

impl Way {
    fn fault(&self, ty: &str) -> (String, &'static str) {
        // A captured field is `value__field`, and a tuple's is `__0`.
        let path =
            self.names.join(".").replace(BORROWED, "").replace(".__", ".").replace("__", ".");
        let path = path.trim_start_matches('.');
        if self.is_captured && self.names.first().is_some_and(|name| name.starts_with(BORROWED)) {
            let help = "write `move` before the closure, so that it has its own copy";
            return (format!("a closure that captures `{path}` by reference"), help);
        }
        let (kind, help) = match (ty.chars().next(), &self.owner) {
            (Some('&'), _) => (
                "a reference",
                "use a copy of the value, or put it in a buffer and pass that as a slice",
            ),
            (Some('*'), Some(_)) => (
                "a pointer that its struct may take for a reference",
                "use the bare pointer, or give the kernel a parameter of a struct that derives `ByValue`",
            ),
            (Some('*'), None) => ("a pointer to a `dyn` value", "use the value's own type"),
            _ => (
                "a function pointer",
                "name the function or the closure itself, with no cast to `fn`",
            ),
        };
        let what = match (self.is_captured, path) {
            (true, _) => format!("a closure that captures `{path}`, which is {kind} (`{ty}`)"),
            (false, "") => format!("{kind} (`{ty}`)"),
            (false, _) => format!("a value whose `{path}` is {kind} (`{ty}`)"),
        };
        (what, help)
    }
}

/// Why an instance cannot be launched, given what each build says of it.
pub(super) fn refusal(device: &Found, host: &Found) -> Option<String> {
    let mut unproven = (0..u32::BITS as usize).filter(|index| device.unproven >> index & 1 == 1);
    let (what, help) = unproven.find_map(|index| match (device.contents.get(index), host.contents.get(index)) {
        (Some(ours), Some(theirs)) if ours.layout == theirs.layout => theirs.fault.clone().or(ours.fault.clone()),
        (Some(_), Some(_)) => Some((
            "a value that has other captures, fields or variants in the device build".into(),
            "see that no `cfg` changes what a closure captures, and that its types have the same features in both builds",
        )),
        _ => Some(("a value whose type rustc has not described".into(), "derive `ByValue` for it")),
    })?;
    let place = device.chosen_at.as_ref().map(|Frame { directory, file, line, column, .. }| {
        format!("\n  --> {}:{line}:{column}", Path::new(directory).join(file).display())
    });
    let place = place.unwrap_or_default();
    Some(format!("kernel `{}` cannot take {what}{place}\n   = help: {help}", device.name))
}
