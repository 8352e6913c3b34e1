//! The environment of a project's commands: what toolchains need, and no token or key.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use super::scratch::Scratch;
use super::suite::Suite;

/// An entry that ends in `_` is a prefix.
const PASSED: &[&str] = &[
    "APPDATA",
    "ANDROID_HOME",
    "ASDF_",
    "CARGO_",
    "CC",
    "CFLAGS",
    "CGO_",
    "COMSPEC",
    "CONDA_",
    "COREPACK_",
    "CXX",
    "CXXFLAGS",
    "GOCACHE",
    "GOFLAGS",
    "GOMODCACHE",
    "GONOPROXY",
    "GONOSUMDB",
    "GOPATH",
    "GOPRIVATE",
    "GOPROXY",
    "GOROOT",
    "GOSUMDB",
    "GOTOOLCHAIN",
    "GRADLE_",
    "HOME",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "JAVA_",
    "LANG",
    "LC_",
    "LDFLAGS",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "LOGNAME",
    "M2_HOME",
    "MAVEN_",
    "MISE_",
    "NODE_",
    "NO_PROXY",
    "NPM_CONFIG_",
    "NVM_",
    "PATH",
    "PATHEXT",
    "PIP_",
    "PKG_CONFIG_PATH",
    "PNPM_",
    "POETRY_",
    "PYENV_",
    "PYTHONPATH",
    "REQUESTS_CA_BUNDLE",
    "RUSTFLAGS",
    "RUSTUP_",
    "SDKROOT",
    "SHELL",
    "SSL_CERT_",
    "SYSTEMROOT",
    "TZ",
    "USER",
    "USERPROFILE",
    "UV_",
    "VIRTUAL_ENV",
    "VOLTA_",
    "XDG_",
    "YARN_",
];
const SIGNS_OF_A_SECRET: &[&str] = &["AUTH", "CREDENTIAL", "KEY", "OTP", "PASS", "SECRET", "TOKEN"];
/// These would have a build write outside the copy.
const REDIRECTING: &[&str] =
    &["CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT"];
const FIXED: &[(&str, &str)] = &[
    // Test runners neither watch nor ask.
    ("CI", "true"),
    ("NO_COLOR", "1"),
    ("POETRY_VIRTUALENVS_CREATE", "true"),
    ("POETRY_VIRTUALENVS_IN_PROJECT", "true"),
    // Python would take an edit within the same second for no edit.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("YARN_ENABLE_IMMUTABLE_INSTALLS", "false"),
];

pub struct Environment(pub BTreeMap<OsString, OsString>);

impl Environment {
    /// `named` are passed on whatever they hold.
    pub fn new(scratch: &Scratch, suite: &Suite, named: &[String]) -> Self {
        let is_passed = |(name, value): &(OsString, OsString)| {
            is_harmless(&name.to_string_lossy(), &value.to_string_lossy())
        };
        let mut variables: BTreeMap<_, _> = env::vars_os().filter(is_passed).collect();
        for name in ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"].map(OsString::from) {
            let moved = variables
                .get(&name)
                .and_then(|it| env::join_paths(env::split_paths(it).map(|it| scratch.moved(&it))).ok());
            variables.extend(moved.map(|value| (name, value)));
        }
        variables.extend(FIXED.iter().map(|&(name, value)| (name.into(), value.into())));
        variables
            .extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), scratch.temporary.clone().into())));
        // An installer would change the environment that the user has active.
        if suite.install.as_ref().is_some_and(|it| !it.is_empty()) {
            variables.retain(|name, _| name != "VIRTUAL_ENV" && name != "CONDA_PREFIX");
        }
        variables.extend(named.iter().filter_map(|name| Some((name.into(), env::var_os(name)?))));

        let (mut environment, packages) =
            (Self(variables), || suite.python.iter().map(|it| scratch.root.join(it)));
        environment.prefer(
            "PATH",
            packages().map(|it| it.join(".venv").join(if cfg!(windows) { "Scripts" } else { "bin" })),
        );
        // Otherwise an editable install would have the tests import the original.
        let sources = packages().map(|it| if it.join("src").is_dir() { it.join("src") } else { it });
        environment.prefer("PYTHONPATH", sources.filter(|_| suite.is_detected));
        environment
    }

    /// Puts folders at the front of a search path.
    fn prefer(&mut self, name: &str, folders: impl Iterator<Item = PathBuf>) {
        let known = self.0.get(&OsString::from(name)).into_iter().flat_map(env::split_paths);
        let joined = env::join_paths(folders.chain(known)).ok().filter(|it| !it.is_empty());
        self.0.extend(joined.map(|value| (name.into(), value)));
    }
}

fn is_harmless(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_secret = |text: &str| SIGNS_OF_A_SECRET.iter().any(|sign| text.contains(sign));
    let has_login =
        value.split("://").skip(1).any(|url| url.split('/').next().is_some_and(|host| host.contains('@')));
    // Options such as `-Dsonar.token=…`.
    let sets_a_secret = value
        .split_whitespace()
        .filter_map(|it| it.split_once('='))
        .any(|(key, _)| is_secret(&key.to_uppercase()));
    PASSED.iter().any(|&it| name == it || it.ends_with('_') && name.starts_with(it))
        && !REDIRECTING.contains(&name.as_str())
        && !(is_secret(&name) || has_login || sets_a_secret)
}

#[cfg(test)]
mod tests {
    use super::is_harmless;

    #[test]
    fn only_a_toolchain_setting_with_no_secret_is_passed_on() {
        let passed = [
            ("PATH", "/opt/node@20/bin"),
            ("npm_config_registry", "https://example.com/@scope"),
            ("CARGO_HOME", "/c"),
        ];
        assert!(passed.iter().all(|(name, value)| is_harmless(name, value)));
        let withheld = [
            ("DEPLOY", "x"),
            ("CARGO_REGISTRY_TOKEN", "x"),
            ("PIP_INDEX_URL", "https://user:x@example.com/simple"),
            ("MAVEN_OPTS", "-Xmx1g -Drepo.password=x"),
            ("CARGO_TARGET_DIR", "/t"),
        ];
        assert_eq!(withheld.iter().find(|(name, value)| is_harmless(name, value)), None);
    }
}
