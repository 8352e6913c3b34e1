//! How TypeScript and JavaScript behave, and what their paths say.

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
use crate::tsconfig::{TsConfig, is_tsconfig};

static DATA: Dir = include_dir!("$OUT_DIR/data");

pub struct TypeScript;

impl Language for TypeScript {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "TypeScript/JavaScript",
            modules: ModuleLayout::Sibling('-'),
            module_extensions: &["ts", "tsx", "js", "jsx", "mjs", "mts", "cjs", "cts"],
            forbids_import_cycles: false,
            methods_stand_alone: false,
            privacy_is_convention: false,
            has_wildcard_exports: true,
            truth: ["false", "true"],
            logic_yields_operands: true,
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
            ecosystem: "npm",
            runtime: "javascript",
            extensions: crate::resolve::EXTENSIONS,
            file_names: &[],
            template_endings: &[],
            script_extensions: &[".js", ".ts"],
            index_stems: &["index"],
            is_shebang: |word| matches!(word, "node" | "tsx" | "ts-node" | "bun" | "deno" | "zx"),
            interpreters: &[
                "node",
                "nodemon",
                "tsx",
                "ts-node",
                "ts-node-dev",
                "babel-node",
                "vite-node",
                "bun",
                "zx",
            ],
            launchers: &["npm", "yarn", "pnpm"],
            runners: &["npx", "bunx", "pnpx"],
            compiles_example: |_, _| false,
            is_config: is_tsconfig,
            compiled_from: sources_beside,
        }
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            is_static: false,
            enforces_types: false,
            loads_files: true,
            finds_subtypes: true,
            finds_implementers: false,
            internal_spans_packages: false,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: false,
            ignores_case: false,
            call_method: None,
            other_names: |_| Vec::new(),
            reflection: Reflection::Anything,
            private_reflection: &["getOwnPropertyDescriptors", "getOwnPropertyNames", "ownKeys"],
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
            has_plain_enums: true,
            enum_bases: &[],
            structural_bases: &[],
            store_hooks: &[],
            enum_listers: &[],
            module_may_be_object: true,
            has_classic_scripts: true,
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
        let (name, stem, extension) = (paths::file_name(path), paths::stem(path), paths::extension(path));
        let marks = [".test.", ".spec.", ".test-d.", "-spec.", "_test.", ".cy.", ".e2e.", ".bench."];
        FileRole {
            is_test_program: marks.iter().any(|mark| name.contains(mark)),
            is_test_support: stem == "setupTests",
            is_tool_settings: matches!(stem, "gulpfile" | "Gruntfile" | "dangerfile"),
            can_be_served: !matches!(extension, "cts" | "mts" | "ts" | "tsx"),
            has_markup: matches!(extension, "vue" | "svelte" | "astro"),
            is_global_component: extension == "vue",
            ..FileRole::default()
        }
    }

    fn lower(&self, input: Input) -> Result<FileIr, Problem> {
        crate::extract(input)
    }

    fn read_config(&self, path: &str, text: &str) -> Result<Box<dyn std::any::Any + Send + Sync>, Problem> {
        Ok(Box::new(TsConfig::parse(path, text)?))
    }

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a> {
        Box::new(Resolver::new(project, own))
    }

    fn edit_syntax(&self, input: Input) -> Result<EditSyntax, Problem> {
        crate::edit_syntax::edit_syntax(input.path, input.text)
    }

    fn top_level(&self, input: Input) -> Result<Option<TopLevel>, Problem> {
        crate::top_level::top_level(input.path, input.text).map(Some)
    }

    fn removable_exports(&self, ir: &FileIr) -> Vec<DeclarationId> {
        crate::outline::exports(ir)
    }
}

fn sources_beside(path: &str) -> Vec<String> {
    let module =
        [".d.ts", ".d.mts", ".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|it| path.strip_suffix(it));
    module
        .into_iter()
        .flat_map(|module| ["ts", "tsx", "mts", "cts"].map(|it| format!("{module}.{it}")))
        .collect()
}
