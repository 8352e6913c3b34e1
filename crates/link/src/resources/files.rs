//! Images, fonts, recordings, modules of styles, and templates.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use arrears_ir::classify::{self, Kind};
use arrears_ir::search::Style;
use arrears_model::{EdgeKind, Extent, FileId, ResourceKind, paths};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Draft, Text, Use};
use super::scan::{Lexicon, Pattern, Sighting, is_term};
use crate::Linker;
use crate::patterns::{PatternIndex, fits};

const IMAGES: &[&str] = &["avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp"];
const FONTS: &[&str] = &["eot", "otf", "ttf", "woff", "woff2"];
const RECORDINGS: &[&str] = &["m4a", "mov", "mp3", "mp4", "ogg", "wav", "webm"];
/// A server hands out what is in such a folder.
const SERVED: &[&str] = &["htdocs", "public", "static", "webapp", "www", "wwwroot"];
/// What is in such a folder is for readers, stores or a platform's own tools.
const NOT_THE_PROGRAMS: &[&str] = &[
    ".well-known",
    "android",
    "artwork",
    "artworks",
    "branding",
    "build",
    "doc",
    "docs",
    "documentation",
    "fastlane",
    "ios",
    "metadata",
    "packaging",
    "screenshots",
    "snap",
    "src-tauri",
    "website",
];
/// How the names start that browsers, frameworks and packagers ask for unprompted.
const ASKED_FOR: &[&str] = &[
    "android-chrome",
    "apple-icon",
    "apple-touch-icon",
    "favicon",
    "ic_launcher",
    "icon.",
    "icon0",
    "icon1",
    "icon2",
    "mstile",
    "opengraph-image",
    "safari-pinned",
    "splash",
    "twitter-image",
];
/// Templates that frameworks render by a name of their own: whole stems, ends of stems, and folders.
const USUAL_STEMS: &[&str] = &["base", "error", "index", "layout", "login", "main"];
const USUAL_ENDS: &[&str] = &[
    "_archive",
    "_archive_day",
    "_archive_month",
    "_archive_week",
    "_archive_year",
    "_confirm_delete",
    "_create_form",
    "_csrf",
    "_detail",
    "_filter",
    "_form",
    "_list",
    "_update_form",
];
const USUAL_FOLDERS: &[&str] = &[
    "account",
    "admin",
    "bundles",
    "django",
    "error",
    "flatpages",
    "layouts",
    "mfa",
    "registration",
    "search",
    "security",
    "socialaccount",
    "usersessions",
];

pub struct Asset<'a> {
    file: FileId,
    path: &'a str,
    kind: ResourceKind,
    /// For a template, the folder from which its name starts.
    root: &'a str,
}

pub fn list<'a>(linker: &'a Linker) -> Vec<Asset<'a>> {
    let describe = |(file, path): (FileId, &'a str)| {
        let (extension, folders) = (paths::extension(path), || paths::parent(path).split('/'));
        let root = paths::ancestors(paths::parent(path))
            .find(|it| matches!(paths::file_name(it), "templates" | "views"));
        // Helm and Rails render theirs by rules of their own.
        let is_ruled = |root| {
            linker.project.tree.file_in(paths::parent(root), "Chart.yaml").is_some() || extension == "erb"
        };
        let is_markup =
            classify::kind_of(linker.registry, path) == Kind::Text(Style::Template) || extension == "pug";
        let kind = match () {
            _ if folders().any(|it| {
                NOT_THE_PROGRAMS.iter().any(|name| name.eq_ignore_ascii_case(it))
                    || it.ends_with(".xcassets")
                    || it.starts_with("mipmap")
            }) =>
            {
                return None;
            }
            _ if IMAGES.contains(&extension) => ResourceKind::Image,
            _ if FONTS.contains(&extension) => ResourceKind::Font,
            _ if RECORDINGS.contains(&extension) => ResourceKind::Recording,
            _ if super::classes::is_module(path) => ResourceKind::Stylesheet,
            _ if is_markup && root.is_some_and(|it| !is_ruled(it)) => ResourceKind::Template,
            _ => return None,
        };
        let is_asked_for = ASKED_FOR.iter().any(|it| paths::file_name(path).starts_with(it));
        (!is_asked_for || kind == ResourceKind::Template).then_some(Asset {
            file,
            path,
            kind,
            root: root.unwrap_or_default(),
        })
    };
    linker.own_files().filter_map(describe).collect()
}

