//! How PHP behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_model::{LanguageProfile, ModuleLayout, SymbolKind, paths};
use include_dir::{Dir, include_dir};

use crate::resolve::Resolver;

static DATA: Dir = include_dir!("$OUT_DIR/data");

pub struct Php;

impl Language for Php {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "PHP",
            modules: ModuleLayout::Folder,
            module_extensions: &[],
            forbids_import_cycles: false,
            methods_stand_alone: false,
            privacy_is_convention: false,
            has_wildcard_exports: false,
            truth: ["false", "true"],
            logic_yields_operands: false,
            logic_converts_operands: true,
            has_loose_logic: true,
            forbids_unused_variables: false,
            forbids_unreachable_code: false,
            coverage_has_blank_lines: false,
            coverage_counts_calls: false,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "composer",
            runtime: "php",
            extensions: &["php", "phtml"],
            file_names: &[],
            template_endings: &[".blade.php"],
            script_extensions: &[".php"],
            index_stems: &[],
            is_shebang: |word| word == "php",
            interpreters: &["php"],
            launchers: &["composer"],
            runners: &[],
            compiles_example: |_, _| false,
            is_config: |_| false,
            compiled_from: |_| Vec::new(),
        }
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            is_static: false,
            enforces_types: true,
            loads_files: false,
            finds_subtypes: true,
            finds_implementers: true,
            internal_spans_packages: true,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: false,
            ignores_case: true,
            call_method: Some("__invoke"),
            other_names: |it| Vec::from_iter((it.kind == SymbolKind::Method).then(|| it.name.to_lowercase())),
            reflection: Reflection::Anything,
            private_reflection: &["getClosure", "invoke", "invokeArgs", "setAccessible"],
            has_implicit_interfaces: false,
            printing_methods: &[],
            exports_by_capital: false,
            fields_hide_no_methods: false,
            inherits_nested_types: false,
            has_lambdas: false,
            has_unbound_calls: false,
            universal_methods: &[],
            has_overloads: false,
            forwarding_names: &[],
            mocks_freely: true,
            has_plain_enums: false,
            enum_bases: &[],
            structural_bases: &[],
            store_hooks: &["__set"],
            enum_listers: &[],
            module_may_be_object: false,
            has_classic_scripts: false,
            words_name_modules: false,
            marker_decorators: &[],
            class_method_decorators: &[],
            library_suffixes: &[],
        }
    }

    fn data(&self) -> &'static Dir<'static> {
        &DATA
    }

    fn classify(&self, path: &str) -> FileRole {
        let name = paths::file_name(path);
        FileRole {
            is_test_program: paths::parent(path).to_lowercase().contains("test")
                && ["Cest.php", "Test.php"].iter().any(|it| name.ends_with(it)),
            is_tool_settings: matches!(name, "RoboFile.php" | "deploy.php" | "ecs.php" | "rector.php"),
            is_stub: name.starts_with("_ide_helper") || name.ends_with(".stub.php"),
            ..FileRole::default()
        }
    }

    fn lower(&self, input: Input) -> Result<FileIr, Problem> {
        crate::extract(input)
    }

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a> {
        Box::new(Resolver::new(project, own))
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
