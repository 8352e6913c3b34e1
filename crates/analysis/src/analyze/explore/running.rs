//! What the code does when it runs, as far as its text shows. These are places to read, and no verdicts.

use std::collections::BTreeMap;
use std::ops::Range;

use arrears_model::wording::count;
use arrears_model::{Code, EdgeKind, Location, SymbolId, Token, TokenKind};

use super::{Notes, Towards};
use crate::analyze::subject::extend_anew;
use crate::analyze::{Footprint, some};
use arrears_model::wording::words;

const LOOPS: &[&str] = &["do", "for", "loop", "while"];
/// What some code does, and the names by which that shows.
#[rustfmt::skip]
const SENSITIVE: &[(&str, &[&str])] = &[
    ("runs a program", &["CommandContext", "Popen", "ProcessBuilder", "check_call", "check_output", "execFile", "execFileSync", "execSync", "execa", "popen", "spawnSync", "subprocess", "exec.Command", "Command::new", "os.system"]),
    ("evaluates text or builds objects from it", &["ObjectInputStream", "eval", "forName", "marshal", "pickle", "runInContext", "runInNewContext", "yaml.load"]),
    ("writes raw HTML", &["Markup", "dangerouslySetInnerHTML", "innerHTML", "mark_safe", "outerHTML", "template.HTML"]),
    ("sends SQL", &["createNativeQuery", "createStatement", "cursor.execute", "executeQuery", "executemany", "executescript"]),
    ("steps around the language's checks", &["setAccessible", "transmute", "unsafe"]),
    ("uses a weak hash or skips a certificate check", &["InsecureSkipVerify", "danger_accept_invalid_certs", "md5", "rejectUnauthorized", "sha1"]),
];
const SECRETS: &[&str] = &["credential", "credentials", "passphrase", "password", "secret"];

/// Each function of the core, with its file's code and the range of its tokens.
fn bodies<'a>(footprint: &Footprint<'a>) -> Vec<(SymbolId, &'a Code, Range<u32>)> {
    let facts = footprint.terrain.facts;
    let all = footprint.files.iter().filter_map(|&it| facts.code_of(it));
    let all =
        all.flat_map(|code| code.functions.iter().map(move |(id, tokens)| (*id, code, tokens.whole.clone())));
    all.filter(|it| footprint.nodes.contains(&facts.graph.symbol(it.0))).collect()
}

fn tokens<'a>(code: &'a Code, range: &Range<u32>) -> &'a [Token] {
    &code.tokens[range.start as usize..range.end as usize]
}

/// The loops among some tokens. Each starts a line, and holds what is indented below it.
fn loops(code: &Code, within: &Range<u32>) -> Vec<Range<u32>> {
    let indent = |token: &Token| {
        let before = code.text[..token.start as usize].rsplit('\n').next().unwrap_or_default();
        before.trim_start().is_empty().then_some(before.len())
    };
    let (mut loops, mut open) = (Vec::new(), Vec::<(u32, usize)>::new());
    for (at, token) in within.clone().zip(tokens(code, within)) {
        // A header may end on a line of its own.
        let Some(indent) = indent(token).filter(|_| !matches!(code.spelling(token), "" | ")" | "{")) else {
            continue;
        };
        loops.extend(open.extract_if(.., |it| it.1 >= indent).map(|it| it.0..at));
        let rest = code.text[token.start as usize..].trim_start_matches("async ");
        let word = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        open.extend((token.kind == TokenKind::Keyword && LOOPS.contains(&word)).then_some((at, indent)));
    }
    loops.extend(open.into_iter().map(|it| it.0..within.end));
    loops.sort_by_key(|it| it.start);
    loops
}

