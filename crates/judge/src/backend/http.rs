//! A POST that is tried again when the server says that may help.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Fault, LARGEST_REPLY, complaint};
use crate::Settings;

/// Before the second try, and before the third.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];

/// It is all that messages show of an address, since the rest may hold a key.
pub fn host(url: &str) -> String {
    url.parse::<Uri>().ok().and_then(|it| it.host().map(str::to_owned)).unwrap_or_default()
}

#[expect(deprecated, reason = "`ring` has no post-quantum key exchange, but aws-lc is slow to build")]
fn tls() -> TlsConfig {
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build()
}

pub fn post(
    settings: &Settings,
    path: &str,
    headers: &[(&str, String)],
    body: &Value,
) -> Result<Value, Fault> {
    let (host, deadline) = (host(&settings.url), Instant::now() + settings.timeout);
    let is_local = host == "localhost"
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|it| it.is_loopback());
    let (base, query) = settings.url.split_at(settings.url.find('?').unwrap_or(settings.url.len()));
    let mut pauses = PAUSES.into_iter();
    loop {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect could carry the key and the code to another host.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .tls_config(tls())
            .timeout_global(Some(deadline.saturating_duration_since(Instant::now())));
        let request =
            config.build().new_agent().post(format!("{base}{path}{query}")).content_type("application/json");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let sent = request.send(body.to_string()).and_then(|mut response| {
            let text =
                response.body_mut().with_config().limit(LARGEST_REPLY).lossy_utf8(true).read_to_string()?;
            Ok((response.status(), response.headers().clone(), text))
        });
        let (fault, wanted) = match sent {
            Err(ureq::Error::Timeout(_)) => {
                return Err(Fault::Passing(format!(
                    "{host} did not answer within {} s",
                    settings.timeout.as_secs()
                )));
            }
            Err(error) => (
                Fault::Passing(format!(
                    "{host} could not be reached: {}",
                    complaint(settings, &error.to_string())
                )),
                None,
            ),
            Ok((status, _, text)) if status.is_success() => {
                return serde_json::from_str(&text)
                    .map_err(|_| Fault::Passing(format!("what {host} sent is not JSON")));
            }
            Ok((status, headers, text)) => {
                let said = serde_json::from_str::<Value>(&text)
                    .ok()
                    .and_then(|it| Some(it["error"]["message"].as_str()?.to_owned()));
                let reason =
                    format!("{host} answered {status}: {}", complaint(settings, &said.unwrap_or(text)));
                match (status.as_u16(), header(&headers, "x-should-retry")) {
                    // What a server says of a wrong key may quote a part of it.
                    (401, _) => {
                        return Err(Fault::Lasting(format!("{host} answered {status}, so check the key")));
                    }
                    (403 | 404, _) => return Err(Fault::Lasting(reason)),
                    (_, Some("false")) => return Err(Fault::Passing(reason)),
                    (408 | 409 | 429 | 500.., _) | (_, Some("true")) => {
                        (Fault::Passing(reason), retry_after(&headers))
                    }
                    _ => return Err(Fault::Passing(reason)),
                }
            }
        };
        match pauses.next().map(|usual| wanted.unwrap_or(usual)) {
            Some(pause) if pause < deadline.saturating_duration_since(Instant::now()) => {
                std::thread::sleep(pause)
            }
            _ => return Err(fault),
        }
    }
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

/// It is a number of seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = header(headers, "retry-after")?;
    let until = || {
        Some(
            jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_second()
                - jiff::Timestamp::now().as_second(),
        )
    };
    Duration::try_from_secs_f64(text.parse().ok().or_else(|| Some(until()?.max(0) as f64))?).ok()
}
