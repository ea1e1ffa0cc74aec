//! Cargo's notation for a Git repository, as lock files have it.

/// A repository, without the commit that a lock file pins.
#[derive(Debug)]
#[non_exhaustive]
pub struct GitSource {
    /// Where it is.
    pub url: String,
    /// `branch`, `tag` or `rev`, and its name.
    pub reference: Option<(String, String)>,
}

impl GitSource {
    /// Reads a source's id, if it is of this kind.
    pub fn from_id(id: &str) -> Option<Self> {
        let url = id.strip_prefix("git+")?;
        let url = url.rsplit_once('#').map_or(url, |(url, _commit)| url);
        let (url, query) = url.split_once('?').unwrap_or((url, ""));
        let reference = form_urlencoded::parse(query.as_bytes()).into_owned().next();
        Some(Self { url: url.into(), reference })
    }
}
