//! What a build script or a tool says about targets, and how that meets `OFFLOAD_TARGETS`.

/// Lists in the syntax of `OFFLOAD_TARGETS`.
#[derive(Clone, Debug, Default)]
#[cfg_attr(offload_nested, allow(dead_code))]
#[cfg_attr(not(offload_nested), derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Choice {
    /// Takes the place of the variable and of the defaults.
    pub(crate) only: Option<String>,
    /// Come on top of whichever of those applies.
    pub(crate) also: Vec<String>,
}

#[cfg(not(offload_nested))]
impl Choice {
    /// `checked` says whether the defaults include the checked device.
    pub(crate) fn resolve(&self, checked: bool) -> Result<offload_compiler::Targets, String> {
        let variable = std::env::var_os("OFFLOAD_TARGETS").unwrap_or_default();
        self.resolve_with(&variable.to_string_lossy(), checked)
    }

    fn resolve_with(
        &self,
        variable: &str,
        checked: bool,
    ) -> Result<offload_compiler::Targets, String> {
        use offload_compiler::Targets;
        let parse = |list: &str| list.parse::<Targets>().map_err(|error| error.to_string());
        let first = match &self.only {
            Some(list) => parse(list)?,
            None if !variable.is_empty() => {
                parse(variable).map_err(|error| format!("OFFLOAD_TARGETS: {error}"))?
            }
            None if checked => Targets::default().with_checked(),
            None => Targets::default(),
        };
        let mut more = self.also.iter().filter(|list| !list.trim().is_empty());
        more.try_fold(first, |all, list| Ok(all.and(parse(list)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_overrides_the_variable_or_adds_to_it() {
        let resolve = |only: Option<&str>, also: &str, variable| {
            Choice { only: only.map(From::from), also: vec![also.into()] }
                .resolve_with(variable, false)
        };
        let list = |list: &str| Ok(list.parse().unwrap());
        assert_eq!(resolve(Some("sm_90"), "", "host"), list("sm_90"));
        assert_eq!(resolve(None, "checked", "host"), list("host,checked"));
        assert_eq!(resolve(None, "checked", ""), list("host,cuda,amdgpu,spirv,checked"));
        assert!(resolve(None, "", "sm90").unwrap_err().starts_with("OFFLOAD_TARGETS: unknown"));
        assert!(resolve(None, "sm90", "").unwrap_err().starts_with("unknown target \"sm90\""));
    }
}
