//! Which environment variables a project's commands get: what toolchains need, and no token or key.

/// An entry that ends in `_` is a prefix.
const PASSED: &[&str] = &[
    "APPDATA",
    "ANDROID_HOME",
    "ARREARS_CACHE_DIR",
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
    "TEMP",
    "TMP",
    "TMPDIR",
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

/// The values of the variables whose names end like those of secrets, so that they can be kept out of sight.
pub fn secrets() -> impl Iterator<Item = String> {
    let is_secret = |name: &str| {
        ["KEY", "PASSWORD", "SECRET", "TOKEN"].iter().any(|it| name.to_uppercase().ends_with(it))
    };
    std::env::vars_os()
        .filter(move |it| is_secret(&it.0.to_string_lossy()))
        .filter_map(|it| it.1.into_string().ok())
}

pub fn is_harmless(name: &str, value: &str) -> bool {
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
        ];
        assert_eq!(withheld.iter().find(|(name, value)| is_harmless(name, value)), None);
    }
}
