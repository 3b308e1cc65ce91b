//! serde over [`JsonText`], for the few small values that the untyped client reads. serde_json reads the scalars.
//! Its typed reading, with the wording of its errors, would add 8 KB to the browser's download.

use std::fmt;

use serde::{
    Deserializer,
    de::{
        self, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
};

use super::{JsonText, replace_lone_surrogates};

/// The text is not a value of the type that was asked for.
#[derive(Debug)]
pub struct Unfit;

enum Scalar {
    Null,
    Bool(bool),
    Natural(u64),
    Negative(i64),
    Number(f64),
    Text(String),
}

impl<'de> Deserializer<'de> for JsonText<'de> {
    type Error = Unfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unfit> {
        match self.0.first() {
            Some(b'{') => visitor.visit_map(MapDeserializer::new(self.quoted_members().into_iter())),
            Some(b'[') => visitor.visit_seq(SeqDeserializer::new(self.items())),
            _ => match Scalar::read(self.0).ok_or(Unfit)? {
                Scalar::Null => visitor.visit_unit(),
                Scalar::Bool(value) => visitor.visit_bool(value),
                Scalar::Natural(value) => visitor.visit_u64(value),
                Scalar::Negative(value) => visitor.visit_i64(value),
                Scalar::Number(value) => visitor.visit_f64(value),
                Scalar::Text(value) => visitor.visit_string(value),
            },
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unfit> {
        if self.0 == b"null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unfit> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

impl<'de> IntoDeserializer<'de, Unfit> for JsonText<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Scalar {
    fn read(json: &[u8]) -> Option<Self> {
        let read = |json: &[u8]| {
            let text = String::from_utf8_lossy(json);
            let mut input = serde_json::Deserializer::from_str(&text);
            let scalar = input.deserialize_any(AnyScalar).ok()?;
            input.end().ok().and(scalar)
        };
        read(json).or_else(|| {
            let mut repaired = json.to_vec();
            replace_lone_surrogates(&mut repaired);
            read(&repaired)
        })
    }
}

/// It refuses nothing, so that no error is ever worded.
struct AnyScalar;

macro_rules! visit {
    ($($method:ident($type:ty) => $scalar:expr,)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(Some($scalar(value.into())))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyScalar {
    type Value = Option<Scalar>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_bool(bool) => Scalar::Bool,
        visit_u64(u64) => Scalar::Natural,
        visit_i64(i64) => Scalar::Negative,
        visit_f64(f64) => Scalar::Number,
        visit_str(&str) => Scalar::Text,
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Some(Scalar::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        Ok(None)
    }
}

impl de::Error for Unfit {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }

    fn invalid_type(_: de::Unexpected<'_>, _: &dyn de::Expected) -> Self {
        Self
    }

    fn invalid_value(_: de::Unexpected<'_>, _: &dyn de::Expected) -> Self {
        Self
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the JSON is not of the expected type")
    }
}

impl std::error::Error for Unfit {}