impl Asset<'_> {
    /// Without what marks it as a variant for a denser screen.
    fn name(&self) -> String {
        let name = paths::file_name(self.path).replace(".9.png", ".png");
        let is_a_scale = |it: &str| it.parse::<f32>().is_ok();
        let plain = name.rsplit_once('@').and_then(|(stem, rest)| {
            rest.split_once('x')
                .filter(|it| is_a_scale(it.0) && it.1.starts_with(['.', '~']))
                .map(|it| format!("{stem}{}", it.1))
        });
        plain.unwrap_or(name)
    }

    /// The path of which it could be the version for a language, as `rules_ga.html` is of `rules.html`.
    fn original(&self) -> Option<String> {
        let (rest, code) = paths::without_extension(self.path).rsplit_once(['_', '-', '.'])?;
        let is_a_code = code.len() == 2 && code.bytes().all(|it| it.is_ascii_lowercase());
        is_a_code.then(|| format!("{rest}.{}", paths::extension(self.path)))
    }

    /// The folder that holds it, and the one above that.
    fn folders(&self) -> impl Iterator<Item = &str> {
        let own =
            paths::ancestors(paths::parent(self.path)).take(2).take_while(|it| it.len() > self.root.len());
        own.filter(|it| {
            !SERVED.contains(&paths::file_name(it)) && !matches!(paths::file_name(it), "app" | "lib" | "src")
        })
    }

    pub fn name_terms(&self, lexicon: &mut Lexicon) {
        let name = self.name();
        lexicon.add(&name);
        lexicon.add(paths::stem(&name));
        self.folders().for_each(|it| lexicon.add(paths::file_name(it)));
    }
}