pub fn performance(notes: &mut Notes) {
    let (footprint, terrain, facts) =
        (notes.footprint, notes.footprint.terrain, notes.footprint.terrain.facts);
    let (mut nested, mut waiting, mut all) = (Vec::new(), Vec::new(), 0);
    for (id, code, range) in bodies(footprint) {
        let (loops, name) = (loops(code, &range), facts.qualified_name(id));
        let depth = |own: &Range<u32>| loops.iter().filter(|it| it.contains(&own.start)).count();
        let at = |token: &Token| Location { file: code.file, line: token.line };
        all += loops.len();
        if let Some(inner) = loops.iter().rev().max_by_key(|it| depth(it)).filter(|it| depth(it) > 1) {
            nested.push(id);
            notes.anchor(at(&tokens(code, inner)[0]), format!("a loop {} deep in `{name}`", depth(inner)));
        }
        let inside = loops.iter().flat_map(|it| tokens(code, it).iter().skip(2));
        if let Some(token) = inside.into_iter().find(|it| code.spelling(it) == "await") {
            waiting.push(id);
            notes.anchor(at(token), format!("`{name}` waits inside a loop"));
        }
    }
    let calls_itself = |&id: &SymbolId| {
        facts
            .shapes
            .routine(id)
            .is_some_and(|it| it.calls.iter().any(|call| call.caller == facts.graph.symbol(id)))
            && facts
                .graph
                .outgoing(facts.graph.symbol(id))
                .any(|it| it.kind == EdgeKind::Use && it.to == it.from)
    };
    let recursive = Vec::from_iter(footprint.functions.iter().copied().filter(calls_itself));
    let mut repeated = Vec::new();
    for edge in footprint
        .uses
        .iter()
        .filter(|it| terrain.symbol_at(it.to).is_some_and(|it| footprint.functions.contains(&it)))
    {
        let Some(code) = terrain.home(edge.from).and_then(|it| facts.code_of(it)) else { continue };
        let Some(own) = facts.graph.symbol_at(edge.from).and_then(|it| code.function(it)) else {
            continue;
        };
        // The first line of a loop runs once.
        let holds = |range: &Range<u32>| matches!(tokens(code, range), [first, .., last] if first.line < edge.line && edge.line <= last.line);
        if loops(code, &own.whole).iter().any(holds) {
            extend_anew(&mut repeated, terrain.symbol_at(edge.to));
            notes.anchor(
                Location { file: code.file, line: edge.line },
                format!("`{}` calls `{}` in a loop", terrain.name(edge.from), terrain.name(edge.to)),
            );
        }
    }
    notes.say(format!(
        "It has {}.",
        if all == 0 { "no loop statement".to_owned() } else { count(all, "loop statement") }
    ));
    let kinds = [
        ("Loops nest in", &nested),
        ("There is a wait inside a loop in", &waiting),
        ("There is recursion in", &recursive),
        ("Other code has a loop that calls", &repeated),
    ];
    for (start, symbols) in kinds.into_iter().filter(|it| !it.1.is_empty()) {
        notes.say(format!("{start} {}.", some(symbols.iter().map(|&it| facts.qualified_name(it)))));
    }
    let users =
        footprint.nodes.iter().flat_map(|&it| facts.graph.incoming(it)).filter(|it| it.kind == EdgeKind::Use);
    let is_benchmark = |&it: &arrears_model::NodeId| {
        terrain.name(it).starts_with("Benchmark")
            || facts
                .file_of(it)
                .is_some_and(|it| words(terrain.path(it)).any(|it| it.to_lowercase().starts_with("bench")))
    };
    let benchmarks = crate::prospect::commonest(
        users.map(|it| it.from).filter(is_benchmark).filter_map(|it| facts.file_of(it)),
    );
    notes.say(match benchmarks.len() {
        0 => "No benchmark refers to it, and nothing was timed.".to_owned(),
        _ => format!(
            "Benchmarks refer to it in {}. Nothing was timed.",
            some(benchmarks.iter().map(|&it| terrain.path(it)))
        ),
    });
    notes.chains(repeated.into_iter().chain(nested).chain(waiting).chain(recursive), Towards::Callers);
}

pub fn security(notes: &mut Notes) {
    let (footprint, facts) = (notes.footprint, notes.footprint.terrain.facts);
    let mut found = BTreeMap::<&str, Vec<SymbolId>>::new();
    for (id, code, range) in bodies(footprint) {
        for token in tokens(code, &range).iter().filter(|it| it.kind != TokenKind::Literal) {
            let (own, rest) = (code.spelling(token), &code.text[token.start as usize..]);
            let is_it = |name: &&str| *name == own || name.contains(['.', ':']) && rest.starts_with(name);
            let is_secret = || words(own).any(|word| SECRETS.iter().any(|it| word.eq_ignore_ascii_case(it)));
            let kind = SENSITIVE.iter().find(|it| it.1.iter().any(is_it)).map(|it| it.0);
            let Some(kind) = kind.or_else(|| is_secret().then_some("handles a secret")) else { continue };
            if !found.entry(kind).or_default().contains(&id) {
                found.entry(kind).or_default().push(id);
                notes.anchor(
                    Location { file: code.file, line: token.line },
                    format!("`{}` {kind}", facts.qualified_name(id)),
                );
            }
        }
    }
    for (kind, symbols) in &found {
        notes.say(format!("It {kind}, in {}.", some(symbols.iter().map(|&it| facts.qualified_name(it)))));
    }
    notes.say(match found.len() {
        0 => "It uses none of the names that arrears knows as sensitive. Data flow was not traced.",
        _ => "This goes by names alone. Data flow was not traced.",
    });
    notes.chains(found.into_values().flatten(), Towards::Callers);
}
