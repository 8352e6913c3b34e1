//! Which of a project's commands arrears names for checking a change, and for updating a lockfile.

use crate::support::{APP, Project};

#[test]
fn a_script_is_chosen_by_what_it_runs() {
    let cases = [
        // It rewrites files, and checks no types.
        (
            r#""check": "biome check --write", "test": "vitest run""#,
            "npx --no-install tsc --noEmit, npm run test",
        ),
        (
            r#""lint": "npm run types && biome check", "types": "tsc", "build": "vite build""#,
            "npm run lint, npm run build",
        ),
        (r#""build": "tsc && vite build", "test": "jest --watch""#, "npm run build"),
        (r#""typecheck": "tsc", "test": "echo \"Error: no test specified\" && exit 1""#, "npm run typecheck"),
    ];
    for (scripts, expected) in cases {
        let project = Project::new(APP);
        let start = r#""private": true, "devDependencies": { "typescript": "5" }, "scripts": { "start": "node src/main.js""#;
        project.write("package.json", format!("{{ {start}, {scripts} }} }}"));
        project.write("tsconfig.json", "{}");
        let validation = project.json(&["collect", "src"])["findings"][0]["action"]["validation"].clone();
        assert_eq!(serde_json::from_value::<Vec<String>>(validation).unwrap().join(", "), expected);
    }
}

#[test]
fn each_lockfile_has_its_command() {
    let npm = "-- package.json --\n{ \"private\": true, \"scripts\": { \"start\": \"node a.js\" }, \"dependencies\": { \"left-pad\": \"1\" } }\n-- a.js --\nconsole.log(1);\n";
    let go = "-- go.mod --\nmodule a\n\nrequire example.com/pad v1.0.0\n-- a.go --\npackage main\nfunc main() {}\n";
    let pipenv = "-- Pipfile --\n[packages]\nrequests = '*'\n-- a.py --\nif __name__ == '__main__': pass\n-- Pipfile.lock --\n{}\n";
    let cases = [
        (format!("{npm}-- bun.lock --\n{{}}"), "bun install"),
        (format!("{npm}-- bun.lockb --\nbinary"), "bun install"),
        (go.to_owned(), "go mod tidy"),
        (format!("{go}-- vendor/modules.txt --\n# example.com/pad v1.0.0"), "go mod tidy && go mod vendor"),
        (pipenv.to_owned(), "pipenv lock"),
    ];
    for (files, expected) in cases {
        assert_eq!(
            Project::new(&files).json(&["patch", "--all"])["follow_up"],
            serde_json::json!([expected])
        );
    }
}
