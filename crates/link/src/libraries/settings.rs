//! A module of settings, of which each library reads the names that it knows.

use arrears_ir::knowledge::Summary;
use arrears_ir::{Expr, Usage};
use arrears_model::{EcosystemId, Name};
use rustc_hash::FxHashSet;

use crate::Linker;

impl Linker<'_> {
    /// Those of some settings that neither a library nor our own code reads from an object, as `settings.NAME`.
    pub(crate) fn unread_settings(
        &self,
        ecosystem: EcosystemId,
        mut names: FxHashSet<Name>,
    ) -> FxHashSet<Name> {
        let libraries = || self.libraries.all.iter().filter(|it| it.ecosystem == ecosystem);
        // `CELERY_BROKER_URL` is read as `broker_url`, and `ACCOUNT_ADAPTER` as a prefix and a name.
        let may_be_put_together = |name: &str| {
            let (prefix, rest) = name.split_once('_').unwrap_or((name, ""));
            libraries().any(|it| {
                let mut shapes = it.summary.shapes.split_ascii_whitespace();
                it.module.to_uppercase().contains(prefix)
                    || Summary::has(&it.summary.names, &rest.to_lowercase())
                    || shapes.any(|it| {
                        it.split_once('*').is_some_and(|it| !it.0.is_empty() && name.starts_with(it.0))
                    })
            })
        };
        names.retain(|&it| self.user_of(ecosystem, it, None).is_none() && !may_be_put_together(&it));
        for source in self.sources.iter().filter(|it| it.language.is_some()) {
            for reference in &source.ir.references {
                match (reference.usage, source.ir.expr(reference.expr)) {
                    (Usage::Read, Expr::Member(_, name)) => _ = names.remove(&name),
                    (Usage::Chosen(ends), _) => names.retain(|it| !ends.matches(it)),
                    _ => {}
                }
            }
        }
        names
    }
}
