//! How Java behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_jvm::shrinker;
use arrears_model::{LanguageProfile, ModuleLayout, Symbol, SymbolTraits};
use include_dir::{Dir, include_dir};

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

pub struct Java;

impl Language for Java {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "Java",
            modules: ModuleLayout::Folder,
            module_extensions: &[],
            forbids_import_cycles: false,
            methods_stand_alone: false,
            privacy_is_convention: false,
            has_wildcard_exports: false,
            truth: ["false", "true"],
            logic_yields_operands: false,
            logic_converts_operands: false,
            has_loose_logic: false,
            forbids_unused_variables: false,
            forbids_unreachable_code: true,
            coverage_has_blank_lines: false,
            coverage_counts_calls: true,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "maven",
            runtime: "jvm",
            extensions: &["java"],
            file_names: &[],
            template_endings: &[],
            script_extensions: &[],
            index_stems: &[],
            is_shebang: |_| false,
            interpreters: &[],
            launchers: &[],
            runners: &[],
            compiles_example: |_, _| false,
            is_config: shrinker::is_rule_file,
            compiled_from: |_| Vec::new(),
        }
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            is_static: true,
            enforces_types: true,
            loads_files: false,
            finds_subtypes: true,
            finds_implementers: false,
            internal_spans_packages: false,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: false,
            ignores_case: false,
            call_method: None,
            other_names: property_names,
            reflection: Reflection::Anything,
            private_reflection: &[
                "getDeclaredField",
                "getDeclaredFields",
                "getDeclaredMethod",
                "getDeclaredMethods",
            ],
            has_implicit_interfaces: false,
            printing_methods: &[],
            exports_by_capital: false,
            fields_hide_no_methods: true,
            inherits_nested_types: true,
            has_lambdas: true,
            has_unbound_calls: false,
            universal_methods: &["equals", "hashCode", "toString"],
            has_overloads: true,
            forwarding_names: &[],
            mocks_freely: true,
            has_plain_enums: false,
            enum_bases: &[],
            structural_bases: &[],
            store_hooks: &[],
            enum_listers: &["values", "valueOf"],
            module_may_be_object: false,
            has_classic_scripts: false,
            words_name_modules: true,
            marker_decorators: &["SuppressWarnings", "Nullable", "Nonnull", "NonNull", "NotNull"],
            class_method_decorators: &[],
            library_suffixes: &["Impl", "Builder"],
        }
    }

    fn data(&self) -> &'static Dir<'static> {
        &DATA
    }

    fn classify(&self, path: &str) -> FileRole {
        arrears_jvm::classify(path)
    }

    fn lower(&self, input: Input) -> Result<FileIr, Problem> {
        crate::extract(input)
    }

    fn read_config(&self, _: &str, text: &str) -> Result<Box<dyn std::any::Any + Send + Sync>, Problem> {
        Ok(Box::new(shrinker::keep_rules(text)))
    }

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a> {
        Box::new(arrears_jvm::Resolver::new(project, own, false))
    }

    fn edit_syntax(&self, input: Input) -> Result<EditSyntax, Problem> {
        crate::edit_syntax::edit_syntax(input.text)
    }

    fn top_level(&self, _: Input) -> Result<Option<TopLevel>, Problem> {
        Ok(None)
    }

    fn removable_exports(&self, ir: &FileIr) -> Vec<DeclarationId> {
        crate::outline::exports(ir)
    }
}

/// Other languages read `getTotal()` as `total`, and `getURL()` as `url`.
fn property_names(symbol: &Symbol) -> Vec<String> {
    let mut rests = ["get", "set"].into_iter().filter_map(|it| symbol.name.strip_prefix(it));
    let Some(rest) = rests.next().filter(|_| symbol.traits.contains(SymbolTraits::ACCESSOR)) else {
        return Vec::new();
    };
    let capitals = rest.find(|it: char| !it.is_ascii_uppercase()).unwrap_or(rest.len());
    let lowered = |end: usize| format!("{}{}", rest[..end].to_lowercase(), &rest[end..]);
    vec![lowered(capitals), lowered(capitals.saturating_sub(1)), format!("is{rest}")]
}
