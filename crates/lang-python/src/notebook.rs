//! Jupyter notebooks. Their code cells are consumers; nothing in them is reported.

use arrears_model::FileTraits;
use serde::Deserialize;

use arrears_ir::search::{Style, search};
use arrears_ir::{Depth, FileIr, Input, Problem, SelfEntry};

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Text(String),
    Lines(Vec<String>),
}

pub fn extract(input: Input) -> Result<FileIr, Problem> {
    let notebook: Notebook = serde_json::from_str(input.text).map_err(|error| Problem {
        line: Some(error.line() as u32),
        reason: format!("not a notebook: {error}"),
    })?;
    let (mut code, mut magics) = (String::new(), String::new());
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let source = match cell.source {
            Source::Text(text) => text,
            Source::Lines(lines) => lines.concat(),
        };
        let (python, magic): (Vec<_>, Vec<_>) =
            source.lines().partition(|line| !line.trim_start().starts_with(['%', '!']));
        let python = python.join("\n");
        // A cell in another language, or one left half-written, still protects what it names.
        let home = if ruff_python_parser::parse_module(&python).is_ok() { &mut code } else { &mut magics };
        home.extend([&python, "\n"]);
        magics.extend(magic.into_iter().flat_map(|line| [line, "\n"]));
    }

    let mut ir = super::lower(Input { text: &code, depth: input.depth.min(Depth::Uses), ..input })?;
    let unparsed = search(input.vocabulary, &magics, Style::Unparsed);
    ir.mentions.extend(unparsed.mentions);
    // Lines of the joined cells are not lines of the file.
    ir.references.iter_mut().for_each(|reference| reference.line = 0);
    ir.imports.iter_mut().for_each(|import| import.line = 0);
    ir.mentions.iter_mut().for_each(|mention| mention.line = 0);
    ir.traits |= FileTraits::CONSUMER_ONLY;
    ir.entry = Some(SelfEntry::Notebook);
    Ok(ir)
}
