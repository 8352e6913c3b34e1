//! What a design looks like to its callers: signatures, one caller before and after, and the imports to forbid.

use std::collections::BTreeSet;

use arrears_model::{Boundary, FileId, Offer, Relocation, Usage};

use super::simulation::Layout;
use super::site::Site;
use crate::prospect::commonest;
use crate::prospect::frame::Read;
use crate::prospect::structure::{ItemId, ModuleId};

const MOST_SIGNATURES: usize = 8;
const LONGEST_SIGNATURE: usize = 200;
const MOST_CHANGED_LINES: usize = 8;

impl Site<'_> {
    /// What the files that take code, and the `modules`, would offer to others.
    pub fn interface(&self, layout: &Layout, modules: &[ModuleId], read: Read) -> Vec<Offer> {
        let structure = self.structure;
        let offer = |module: String, is_new: bool, used: Vec<ItemId>| {
            let items = Vec::from_iter(commonest(used).into_iter().filter(|&it| it < structure.items.len()));
            let symbols = Vec::from_iter(items.iter().map(|&it| structure.items[it].name.clone()));
            let signatures =
                items.iter().filter_map(|&it| self.signature(it, read)).take(MOST_SIGNATURES).collect();
            (!symbols.is_empty()).then_some(Offer { module, is_new, symbols, signatures })
        };
        let of_module = |&module: &ModuleId| {
            let used = layout.crossing().filter(|it| layout.home[it.to] == module || it.door == Some(module));
            offer(
                layout.paths[module].clone(),
                module >= structure.modules.len(),
                used.map(|it| it.to).collect(),
            )
        };
        let of_file = |(file, path): (usize, &String)| {
            let used =
                layout.links.iter().filter(|it| layout.file[it.to] == file && layout.file[it.from] != file);
            offer(path.clone(), true, used.map(|it| it.to).collect())
        };
        let within_packages = layout.new_files().filter(|it| !layout.paths.contains(it.1));
        within_packages.filter_map(of_file).chain(modules.iter().filter_map(of_module)).collect()
    }

    /// A declaration up to its body, on one line.
    fn signature(&self, item: ItemId, read: Read) -> Option<String> {
        let symbol = self.structure.facts.symbol(self.structure.items[item].symbol?);
        let text = read(self.structure.path(symbol.file))?;
        let lines = text
            .lines()
            .skip((symbol.extent.start_line as usize).checked_sub(1)?)
            .take(symbol.extent.lines() as usize);
        let is_head =
            |line: &str| line.contains(symbol.name.as_str()) && !line.starts_with([' ', '/', '*', '#', '@']);
        let (mut head, mut depth) = (String::new(), 0);
        for line in
            lines.skip_while(|it| !is_head(it)).map(str::trim).filter(|it| !it.starts_with(['#', '/', '*']))
        {
            let is_tight = head.is_empty() || head.ends_with('(') || line.starts_with(')');
            head = if line.starts_with(')') { head.trim_end_matches(',').to_owned() } else { head }
                + if is_tight { "" } else { " " }
                + line;
            depth += line.matches('(').count() as i32 - line.matches(')').count() as i32;
            if depth <= 0 || head.len() > LONGEST_SIGNATURE {
                break;
            }
        }
        let head = head.trim_end_matches(['{', '[', ':', ' ']);
        let cut = head.floor_char_boundary(LONGEST_SIGNATURE);
        (!head.is_empty()).then(|| format!("{}{}", &head[..cut], if cut < head.len() { "…" } else { "" }))
    }

    /// Each new file may not import the one that it left, and no module one that it no longer needs.
    pub fn boundaries(&self, today: &Layout, layout: &Layout) -> Vec<Boundary> {
        let structure = self.structure;
        let (source, path) = (self.files[0].index(), structure.path(self.files[0]));
        let reaches_back = |file: usize| {
            layout.links.iter().any(|it| layout.file[it.from] == file && layout.file[it.to] == source)
        };
        let parts =
            Vec::from_iter(layout.new_files().filter(|it| !reaches_back(it.0)).map(|it| it.1.clone()));
        let split = (!parts.is_empty()).then(|| Boundary {
            from: parts,
            deny: vec![path.to_owned()],
            reason: format!("They were split off {path}, and have to stand without it."),
        });
        let edges = |layout: &Layout| {
            BTreeSet::from_iter(layout.crossing().map(|it| (layout.home[it.from], layout.home[it.to])))
        };
        let (then, now) = (edges(today), edges(layout));
        let is_left = |module: &ModuleId| {
            self.modules.contains(module)
                && layout.home.iter().enumerate().any(|(item, home)| {
                    home == module && structure.items.get(item).is_some_and(|it| it.symbol.is_some())
                })
        };
        let glob = |module: ModuleId| {
            let own = &structure.modules[module];
            let extension = arrears_model::paths::extension(structure.path(own.files[0]));
            if own.path == structure.path(own.files[0]) {
                own.path.clone()
            } else {
                format!("{}/*.{extension}", own.path)
            }
        };
        let broken = then
            .difference(&now)
            .filter(|&&(from, to)| is_left(&from) && is_left(&to) && then.contains(&(to, from)));
        let turned = broken.map(|&(from, to)| Boundary {
            from: vec![glob(from)],
            deny: vec![glob(to)],
            reason: "They used to depend on each other.".to_owned(),
        });
        turned.chain(split).collect()
    }
}

/// Adds the lines that a patch takes out of the caller's file, and those that it puts in.
pub fn with_edit(usage: Usage, caller: FileId, site: &Site, relocation: &Relocation) -> Usage {
    let change = relocation
        .changes
        .iter()
        .find(|it| it.path == site.structure.path(caller) && !site.files.contains(&caller));
    let Some((change, after)) = change.and_then(|it| Some((it, it.after.as_ref()?))) else {
        let is_untouched = !site.files.contains(&caller);
        return Usage {
            change: if is_untouched { "It stays as it is.".to_owned() } else { usage.change },
            ..usage
        };
    };
    let [before, after] = [&change.before, after].map(|it| String::from_utf8_lossy(it));
    let only_in = |one: &str, other: &str| {
        let known = BTreeSet::from_iter(other.lines());
        one.lines().filter(|it| !known.contains(it)).take(MOST_CHANGED_LINES).map(str::to_owned).collect()
    };
    Usage { before: only_in(&before, &after), after: only_in(&after, &before), ..usage }
}