pub fn link(corpus: &Corpus, assets: &[Asset]) -> Vec<Draft> {
    let is_for_files = |(text, it): &(&Text, &Pattern)| {
        let has_extension = [IMAGES, FONTS, RECORDINGS, &["html", "txt"]]
            .iter()
            .any(|all| all.contains(&paths::extension(&it.text)));
        // The globs of tools and packagers select files, and ask for none.
        let is_a_selection =
            it.is_glob && (!text.is_code || corpus.linker.classifier.is_tool_settings(corpus.path(text)));
        !is_a_selection && (has_extension || it.letters() >= 3)
    };
    let patterns =
        Vec::from_iter(corpus.patterns().filter(is_for_files).map(|(text, it)| (text, it, spelled(it))));
    let folders = BTreeSet::from_iter(assets.iter().flat_map(Asset::folders));
    let stems = BTreeSet::from_iter(
        assets.iter().map(|it| (paths::stem(&it.name()).to_owned(), it.kind == ResourceKind::Template)),
    );
    let mut search = Search {
        corpus,
        index: PatternIndex::new(patterns.iter().map(|it| tails(&it.2).last().unwrap_or_default())),
        patterns,
        odd: naming_oddly(corpus, assets),
        by_name: FxHashMap::default(),
        bare: stems.into_par_iter().map(|it| (it.clone(), naming_stem(corpus, &it.0, it.1))).collect(),
        folders: folders.into_par_iter().map(|it| (it, naming_folder(corpus, it))).collect(),
    };
    assets.iter().for_each(|it| search.by_name.entry(paths::file_name(it.path)).or_default().push(it.path));
    let mut drafts: Vec<_> = assets.par_iter().map(|it| search.link(it)).collect();
    let named_by_code = assets.iter().filter(|it| corpus.sightings(&it.name()).any(|it| it.0.is_code));
    let folders_for_code = BTreeSet::from_iter(named_by_code.map(|it| paths::parent(it.path)));
    let is_used = |draft: &Draft| draft.uses.iter().any(|it| it.kind.is_use());
    // By folder, and for templates by their root too: how many are asked for, and how many there are.
    let mut tallies = BTreeMap::<&str, (usize, usize)>::new();
    for (asset, draft) in assets.iter().zip(&drafts) {
        for folder in paths::ancestors(paths::parent(asset.path))
            .filter(|it| it.len() >= asset.root.len())
            .take(if asset.root.is_empty() { 1 } else { usize::MAX })
        {
            let tally = tallies.entry(folder).or_default();
            *tally = (tally.0 + usize::from(is_used(draft)), tally.1 + 1);
        }
    }
    for (asset, draft) in assets.iter().zip(&mut drafts) {
        let tally = |folder| tallies.get(folder).copied().unwrap_or_default();
        let folder = paths::parent(asset.path);
        if asset.kind == ResourceKind::Template {
            let inside = paths::relative_to(asset.path, asset.root).unwrap_or_default();
            let (first, stem) = (inside.split_once('/').map_or("", |it| it.0), paths::stem(asset.path));
            let is_usual = USUAL_STEMS.contains(&stem)
                || stem.starts_with(char::is_numeric)
                || USUAL_FOLDERS.contains(&first)
                || paths::extension(asset.path) == "hbs" && corpus.depends_on("ember-source")
                || corpus.depends_on("django")
                    && !first.is_empty()
                    && USUAL_ENDS.iter().any(|it| stem.ends_with(it));
            let (used, all) = tally(asset.root);
            // It may stand in for a library's template of that name.
            let is_an_override = !first.is_empty()
                && (corpus.depends_on(first)
                    || tally(&asset.path[..asset.root.len() + 1 + first.len()]).0 == 0);
            match () {
                _ if is_usual || used * 3 < all => {
                    draft.add([Use::from_outside(EdgeKind::Maybe, "a framework")])
                }
                _ if is_an_override => draft.add([Use::from_outside(
                    EdgeKind::Requested,
                    &format!("A library with templates in `{first}/`"),
                )]),
                _ => {}
            }
        } else if asset.kind != ResourceKind::Stylesheet {
            let served = paths::ancestors(folder).find(|it| SERVED.contains(&paths::file_name(it)));
            let is_among_source = folder.split('/').any(|it| matches!(it, "app" | "lib" | "src"))
                || folders_for_code.contains(folder);
            draft.add(
                served
                    .or((!is_among_source).then_some(folder))
                    .map(|it| Use::from_outside(EdgeKind::Served, &format!("{it}/"))),
            );
        }
        draft.add(corpus.publisher(asset.path).map(|it| Use::from_outside(EdgeKind::Importable, it)));
    }
    drafts
}

/// A pattern, without what says where a path starts.
fn spelled(pattern: &Pattern) -> String {
    pattern.text.trim_start_matches(['.', '/', '@', '~']).replace("*/*", "*")
}

/// A path, and then its ends, since it may start with a folder that only the server has.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices('/').map(|it| &path[it.0 + 1..]);
    [path].into_iter().chain(ends.filter(|it| it.split('*').next().is_some_and(|it| it.len() > 2)))
}

