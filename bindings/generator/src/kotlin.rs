use anyhow::Result;

use crate::amend::{Stream, replace, replace_lines, streams};

pub fn amend(mut code: String) -> Result<String> {
    // Streams are flows.
    let (item, outcome) = (["fun `nextBatch`() : List<", ">? {"], ["fun `result`() : ", " {"]);
    for Stream { class, item, outcome } in streams(&code, item, outcome)? {
        let flow = outcome.map_or(format!("BatchedFlow<{item}>"), |outcome| format!("Turn<{outcome}>"));
        code = replace(code, &format!("open class {class}: "), &format!("open class {class}: {flow}, "))?;
    }

    // A lambda will do for these, in a build that has them.
    for callback in ["AgentToolHandler", "AgentApprover", "AgentTokenProvider"] {
        code = code
            .replace(&format!("public interface {callback} "), &format!("public fun interface {callback} "));
    }
    // A union's case may be called `List` too.
    code = replace(code, "val v1: List<", "val v1: kotlin.collections.List<")?;

    // Half an emoji, as `take(n)` leaves it, becomes U+FFFD and does not fail the call.
    code = replace(
        code,
        "onMalformedInput(CodingErrorAction.REPORT)",
        r#"onMalformedInput(CodingErrorAction.REPLACE).replaceWith("\uFFFD".toByteArray())"#,
    )?;

    // An exception's message is the error's own, not a list of its fields.
    code = replace(code, r#""info=${ `info` }""#, "info.describe()")?;

    // JNA would attach Rust's thread for each callback and detach it after, which is slow, and fails when they nest.
    code = replace_lines(code, "callbacks as objects", |line| {
        let (_, supertype) = line.trim_start().strip_prefix("internal object ")?.split_once(": Uniffi")?;
        let stay_attached = r#"com.sun.jna.CallbackThreadInitializer(true, false, "tavern-io")"#;
        supertype.contains("Callback").then(|| {
            format!("{line}\n    init {{ Native.setCallbackThreadInitializer(this, {stay_attached}) }}")
        })
    })?;
    // A case with no value prints as its name.
    replace_lines(code, "the cases of an enum as objects", |line| {
        line.strip_prefix("    object ")
            .filter(|rest| rest.ends_with("()"))
            .map(|rest| format!("    data object {rest}"))
    })
}
