//! What a file's path and first lines say of why a team keeps it.

use arrears_model::paths;

/// How far into a file a note on its origin is looked for, in bytes.
const HEADER: usize = 1500;
const BORROWINGS: &[&str] = &["Adapted from", "Copied from", "Ported from", "Taken from", "Vendored from"];
const RUNNERS: &[&str] =
    &["bun", "node", "php", "python", "python3", "ruby", "run", "runner", "ts-node", "tsx"];
/// The libraries that a kit of components wraps, and whose wrappers a tool copies in.
const PRIMITIVES: &[&str] = &[
    "@ark-ui/",
    "@base-ui",
    "@kobalte/",
    "@radix-ui/",
    "bits-ui",
    "class-variance-authority",
    "cmdk",
    "radix-",
    "reka-ui",
];

/// What such a file is, as words for a message.
pub fn kept_whole_as(path: &str, text: &str) -> Option<&'static str> {
    let header = &text[..text.floor_char_boundary(HEADER)];
    match () {
        _ if is_borrowed(header) || header.contains("copy of http") => Some("a copy from another project"),
        _ if is_a_migration(path) => Some("a migration"),
        _ if path.contains("/ui/") && PRIMITIVES.iter().any(|it| header.contains(it)) => {
            Some("a stock component")
        }
        _ => None,
    }
}

/// Whether its first lines show the command that runs it, as in `// Usage: tsx scripts/seed.ts`.
pub fn shows_its_command(path: &str, text: &str) -> bool {
    let header = &text[..text.floor_char_boundary(2 * HEADER)];
    header.match_indices(paths::file_name(path)).any(|(at, _)| {
        let line = header[..at].rsplit('\n').next().unwrap_or_default();
        line.split([' ', '`']).any(|it| RUNNERS.contains(&it))
    })
}

pub(super) fn is_borrowed(text: &str) -> bool {
    let mut header = text.lines().take(5).filter(|line| line.starts_with(['/', '#', ' ', '"', 'F']));
    header.any(|line| {
        BORROWINGS.iter().any(|it| line.contains(it)) || line.contains("From ") && line.contains("://")
    })
}

pub(super) fn is_a_migration(path: &str) -> bool {
    let name = paths::file_name(path).trim_start_matches(['v', 'V', 'm']);
    name.starts_with(|it: char| it.is_ascii_digit()) && paths::parent(path).contains("migrat")
        || path.contains("alembic/versions/")
        || path.contains("migrations/versions/")
}
