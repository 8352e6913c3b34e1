//! How Go behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_model::{LanguageProfile, ModuleLayout};
use include_dir::{Dir, include_dir};

use crate::resolve::Resolver;

static DATA: Dir = include_dir!("$OUT_DIR/data");

pub struct Go;

impl Language for Go {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "Go",
            modules: ModuleLayout::Folder,
            module_extensions: &[],
            forbids_import_cycles: true,
            methods_stand_alone: true,
            privacy_is_convention: false,
            has_wildcard_exports: false,
            truth: ["false", "true"],
            logic_yields_operands: false,
            logic_converts_operands: false,
            has_loose_logic: false,
            forbids_unused_variables: true,
            forbids_unreachable_code: false,
            coverage_has_blank_lines: false,
            coverage_counts_calls: true,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "go",
            runtime: "go",
            extensions: &["go"],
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
            finds_subtypes: false,
            finds_implementers: false,
            internal_spans_packages: false,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: false,
            ignores_case: false,
            call_method: None,
            other_names: |_| Vec::new(),
            reflection: Reflection::PublicMembers,
            private_reflection: &[],
            has_implicit_interfaces: true,
            printing_methods: &["Error", "String"],
            exports_by_capital: true,
            fields_hide_no_methods: false,
            inherits_nested_types: false,
            has_lambdas: false,
            has_unbound_calls: true,
            universal_methods: &[],
            has_overloads: false,
            forwarding_names: &[],
            mocks_freely: false,
            has_plain_enums: false,
            enum_bases: &[],
            structural_bases: &[],
            store_hooks: &[],
            enum_listers: &[],
            module_may_be_object: false,
            has_classic_scripts: false,
            words_name_modules: true,
            marker_decorators: &[],
            class_method_decorators: &[],
            library_suffixes: &[],
        }
    }

    fn data(&self) -> &'static Dir<'static> {
        &DATA
    }

    fn classify(&self, path: &str) -> FileRole {
        // The tools pass over what starts with an underscore.
        FileRole {
            is_test: path.ends_with("_test.go"),
            is_sample: path.split('/').any(|part| part.starts_with('_')),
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
        crate::edit_syntax::edit_syntax(input)
    }

    fn top_level(&self, input: Input) -> Result<Option<TopLevel>, Problem> {
        crate::top_level::top_level(input.path, input.text).map(Some)
    }

    fn removable_exports(&self, ir: &FileIr) -> Vec<DeclarationId> {
        crate::outline::exports(ir)
    }
}
