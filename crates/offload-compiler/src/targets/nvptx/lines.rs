//! Lines in PTX, as nvcc's `-lineinfo` gives them.

/// Leaves only the `.file` and `.loc` directives. With the rest, NVIDIA's assembler would not optimise.
pub(super) fn without_sections(ptx: Vec<u8>) -> Vec<u8> {
    let (mut kept, mut is_in_section) = (Vec::new(), false);
    for line in ptx.split_inclusive(|&byte| byte == b'\n') {
        let text = line.trim_ascii();
        if text.starts_with(b".section") || is_in_section {
            is_in_section = !text.ends_with(b"}");
        } else if let Some(target) =
            text.strip_suffix(b", debug").filter(|it| it.starts_with(b".target"))
        {
            kept.extend([target, b"\n"].concat());
        } else {
            kept.extend(line);
        }
    }
    kept
}

/// Gives each part's files numbers that no earlier part has.
#[derive(Default)]
pub(super) struct Files {
    earlier: u32,
    last: u32,
}

impl Files {
    pub(super) fn start_part(&mut self) {
        self.earlier = self.last;
    }

    /// The line with its new number, if it has one.
    pub(super) fn renumber(&mut self, line: &str) -> Option<String> {
        let (directive, rest) =
            line.trim_start().split_once('\t').filter(|(it, _)| [".file", ".loc"].contains(it))?;
        let (number, rest) = rest.split_once(' ')?;
        let number = self.earlier + number.parse::<u32>().ok()?;
        self.last = self.last.max(number);
        Some(format!("\t{directive}\t{number} {rest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_has_files_of_its_own() {
        let mut files = Files::default();
        assert_eq!(files.renumber("\t.loc\t2 7 1\n").unwrap(), "\t.loc\t2 7 1\n");
        files.start_part();
        assert_eq!(files.renumber("\t.file\t1 \"a b.rs\"\n").unwrap(), "\t.file\t3 \"a b.rs\"\n");
        assert_eq!(files.renumber("\t.local\t1 x;\n"), None);
    }
}
