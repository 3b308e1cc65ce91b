//! Bytes that cross in one copy. uniffi moves a `Vec<u8>` a byte at a time.

use bytes::{Buf, BufMut, Bytes};
use uniffi::{FfiConverter, MetadataBuffer, TypeId};

/// `ByteArray` in Kotlin and `Data` in Swift.
pub struct Blob(pub Bytes);

// SAFETY: it has the type id of `Vec<u8>`, and the same layout: an `i32` length, and then the bytes.
#[allow(unsafe_code)]
unsafe impl<Tag> FfiConverter<Tag> for Blob {
    uniffi::ffi_converter_rust_buffer_lift_and_lower!(Tag);

    const TYPE_ID_META: MetadataBuffer = <Vec<u8> as TypeId<Tag>>::TYPE_ID_META;

    fn write(Self(bytes): Self, buffer: &mut Vec<u8>) {
        buffer.put_i32(bytes.len().try_into().expect("uniffi carries less than 2 GiB"));
        buffer.put_slice(&bytes);
    }

    fn try_read(buffer: &mut &[u8]) -> uniffi::Result<Self> {
        let length = buffer.try_get_i32()?.try_into()?;
        uniffi::check_remaining(buffer, length)?;
        Ok(Self(buffer.copy_to_bytes(length)))
    }
}

uniffi::derive_ffi_traits!(blanket Blob);
