//! Changes in the form that `git apply` reads. It works on bytes, so any encoding and line ending survives.

use arrears_model::Change;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT: usize = 3;

#[derive(Default)]
pub struct Diff {
    pub bytes: Vec<u8>,
    pub removed: usize,
    pub added: usize,
}

pub fn of(change: &Change, is_executable: bool) -> Diff {
    fn lines(bytes: &[u8]) -> Vec<&[u8]> {
        bytes.split_inclusive(|&byte| byte == b'\n').collect()
    }
    let (old, new) = (lines(&change.before), lines(change.after.as_deref().unwrap_or_default()));
    let [from, to] = ["a", "b"].map(|side| quoted(&format!("{side}/{}", change.path)));
    let mut diff = Diff::default();
    // A tab ends a name that has a space in it.
    let end = if change.path.contains(' ') { "\t" } else { "" };
    let mode = if is_executable { "100755" } else { "100644" };
    diff.bytes.extend(format!("diff --git {from} {to}\n").bytes());
    if change.after.is_none() && arrears_vfs::decode(change.before.clone()).is_none() {
        // git deletes such a file if it has the object that is named.
        let (object, none) = (object_name(&change.before), "0".repeat(40));
        let header = format!("deleted file mode {mode}\nindex {object}..{none}\n");
        diff.bytes.extend(format!("{header}Binary files {from} and /dev/null differ\n").bytes());
        return diff;
    }
    diff.bytes.extend(match change.after {
        Some(_) if change.original().is_none() => {
            format!("new file mode {mode}\n--- /dev/null\n+++ {to}{end}\n").into_bytes()
        }
        Some(_) => format!("--- {from}{end}\n+++ {to}{end}\n").into_bytes(),
        None => format!("deleted file mode {mode}\n--- {from}{end}\n+++ /dev/null\n").into_bytes(),
    });
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let [before, after] =
            [first.old_range().start..last.old_range().end, first.new_range().start..last.new_range().end]
                .map(|lines| format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len()));
        diff.bytes.extend(format!("@@ -{before} +{after} @@\n").bytes());
        for (tag, gone, come) in hunk.iter().map(|it| it.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                diff.write(b' ', &old[gone]);
                continue;
            }
            (diff.removed, diff.added) = (diff.removed + gone.len(), diff.added + come.len());
            diff.write(b'-', &old[gone]);
            diff.write(b'+', &new[come]);
        }
    }
    diff
}

impl Diff {
    fn write(&mut self, sign: u8, lines: &[&[u8]]) {
        for line in lines {
            self.bytes.push(sign);
            self.bytes.extend(*line);
            if !line.ends_with(b"\n") {
                self.bytes.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

fn object_name(content: &[u8]) -> String {
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", content.len()));
    hash.update(content);
    hash.digest().to_string()
}

fn quoted(path: &str) -> String {
    let is_special = |it: char| it.is_ascii_control() || matches!(it, '"' | '\\');
    let escaped =
        path.chars().map(|it| if is_special(it) { format!("\\{:03o}", it as u8) } else { it.to_string() });
    if path.contains(is_special) { format!("\"{}\"", String::from_iter(escaped)) } else { path.to_owned() }
}
