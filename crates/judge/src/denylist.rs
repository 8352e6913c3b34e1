//! The files that a judge may never see.

use arrears_model::paths;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Each matches a file or a folder at any depth.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    ".env*", "*.env", "credentials*", "secrets*", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.tfstate*", "*.tfvars",
    "id_rsa*", "id_ecdsa*", "id_ed25519*", ".aws", ".ssh", ".git-credentials", ".htpasswd", ".netrc", ".npmrc", ".pypirc",
];
/// What an agent would load as its own hooks, settings or instructions.
#[rustfmt::skip]
const AGENT_FILES: &[&str] = &[
    ".agents", ".claude", ".codex", ".copilot", ".cursor*", ".gemini*", ".mcp.json", ".vscode", "AGENTS*.md", "CLAUDE*.md", "GEMINI.md",
    ".github/agents", ".github/copilot*", ".github/hooks", ".github/instructions", ".github/lsp.json", ".github/mcp.json", ".github/skills",
];

pub struct Denylist(GlobSet);

impl Denylist {
    /// The built-in globs, and the user's.
    pub fn new(more: &[String]) -> Result<Self, globset::Error> {
        let mut all = GlobSetBuilder::new();
        for glob in SECRETS.iter().chain(AGENT_FILES).copied().chain(more.iter().map(String::as_str)) {
            let anywhere = format!("**/{}", glob.trim_start_matches("./").trim_matches('/'));
            all.add(GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build()?);
        }
        all.build().map(Self)
    }

    pub(crate) fn denies(&self, path: &str) -> bool {
        paths::ancestors(path).any(|it| self.0.is_match(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_name_counts_at_any_depth_and_in_any_case() {
        let denylist = Denylist::new(&["data/private/".to_owned()]).unwrap();
        let denied = [
            "a/.env.local",
            "Secrets/db.py",
            "k/tls.PEM",
            ".claude/settings.json",
            "x/AGENTS.md",
            "data/private/a.py",
        ];
        assert_eq!(denied.iter().find(|it| !denylist.denies(it)), None);
        assert_eq!(
            ["src/environment.py", "keys.ts", ".github/workflows/ci.yml"]
                .iter()
                .find(|it| denylist.denies(it)),
            None
        );
    }
}
