//! Where a node stands in the text.

use std::ops::Range;

use oxc_span::GetSpan;

pub(super) fn span(node: &impl GetSpan) -> Range<usize> {
    node.span().start as usize..node.span().end as usize
}
