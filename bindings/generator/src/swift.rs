use anyhow::Result;

use crate::amend::{Stream, replace_each, replace_lines, streams};

pub fn amend(code: String) -> Result<String> {
    let mut code = use_buffers_in_place(forward_cancellation(code)?)?;
    let item = ["open func nextBatch()async throws  -> [", "]?  {"];
    for Stream { class, item, outcome } in streams(&code, item, ["open func result()async throws  -> ", " "])?
    {
        let sequence = if outcome.is_some() { "Turn" } else { "BatchedSequence" };
        code += &format!("\nextension {class}: {sequence} {{\n    public typealias Element = {item}\n}}\n");
    }
    Ok(code)
}

/// uniffi lets a Rust future run on when its Swift task is cancelled. This drops the future, which closes
/// its connection, and throws `CancellationError`. A function that cannot throw still runs to its end.
fn forward_cancellation(code: String) -> Result<String> {
    let code = replace_lines(code, "a `freeFunc` for each async call", |line| {
        let free = line.trim().strip_prefix("freeFunc: ffi_")?;
        Some(format!(
            "{line} cancelFunc: {{ ffi_{}($0) }},",
            free.replace("_free_", "_cancel_").trim_end_matches(',')
        ))
    })?;
    let edits = [
        (
            "    freeFunc: (UInt64) -> (),\n",
            "    freeFunc: (UInt64) -> (),\n    cancelFunc: @Sendable (UInt64) -> (),\n",
        ),
        (
            "pollResult = await withUnsafeContinuation {",
            "pollResult = await withTaskCancellationHandler { await withUnsafeContinuation {",
        ),
        (
            "    } while pollResult != ",
            "        } onCancel: { [canThrow = errorHandler != nil] in if canThrow { cancelFunc(rustFuture) } }\n    } while pollResult != ",
        ),
        (r#"fatalError("Cancellation not supported yet")"#, "throw CancellationError()"),
    ];
    replace_each(code, &edits)
}

/// uniffi reads Rust's buffer through `Data`, with an array for each string, and writes a body a byte at a time.
fn use_buffers_in_place(code: String) -> Result<String> {
    let copy_of_bytes = "    var value = [UInt8](repeating: 0, count: count)
    value.withUnsafeMutableBufferPointer({ buffer in
        reader.data.copyBytes(to: buffer, from: range)
    })";
    let copy_of_integer = "    var value: T = 0
    let _ = withUnsafeMutableBytes(of: &value, { reader.data.copyBytes(to: $0, from: range)})";
    let edits = [
        ("(data: Data, offset: Data.Index)", "(data: UnsafeRawBufferPointer, offset: Int)"),
        ("createReader(data: Data)", "createReader(data: UnsafeRawBufferPointer)"),
        ("Data(rustBuffer: buf)", "UnsafeRawBufferPointer(start: buf.data, count: Int(buf.len))"),
        ("count: Int) throws -> Array<UInt8>", "count: Int) throws -> UnsafeRawBufferPointer"),
        (copy_of_bytes, "    let value = UnsafeRawBufferPointer(rebasing: reader.data[range])"),
        (
            copy_of_integer,
            "    let value = reader.data.loadUnaligned(fromByteOffset: reader.offset, as: T.self)",
        ),
        ("writeBytes(&buf, value)\n", "value.withUnsafeBytes { buf.append(contentsOf: $0) }\n"),
    ];
    replace_each(code, &edits)
}
