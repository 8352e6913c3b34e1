//! The providers and modules that Terraform files ask for.

use arrears_model::{FactKind, FileFact};
use hcl_edit::Span;
use hcl_edit::structure::Block;

use arrears_ir::{Lines, Problem, depth};

pub fn read(text: &str) -> Result<Vec<FileFact>, Problem> {
    depth::check(text)?;
    depth::with_stack_for(text, || parse(text))
}

fn parse(text: &str) -> Result<Vec<FileFact>, Problem> {
    let body = hcl_edit::parser::parse_body(text).map_err(|error| Problem {
        line: Some(error.location().line() as u32),
        reason: format!("not valid HCL: {}", error.message()),
    })?;
    let lines = Lines::new(text);
    let file_fact = |span: Option<std::ops::Range<usize>>, what| {
        let start = span.map_or(0, |it| it.start);
        FileFact::new(lines.of(start as u32), text[start..].lines().next().unwrap_or_default(), what)
    };
    // A value that is computed counts as given.
    let setting = |block: &Block, key| {
        block.body.get_attribute(key).map(|it| it.value.as_str().map_or(it.value.to_string(), str::to_owned))
    };
    let mut file_facts = Vec::new();
    for block in body.blocks() {
        let version = setting(block, "version");
        match (block.ident.as_str(), block.labels.first()) {
            ("provider", Some(name)) => file_facts.push(file_fact(
                block.span(),
                FactKind::Provider { name: name.as_str().to_owned(), version },
            )),
            ("module", _) => file_facts.extend(
                setting(block, "source")
                    .map(|source| file_fact(block.span(), FactKind::Module { source, version })),
            ),
            ("terraform", _) => {
                for provider in
                    block.body.get_blocks("required_providers").flat_map(|it| it.body.attributes())
                {
                    let fields = provider.value.as_object().into_iter().flat_map(|it| it.iter());
                    let field = fields
                        .filter(|(key, _)| {
                            key.as_ident().map(|it| it.as_str()).or_else(|| key.as_expr()?.as_str())
                                == Some("version")
                        })
                        .find_map(|(_, it)| it.expr().as_str());
                    let version = field.or(provider.value.as_str()).map(str::to_owned);
                    file_facts.push(file_fact(
                        provider.span(),
                        FactKind::Provider { name: provider.key.as_str().to_owned(), version },
                    ));
                }
            }
            _ => {}
        }
    }
    Ok(file_facts)
}