/// Where the names stand that a scan would miss, since they have a space or a sign, or a link escapes them.
fn naming_oddly<'c>(corpus: &'c Corpus, assets: &[Asset<'c>]) -> FxHashMap<&'c str, Vec<(&'c Text, usize)>> {
    let names = assets.iter().map(|it| paths::file_name(it.path)).filter(|it| !is_term(it) || !it.is_ascii());
    let names = Vec::from_iter(BTreeSet::from_iter(names));
    let finder = AhoCorasick::new(&names).expect("the names are those of files");
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for text in corpus.texts().filter(|_| !names.is_empty()) {
        let decoded = text.is_prose.then(|| percent_decode_str(&text.content).decode_utf8_lossy());
        for it in finder.find_overlapping_iter(decoded.as_deref().unwrap_or(&text.content)) {
            let at = if text.is_prose { 0 } else { it.start() };
            found.entry(names[it.pattern().as_usize()]).or_default().push((text, at));
        }
    }
    found
}

/// Where a path to a folder is written.
fn naming_folder<'c>(corpus: &'c Corpus, folder: &str) -> Vec<(&'c Text, &'c Sighting)> {
    let is_it = |(text, it): &(&Text, &Sighting)| {
        let written = text.content[it.run.clone()].trim_matches(['.', '/']);
        let is_a_path = text.content[it.run.clone()].contains('/')
            || text.content[..it.run.start].ends_with(['"', '\'', '`'])
            || it.line(&text.content).contains("go:embed");
        !text.is_prose
            && is_a_path
            && paths::file_name(written) == paths::file_name(folder)
            && !text.content[it.run.end..].starts_with(['$', '{', '*'])
            && (format!("/{folder}").ends_with(&format!("/{written}"))
                || folder.contains('/') && written.ends_with(folder))
    };
    Vec::from_iter(corpus.sightings(paths::file_name(folder)).filter(is_it))
}

/// Where a name stands with no extension, which is often left for a loader to add.
fn naming_stem<'c>(corpus: &'c Corpus, stem: &str, is_template: bool) -> Vec<(&'c Text, &'c Sighting)> {
    // Qute finds a template by the name of a method or a tag.
    let is_any_word = is_template && corpus.depends_on("qute");
    let is_bare = |(text, it): &(&Text, &Sighting)| {
        let before = &text.content[..it.term.start];
        let is_by_id = ["drawable.", "drawable/", "font.", "font/", "raw.", "raw/"]
            .iter()
            .any(|it| before.ends_with(it));
        let is_included = || {
            let line = it.line(&text.content);
            line.contains('>') || line.contains("include") || line.contains("extends")
        };
        !text.is_prose
            && (it.is_quoted(&text.content)
                || is_by_id
                || is_any_word
                || is_template && it.term.end == it.run.end && is_included()
                || is_template && !text.is_code && it.term == it.run && before.ends_with(": ")
                || text.content[it.term.end..].trim_start_matches(' ').starts_with("::"))
    };
    corpus.sightings(stem).filter(is_bare).collect()
}

/// What the search for one asset shares with that for the others.
struct Search<'c> {
    corpus: &'c Corpus<'c, 'c>,
    patterns: Vec<(&'c Text, &'c Pattern, String)>,
    index: PatternIndex,
    odd: FxHashMap<&'c str, Vec<(&'c Text, usize)>>,
    /// The paths of the assets.
    by_name: FxHashMap<&'c str, Vec<&'c str>>,
    folders: FxHashMap<&'c str, Vec<(&'c Text, &'c Sighting)>>,
    /// By stem, and whether it is that of a template.
    bare: FxHashMap<(String, bool), Vec<(&'c Text, &'c Sighting)>>,
}

