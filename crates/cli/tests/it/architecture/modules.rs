//! Which modules of a crate use which. A method call names no module, so it is not seen.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    /// Each name that a `use` brings in, and its path as written.
    imports: Vec<(String, Segments)>,
    globs: Vec<Segments>,
    mentioned: BTreeSet<Segments>,
}

enum Target {
    Module(Segments),
    ItemOf(Segments),
}

/// By their paths from the crate's root. Unit tests are left out.
#[derive(Default)]
pub struct Modules(BTreeMap<Segments, Module>);

/// For each module, the siblings that it uses, and the paths that show it.
type Uses = BTreeMap<Segments, BTreeMap<Segments, BTreeSet<String>>>;

impl Modules {
    pub fn read(root_file: &Path) -> Self {
        let mut modules = Self::default();
        modules.add(Vec::new(), &parse(root_file), root_file.parent().unwrap());
        modules
    }

    /// The shortest circle through each module that is on one, with a line for each step.
    pub fn circles(&self) -> Vec<String> {
        let uses = self.uses();
        let circles = BTreeSet::from_iter(uses.keys().filter_map(|start| shortest_circle(&uses, start)));
        let step = |(from, to): (&Segments, &Segments)| {
            let shown = Vec::from_iter(uses[from][to].iter().map(String::as_str)).join(", ");
            format!("{} -> {} ({shown})\n", from.join("::"), to.join("::"))
        };
        circles.iter().map(|it| it.iter().zip(it.iter().cycle().skip(1)).map(step).collect()).collect()
    }

    fn add(&mut self, path: Segments, items: &[Item], folder: &Path) {
        let mut module = Module::default();
        for item in items {
            let Item::Mod(child) = item else {
                module.defined.extend(name_of(item));
                module.visit_item(item);
                continue;
            };
            if is_for_tests(&child.attrs) {
                continue;
            }
            let name = child.ident.to_string();
            let inner = folder.join(name.trim_start_matches("r#"));
            let child_path = [&path[..], &[name]].concat();
            match (&child.content, inner.with_extension("rs")) {
                (Some((_, items)), _) => self.add(child_path, items, &inner),
                (None, file) if file.exists() => self.add(child_path, &parse(&file), &inner),
                (None, _) => self.add(child_path, &parse(&inner.join("mod.rs")), &inner),
            }
        }
        self.0.insert(path, module);
    }

    fn uses(&self) -> Uses {
        let mut uses = Uses::new();
        for (user, module) in &self.0 {
            let imported = module.imports.iter().map(|(_, path)| path).chain(&module.globs);
            let imported = imported.map(|it| (it, true));
            for (path, is_import) in imported.chain(module.mentioned.iter().map(|it| (it, false))) {
                for target in self.resolve(user, path, &mut Vec::new()) {
                    let home = match target {
                        // In code, this is a variable with the name of a module.
                        Target::Module(_) if !is_import => continue,
                        Target::Module(home) | Target::ItemOf(home) => home,
                    };
                    if let Some(fork) = user.iter().zip(&home).position(|(a, b)| a != b) {
                        let used = uses.entry(user[..=fork].to_vec()).or_default();
                        let shown = format!("{} in {}", path.last().unwrap(), user.last().unwrap());
                        used.entry(home[..=fork].to_vec()).or_default().insert(shown);
                    }
                }
            }
        }
        uses
    }

    /// A name can mean a module and a function at once. What is in another crate gives nothing.
    fn resolve(&self, from: &Segments, path: &[String], open: &mut Vec<(Segments, String)>) -> Vec<Target> {
        let Some((name, rest)) = path.split_first() else { return vec![Target::Module(from.clone())] };
        let found = match name.as_str() {
            "crate" => vec![Target::Module(Vec::new())],
            "self" => vec![Target::Module(from.clone())],
            "super" => vec![Target::Module(from[..from.len() - 1].to_vec())],
            _ => self.look_up(from, name, open),
        };
        let has_module = found.iter().any(|it| matches!(it, Target::Module(_)));
        let follow = |target| match target {
            Target::Module(module) => self.resolve(&module, rest, open),
            Target::ItemOf(_) if has_module && !rest.is_empty() => Vec::new(),
            item => vec![item],
        };
        found.into_iter().flat_map(follow).collect()
    }

    /// `open` holds the look-ups under way, since imports can lead back to themselves.
    fn look_up(&self, from: &Segments, name: &str, open: &mut Vec<(Segments, String)>) -> Vec<Target> {
        let (module, key) = (&self.0[from], (from.clone(), name.to_owned()));
        let mut found = Vec::new();
        let child = [&from[..], &[name.to_owned()]].concat();
        if self.0.contains_key(&child) {
            found.push(Target::Module(child));
        }
        if module.defined.contains(name) {
            found.push(Target::ItemOf(from.clone()));
        }
        if open.contains(&key) {
            return found;
        }
        open.push(key);
        let imports = Vec::from_iter(module.imports.iter().filter(|it| it.0 == name));
        for (_, path) in &imports {
            found.extend(self.resolve(from, path, open));
        }
        if found.is_empty() && imports.is_empty() {
            for glob in &module.globs {
                for target in self.resolve(from, glob, open) {
                    if let Target::Module(source) = target {
                        found.extend(self.look_up(&source, name, open));
                    }
                }
            }
        }
        open.pop();
        found
    }
}

/// It starts at its least module, so that it is the same from wherever it was found.
fn shortest_circle(uses: &Uses, start: &Segments) -> Option<Vec<Segments>> {
    let (mut trails, mut seen) = (VecDeque::from([vec![start.clone()]]), BTreeSet::new());
    while let Some(mut trail) = trails.pop_front() {
        for next in uses.get(trail.last()?).into_iter().flat_map(BTreeMap::keys) {
            if next == start {
                let least = (0..trail.len()).min_by_key(|&it| &trail[it])?;
                trail.rotate_left(least);
                return Some(trail);
            }
            if seen.insert(next) {
                trails.push_back([&trail[..], std::slice::from_ref(next)].concat());
            }
        }
    }
    None
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
    lists.any(|it| it.path.is_ident("cfg") && it.tokens.to_string() == "test")
}

fn name_of(item: &Item) -> Vec<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => name,
        Item::Macro(it) => return types_made_by(&it.mac),
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        Item::Union(it) => &it.ident,
        _ => return Vec::new(),
    };
    vec![name.to_string()]
}

/// Macros are not expanded. One that stands for items is taken to define the capitalised names at its top level.
fn types_made_by(call: &syn::Macro) -> Vec<String> {
    let words = call.tokens.clone().into_iter().filter(|it| matches!(it, TokenTree::Ident(_)));
    words.map(|it| it.to_string()).filter(|it| it.starts_with(char::is_uppercase)).collect()
}

impl Module {
    fn import(&mut self, mut path: Segments, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.import(path, &it.tree);
            }
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.import(path.clone(), it)),
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        self.imports.push((alias.unwrap_or_else(|| path.last().unwrap().clone()), path));
    }

    /// Finds each `a::b` in the arguments of a macro.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut paths, mut colons) = (Vec::<Segments>::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(it) if it.as_char() == ':' => {
                    colons += usize::from(colons > 0 || it.spacing() == Spacing::Joint);
                    continue;
                }
                TokenTree::Ident(word) => match paths.last_mut() {
                    Some(path) if colons == 2 => path.push(word.to_string()),
                    _ => paths.push(vec![word.to_string()]),
                },
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        self.mentioned.extend(paths.into_iter().filter(|it| it.len() > 1));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.import(Vec::new(), &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        self.scan(tokens.clone());
    }
}
