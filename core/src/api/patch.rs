//! Inputs with three states: absent keeps a value, `Clear` sends null, and `Set` sends a value. There is a type
//! for each kind of value, since Kotlin and Swift get no generics.

use serde::{Deserialize, Deserializer, Serialize};

use super::*;
use crate::shape::{Described, Shape};

macro_rules! patches {
    ($($name:ident($value:ty),)*) => {$(
        /// A change to a field that can be cleared. To keep the field as it is, give no patch.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "foreign bindings cannot carry a box")]
        #[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
        pub enum $name {
            /// Sends null.
            Clear,
            Set($value),
        }

        impl From<$value> for $name {
            fn from(value: $value) -> Self {
                Self::Set(value)
            }
        }

        impl From<$name> for Option<$value> {
            fn from(patch: $name) -> Self {
                match patch {
                    $name::Clear => None,
                    $name::Set(value) => Some(value),
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Ok(Option::deserialize(input)?.map_or(Self::Clear, Self::Set))
            }
        }

        impl Described for $name {
            const SHAPE: &'static Shape = Nullable::<$value>::SHAPE;
        }
    )*};
}

patches! {
    BoolPatch(bool),
    IntPatch(i64),
    LlmGenerationParamsPatch(LlmGenerationParams),
    LlmInstanceCapabilitiesPatch(LlmInstanceCapabilities),
    LlmReasoningEffortPatch(LlmReasoningEffort),
    LlmResponseFormatPatch(LlmResponseFormat),
    NumberMapPatch(HashMap<String, f64>),
    NumberPatch(f64),
    ObjectPatch(JsonObject),
    PromptRuntimeBudgetPolicyPatch(PromptRuntimeBudgetPolicy),
    PromptRuntimeInjectionPlacementParamsPatch(PromptRuntimeInjectionPlacementParams),
    PromptRuntimeInspectResponseFormatPatch(PromptRuntimeInspectResponseFormat),
    PromptRuntimePersistentDeliveryPolicyPatch(PromptRuntimePersistentDeliveryPolicy),
    PromptRuntimePersistentStructurePolicyPatch(PromptRuntimePersistentStructurePolicy),
    PromptRuntimeSourceSelectionPolicyPatch(PromptRuntimeSourceSelectionPolicy),
    PromptRuntimeVisibilityPolicyPatch(PromptRuntimeVisibilityPolicy),
    PromptSnapshotModePatch(PromptSnapshotMode),
    TextListPatch(Vec<String>),
    TextPatch(String),
}

impl From<&str> for TextPatch {
    fn from(text: &str) -> Self {
        Self::Set(text.to_owned())
    }
}
