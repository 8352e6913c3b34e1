//! How Ruby behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_model::{LanguageProfile, ModuleLayout, paths};
use include_dir::{Dir, include_dir};

use crate::resolve::Resolver;

static DATA: Dir = include_dir!("$OUT_DIR/data");

pub struct Ruby;

impl Language for Ruby {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "Ruby",
            modules: ModuleLayout::Sibling('_'),
            module_extensions: &[],
            forbids_import_cycles: false,
            methods_stand_alone: false,
            privacy_is_convention: true,
            has_wildcard_exports: false,
            truth: ["false", "true"],
            logic_yields_operands: true,
            logic_converts_operands: false,
            has_loose_logic: true,
            forbids_unused_variables: false,
            forbids_unreachable_code: false,
            coverage_has_blank_lines: false,
            coverage_counts_calls: false,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "rubygems",
            runtime: "ruby",
            extensions: &["rb", "rake", "ru", "jbuilder", "builder", "thor"],
            file_names: &["Capfile", "Guardfile", "Rakefile"],
            template_endings: &[],
            script_extensions: &[".rb"],
            index_stems: &[],
            is_shebang: |word| word == "ruby",
            interpreters: &["ruby"],
            launchers: &["bundle"],
            runners: &[],
            compiles_example: |_, _| false,
            is_config: |_| false,
            compiled_from: |_| Vec::new(),
        }
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            is_static: false,
            enforces_types: false,
            loads_files: false,
            finds_subtypes: true,
            finds_implementers: false,
            internal_spans_packages: true,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: true,
            ignores_case: false,
            call_method: None,
            other_names: |_| Vec::new(),
            reflection: Reflection::Anything,
            private_reflection: &[],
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
            store_hooks: &[],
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
        let is_test = name.ends_with("_spec.rb")
            || name.ends_with("_test.rb")
            || name.starts_with("test_") && path.contains("test/");
        FileRole {
            is_test_program: is_test,
            is_tool_settings: matches!(name, "Capfile" | "Guardfile" | "extconf.rb"),
            entry: match paths::extension(path) {
                "rake" | "" => Some("Rake loads it"),
                "ru" => Some("a Rack server loads it"),
                "builder" | "jbuilder" => Some("a template"),
                _ => None,
            },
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
