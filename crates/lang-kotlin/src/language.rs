//! How Kotlin behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_model::{LanguageProfile, ModuleLayout, Symbol, SymbolKind, Visibility};
use include_dir::{Dir, include_dir};

pub const PRELUDE: &str = "kotlin";

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

pub struct Kotlin;

impl Language for Kotlin {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "Kotlin",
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
            forbids_unreachable_code: false,
            coverage_has_blank_lines: false,
            coverage_counts_calls: true,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "maven",
            runtime: "jvm",
            extensions: &["kt"],
            file_names: &[],
            template_endings: &[],
            script_extensions: &[],
            index_stems: &[],
            is_shebang: |_| false,
            interpreters: &[],
            launchers: &[],
            runners: &[],
            compiles_example: |_, _| false,
            is_config: |_| false,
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
            internal_spans_packages: true,
            has_extensions: true,
            prelude: Some(PRELUDE),
            marks_overrides: true,
            has_open_classes: false,
            ignores_case: false,
            call_method: Some("invoke"),
            other_names: java_names,
            reflection: Reflection::Anything,
            private_reflection: &[
                "getDeclaredField",
                "getDeclaredFields",
                "getDeclaredMethod",
                "getDeclaredMethods",
                "isAccessible",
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
            marker_decorators: &["Composable", "OptIn", "Suppress"],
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

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a> {
        Box::new(arrears_jvm::Resolver::new(project, own, true))
    }

    fn edit_syntax(&self, input: Input) -> Result<EditSyntax, Problem> {
        crate::edit_syntax::edit_syntax(input.text)
    }

    fn top_level(&self, _: Input) -> Result<Option<TopLevel>, Problem> {
        Ok(None)
    }

    fn removable_exports(&self, _: &FileIr) -> Vec<DeclarationId> {
        Vec::new()
    }
}

/// Java sees a property as its accessors, and what stands at the top of a file as members of a class.
fn java_names(symbol: &Symbol) -> Vec<String> {
    if symbol.visibility == Visibility::Private || symbol.kind.is_type() {
        return Vec::new();
    }
    let is_property = matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Field | SymbolKind::Variable);
    let accessors = is_property.then(|| crate::properties::accessor_names(&symbol.name));
    accessors
        .into_iter()
        .flatten()
        .chain(symbol.container.is_none().then(|| symbol.name.to_string()))
        .collect()
}
