//! Where a link in a page leads, on a code host or on a site that is built from the pages.

use arrears_model::{FactKind, Facts, paths};
use rustc_hash::{FxHashMap, FxHashSet};

/// What marks a folder as the root of a site, or as holding one under `docs` or `content`.
const SITE_FILES: &[&str] = &[
    ".vitepress",
    ".vuepress",
    "_config.yml",
    "_sidebar.md",
    "astro.config.mjs",
    "book.toml",
    "conf.py",
    "docs.json",
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "hugo.toml",
    "hugo.yaml",
    "mint.json",
    "mkdocs.yaml",
    "mkdocs.yml",
    "sidebar.json",
];
/// What a link can leave out.
const ENDINGS: &[&str] =
    &["", ".md", ".mdx", ".markdown", ".rst", ".html", "/index.md", "/index.mdx", "/README.md", "/_index.md"];
/// What is in these is built or installed.
const UNLISTED: &[&str] = &["build", "dist", "node_modules", "out", "target", "_site"];

pub struct Pages<'a> {
    facts: &'a Facts,
    folders: FxHashSet<&'a str>,
    /// In lower case, and without the number by which a site orders its pages.
    file_names: FxHashSet<String>,
    /// The anchors of each page, where they are known, and whether it has front matter.
    pages: FxHashMap<&'a str, (Option<&'a [String]>, bool)>,
}

pub enum Destination {
    Found(String),
    Missing(String),
    /// Only a build or a server could say.
    Unknown,
}

impl<'a> Pages<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let pages = facts.file_facts.iter().filter_map(|(file, file_fact)| match &file_fact.what {
            FactKind::Page { anchors, has_front_matter } => {
                Some((facts.file(*file).path.as_str(), (anchors.as_deref(), *has_front_matter)))
            }
            _ => None,
        });
        Self {
            facts,
            folders: facts.files.iter().flat_map(|it| paths::ancestors(paths::parent(&it.path))).collect(),
            file_names: facts.files.iter().map(|it| served_name(&it.path)).collect(),
            pages: pages.collect(),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.facts.file_at(path).is_some()
            || self.folders.contains(path)
            || self.facts.opaque_paths.iter().any(|it| paths::is_within(path, it))
    }

    pub fn cites(&self, page: &str, path: &str) -> bool {
        let file = self.facts.file_id(page);
        self.facts
            .file_facts
            .iter()
            .any(|(own, it)| Some(*own) == file && it.what == FactKind::CitedPath && it.text == path)
    }

    /// Whether it could start from some package.
    pub fn ends_some_path(&self, path: &str) -> bool {
        self.facts.files.iter().any(|it| it.path.strip_suffix(path).is_some_and(|start| start.ends_with('/')))
    }

    fn is_in_site(&self, page: &str) -> bool {
        let holds_site = |folder: &str| {
            SITE_FILES.iter().filter_map(|name| paths::join(folder, name)).any(|it| self.exists(&it))
        };
        let is_below_top = paths::ancestors(paths::parent(page)).any(|folder| {
            !folder.is_empty()
                && (holds_site(folder)
                    || matches!(paths::file_name(folder), "docs" | "content")
                        && holds_site(paths::parent(folder)))
        });
        is_below_top
            || page.ends_with(".mdx")
            || page.contains("src/site/")
            || self.pages.get(page).is_some_and(|&(_, has_front_matter)| has_front_matter)
    }

    /// `target` has no anchor or query.
    pub fn follow(&self, page: &str, target: &str) -> Destination {
        let (folder, is_site, is_absolute) =
            (paths::parent(page), self.is_in_site(page), target.starts_with('/'));
        let mut bases = if is_absolute { Vec::new() } else { vec![folder.to_owned()] };
        // A site can serve a page as a folder, and take a path from its own root or its public files.
        bases.extend((is_site && !is_absolute).then(|| paths::without_extension(page).to_owned()));
        let roots = paths::ancestors(folder).filter(|_| is_site || is_absolute);
        bases.extend(
            roots.flat_map(|root| ["", "public", "static"].map(|it| paths::join(root, it))).flatten(),
        );
        let stem = target.strip_suffix(".html").unwrap_or(target);
        let places = bases.iter().flat_map(|base| [target, stem].map(|it| paths::join(base, it))).flatten();
        let candidates =
            Vec::from_iter(places.flat_map(|place| ENDINGS.iter().map(move |end| format!("{place}{end}"))));
        let found = candidates
            .iter()
            .find(|it| self.facts.file_at(it).is_some())
            .or_else(|| candidates.iter().find(|it| self.exists(it)));
        if let Some(found) = found {
            return Destination::Found(found.clone());
        }

        let Some(path) = paths::join(if is_absolute { "" } else { folder }, target) else {
            return Destination::Unknown;
        };
        let once_existed = self
            .facts
            .history
            .as_ref()
            .is_some_and(|it| it.changes.contains_key(&path) || it.renames.contains_key(&path));
        let is_sure = match () {
            _ if path.split('/').any(|it| UNLISTED.contains(&it)) => false,
            _ if once_existed => true,
            // A build can copy a page in, or write a folder of them.
            _ if is_site || is_absolute => {
                path.ends_with(".md")
                    && self.exists(paths::parent(&path))
                    && !self.file_names.contains(&served_name(&path))
            }
            // One bare word is more likely to stand for a link that is filled in later.
            _ => {
                target.contains(['.', '/'])
                    || paths::parent(&path) == folder && target.chars().all(char::is_uppercase)
            }
        };
        if is_sure { Destination::Missing(path) } else { Destination::Unknown }
    }

    /// Hosts and generators make anchors from headings in many ways, which agree only on the letters and digits.
    pub fn lacks_anchor(&self, page: &str, anchor: &str) -> bool {
        let squashed =
            |text: &str| String::from_iter(text.chars().filter(char::is_ascii_alphanumeric)).to_lowercase();
        let Some(&(Some(anchors), _)) = self.pages.get(page) else { return false };
        let anchor = anchor.trim_start_matches("user-content-");
        let unnumbered = anchor
            .rsplit_once(['-', '_'])
            .filter(|(_, count)| count.parse::<u8>().is_ok())
            .map_or(anchor, |(base, _)| base);
        let is_line =
            anchor.strip_prefix('L').is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let wanted = [anchor, unnumbered].map(squashed);
        let fits = |own: &String| {
            wanted.contains(&squashed(own))
                || wanted.contains(&squashed(own.split(['{', '<']).next().unwrap_or(own)))
        };
        // A site that runs in the browser keeps its routes after the `#`.
        anchor.is_ascii()
            && !anchor.starts_with(['/', '!'])
            && !is_line
            && !matches!(wanted[0].as_str(), "" | "top" | "readme")
            && !anchors.iter().any(fits)
    }
}

fn served_name(path: &str) -> String {
    paths::file_name(path)
        .trim_start_matches(|it: char| it.is_ascii_digit() || ".-_".contains(it))
        .to_lowercase()
}