impl Search<'_> {
    fn link(&self, asset: &Asset) -> Draft {
        let corpus = self.corpus;
        let whole = Extent {
            start_line: 1,
            end_line: corpus.linker.facts.file(asset.file).lines.max(1),
            ..Extent::default()
        };
        let (mut draft, name) = (Draft::new(asset.path, asset.kind, vec![(asset.file, whole)]), asset.name());
        let is_other = |it: &(&Text, &Sighting)| it.0.file != asset.file;
        // Of the files with one name, a path means those whose folders it shares the most of.
        let is_meant = |(text, it): &(&Text, &Sighting)| {
            let written = &text.content[it.run.start..it.term.end];
            let beside = written
                .starts_with('.')
                .then(|| paths::join(paths::parent(corpus.path(text)), written))
                .flatten();
            let shared = |path: &str| {
                path.rsplit('/').zip(written.rsplit('/')).skip(1).take_while(|it| it.0 == it.1).count()
            };
            match beside.filter(|it| corpus.linker.project.tree.file(it).is_some()) {
                Some(path) => paths::parent(&path) == paths::parent(asset.path),
                None => self
                    .by_name
                    .get(name.as_str())
                    .into_iter()
                    .flatten()
                    .all(|it| shared(it) <= shared(asset.path)),
            }
        };
        draft.add(corpus.uses(corpus.sightings(&name).filter(is_other).filter(is_meant), EdgeKind::Use));
        if let Some(path) = asset.original().filter(|_| asset.kind == ResourceKind::Template) {
            draft.add(corpus.uses(corpus.sightings(paths::file_name(&path)), EdgeKind::Maybe));
        }
        let written = paths::file_name(asset.path);
        let places = self.odd.get(written).into_iter().flatten();
        draft.add(places.map(|&(text, at)| corpus.use_at(text, at, EdgeKind::Use)));
        draft.phrase = (!is_term(written)).then(|| written.to_owned());
        let bare = &self.bare[&(paths::stem(&name).to_owned(), asset.kind == ResourceKind::Template)];
        draft.add(corpus.uses(bare.iter().copied().filter(is_other), EdgeKind::Maybe));

        let folders = Vec::from_iter(asset.folders().flat_map(|it| &self.folders[it]));
        let bare = paths::without_extension(asset.path);
        for position in self.index.candidates([asset.path]) {
            let (text, pattern, ref spelled) = self.patterns[position];
            let ending = pattern.text.rsplit(['*', '/']).next().unwrap_or_default();
            if !asset.path.ends_with(ending) && !bare.ends_with(ending) {
                continue;
            }
            let (has_words, has_folder) =
                (paths::without_extension(spelled).contains(char::is_alphabetic), spelled.contains('/'));
            let fits_it = |tail: &str| {
                let starts = [0].into_iter().chain(asset.path.match_indices('/').map(|it| it.0 + 1));
                let is_loose = !tail.contains('/') && paths::extension(tail).is_empty();
                starts
                    .filter(|&at| !is_loose || !asset.path[at..].contains('/'))
                    .any(|at| fits(tail, &asset.path[at..]) || at <= bare.len() && fits(tail, &bare[at..]))
            };
            if tails(spelled).any(fits_it) {
                let is_beside = paths::is_within(asset.path, paths::parent(corpus.path(text)))
                    && pattern.text.starts_with('.');
                let kind = match () {
                    _ if has_words || is_beside || folders.iter().any(|it| it.0.file == text.file) => {
                        EdgeKind::Maybe
                    }
                    _ if asset.kind == ResourceKind::Template && text.is_code && !pattern.is_glob => {
                        EdgeKind::ComputedImport
                    }
                    _ if text.is_code && (has_folder || pattern.text.contains('/')) => {
                        EdgeKind::ComputedImport
                    }
                    _ => continue,
                };
                draft.add_fitting(corpus, text, pattern, kind);
            }
        }
        // A lone word is a folder only to code that joins paths or lists them.
        let handles_files = |(text, it): &&(&Text, &Sighting)| {
            let line = LazyCell::new(|| it.line(&text.content).to_lowercase());
            it.run != it.term
                || ["dir", "embed", "folder", "glob", "join", "path", "resource", "static", " / "]
                    .iter()
                    .any(|word| line.contains(word))
        };
        let listed =
            folders.into_iter().filter(handles_files).filter(|_| asset.kind != ResourceKind::Stylesheet);
        draft.add(listed.map(|(text, it)| {
            corpus.use_at(text, it.term.start, EdgeKind::Pattern).noting(&text.content[it.run.clone()])
        }));
        draft
    }
}
